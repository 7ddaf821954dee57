/* The MAP solver's loop: where it starts, how it balances its steps, and when it stops. */
#include "optimize/map.h"

#include "core/spans.h"
#include "operators/vectors.h"
#include "optimize/splitting.h"

#include <float.h>
#include <math.h>

static const double RELAXATION = 1.8;
static const double FIRST_THRESHOLD = 0.1;
static const double FIRST_CONSTRAINT = 0.01;
static const double FIRST_DATA = 1;
static const double SMOOTHING = 0.5;
static const double MAX_CHANGE = 10;
static const double REACH = 2;
static const double SPACING = 0.2;
static const double LEAST_SPACING = 8;
static const double ROUNDING = 16 * DBL_EPSILON;

typedef struct solver {
    brg_splitting split;
    brg_run *run;
    brg_evaluator *evaluator;
    double *best;      /* the image with the least phi so far */
    double *candidate; /* the probe, brought within the bounds */
    brg_map_report *report;
    size_t marked_at;
    double halved_gap;
    size_t halved_at;
} solver;

/* The constant image that fits best, and how far images must stray from it to fit the data. */
static brg_status start_flat(solver *v, brg_arena *arena, double *contrast) {
    const brg_model *model = v->split.model;
    const brg_operator *op = model->op;
    const size_t pixels = op->input.rows * op->input.cols;
    const size_t data = brg_grid_count(op->output) / op->input.planes;
    double *response = BRG_NEW(arena, double, brg_grid_count(op->output));
    if (!response) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    for (size_t i = 0; i < brg_grid_count(op->input); i++) {
        v->best[i] = 1;
    }
    BRG_TRY(op->forward(op, v->best, response));
    double curvature = 0;
    for (size_t plane = 0; plane < op->input.planes; plane++) {
        double square = 0;
        double overlap = 0;
        for (size_t i = plane * data; i < (plane + 1) * data; i++) {
            square += model->noise.weights[i] * response[i] * response[i];
            overlap += model->noise.weights[i] * response[i] * model->noise.data[i];
        }
        const double level = brg_clamp(square > 0 ? overlap / square : 0, brg_model_box(model));
        for (size_t i = plane * pixels; i < (plane + 1) * pixels; i++) {
            v->best[i] = level;
        }
        curvature += model->noise.precision * square;
    }
    BRG_TRY(brg_evaluate(v->evaluator, v->best, &v->report->objective, NULL));
    *contrast = fmin(sqrt(2 * v->report->objective / curvature), model->upper - model->lower);
    return brg_splitting_start(&v->split, v->best);
}

static void choose_steps(brg_splitting *s, double contrast) {
    brg_term *data = &s->terms[BRG_TERM_DATA];
    data->rho = s->model->noise.precision * (data->dual ? FIRST_DATA : 1);
    s->terms[BRG_TERM_PRIOR].rho = s->model->lambda / (FIRST_THRESHOLD * contrast);
    s->terms[BRG_TERM_CONSTRAINT].rho = FIRST_CONSTRAINT * data->rho * data->power[0];
    brg_splitting_refresh(s);
}

static void balance_steps(brg_splitting *s, const brg_movement *moved) {
    for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
        brg_term *term = &s->terms[id];
        if (term->dual && moved[id].primal > 0) {
            const double change = pow(moved[id].dual / (term->rho * moved[id].primal), SMOOTHING);
            term->rho *= brg_clamp(change, (brg_box){1 / MAX_CHANGE, MAX_CHANGE});
        }
    }
    brg_splitting_refresh(s);
}

static double clamp_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const solver *v = context;
    const brg_box box = brg_model_box(v->split.model);
    for (size_t i = start; i < start + count; i++) {
        v->candidate[i] = brg_clamp(v->split.probe[i], box);
    }
    return 0;
}

static brg_status not_finite(void) {
    return BRG_FAIL(BRG_FAILED, "the MAP solver diverged or met values that are not finite; check "
                                "the operator, and the scale of the data, --sigma and --lambda");
}

