#include "operators/scan.h"
#include "operators/vectors.h"

#include <math.h>
#include <string.h>

/* The image in float32, with its rows or its columns for lines. */
typedef struct sheet {
    brg_strip all;
    size_t strips;
    size_t line_step, pixel_step; /* in the image */
} sheet;

typedef struct projector {
    brg_operator op;
    brg_scan scan;
    brg_rays rays;
    brg_pool *pool;
    const brg_projection_kernels *kernels;
    const brg_footprint_kernels *footprints;
    sheet sheets[2];
    brg_shadow shadows; /* of all views */
    double arc, power;  /* of the spectrum */
} projector;

typedef struct pass {
    const projector *p;
    const double *from;
    double *to;
    double unit; /* the input's, so that any scale fits float32 */
    bool focused;
} pass;

static pass new_pass(const projector *p, const double *from, size_t count, double *to) {
    const double largest = brg_largest_size(from, count);
    return (pass){p, from, to, largest > 1e-300 ? ldexp(1, ilogb(largest)) : 1, false};
}

static size_t shadow_size(const brg_scan *scan) {
    return scan->bins + 2;
}

static brg_shadow shadow_of(const projector *p, size_t view) {
    const size_t start = view * shadow_size(&p->scan) + 1;
    return (brg_shadow){p->shadows.edges + start, p->shadows.steps + start};
}

static brg_shadow cleared_shadow(const projector *p, size_t view) {
    const brg_shadow shadow = shadow_of(p, view);
    memset(shadow.edges - 1, 0, shadow_size(&p->scan) * sizeof *shadow.edges);
    memset(shadow.steps - 1, 0, shadow_size(&p->scan) * sizeof *shadow.steps);
    return shadow;
}

static brg_strip strip_of(const sheet *s, size_t index) {
    brg_strip strip = s->all;
    strip.first = index * s->all.lines / s->strips;
    strip.lines = (index + 1) * s->all.lines / s->strips - strip.first;
    strip.pixels += strip.first * strip.stride;
    return strip;
}

/* Tasks count through the strips of both sheets. */
static const sheet *sheet_of(const projector *p, size_t *task) {
    const bool second = *task >= p->sheets[0].strips;
    *task -= second ? p->sheets[0].strips : 0;
    return &p->sheets[second];
}

static void clear_strip(brg_strip strip) {
    memset(strip.pixels - BRG_STRIP_MARGIN, 0, strip.lines * strip.stride * sizeof(float));
}

static void fill_strip(void *context, size_t task, size_t worker) {
    (void)worker;
    const pass *t = context;
    const sheet *s = sheet_of(t->p, &task);
    const brg_strip strip = strip_of(s, task);
    const double scale = 1 / t->unit;
    clear_strip(strip);
    for (size_t line = 0; line < strip.lines; line++) {
        const double *from = t->from + (strip.first + line) * s->line_step;
        for (size_t i = 0; i < strip.length; i++) {
            strip.pixels[line * strip.stride + i] = (float)(scale * from[i * s->pixel_step]);
        }
    }
}

static void project_view(void *context, size_t view, size_t worker) {
    (void)worker;
    const pass *t = context;
    const projector *p = t->p;
    const brg_aimed_view *aimed = &p->rays.views[view];
    const sheet *s = &p->sheets[aimed->by_columns];
    const brg_shadow shadow = cleared_shadow(p, view);
    for (size_t i = 0; i < s->strips && aimed->view.bins > 0; i++) {
        p->kernels->project(&aimed->view, strip_of(s, i), shadow);
    }
    memset(t->to + view * p->scan.bins, 0, p->scan.bins * sizeof *t->to);
    double level = shadow.steps[-1];
    for (size_t k = 0; k < aimed->view.bins; k++) {
        const ptrdiff_t i = aimed->first + (ptrdiff_t)k * aimed->step;
        level += shadow.steps[k];
        t->to[i] = t->unit * p->scan.pixel_size *
                   (p->rays.lengths[i] * level + p->rays.table.gains[i] * shadow.edges[k]);
    }
}

