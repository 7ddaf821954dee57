/* A tile's differences, and the links of their groups. For kernel sources only. */
#ifndef BRG_KERNELS_TILE_LINKS_H
#define BRG_KERNELS_TILE_LINKS_H

#include "kernels/tile_run.h"

#include <string.h>

enum { X, Y, Z };

/* The differences along a run, before their steps are applied. Past the last pixel a site is its
 * own neighbour, which gives 0. Functions take `axes`, 2 or 3, as a constant: a signal is one row.
 */
typedef struct differences {
    const vec *here;
    const float *centre[3];
    size_t group[3];     /* of the first difference along each axis, where each is one */
    ptrdiff_t stride[3]; /* 0 in the last row or plane */
    size_t last;         /* the place of the row's last pixel */
    float weight[3];     /* the squared steps */
} differences;

INLINE differences differences_of(const brg_field *field, brg_pixel_run run) {
    const brg_grid grid = field->grid;
    const size_t first = first_pixel(field, run);
    const size_t down =
        run.turned ? run.row + 1 < grid.cols : (run.row + 1 < grid.rows) * grid.cols;
    differences d = {
        .here = (const vec *)field->offsets + first,
        .stride = {(ptrdiff_t)pixel_step(field, run), (ptrdiff_t)down,
                   (run.plane + 1) % grid.depth ? (ptrdiff_t)(grid.rows * grid.cols) : 0},
        .last = (run.turned ? grid.rows : grid.cols) - 1 - run.col};
    for (size_t k = X; k <= Z; k++) {
        const size_t axis = run.turned && k < Z ? Y - k : k;
        d.group[k] = first + (d.stride[k] ? axis * brg_grid_count(grid) : 0);
        d.centre[k] = field->centre_coefficients + d.group[k];
        d.weight[k] = field->steps[axis] * field->steps[axis];
    }
    return d;
}

INLINE bool has_difference(const differences *d, int axis, ptrdiff_t j) {
    return axis == X ? j != (ptrdiff_t)d->last : d->stride[axis] != 0;
}

/* Where there is no difference, this is finite and means nothing. */
INLINE vec linked_difference(const differences *d, int axis, ptrdiff_t j) {
    const ptrdiff_t at = j * d->stride[X];
    const ptrdiff_t next = axis == X && !has_difference(d, X, j) ? 0 : d->stride[axis];
    return d->here[at + next] - d->here[at] + d->centre[axis][at];
}

INLINE vec difference_at(const differences *d, int axis, ptrdiff_t j) {
    return axis == X || d->stride[axis] ? linked_difference(d, axis, j) : splat(0);
}

INLINE vec square_at(const differences *d, int axis, ptrdiff_t j) {
    const vec difference = difference_at(d, axis, j);
    return d->weight[axis] * difference * difference;
}

INLINE vec squared_length_at(const differences *d, int axes, ptrdiff_t j) {
    const vec flat = square_at(d, X, j) + square_at(d, Y, j);
    return axes > 2 ? flat + square_at(d, Z, j) : flat;
}

/* The run one row or plane before, or the run itself if there is none. */
INLINE brg_pixel_run run_before(const brg_field *field, brg_pixel_run run, int axis) {
    run.row -= axis == Y && run.row > 0;
    run.plane -= axis == Z && run.plane % field->grid.depth > 0;
    return run;
}

/* A tile's working arrays. `after` has the link between each pixel and its next neighbour along an
 * axis, and `before` that with its previous one. Precisions include the squared step, and are 0
 * where there is no such pair. The slices of an isotropic group are kept once, for all axes. */
typedef struct workspace {
    vec *after[3], *before[3];
    ptrdiff_t stride;
    vec *normals, *force, *variance;
    vec *change; /* with a zero on either side */
} workspace;

INLINE workspace workspace_of(const brg_tile_job *job, int axes) {
    const size_t stride = job->blur.run.count + 4;
    const size_t sheet = (job->rows + 1) * stride;
    const bool shared = job->field.potential.linkage == BRG_LINK_SLICE && job->field.group_size > 1;
    vec *lines = (vec *)job->scratch;
    vec *links = lines + 7 * stride + 1;
    vec *down = shared ? links : links + sheet;
    return (workspace){.after = {links, down, shared || axes < 3 ? links : links + 2 * sheet},
                       .before = {links - 1, down - stride, links + 3 * sheet},
                       .stride = (ptrdiff_t)stride,
                       .normals = lines,
                       .force = lines + 3 * stride,
                       .variance = lines + 4 * stride,
                       .change = lines + 5 * stride + 1};
}

