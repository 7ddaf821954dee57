#include "optimize/descent.h"

#include "operators/vectors.h"
#include "optimize/balance.h"
#include "optimize/candidates.h"
#include "optimize/rounding.h"
#include "optimize/single.h"

#include <float.h>

static const double RELAXATION = 1.8;

/* Checks come after this share of the iterations so far, so the steps change ever less often. */
static const double SPACING = 0.15;
enum { LEAST_SPACING = 8 };

/* Long runs are mostly circling the MAP. Halpern's pull towards the last check damps that, at the
 * cost of slower travel. */
enum { ANCHORED_FROM = 500 };
static const double ANCHORING = 0.5;

/* Of the estimated gap. docs/map.md says how well they serve. */
static const double REACH = 2;
static const double SAFETY = 1.3;
static const double MAX_FALL = 10;

/* With fewer pixels one mode can rule the estimate, and make it dip at a single check. */
enum { MANY_PIXELS = 4096 };

brg_status brg_map_not_finite(void) {
    return BRG_FAIL(BRG_FAILED, "the MAP solver diverged or met values that are not finite; check "
                                "the operator, and the scale of the data, --sigma and --lambda");
}

/* The gap that needs no iterations, since phi never falls below its floor. */
static double plain_gap(const brg_descent *d) {
    const bool has_floor = !d->split.tilt && d->split.model->prior.recipe.kind != BRG_PRIOR_CUSTOM;
    return has_floor ? fmin(fabs(d->report->objective - d->floor), 1) : INFINITY;
}

static double lift(const brg_descent *d, const double *image) {
    return d->split.tilt ? brg_dot(d->run->pool, d->split.tilt, image, brg_descent_unknowns(d)) : 0;
}

/* phi may be infinite, as where a positive count meets a mean of 0. */
static brg_status keep_if_better(brg_descent *d, const double *image, double phi) {
    const double cost = phi - lift(d, image);
    if (cost < d->cost) {
        d->cost = cost;
        d->report->objective = phi;
        brg_scale(d->run->pool, 1, image, d->best, brg_descent_unknowns(d));
    }
    return phi > -INFINITY ? BRG_OK : brg_map_not_finite();
}

static brg_status try_within_bounds(brg_descent *d, const double *from, double *to) {
    double phi;
    brg_clamp_image(d->split.model, d->run->pool, from, to);
    BRG_TRY(brg_evaluate(d->evaluator, to, &phi, NULL));
    return keep_if_better(d, to, phi);
}

/* `phi` is its value at the probe, which only counts where there is no constraint to meet. */
static brg_status keep_best(brg_descent *d, double phi) {
    brg_splitting *s = &d->split;
    BRG_TRY(s->terms[BRG_TERM_CONSTRAINT].dual
                ? try_within_bounds(d, s->probe, d->candidate)
                : keep_if_better(d, s->probe, phi + d->single_error));
    if (!s->sparse) {
        return BRG_OK;
    }
    BRG_TRY(d->regions ? brg_flatten_probe(s, d->regions) : brg_shrink_probe(s));
    return try_within_bounds(d, s->sparse, s->sparse);
}

static double find_gap(brg_descent *d, const brg_reading *at_probe, double defect,
                       const brg_movement *moved) {
    const double scale = brg_descent_scale(d);
    if (d->cost == INFINITY) {
        return INFINITY;
    }
    if (brg_splitting_has_bound(&d->split)) {
        return fmin(fabs(d->cost - brg_splitting_bound(&d->split, at_probe)) / scale, plain_gap(d));
    }
    /* The Lagrangian may still lose the defect times the distance to the MAP, which is taken as
     * what the present speed covers in REACH times the run so far. */
    const size_t now = d->report->iterations;
    const double speed = brg_unbraked_distance(&d->split, moved) / (double)(now - d->checked_at);
    const double loss = defect * speed * REACH * (double)(now - d->resumed_at);
    const double lagrangian = at_probe->lagrangian - lift(d, d->split.probe);
    const double excess = SAFETY * fabs(d->cost - lagrangian + loss);
    /* A sudden fall is more often a lull than an arrival. */
    return fmin(fmax(excess / scale, fmin(d->report->gap, 1) / MAX_FALL), plain_gap(d));
}

