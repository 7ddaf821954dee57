#include "model/prior.h"

#include "model/whole.h"
#include "operators/wavelet.h"

#include <math.h>

/* The p-th power of 2^(j (s + d/2 - d/p)) over the root of the pixel count, where 2^j wavelets span
 * the longest side. */
static double besov_weight(const brg_prior_recipe *recipe, size_t level) {
    const brg_grid domain = recipe->domain;
    const double d = fmax((domain.depth > 1) + (domain.rows > 1) + (domain.cols > 1), 1);
    const size_t longest = brg_longest_side(domain);
    const double across = fmax(ldexp((double)longest, -(int)level - 1), 1);
    return pow(pow(across, recipe->smoothness + d / 2 - d / recipe->p) /
                   sqrt((double)brg_volume_size(domain)),
               recipe->p);
}

static brg_status weigh_levels(brg_arena *arena, brg_grid image, brg_prior *prior) {
    const brg_prior_recipe *recipe = &prior->recipe;
    double by_level[BRG_MAX_LEVELS + 1];
    for (size_t level = 0; level <= recipe->levels; level++) {
        by_level[level] =
            recipe->kind == BRG_PRIOR_BESOV ? besov_weight(recipe, level) : level < recipe->levels;
    }
    double *weights = BRG_NEW(arena, double, brg_grid_count(image));
    if (!weights) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    prior->weights = weights;
    double sum = 0;
    for (size_t i = 0; i < brg_grid_count(image); i++) {
        weights[i] = by_level[brg_wavelet_level_at(image, recipe->levels, i)];
        prior->rank -= weights[i] == 0;
        sum += weights[i];
    }
    prior->mean_weight = prior->rank > 0 ? sum / (double)prior->rank : 1;
    return BRG_OK;
}

static brg_status make_wavelet(brg_arena *arena, brg_pool *pool, brg_grid image, brg_prior *prior) {
    brg_prior_recipe *recipe = &prior->recipe;
    recipe->levels = brg_min(recipe->levels, brg_wavelet_depth(image));
    BRG_TRY(recipe->levels > 0 ? brg_wavelet_new(arena, pool, image, recipe->moments,
                                                 recipe->levels, &prior->transform)
                               : brg_identity_new(arena, pool, image, &prior->transform));
    return recipe->kind == BRG_PRIOR_BESOV || recipe->coarse_free
               ? weigh_levels(arena, image, prior)
               : BRG_OK;
}

static brg_status make_transform(brg_arena *arena, brg_pool *pool, brg_grid image,
                                 brg_prior *prior) {
    const brg_prior_recipe *recipe = &prior->recipe;
    switch (recipe->kind) {
    case BRG_PRIOR_TV:
    case BRG_PRIOR_TV_ANISO:
        prior->group_size = recipe->kind == BRG_PRIOR_TV ? brg_gradient_axes(image) : 1;
        prior->rank -= brg_volumes(image);
        return brg_gradient_new(arena, pool, image, recipe->spacing[0] > 0 ? recipe->spacing : NULL,
                                &prior->transform);
    case BRG_PRIOR_WAVELET:
    case BRG_PRIOR_BESOV:
        return make_wavelet(arena, pool, image, prior);
    case BRG_PRIOR_NUCLEAR:
        BRG_TRY(brg_identity_new(arena, pool, image, &prior->transform));
        return brg_make_nuclear(arena, prior);
    default:
        if (!recipe->transform) {
            return brg_identity_new(arena, pool, image, &prior->transform);
        }
        prior->transform = recipe->transform;
        prior->group_size = recipe->group_size;
        prior->sums = recipe->sums;
        prior->rank = recipe->rank > 0
                          ? recipe->rank
                          : brg_min(prior->rank, brg_grid_count(prior->transform->output));
        prior->run = brg_prior_groups(prior) / prior->sums;
        return BRG_OK;
    }
}

brg_status brg_prior_new(brg_arena *arena, brg_pool *pool, brg_prior_recipe recipe, brg_grid image,
                         brg_prior *prior) {
    recipe.p = recipe.p > 0 ? recipe.p : 1;
    recipe.q = recipe.q > 0 ? recipe.q : recipe.p;
    *prior = (brg_prior){.recipe = recipe,
                         .group_size = 1,
                         .potential = {recipe.p, recipe.smoothing},
                         .outer = recipe.q / recipe.p,
                         .sums = brg_volumes(image),
                         .run = brg_volume_size(image),
                         .mean_weight = 1,
                         .rank = brg_grid_count(image)};
    return make_transform(arena, pool, image, prior);
}

brg_status brg_prior_keep_free_atoms(const brg_prior *prior, const double *image,
                                     double *coefficients, double *part) {
    const brg_operator *transform = prior->transform;
    BRG_TRY(transform->forward(transform, image, coefficients));
    for (size_t i = 0; i < brg_grid_count(transform->output); i++) {
        coefficients[i] = prior->weights[i] > 0 ? 0 : coefficients[i];
    }
    return transform->adjoint(transform, coefficients, part);
}

brg_status brg_prior_value(const brg_prior *prior, brg_pool *pool, const double *coefficients,
                           double *value) {
    if (prior->whole) {
        return prior->whole->value(prior, pool, coefficients, value);
    }
    const brg_penalty penalty = brg_prior_penalty(prior);
    *value = brg_penalty_value(&penalty, pool, coefficients);
    return BRG_OK;
}

brg_status brg_prior_slope(const brg_prior *prior, brg_pool *pool, double scale,
                           double *coefficients, double *value) {
    if (prior->whole) {
        return prior->whole->slope(prior, pool, scale, coefficients, value);
    }
    const brg_penalty penalty = brg_prior_penalty(prior);
    *value = brg_penalty_slope(&penalty, pool, scale, coefficients);
    return BRG_OK;
}

brg_status brg_prior_prox(const brg_prior *prior, brg_pool *pool, double step, double *coefficients,
                          double *memory) {
    if (prior->whole) {
        return prior->whole->prox(prior, pool, step, coefficients, memory);
    }
    const brg_penalty penalty = brg_prior_penalty(prior);
    brg_penalty_prox(&penalty, pool, step, coefficients, memory);
    return BRG_OK;
}

double brg_prior_floor(const brg_prior *prior) {
    const brg_penalty penalty = brg_prior_penalty(prior);
    return brg_penalty_floor(&penalty);
}

bool brg_prior_is_smooth(const brg_prior *prior) {
    return (prior->whole && prior->whole->iterates) || prior->potential.smoothing > 0 ||
           (prior->recipe.p > 1 && prior->recipe.q > 1);
}

void brg_prior_penalise_coarse(brg_prior *prior) {
    prior->recipe.coarse_free = false;
    prior->weights = NULL;
    prior->rank = brg_grid_count(prior->transform->input);
}