/* Draws a run's links along the axes from `first` on. */
INLINE void draw_run_links(const brg_field *field, brg_pixel_run run, int first, int axes,
                           generator *stream, vec *normals, vec *const links[3]) {
    const differences d = differences_of(field, run);
    const ptrdiff_t count = (ptrdiff_t)run.count;
    const size_t pixel = first_pixel(field, run);
    const bool sliced = field->potential.linkage == BRG_LINK_SLICE;
    const bool apart = field->group_size == 1;
    float factors[3];
    for (int k = first; k < axes; k++) {
        factors[k] = sliced ? 1 : d.stride[k] ? d.weight[k] : 0;
    }
    for (int axis = first; axis < (apart ? axes : first + 1); axis++) {
        if (apart && d.stride[axis] == 0) {
            memset(links[axis], 0, run.count * sizeof(vec));
            continue;
        }
        if (link_takes_normal(field->potential)) {
            random_normals(stream, normals, run.count);
        }
        generator g = *stream;
        for (ptrdiff_t j = 0; apart && j < count; j++) {
            const size_t group = d.group[axis] + (size_t)(j * d.stride[X]);
            links[axis][j] = factors[axis] * draw_link(potential_of(field, group),
                                                       square_at(&d, axis, j), normals + j, &g);
        }
        for (ptrdiff_t j = 0; !apart && j < count; j++) {
            const vec link = draw_link(potential_of(field, pixel + (size_t)(j * d.stride[X])),
                                       squared_length_at(&d, axes, j), normals + j, &g);
            for (int k = first; k < axes; k++) {
                links[k][j] = factors[k] * link;
            }
        }
        *stream = g;
    }
    if (first == X && d.last < run.count && !sliced) {
        links[X][d.last] = splat(0);
    }
}

/* The usual prior as constants, for the loops' sake. */
INLINE bool is_plain_laplace(const brg_field *field) {
    return field->potential.linkage == BRG_LINK_LAPLACE && !field->rates;
}

INLINE brg_field field_for_links(const brg_field *field, bool plain_laplace) {
    brg_field copy = *field;
    if (plain_laplace) {
        copy.potential.linkage = BRG_LINK_LAPLACE;
        copy.potential.shape = 0;
        copy.rates = NULL;
    }
    return copy;
}

/* Of a run's pixels with those in the plane before. */
INLINE void draw_front_links(const brg_field *field, brg_pixel_run run, generator *g, vec *normals,
                             vec *links) {
    if (run.plane % field->grid.depth > 0) {
        draw_run_links(field, run_before(field, run, Z), Z, 3, g, normals,
                       (vec *const[3]){[Z] = links});
    } else {
        memset(links, 0, run.count * sizeof(vec));
    }
}

/* Drawing links leaves the memory idle, and the rows' scattered order would hide from the processor
 * what comes next. */
INLINE void fetch_ahead(const brg_tile_job *job, brg_pixel_run run) {
    brg_blur_access access = job->blur;
    access.run.row = run.row;
    BLUR.prefetch(&access);
    run.row = brg_min(run.row + 2, job->field.grid.rows - 1);
    prefetch_vectors((const vec *)job->field.offsets + first_pixel(&job->field, run), run.count);
}

/* Links are drawn afresh for each tile, those it shares with its neighbours too, so they need no
 * storage beyond the tile's. */
INLINE void draw_links(const brg_tile_job *job, const workspace *w, bool laplace, int axes,
                       generator *g) {
    const brg_field copy = field_for_links(&job->field, laplace);
    const brg_field *field = &copy;
    const brg_pixel_run top = job->blur.run;
    const size_t left = top.col > 0;
    if (top.row == 0) {
        memset(w->before[Y], 0, top.count * sizeof(vec));
    }
    for (ptrdiff_t i = top.row > 0 ? -1 : 0; i < (ptrdiff_t)job->rows; i++) {
        const brg_pixel_run run = {top.plane, top.row + (size_t)i, top.col - left, top.count + left,
                                   false};
        const ptrdiff_t start = i * w->stride - (ptrdiff_t)left;
        vec *const links[3] = {w->after[X] + start, w->after[Y] + start, w->after[Z] + start};
        w->before[X][i * w->stride] = splat(0);
        fetch_ahead(job, run);
        draw_run_links(field, run, X, axes, g, w->normals, links);
    }
    for (size_t i = 0; axes > 2 && i < job->rows; i++) {
        const brg_pixel_run run = {top.plane, top.row + i, top.col, top.count, false};
        draw_front_links(field, run, g, w->normals, w->before[Z] + (ptrdiff_t)i * w->stride);
    }
}

/* A run, with the differences that hold its pixels. */
typedef struct held_run {
    brg_pixel_run run;
    differences own, before[3];
    ptrdiff_t links; /* where its own start in the workspace's */
} held_run;

INLINE held_run held_run_of(const brg_field *field, brg_pixel_run run, ptrdiff_t links, int axes) {
    held_run held = {.run = run, .own = differences_of(field, run), .links = links};
    for (int k = Y; k < axes; k++) {
        held.before[k] = differences_of(field, run_before(field, run, k));
    }
    return held;
}

/* The prior's pull on each pixel of a run in turn, given the links. */
typedef struct prior_pull {
    vec force;
    vec crosswise; /* the sum of its links with other runs */
    vec from_left; /* for the next */
} prior_pull;

INLINE prior_pull pull_before(const workspace *w, const held_run *held) {
    return (prior_pull){.from_left = held->run.col > 0 ? w->after[X][held->links - 1] *
                                                             difference_at(&held->own, X, -1)
                                                       : splat(0)};
}

INLINE prior_pull next_pull(const workspace *w, const held_run *held, int axes, ptrdiff_t j,
                            prior_pull last) {
    const vec from_right = w->after[X][held->links + j] * difference_at(&held->own, X, j);
    prior_pull pull = {.force = from_right - last.from_left, .from_left = from_right};
    for (int k = Y; k < axes; k++) {
        const vec after = w->after[k][held->links + j];
        const vec before = w->before[k][held->links + j];
        pull.force += after * linked_difference(&held->own, k, j) -
                      before * linked_difference(&held->before[k], k, j);
        pull.crosswise += after + before;
    }
    return pull;
}

#endif