static void report_progress(brg_descent *d) {
    /* The gap falls about as the inverse cube of the iterations. */
    d->fraction = fmax(d->fraction, fmin(cbrt(d->tolerance / d->report->gap), 1));
    const double seconds = brg_run_seconds(d->run) - d->started;
    if (d->stage) {
        brg_run_report(d->run, d->stage, d->fraction,
                       d->report->gap < 1 ? seconds / d->fraction - seconds : NAN);
    }
}

static void note_milestone(brg_descent *d) {
    const double fall =
        fmax(d->tolerance, brg_least_gap(d)) * fabs(d->report->objective - d->floor) +
        d->jitter.prior;
    if (d->report->gap < d->milestone.gap / 2 || d->cost < d->milestone.cost - fall) {
        d->milestone.gap = d->report->gap;
        d->milestone.cost = d->cost;
        d->milestone.iterations = d->report->iterations - d->resumed_at;
    }
}

static brg_status check(brg_descent *d, double defect, brg_movement *moved) {
    brg_splitting *s = &d->split;
    brg_map_report *report = d->report;
    brg_reading at_probe;
    BRG_TRY(brg_splitting_read(s, &at_probe));
    d->single_error = s->single ? brg_single_error(d, s->probe, at_probe.phi) : 0;
    BRG_TRY(keep_best(d, at_probe.phi));
    brg_splitting_mark(s, moved);
    const bool confirmed = report->gap <= d->tolerance || brg_splitting_has_bound(s) ||
                           brg_descent_unknowns(d) >= MANY_PIXELS;
    report->gap = find_gap(d, &at_probe, defect, moved);
    report->converged = report->gap <= d->tolerance && brg_least_gap(d) <= d->tolerance &&
                        confirmed && brg_single_resolves(d, d->single_error);
    note_milestone(d);
    d->checked_at = report->iterations;
    report_progress(d);
    return BRG_OK;
}

/* Short of rounding, even the slowest convergence reaches its next milestone sooner than this. */
static bool has_stalled(const brg_descent *d) {
    const bool at_rounding =
        !d->split.single && d->report->gap < brg_least_gap(d) && d->tolerance < brg_least_gap(d);
    return at_rounding ||
           d->report->iterations - d->resumed_at > 8 * d->milestone.iterations + 5000;
}

static brg_status review_precision(brg_descent *d) {
    if (!d->split.single || brg_single_serves(d, d->single_error)) {
        return BRG_OK;
    }
    brg_single_leave(&d->split);
    d->report->gap = fmax(d->report->gap, d->single_error / brg_descent_scale(d));
    d->single_error = 0;
    return brg_descent_review(d);
}

static brg_status iterate(brg_descent *d) {
    brg_splitting *s = &d->split;
    brg_movement moved[BRG_TERM_COUNT];
    brg_splitting_mark(s, moved);
    for (size_t next_check = LEAST_SPACING;;) {
        const size_t now = ++d->report->iterations - d->resumed_at;
        const double relaxation = now == 1 || now + 1 == next_check ? 1 : RELAXATION;
        double defect;
        BRG_TRY(brg_primal_step_run(s, relaxation, &defect));
        if (!isfinite(defect)) {
            return brg_map_not_finite();
        }
        if (now == next_check) {
            BRG_TRY(check(d, defect, moved));
            if (d->report->converged || has_stalled(d)) {
                return BRG_OK;
            }
        }
        if (brg_run_should_stop(d->run)) {
            brg_reading at_probe;
            BRG_TRY(brg_splitting_read(s, &at_probe));
            return keep_best(d, at_probe.phi);
        }
        BRG_TRY(brg_dual_step_run(s, relaxation));
        if (now == next_check) {
            brg_balance_steps(s, moved);
            BRG_TRY(review_precision(d));
            next_check += (size_t)fmax(LEAST_SPACING, SPACING * (double)now);
        } else if (now > ANCHORED_FROM && now + 1 < next_check) {
            const size_t since = d->report->iterations - d->checked_at;
            brg_splitting_recall(s, ANCHORING / (double)(since + 1));
        }
    }
}