static brg_status forward(const brg_operator *self, const double *input, double *output) {
    const projector *p = (const projector *)self;
    pass t = new_pass(p, input, brg_grid_count(self->input), output);
    brg_pool_run(p->pool, p->sheets[0].strips + p->sheets[1].strips, fill_strip, &t);
    brg_pool_run(p->pool, p->scan.views, project_view, &t);
    return BRG_OK;
}

static void fill_shadow(void *context, size_t view, size_t worker) {
    (void)worker;
    const pass *t = context;
    const projector *p = t->p;
    const brg_aimed_view *aimed = &p->rays.views[view];
    const brg_shadow shadow = cleared_shadow(p, view);
    const double scale = 1 / t->unit;
    double level = 0;
    for (size_t k = aimed->view.bins; k-- > 0;) {
        const ptrdiff_t i = aimed->first + (ptrdiff_t)k * aimed->step;
        level += p->rays.lengths[i] * (scale * t->from[i]);
        shadow.steps[k] = level;
        shadow.edges[k] = (float)(p->rays.table.gains[i] * (scale * t->from[i]));
    }
    shadow.steps[-1] = level;
}

static void back_project_strip(void *context, size_t task, size_t worker) {
    (void)worker;
    const pass *t = context;
    const projector *p = t->p;
    const sheet *s = sheet_of(p, &task);
    brg_strip strip = strip_of(s, task);
    strip.focused = t->focused;
    clear_strip(strip);
    for (size_t view = 0; view < p->scan.views; view++) {
        const brg_aimed_view *aimed = &p->rays.views[view];
        if (s == &p->sheets[aimed->by_columns] && aimed->view.bins > 0) {
            p->kernels->back_project(&aimed->view, strip, shadow_of(p, view));
        }
    }
}

static void add_sheets(void *context, size_t task, size_t worker) {
    (void)worker;
    const pass *t = context;
    const brg_strip rows = strip_of(&t->p->sheets[0], task);
    const brg_strip cols = t->p->sheets[1].all;
    const double scale = t->unit * t->p->scan.pixel_size;
    for (size_t line = 0; line < rows.lines; line++) {
        const size_t row = rows.first + line;
        for (size_t col = 0; col < rows.length; col++) {
            t->to[row * rows.length + col] = scale * (rows.pixels[line * rows.stride + col] +
                                                      cols.pixels[col * cols.stride + row]);
        }
    }
}

static void back_project(pass t) {
    const projector *p = t.p;
    brg_pool_run(p->pool, p->scan.views, fill_shadow, &t);
    brg_pool_run(p->pool, p->sheets[0].strips + p->sheets[1].strips, back_project_strip, &t);
    brg_pool_run(p->pool, p->sheets[0].strips, add_sheets, &t);
}

static brg_status adjoint(const brg_operator *self, const double *output, double *input) {
    back_project(new_pass((const projector *)self, output, brg_grid_count(self->output), input));
    return BRG_OK;
}

void brg_projector_focus(const brg_operator *op, double *views, double *image) {
    const projector *p = (const projector *)op;
    const size_t count = brg_grid_count(op->output);
    for (size_t i = 0; i < count; i++) {
        const double length = p->rays.lengths[i] * p->scan.pixel_size;
        views[i] = length > 0 ? views[i] / length : 0;
    }
    pass t = new_pass(p, views, count, image);
    t.focused = true;
    back_project(t);
}

static brg_status inverse(const brg_operator *self, const double *output, const double *weights,
                          double *input) {
    const projector *p = (const projector *)self;
    return brg_filtered_back_projection(&p->scan, p->pool, output, weights, input);
}

/* Each view is a spoke in the frequency plane. They overlap more the lower the frequency, and at
 * high ones stand alone. */
static double spectrum(const brg_operator *self, double laplacian) {
    const projector *p = (const projector *)self;
    const double merged = 2 * M_PI / ((double)brg_max(p->scan.rows, p->scan.cols) * p->arc);
    return p->power * ((double)p->scan.views * merged / sqrt(laplacian + merged * merged) + 1.5);
}