static brg_status keep_best(solver *v) {
    brg_splitting *s = &v->split;
    const size_t count = brg_grid_count(s->model->op->input);
    if (v->candidate != s->probe) {
        brg_run_spans(s->pool, count, 1, clamp_span, v);
    }
    double phi;
    BRG_TRY(brg_evaluate(v->evaluator, v->candidate, &phi, NULL));
    if (phi < v->report->objective) {
        v->report->objective = phi;
        brg_scale(s->pool, 1, v->candidate, v->best, count);
    }
    return isfinite(phi) ? BRG_OK : not_finite();
}

static brg_status update_gap(solver *v, double defect, const brg_movement *moved) {
    brg_splitting *s = &v->split;
    brg_map_report *report = v->report;
    double floor;
    if (brg_splitting_has_floor(s)) {
        floor = brg_splitting_floor(s);
    } else {
        double square = 0;
        for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
            square += s->terms[id].rho * moved[id].primal * moved[id].primal;
        }
        const double speed = sqrt(square) / (double)(report->iterations - v->marked_at);
        BRG_TRY(brg_splitting_lagrangian(s, &floor));
        floor -= defect * REACH * speed * (double)report->iterations;
    }
    report->gap = fabs(report->objective - fmax(floor, 0)) / fmax(report->objective, 1);
    return BRG_OK;
}

static bool has_stalled(solver *v) {
    const brg_map_report *report = v->report;
    if (report->gap < v->halved_gap / 2) {
        v->halved_gap = report->gap;
        v->halved_at = report->iterations;
    }
    return report->gap < ROUNDING || report->iterations > 8 * v->halved_at + 5000;
}

static brg_status iterate(solver *v, const char *stage, double tolerance) {
    brg_splitting *s = &v->split;
    brg_map_report *report = v->report;
    brg_movement moved[BRG_TERM_COUNT];
    brg_splitting_mark(s, moved);
    size_t next_check = (size_t)LEAST_SPACING;
    for (bool done = false; !done;) {
        const size_t now = ++report->iterations;
        const double relaxation = now == 1 || now + 1 == next_check ? 1 : RELAXATION;
        double defect;
        BRG_TRY(brg_primal_step_run(s, relaxation, &defect));
        if (!isfinite(defect)) {
            return not_finite();
        }
        if (brg_run_should_stop(v->run)) {
            return keep_best(v);
        }
        if (now == next_check) {
            BRG_TRY(keep_best(v));
            brg_splitting_mark(s, moved);
            BRG_TRY(update_gap(v, defect, moved));
            report->converged = fmax(report->gap, ROUNDING) <= tolerance;
            done = report->converged || has_stalled(v);
            brg_run_report(v->run, stage, log(report->gap) / log(tolerance), NAN);
        }
        brg_dual_step_run(s, relaxation);
        if (now == next_check) {
            balance_steps(s, moved);
            v->marked_at = now;
            next_check += (size_t)fmax(LEAST_SPACING, SPACING * (double)now);
        }
    }
    return BRG_OK;
}

static brg_status solve(solver *v, brg_arena *arena, const brg_model *model, const char *stage,
                        double tolerance) {
    brg_map_report *report = v->report;
    brg_run_report(v->run, stage, 0, NAN);
    BRG_TRY(brg_evaluator_new(arena, v->run->pool, model, &v->evaluator));
    BRG_TRY(brg_splitting_init(&v->split, arena, model, v->run));
    v->candidate = brg_model_bounded(model)
                       ? BRG_NEW(arena, double, brg_grid_count(model->op->input))
                       : v->split.probe;
    double contrast;
    BRG_TRY(start_flat(v, arena, &contrast));
    if (!isfinite(report->objective)) {
        return not_finite();
    }
    report->gap = fmin(report->objective, 1); /* phi is never negative */
    report->converged = report->gap <= tolerance;
    report->criterion = report->converged || brg_splitting_has_floor(&v->split)
                            ? "duality gap"
                            : "scaled residuals";
    choose_steps(&v->split, contrast);
    return report->converged ? BRG_OK : iterate(v, stage, tolerance);
}

brg_status brg_solve_map(const brg_model *model, brg_run *run, const char *stage, double tolerance,
                         double *image, brg_map_report *report) {
    *report = (brg_map_report){0};
    solver v = {.run = run, .best = image, .report = report, .halved_gap = INFINITY};
    brg_arena arena = {0};
    const brg_status status = solve(&v, &arena, model, stage, tolerance);
    brg_arena_free(&arena);
    return status;
}