brg_status brg_descend(brg_descent *d, double tolerance) {
    brg_map_report *report = d->report;
    d->tolerance = tolerance;
    report->converged = plain_gap(d) <= tolerance;
    report->criterion = report->converged || brg_splitting_has_bound(&d->split)
                            ? "duality gap"
                            : "scaled residuals";
    if (report->converged) {
        report->gap = plain_gap(d);
        return BRG_OK;
    }
    if (report->iterations > 0) { /* the last call left off between the two steps */
        BRG_TRY(brg_dual_step_run(&d->split, RELAXATION));
    }
    d->resumed_at = d->checked_at = report->iterations;
    d->milestone.gap = d->milestone.cost = INFINITY;
    d->milestone.iterations = 0;
    BRG_TRY(iterate(d));
    return isfinite(d->cost) ? BRG_OK : brg_map_not_finite();
}

brg_status brg_descend_quickly(brg_descent *d, brg_arena *arena, double tolerance) {
    brg_splitting *s = &d->split;
    d->tolerance = tolerance;
    if (plain_gap(d) > tolerance) {
        BRG_TRY(brg_single_enter(s, arena, d->size));
    }
    if (s->single && !brg_single_serves(d, brg_single_error(d, d->best, d->report->objective))) {
        s->single = NULL;
    }
    BRG_TRY(brg_descend(d, tolerance));
    return s->single && !s->terms[BRG_TERM_CONSTRAINT].dual ? brg_descent_review(d) : BRG_OK;
}

brg_status brg_descent_review(brg_descent *d) {
    const brg_model *model = d->split.model;
    d->floor = model->lambda * brg_prior_floor(&model->prior);
    BRG_TRY(brg_evaluate(d->evaluator, d->best, &d->report->objective, NULL));
    d->cost = d->report->objective - lift(d, d->best);
    return d->cost > -INFINITY ? BRG_OK : brg_map_not_finite();
}

brg_status brg_descent_init(brg_descent *d, brg_arena *arena, const brg_model *model,
                            const double *tilt, const brg_flat_start *start) {
    brg_splitting *s = &d->split;
    d->started = brg_run_seconds(d->run);
    BRG_TRY(brg_splitting_init(s, arena, model, tilt, d->run));
    if (s->terms[BRG_TERM_CONSTRAINT].dual) {
        d->candidate = BRG_NEW(arena, double, brg_descent_unknowns(d));
    }
    if (d->flattens && brg_prior_on_differences(&model->prior)) {
        d->regions = BRG_NEW(arena, uint32_t, brg_descent_unknowns(d));
        s->sparse =
            BRG_NEW(arena, double, brg_descent_unknowns(d) + s->terms[BRG_TERM_PRIOR].count);
    }
    BRG_TRY(brg_evaluator_new(arena, d->run->pool, model, &d->evaluator));
    BRG_TRY(brg_descent_review(d));
    d->report->gap = fmin(plain_gap(d), 1);
    brg_splitting_start(s, d->best);
    const double excess = isfinite(plain_gap(d)) ? d->report->objective - d->floor : 0;
    BRG_TRY(brg_choose_steps(s, start, fmax(start->misfit, excess), &d->pull));
    d->curvature = start->curvature;
    d->size = sqrt(2 * start->misfit / start->curvature) + fabs(d->best[0]);
    d->jitter = brg_find_jitter(d, d->best, DBL_EPSILON);
    return BRG_OK;
}