brg_status brg_projector_precondition(brg_operator *op, brg_run *run) {
    projector *p = (projector *)op;
    brg_arena arena = {0};
    brg_coverage coverage;
    const brg_status status = brg_coverage_init(&coverage, &arena, &p->scan, NULL);
    brg_arena_free(&arena);
    BRG_TRY(status);
    p->arc = fmin(fmax(coverage.total, 0.1), M_PI);
    p->power = 1;
    op->spectrum = spectrum;
    double excess = 0;
    BRG_TRY(brg_spectrum_excess(op, run, &excess));
    p->power = excess;
    return BRG_OK;
}

static size_t column(const brg_operator *self, size_t index, brg_entry *entries) {
    const projector *p = (const projector *)self;
    return p->footprints->column(&p->rays.table, index / p->scan.cols, index % p->scan.cols,
                                 (float)p->scan.pixel_size, entries);
}

static sheet new_sheet(const projector *p, bool by_columns) {
    const size_t lines = by_columns ? p->scan.cols : p->scan.rows;
    const size_t length = by_columns ? p->scan.rows : p->scan.cols;
    /* An odd number of cache lines spreads a strip over the cache's sets. */
    const size_t stride = (brg_divide_up(length + 2 * (size_t)BRG_STRIP_MARGIN, 16) | 1) * 16;
    return (sheet){{NULL, stride, length, 0, lines, false},
                   0,
                   by_columns ? 1 : length,
                   by_columns ? lines : 1};
}

/* In one block: glibc keeps up to twice its largest block between calls, and faulting fresh memory
 * in would take a third as long as the projection. */
static brg_status lay_out_workspace(projector *p, brg_arena *arena, float **tables) {
    size_t floats[2];
    for (size_t i = 0; i < 2; i++) {
        p->sheets[i] = new_sheet(p, i == 1);
        floats[i] = p->sheets[i].all.lines * p->sheets[i].all.stride;
    }
    const size_t cells = (p->scan.views + 1) * shadow_size(&p->scan);
    float *block = BRG_NEW(arena, float, floats[0] + floats[1] + 5 * cells);
    BRG_TRY(brg_arena_status(arena));
    p->sheets[0].all.pixels = block + BRG_STRIP_MARGIN;
    p->sheets[1].all.pixels = block + floats[0] + BRG_STRIP_MARGIN;
    void *rest = block + floats[0] + floats[1];
    p->shadows = (brg_shadow){.steps = rest, .edges = (float *)rest + 2 * cells};
    *tables = p->shadows.edges + cells;
    return BRG_OK;
}

/* In taller strips a fan's rays drift over the lanes, so that each lane meets more of them. */
static void cut_strips(projector *p) {
    const double best = 2.4 * p->rays.least_range / (double)p->kernels->lanes;
    const size_t lines = (size_t)fmin(fmax(best, 8), BRG_STRIP_LINES);
    for (size_t i = 0; i < 2; i++) {
        p->sheets[i].strips = brg_divide_up(p->sheets[i].all.lines, lines);
    }
}

brg_status brg_projector_new(brg_arena *arena, brg_pool *pool, const brg_scan *scan, size_t margin,
                             brg_operator **op) {
    projector *p = BRG_NEW(arena, projector, 1);
    if (!p) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    *p = (projector){.scan = *scan,
                     .pool = pool,
                     .kernels = brg_projection_kernels_for(brg_isa_best()),
                     .footprints = brg_footprint_kernels_for(brg_isa_best())};
    float *tables = NULL;
    BRG_TRY(lay_out_workspace(p, arena, &tables));
    BRG_TRY(brg_rays_init(&p->rays, arena, scan, tables));
    cut_strips(p);
    double *angles = BRG_NEW(arena, double, scan->views);
    BRG_TRY(brg_arena_status(arena));
    p->scan.angles = memcpy(angles, scan->angles, scan->views * sizeof *angles);
    p->op = (brg_operator){
        .input = {1, scan->rows, scan->cols, 1},
        .output = {1, scan->views, scan->bins, 1},
        .frame = {margin, margin, scan->rows - 2 * margin, scan->cols - 2 * margin, 0, 1},
        .single_precision = true,
        .forward = forward,
        .adjoint = adjoint,
        .inverse = inverse,
        .column = column,
        .column_capacity = scan->views * p->rays.footprint + 1};
    *op = &p->op;
    return BRG_OK;
}
