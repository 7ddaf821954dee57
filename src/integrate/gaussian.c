/* What follows from any factoring of a Gaussian posterior. */
#include "integrate/factorings.h"
#include "integrate/sums.h"
#include "operators/vectors.h"
#include "operators/white_noise.h"

#include <math.h>
#include <string.h>

/* The second step removes what rounding left of the first. */
enum { NEWTON_STEPS = 2, CHECKED_VALUES = 1 << 16, MOST_CHECKS = 64 };

brg_status brg_gaussian_new(brg_arena *arena, brg_run *run, const brg_model *model,
                            brg_gaussian **gaussian) {
    *gaussian = NULL;
    if (!brg_prior_is_quadratic(&model->prior) || model->noise.background ||
        brg_model_bounded(model)) {
        return BRG_OK;
    }
    BRG_TRY(brg_spectral_new(arena, run, model, gaussian));
    return *gaussian ? BRG_OK : brg_cholesky_new(arena, run, model, gaussian);
}

static brg_status draw_offset(brg_gaussian *g, brg_random_key key, double *image) {
    brg_white_noise(g->run->pool, key, image, brg_grid_count(g->model->op->input));
    return g->colour(g, image);
}

brg_status brg_gaussian_draw(brg_gaussian *g, const double *mean, brg_direct_draws draws) {
    const size_t n = brg_grid_count(g->model->op->input);
    for (size_t k = 0; k < draws.count && !brg_run_interrupted(g->run, 0); k++) {
        double *image = draws.images + k * n;
        BRG_TRY(draw_offset(g, (brg_random_key){draws.seed, BRG_RANDOM_SWEEP, 0, k, 0}, image));
        if (mean) {
            brg_combine(g->run->pool, 1, image, 1, mean, image, n);
        }
    }
    return BRG_OK;
}

/* Holds a few draws to the model's own gradient, with the limits' images as scratch space. */
static brg_status check_draws(brg_gaussian *g, brg_evaluator *evaluator, brg_closed_form *p) {
    brg_pool *pool = g->run->pool;
    const size_t n = brg_grid_count(g->model->op->input);
    const size_t count = brg_min(brg_divide_up(CHECKED_VALUES, n), MOST_CHECKS);
    for (size_t k = 0; k < count; k++) {
        double phi = 0;
        BRG_TRY(
            draw_offset(g, (brg_random_key){.purpose = BRG_RANDOM_PROBE, .sweep = k}, p->lower));
        brg_combine(pool, 1, p->mean, 1, p->lower, p->std, n);
        BRG_TRY(brg_evaluate(evaluator, p->std, &phi, p->upper));
        p->check += brg_dot(pool, p->lower, p->upper, n) / (double)(count * n);
    }
    p->check_error = sqrt(2 / (double)(count * n));
    return BRG_OK;
}

brg_status brg_gaussian_summarise(brg_gaussian *g, brg_arena *arena, brg_closed_form *p) {
    brg_pool *pool = g->run->pool;
    const size_t n = brg_grid_count(g->model->op->input);
    double *slope = p->lower;
    double *apart = p->upper;
    brg_evaluator *evaluator = NULL;
    BRG_TRY(brg_evaluator_new(arena, pool, g->model, &evaluator));
    memcpy(p->mean, p->map, n * sizeof *p->mean);
    for (int step = 0; step < NEWTON_STEPS; step++) {
        BRG_TRY(brg_evaluate(evaluator, p->mean, &p->phi, slope));
        BRG_TRY(g->solve(g, slope));
        brg_combine(pool, 1, p->mean, -1, slope, p->mean, n);
    }
    double prior_share = 0;
    BRG_TRY(check_draws(g, evaluator, p));
    BRG_TRY(g->spread(g, p->std, &prior_share));
    BRG_TRY(brg_evaluate_prior(evaluator, p->mean, &p->prior, slope));
    brg_combine(pool, 1, p->mean, -1, p->map, apart, n);
    p->phi += (double)n / 2;
    p->phi_variance = (double)n / 2;
    p->prior = g->model->lambda * p->prior + prior_share / 2;
    p->slope = (double)n;
    p->prior_lean = brg_dot(pool, slope, apart, n);
    p->prior_slope = p->prior_lean + prior_share;
    const double reach = brg_normal_reach(p->level);
    for (size_t i = 0; i < n; i++) {
        p->std[i] = sqrt(p->std[i]);
        p->lower[i] = p->mean[i] - reach * p->std[i];
        p->upper[i] = p->mean[i] + reach * p->std[i];
    }
    return BRG_OK;
}
