#include "optimize/shrink.h"

#include "core/spans.h"
#include "operators/vectors.h"

#include <math.h>

static bool is_plain_denoising(const brg_model *model) {
    return !model->noise.background && !brg_model_bounded(model) &&
           brg_model_evenly_observed(model);
}

/* Whether phi is a sum with one term for each coefficient of the prior. */
static bool is_separable(const brg_model *model) {
    const brg_prior *prior = &model->prior;
    return brg_is_identity(model->op) && brg_prior_in_basis(prior) && prior->outer == 1 &&
           !prior->knees && (brg_is_identity(prior->transform) || is_plain_denoising(model));
}

bool brg_has_closed_form(const brg_model *model) {
    const brg_prior *prior = &model->prior;
    const bool convex = brg_model_is_log_concave(model);
    if (prior->knees) {
        return false;
    }
    if (is_separable(model)) {
        /* Without convexity, only a bound at 0 may be applied afterwards. */
        const bool clamps = convex || (model->upper == INFINITY &&
                                       (model->lower == 0 || model->lower == -INFINITY));
        return !model->noise.background && clamps;
    }
    return brg_is_identity(model->op) && prior->transform->atom && (convex || prior->outer == 1) &&
           !(prior->whole && prior->whole->iterates) && is_plain_denoising(model);
}

brg_status brg_shrink_data(const brg_model *model, brg_arena *arena, brg_pool *pool,
                           double *image) {
    const brg_noise *noise = &model->noise;
    const size_t count = brg_grid_count(model->op->input);
    double *coefficients = BRG_NEW(arena, double, count);
    if (!coefficients) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    brg_prior prior = model->prior;
    if (!brg_model_evenly_observed(model)) {
        /* A datum that is not observed is 0, and stays so under any weight. */
        for (size_t i = 0; i < count; i++) {
            const double weight = brg_prior_weight(&prior, i);
            image[i] = noise->weights[i] > 0 ? weight / noise->weights[i] : 0;
        }
        prior.weights = image;
    }
    BRG_TRY(prior.transform->forward(prior.transform, noise->data, coefficients));
    if (model->lambda > 0) {
        BRG_TRY(brg_prior_prox(&prior, pool, model->lambda / noise->precision, coefficients, NULL));
    }
    BRG_TRY(prior.transform->adjoint(prior.transform, coefficients, image));
    brg_clamp_image(model, pool, image, image);
    return BRG_OK;
}

brg_status brg_shrink_probe(const brg_splitting *s) {
    const brg_operator *basis = s->model->prior.transform;
    double *coefficients = s->sparse + brg_grid_count(basis->input);
    BRG_TRY(brg_splitting_shrink(s, coefficients));
    return basis->adjoint(basis, coefficients, s->sparse);
}

/* A region is named by its first pixel. */
static uint32_t region_of(uint32_t *regions, size_t pixel) {
    while (regions[pixel] != pixel) {
        pixel = regions[pixel] = regions[regions[pixel]];
    }
    return (uint32_t)pixel;
}

static void find_regions(brg_grid grid, const double *differences, uint32_t *regions) {
    const size_t count = brg_grid_count(grid);
    const size_t sides[] = {grid.cols, grid.rows, grid.depth};
    for (size_t i = 0; i < count; i++) {
        regions[i] = (uint32_t)i;
    }
    for (size_t k = 0, stride = 1; k < brg_gradient_axes(grid); stride *= sides[k++]) {
        for (size_t i = 0; i < count; i++) {
            if (differences[k * count + i] == 0 && i / stride % sides[k] + 1 < sides[k]) {
                const uint32_t here = region_of(regions, i);
                const uint32_t next = region_of(regions, i + stride);
                regions[brg_max(here, next)] = (uint32_t)brg_min(here, next);
            }
        }
    }
}

brg_status brg_flatten_probe(const brg_splitting *s, uint32_t *regions) {
    const brg_grid grid = s->model->op->input;
    const size_t count = brg_grid_count(grid);
    double *sums = s->sparse;
    double *scratch = s->sparse + count;
    BRG_TRY(brg_splitting_shrink(s, scratch));
    find_regions(grid, scratch, regions);
    double *sizes = scratch;
    for (size_t i = 0; i < count; i++) {
        sums[i] = sizes[i] = 0;
        regions[i] = regions[regions[i]];
        sums[regions[i]] += s->probe[i];
        sizes[regions[i]]++;
    }
    for (size_t i = 0; i < count; i++) {
        s->sparse[i] = regions[i] == i ? sums[i] / sizes[i] : s->sparse[regions[i]];
    }
    return BRG_OK;
}
