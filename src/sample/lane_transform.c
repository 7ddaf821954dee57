#include "sample/lane_transform.h"

#include "core/spans.h"
#include "kernels/lane_wavelet.h"
#include "operators/wavelet.h"
#include "operators/wavelet_axis.h"

enum { X, Y, Z, AXES };

struct brg_lane_transform {
    brg_pool *pool;
    const brg_chains *chains;
    size_t levels, strides[AXES];
    brg_wavelet_step steps[AXES][BRG_MAX_LEVELS];
    brg_lane_step filters;
    float *scratch;
    size_t scratch_size; /* for each worker */
};

brg_status brg_lane_transform_new(brg_arena *arena, brg_pool *pool, const brg_prior_recipe *recipe,
                                  const brg_chains *chains, const brg_lane_transform **transform) {
    const brg_grid grid = chains->grid;
    const size_t sides[AXES] = {grid.cols, grid.rows, grid.depth};
    const size_t longest = brg_longest_side(grid);
    const size_t scratch_size = brg_lane_wavelet_scratch(longest) * chains->width;
    const brg_filter_pair filters = brg_daubechies(recipe->moments);
    brg_lane_transform *t = BRG_NEW(arena, brg_lane_transform, 1);
    BRG_TRY(brg_arena_status(arena));
    *t = (brg_lane_transform){.pool = pool,
                              .chains = chains,
                              .levels = recipe->levels,
                              .strides = {1, grid.cols, grid.rows * grid.cols},
                              .filters.taps = filters.taps,
                              .scratch = BRG_NEW(arena, float, brg_pool_size(pool) * scratch_size),
                              .scratch_size = scratch_size};
    for (size_t j = 0; j < 2 * filters.taps; j++) {
        t->filters.filters[j % 2][j / 2] = (float)filters.rows[j % 2][j / 2];
    }
    for (size_t axis = 0; axis < AXES; axis++) {
        BRG_TRY(brg_plan_wavelet_axis(arena, &filters, sides[axis], t->levels, t->steps[axis]));
    }
    *transform = t;
    return brg_arena_status(arena);
}

/* The lines along one axis of a level's corner. The other two axes count them. */
typedef struct pass {
    const brg_lane_transform *t;
    brg_lane_step step;
    size_t lengths[2], strides[2];
    brg_direction direction;
    float *values;
} pass;

static double filter_lines(const void *context, size_t start, size_t count, size_t worker) {
    const pass *p = context;
    const brg_chains *chains = p->t->chains;
    const brg_lane_wavelet_kernels *kernels = brg_lane_wavelet_kernels_for(chains->isa);
    for (size_t line = start; line < start + count; line++) {
        const size_t sheet = line / p->lengths[0];
        const size_t first = line % p->lengths[0] * p->strides[0] +
                             sheet % p->lengths[1] * p->strides[1] +
                             sheet / p->lengths[1] * brg_volume_size(chains->grid);
        (p->direction == BRG_FORWARD ? kernels->split
                                     : kernels->merge)(&p->step, p->values + first * chains->width,
                                                       p->t->scratch + worker * p->t->scratch_size);
    }
    return 0;
}

static void filter_axis(pass p, size_t level, size_t axis) {
    const brg_lane_transform *t = p.t;
    p.step.step = &t->steps[axis][level];
    p.step.stride = t->strides[axis];
    for (size_t k = 0; k < 2; k++) {
        const size_t other = k + (k >= axis);
        p.lengths[k] = t->steps[other][level].length;
        p.strides[k] = t->strides[other];
    }
    if (p.step.step->pairs > 0) {
        brg_run_spans(t->pool, brg_volumes(t->chains->grid) * p.lengths[0] * p.lengths[1],
                      p.step.step->length * t->chains->width, filter_lines, &p);
    }
}

void brg_lane_transform_run(const brg_lane_transform *t, brg_direction direction, float *values) {
    const pass p = {.t = t, .step = t->filters, .direction = direction, .values = values};
    for (size_t i = 0; i < t->levels; i++) {
        for (size_t axis = 0; axis < AXES; axis++) {
            filter_axis(p, direction == BRG_FORWARD ? i : t->levels - 1 - i, axis);
        }
    }
}
