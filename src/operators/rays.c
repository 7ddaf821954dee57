/* From a scan's geometry to the views that the kernels take. */
#include "operators/scan.h"

#include <math.h>

enum { WIDEST_VECTOR = 16 };

/* Rays that run more nearly along the lines than this are beyond float32. */
static const double STEEPEST = 200;

static brg_plane mix(double a, brg_plane x, double b, brg_plane y) {
    return (brg_plane){a * x.at + b * y.at, a * x.along + b * y.along, a * x.across + b * y.across};
}

static brg_plane swapped(brg_plane plane) {
    return (brg_plane){plane.at, plane.across, plane.along};
}

/* With rows for lines, and the whole detector in its own order. Depth is 1 at the axis. */
static brg_view look(const brg_scan *scan, double angle) {
    const double size = scan->pixel_size;
    const brg_plane x = {-size * (double)scan->cols / 2, size, 0};
    const brg_plane y = {size * (double)scan->rows / 2, 0, -size};
    const double nearness = brg_scan_is_fan(scan) ? 1 / scan->source_to_axis : 0;
    brg_plane depth = mix(-sin(angle) * nearness, x, cos(angle) * nearness, y);
    depth.at += 1;
    const brg_plane offset =
        mix(brg_scan_magnification(scan) / scan->bin_size, mix(cos(angle), x, sin(angle), y),
            -brg_scan_place(scan, 0) / scan->bin_size, depth);
    return (brg_view){offset, depth, scan->bins};
}

/* What the corners of the image say about a view. */
typedef struct outline {
    double first_ray, last_ray, footprint;
    double steepest[2]; /* against the rows, and the columns */
} outline;

static outline trace(const brg_scan *scan, const brg_view *view) {
    outline o = {INFINITY, -INFINITY, 0, {0, 0}};
    double least[2] = {INFINITY, INFINITY};
    double most[2] = {-INFINITY, -INFINITY};
    double nearest = INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        const double p = corner & 1 ? (double)scan->cols : 0;
        const double q = corner & 2 ? (double)scan->rows : 0;
        const double depth = brg_plane_at(view->depth, p, q);
        const double ray = brg_plane_at(view->offset, p, q) / depth;
        const double paces[2] = {brg_view_pace(view, ray),
                                 view->offset.across - ray * view->depth.across};
        for (int axis = 0; axis < 2; axis++) {
            least[axis] = fmin(least[axis], paces[axis]);
            most[axis] = fmax(most[axis], paces[axis]);
            o.steepest[axis] = fmax(o.steepest[axis], fabs(paces[1 - axis] / paces[axis]));
        }
        o.first_ray = fmin(o.first_ray, floor(ray));
        o.last_ray = fmax(o.last_ray, ceil(ray));
        o.footprint = fmax(o.footprint, fabs(paces[0]) + fabs(paces[1]));
        nearest = depth < nearest ? depth : nearest; /* with fmin, gcc 12 for aarch64 crashes */
    }
    for (int axis = 0; axis < 2; axis++) {
        o.steepest[axis] = least[axis] * most[axis] > 0 ? o.steepest[axis] : INFINITY;
    }
    const double bins = (double)scan->bins;
    o.first_ray = fmin(fmax(o.first_ray, 0), bins);
    o.last_ray = fmin(fmax(o.last_ray, 0), bins);
    o.footprint = fmin(o.footprint / nearest + 3, bins);
    return o;
}

static brg_aimed_view aim(const brg_scan *scan, brg_view whole, const outline *o, size_t index) {
    brg_aimed_view aimed = {.view = whole, .by_columns = o->steepest[1] < o->steepest[0]};
    brg_view *view = &aimed.view;
    if (aimed.by_columns) {
        *view = (brg_view){swapped(whole.offset), swapped(whole.depth), whole.bins};
    }
    const size_t lines = aimed.by_columns ? scan->cols : scan->rows;
    aimed.step = brg_view_spread(view, (double)lines / 2) > 0 ? 1 : -1;
    const double start = aimed.step > 0 ? o->first_ray : o->last_ray;
    aimed.first = (ptrdiff_t)(index * scan->bins) + (ptrdiff_t)start - (aimed.step < 0);
    view->offset = mix((double)aimed.step, view->offset, -(double)aimed.step * start, view->depth);
    view->bins = (size_t)(o->last_ray - o->first_ray);
    return aimed;
}

