/* The splitting's iteration, with the prior's dual set to its slope at x: one denoising a step.
 * With rho = lambda and circulant data this is x = (A'A + lambda)^-1 (A'y + lambda f(x)). */
#include "optimize/fixed_point.h"

#include "operators/vectors.h"
#include "optimize/balance.h"

static const double SPACING = 0.15;
enum { LEAST_SPACING = 6 };

/* A denoiser that expands here and there sets x circling, which shorter steps calm. It circles if
 * its net way between two checks is below this share of its steps. */
static const double CIRCLING = 0.3;
static const double DAMPING = 2;

static brg_status step(brg_splitting *s, double *x, double *defect) {
    const size_t n = brg_grid_count(s->model->op->input);
    double *slope = s->terms[BRG_TERM_PRIOR].dual;
    double value;
    brg_scale(s->pool, 1, x, slope, n);
    BRG_TRY(brg_prior_slope(&s->model->prior, s->pool, s->model->lambda, slope, &value));
    BRG_TRY(brg_primal_step_run(s, 1, defect));
    brg_combine(s->pool, 0.5, x, 0.5, s->probe, x, n);
    return isfinite(*defect) ? brg_dual_step_run(s, 1) : brg_map_not_finite();
}

/* The squares of the image's way in the metric, and of the other duals' in its inverse. */
static brg_movement squared_ways(const brg_splitting *s, const brg_movement *moved) {
    brg_movement ways = {.primal = brg_squared_way(s, moved)};
    for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
        ways.dual += id != BRG_TERM_PRIOR ? moved[id].dual * moved[id].dual / s->terms[id].rho : 0;
    }
    return ways;
}

static brg_status report_on(brg_descent *d, const double *x) {
    brg_clamp_image(d->split.model, d->run->pool, x, d->best);
    return brg_evaluate(d->evaluator, d->best, &d->report->objective, NULL);
}

brg_status brg_find_fixed_point(brg_descent *d, brg_arena *arena, double tolerance) {
    brg_splitting *s = &d->split;
    brg_map_report *report = d->report;
    brg_term *prior = &s->terms[BRG_TERM_PRIOR];
    double *x = BRG_NEW(arena, double, prior->count);
    if (!x) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    brg_scale(s->pool, 1, d->best, x, prior->count);
    s->prior_follows = true;
    prior->rho = s->model->lambda;
    report->criterion = "fixed point";
    brg_movement moved[BRG_TERM_COUNT];
    brg_splitting_mark(s, moved);
    brg_splitting_refresh(s);
    double least = INFINITY;
    size_t halved_at = 0;
    for (bool stopped = false;
         !stopped && !report->converged && report->iterations < 4 * halved_at + 1000;) {
        const double spacing = floor(fmax(LEAST_SPACING, SPACING * (double)report->iterations));
        double defect = 0;
        for (size_t i = 0; i < (size_t)spacing && !stopped; i++, report->iterations++) {
            BRG_TRY(step(s, x, &defect));
            stopped = brg_run_should_stop(d->run);
        }
        BRG_TRY(report_on(d, x));
        brg_splitting_mark(s, moved);
        const brg_movement ways = squared_ways(s, moved);
        /* What the present steps would gain of an energy in twice the run so far. */
        const double square = defect * defect + ways.dual / (spacing * spacing);
        report->gap = 2 * (double)report->iterations * square / brg_descent_scale(d);
        report->converged = !stopped && report->gap <= tolerance && isfinite(report->objective);
        if (report->gap < least / 2) {
            least = report->gap;
            halved_at = report->iterations;
        }
        const double rho =
            prior->rho * (sqrt(ways.primal) < CIRCLING * spacing * defect ? DAMPING : 1);
        prior->rho_limits = (brg_box){rho, rho};
        brg_balance_steps(s, moved);
        brg_run_report(d->run, d->stage, NAN, NAN);
    }
    return BRG_OK;
}
