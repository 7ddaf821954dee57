/* The float32 duals of a total variation on planes, which two solvers keep. */
#ifndef BRG_OPTIMIZE_VARIATION_H
#define BRG_OPTIMIZE_VARIATION_H

#include "kernels/variation.h"
#include "model/model.h"

static inline bool brg_is_plane_variation(const brg_model *model) {
    const brg_prior *prior = &model->prior;
    return model->lambda > 0 && brg_prior_on_differences(prior) &&
           brg_gradient_axes(model->op->input) == 2 && brg_potential_is_length(prior->potential) &&
           prior->outer == 1 && !prior->weights && !prior->knees;
}

/* Each float32 image follows a row of zeros, and some more to keep it out of the others' sets in
 * the cache. */
static inline size_t brg_variation_lead(brg_grid grid) {
    return brg_divide_up(grid.cols, 16) * 16 + 192;
}

static inline size_t brg_variation_size(brg_grid grid) {
    return brg_variation_lead(grid) + brg_divide_up(brg_grid_count(grid), 16) * 16;
}

/* `duals` holds two such images. */
static inline brg_tv_row brg_variation_row(const brg_model *model, float *duals, size_t line) {
    const brg_grid grid = model->op->input;
    const double *steps = model->prior.transform->steps;
    float *along_x = duals + brg_variation_lead(grid) + line * grid.cols;
    return (brg_tv_row){.duals = {along_x, along_x + brg_variation_size(grid)},
                        .steps = {(float)steps[0], (float)steps[1]},
                        .count = grid.cols,
                        .isotropic = model->prior.group_size > 1};
}

static inline brg_tv_sums brg_variation_total(const brg_tv_sums *parts, size_t count) {
    brg_tv_sums total = {0, 0};
    for (size_t i = 0; i < count; i++) {
        total = (brg_tv_sums){total.value + parts[i].value, total.gap + parts[i].gap};
    }
    return total;
}

static inline bool brg_has_row_below(brg_grid grid, size_t line) {
    return (line + 1) % grid.rows != 0;
}

#endif