static void tabulate(brg_view_table *table, size_t index, brg_view whole, const outline *o,
                     bool by_columns) {
    const brg_plane planes[] = {whole.offset, whole.depth};
    for (size_t i = 0; i < 2; i++) {
        double **terms = i == 0 ? table->offset : table->depth;
        terms[0][index] = planes[i].at;
        terms[1][index] = planes[i].along;
        terms[2][index] = planes[i].across;
        table->along[i][index] = (float)(by_columns ? planes[i].across : planes[i].along);
        table->across[i][index] = (float)(by_columns ? planes[i].along : planes[i].across);
    }
    table->first_ray[index] = (float)o->first_ray;
    table->last_ray[index] = (float)o->last_ray;
}

static brg_status measure(brg_rays *rays, const brg_aimed_view *aimed, size_t lines) {
    const brg_view *view = &aimed->view;
    for (size_t ray = 0; view->bins > 0 && ray <= view->bins; ray += view->bins) {
        if (!(brg_view_pace(view, (double)ray) > 0 &&
              fabs(brg_view_slope(view, (double)ray)) < STEEPEST)) {
            return BRG_FAIL(BRG_INVALID, "the source passes too close to the image's corners; "
                                         "check source_to_axis, shape and pixel_size");
        }
    }
    for (size_t k = 0; k < view->bins; k++) {
        const ptrdiff_t datum = aimed->first + (ptrdiff_t)k * aimed->step;
        const float slope = (float)brg_view_slope(view, (double)k + 0.5);
        const float length = sqrtf(1 + slope * slope);
        rays->lengths[datum] = length;
        rays->table.gains[datum] =
            (float)(length * brg_view_pace(view, (double)k) * brg_view_pace(view, (double)k + 1));
    }
    const double first = brg_view_spread(view, 0);
    const double last = brg_view_spread(view, (double)lines);
    rays->least_range =
        fmin(rays->least_range, fmin(first, last) * (double)lines / fabs(last - first));
    return BRG_OK;
}

static brg_status allocate(brg_rays *rays, brg_arena *arena, const brg_scan *scan, size_t padded) {
    *rays = (brg_rays){.views = BRG_NEW(arena, brg_aimed_view, scan->views),
                       .table = {.views = scan->views, .bins = scan->bins},
                       .least_range = INFINITY};
    brg_view_table *table = &rays->table;
    for (size_t i = 0; i < 3; i++) {
        table->offset[i] = BRG_NEW(arena, double, padded);
        table->depth[i] = BRG_NEW(arena, double, padded);
    }
    for (size_t i = 0; i < 2; i++) {
        table->along[i] = BRG_NEW(arena, float, padded);
        table->across[i] = BRG_NEW(arena, float, padded);
    }
    table->first_ray = BRG_NEW(arena, float, padded);
    table->last_ray = BRG_NEW(arena, float, padded);
    return brg_arena_status(arena);
}

brg_status brg_rays_init(brg_rays *rays, brg_arena *arena, const brg_scan *scan, float *tables) {
    const size_t padded = brg_divide_up(scan->views, WIDEST_VECTOR) * WIDEST_VECTOR;
    BRG_TRY(allocate(rays, arena, scan, padded));
    rays->lengths = tables;
    rays->table.gains = tables + scan->views * scan->bins; /* columns read a little past its end */
    size_t shaded = 0;
    for (size_t i = 0; i < scan->views; i++) {
        const brg_view whole = look(scan, scan->angles[i]);
        const outline o = trace(scan, &whole);
        if (!(o.footprint < BRG_FOOTPRINT_BINS)) {
            return BRG_FAIL(BRG_INVALID,
                            "a pixel covers over %d bins; check pixel_size and bin_size",
                            BRG_FOOTPRINT_BINS);
        }
        const brg_aimed_view *aimed = &rays->views[i];
        rays->views[i] = aim(scan, whole, &o, i);
        shaded += aimed->view.bins;
        rays->footprint = brg_max(rays->footprint, (size_t)o.footprint);
        tabulate(&rays->table, i, whole, &o, aimed->by_columns);
        BRG_TRY(measure(rays, aimed, aimed->by_columns ? scan->cols : scan->rows));
    }
    for (size_t i = scan->views; i < padded; i++) {
        tabulate(&rays->table, i, (brg_view){{0, 1, 0}, {1, 0, 0}, 0}, &(outline){0}, false);
    }
    return shaded > 0 ? BRG_OK
                      : BRG_FAIL(BRG_INVALID, "no ray meets the image; check detector_offset");
}
