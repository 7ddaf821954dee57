/* Picks the way to the MAP: a closed form, one descent, or a descent on each of many surrogates. */
#include "optimize/map.h"

#include "optimize/balance.h"
#include "optimize/denoising.h"
#include "optimize/fixed_point.h"
#include "optimize/reweight.h"
#include "optimize/shrink.h"
#include "optimize/smooth.h"

/* Zeros of the first surrogate stay for good, so it is solved with some care. Each later one is
 * solved to a share of what the one before has gained. */
static const double FIRST_TOLERANCE = 1e-3;
static const double SHARE_OF_GAIN = 0.5;

/* Weights go to singular values by their order, which is not convex. A rho of this many times the
 * data's curvature keeps the dual from swapping those that are kept with those that are dropped. */
static const double ORDERLY = 2;

static brg_status evaluate(brg_descent *d, brg_arena *arena, const brg_model *model) {
    brg_evaluator *evaluator;
    BRG_TRY(brg_evaluator_new(arena, d->run->pool, model, &evaluator));
    BRG_TRY(brg_evaluate(evaluator, d->best, &d->report->objective, NULL));
    return isfinite(d->report->objective) ? BRG_OK : brg_map_not_finite();
}

static brg_status solve_directly(brg_descent *d, brg_arena *arena, const brg_model *model) {
    BRG_TRY(brg_shrink_data(model, arena, d->run->pool, d->best));
    *d->report = (brg_map_report){.criterion = "closed form", .converged = true};
    return evaluate(d, arena, model);
}

/* At a stationary point the surrogate that touches there has nothing left to gain. */
static brg_status descend_in_rounds(brg_descent *d, brg_reweighting *r, double tolerance) {
    brg_map_report *report = d->report;
    const char *stage = d->stage;
    d->stage = NULL;
    BRG_TRY(brg_descend(d, fmax(tolerance, FIRST_TOLERANCE)));
    if (r->model->prior.whole && r->model->prior.potential.power < 1) {
        brg_keep_step_above(&d->split, BRG_TERM_PRIOR, ORDERLY * r->stiffness);
    }
    double gain = FIRST_TOLERANCE / SHARE_OF_GAIN;
    for (bool stationary = false; report->converged && !stationary;) {
        brg_run_report(d->run, stage, NAN, NAN);
        BRG_TRY(brg_reweight(r, d->run->pool, d->best));
        BRG_TRY(brg_descent_review(d));
        const double before = d->cost;
        const double aim = fmax(tolerance, fmin(SHARE_OF_GAIN * gain, FIRST_TOLERANCE));
        BRG_TRY(brg_descend(d, aim));
        gain = (before - d->cost) / brg_descent_scale(d);
        stationary = aim <= tolerance && gain <= tolerance;
    }
    report->gap = fmax(report->gap, gain);
    report->criterion = "stationarity";
    return BRG_OK;
}

static brg_status solve(brg_descent *d, brg_arena *arena, const brg_model *model,
                        const double *tilt, double tolerance) {
    if (!tilt && brg_has_closed_form(model)) {
        return solve_directly(d, arena, model);
    }
    bool served = false;
    BRG_TRY(tilt || d->warm ? BRG_OK : brg_denoise_planes(d, model, tolerance, &served));
    if (served) {
        return evaluate(d, arena, model);
    }
    brg_flat_start start;
    double *flat = d->warm ? BRG_NEW(arena, double, brg_grid_count(model->op->input)) : d->best;
    if (!flat) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    BRG_TRY(brg_fit_levels(model, flat, &start));
    if (!isfinite(start.misfit)) {
        return brg_map_not_finite();
    }
    if (!brg_model_has_density(model)) {
        BRG_TRY(brg_descent_init(d, arena, model, NULL, &start));
        return brg_find_fixed_point(d, arena, tolerance);
    }
    if (model->prior.whole && model->prior.whole->iterates) {
        return brg_descend_smoothly(d, arena, model, tilt, &start, tolerance);
    }
    if (brg_model_is_log_concave(model)) {
        BRG_TRY(brg_descent_init(d, arena, model, tilt, &start));
        return brg_descend_quickly(d, arena, tolerance);
    }
    brg_reweighting *r = BRG_NEW(arena, brg_reweighting, 1);
    if (!r) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    d->flattens = model->prior.potential.power < 1 && model->prior.potential.smoothing == 0;
    BRG_TRY(brg_reweighting_init(r, arena, model, &start));
    if (d->warm) {
        BRG_TRY(brg_reweight(r, d->run->pool, d->best));
    }
    BRG_TRY(brg_descent_init(d, arena, &r->surrogate, tilt, &start));
    BRG_TRY(descend_in_rounds(d, r, tolerance));
    return evaluate(d, arena, model);
}

static brg_status run_solver(brg_descent d, const brg_model *model, const double *tilt,
                             double tolerance) {
    *d.report = (brg_map_report){0};
    brg_run_report(d.run, d.stage, 0, NAN);
    brg_arena arena = {0};
    const brg_status status = solve(&d, &arena, model, tilt, tolerance);
    brg_arena_free(&arena);
    return status;
}

brg_status brg_solve_tilted_map(const brg_model *model, const double *tilt, brg_run *run,
                                const char *stage, double tolerance, double *image,
                                brg_map_report *report) {
    const brg_descent d = {.run = run, .stage = stage, .report = report, .best = image};
    return run_solver(d, model, tilt, tolerance);
}

brg_status brg_refine_map(const brg_model *model, brg_run *run, const char *stage, double tolerance,
                          double *image, brg_map_report *report) {
    const brg_descent d = {
        .run = run, .stage = stage, .report = report, .best = image, .warm = true};
    return run_solver(d, model, NULL, tolerance);
}

brg_status brg_solve_map(const brg_model *model, brg_run *run, const char *stage, double tolerance,
                         double *image, brg_map_report *report) {
    return brg_solve_tilted_map(model, NULL, run, stage, tolerance, image, report);
}
