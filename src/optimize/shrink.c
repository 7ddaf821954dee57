#include "optimize/shrink.h"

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
