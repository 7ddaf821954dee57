/* The public handle on a model's geometry. */
#include "job/restore.h"
#include "operators/vectors.h"
#include "optimize/map.h"
#include "summarize/metric.h"

#include <bregma/answers.h>
#include <math.h>
#include <stdlib.h>

struct brg_phi {
    const brg_job *job;
    brg_arena arena;
    brg_run run; /* with no threads, since none may outlive a call */
    brg_problem problem;
    brg_layout layout; /* of all unknowns */
    size_t count;
    brg_evaluator *evaluator;
    brg_metric metric;
    double *x, *v, *sum, *term; /* on the grid */
};

static brg_status set_up(brg_phi *phi, const brg_result *earlier) {
    const brg_model *model = &phi->problem.model;
    BRG_TRY(brg_job_check(phi->job, BRG_SAMPLE));
    BRG_TRY(brg_run_start(&phi->run, 1));
    BRG_TRY(brg_problem_restore(&phi->problem, phi->job, earlier, &phi->arena, &phi->run));
    phi->layout = brg_layout_resized(&phi->problem.image, brg_sides_of(model->op->input));
    phi->count = brg_grid_count(model->op->input);
    phi->x = BRG_NEW(&phi->arena, double, phi->count);
    phi->v = BRG_NEW(&phi->arena, double, phi->count);
    phi->sum = BRG_NEW(&phi->arena, double, phi->count);
    phi->term = BRG_NEW(&phi->arena, double, phi->count);
    BRG_TRY(brg_metric_init(&phi->metric, &phi->arena, phi->run.pool, model));
    return brg_evaluator_new(&phi->arena, phi->run.pool, model, &phi->evaluator);
}

brg_status brg_phi_new(const brg_job *job, const brg_result *run, brg_phi **phi) {
    *phi = calloc(1, sizeof **phi);
    if (!*phi) {
        return BRG_NO_ROOM();
    }
    (*phi)->job = job;
    const brg_status status = set_up(*phi, run);
    if (status != BRG_OK) {
        brg_phi_free(*phi);
        *phi = NULL;
    }
    return status;
}

void brg_phi_free(brg_phi *phi) {
    if (phi) {
        brg_arena_free(&phi->arena);
        brg_run_finish(&phi->run);
        free(phi);
    }
}

void brg_phi_shape(const brg_phi *phi, brg_array *image, brg_array *frame,
                   size_t origin[BRG_MAX_RANK]) {
    const brg_operator *op = phi->problem.model.op;
    size_t place = brg_layout_place(&phi->layout, brg_window_line(op->input, op->frame, 0));
    *image = brg_layout_shape(&phi->layout);
    *frame = brg_layout_shape(&phi->problem.image);
    for (size_t axis = image->rank; axis-- > 0; place /= image->shape[axis]) {
        origin[axis] = place % image->shape[axis];
    }
}

static void give(const brg_phi *phi, const double *on_grid, double *image) {
    brg_layout_from_grid(&phi->layout, phi->layout.grid, brg_whole_volume(phi->layout.grid),
                         on_grid, image);
}

static void add_term(const brg_phi *phi) {
    brg_combine(phi->run.pool, 1, phi->sum, 1, phi->term, phi->sum, phi->count);
}

/* Leaves the image in phi->x, and any gradient in phi->sum. */
static brg_status evaluate(const brg_phi *phi, brg_part part, const double *image, double *value,
                           bool gradient) {
    const brg_model *model = &phi->problem.model;
    double misfit = 0;
    double prior = 0;
    brg_layout_to_grid(&phi->layout, image, phi->x);
    brg_fill(phi->sum, phi->count, 0);
    if (part & BRG_PART_DATA) {
        BRG_TRY(brg_evaluate_misfit(phi->evaluator, phi->x, &misfit, gradient ? phi->sum : NULL));
    }
    if (part & BRG_PART_PRIOR) {
        BRG_TRY(brg_evaluate_prior(phi->evaluator, phi->x, &prior, gradient ? phi->term : NULL));
        add_term(phi);
    }
    *value = brg_model_phi(model, misfit, prior);
    for (size_t i = 0; part == BRG_PART_ALL && i < phi->count; i++) {
        *value = image[i] < model->lower || image[i] > model->upper ? INFINITY : *value;
    }
    return BRG_OK;
}

brg_status brg_phi_value(brg_phi *phi, brg_part part, const double *x, double *value,
                         double *gradient) {
    BRG_TRY(evaluate(phi, part, x, value, gradient != NULL));
    if (gradient) {
        give(phi, phi->sum, gradient);
    }
    return BRG_OK;
}

brg_status brg_phi_metric(brg_phi *phi, brg_part part, const double *x, const double *v,
                          double *product) {
    brg_layout_to_grid(&phi->layout, x, phi->x);
    brg_layout_to_grid(&phi->layout, v, phi->v);
    brg_fill(phi->sum, phi->count, 0);
    if (part & BRG_PART_DATA) {
        BRG_TRY(brg_metric_of_data(&phi->metric, phi->x, phi->v, phi->sum));
    }
    if (part & BRG_PART_PRIOR) {
        BRG_TRY(brg_metric_of_prior(&phi->metric, phi->x, phi->v, phi->term));
        add_term(phi);
    }
    give(phi, phi->sum, product);
    return BRG_OK;
}

/* Leaves u - x in phi->v. */
static void subtract(const brg_phi *phi, const double *u, const double *x) {
    brg_combine(phi->run.pool, 1, u, -1, x, phi->term, phi->count);
    brg_layout_to_grid(&phi->layout, phi->term, phi->v);
}

brg_status brg_phi_divergence(brg_phi *phi, brg_part part, const double *u, const double *x,
                              const double *subgradient, double *value) {
    double at_x = 0;
    BRG_TRY(evaluate(phi, part, u, value, false));
    BRG_TRY(evaluate(phi, part, x, &at_x, !subgradient));
    if (subgradient) {
        brg_layout_to_grid(&phi->layout, subgradient, phi->sum);
    }
    subtract(phi, u, x);
    *value =
        isinf(at_x) ? at_x : *value - at_x - brg_dot(phi->run.pool, phi->sum, phi->v, phi->count);
    return BRG_OK;
}

brg_status brg_phi_squares_cost(brg_phi *phi, const double *u, const double *x, double beta,
                                double *cost) {
    if (phi->problem.model.noise.background) {
        return BRG_FAIL(BRG_INVALID,
                        "Burger and Lucka's costs are for Gaussian noise; take the divergence");
    }
    subtract(phi, u, x);
    BRG_TRY(brg_metric_of_data(&phi->metric, NULL, phi->v, phi->sum));
    *cost = brg_dot(phi->run.pool, phi->v, phi->sum, phi->count) +
            beta * brg_dot(phi->run.pool, phi->v, phi->v, phi->count);
    return BRG_OK;
}

brg_status brg_phi_bregman_cost(brg_phi *phi, const double *u, const double *x, double *cost) {
    double divergence = 0;
    BRG_TRY(brg_phi_squares_cost(phi, u, x, 0, cost));
    BRG_TRY(brg_phi_divergence(phi, BRG_PART_PRIOR, u, x, NULL, &divergence));
    *cost += 2 * divergence;
    return BRG_OK;
}

brg_status brg_phi_minimise(brg_phi *phi, const double *tilt, double *image) {
    const double tolerance = phi->job->values[BRG_OPT_TOL].number;
    brg_map_report report;
    if (tilt) {
        brg_layout_to_grid(&phi->layout, tilt, phi->v);
    }
    phi->run.callback = phi->job->progress;
    phi->run.user = phi->job->progress_user;
    phi->run.interrupted = false;
    BRG_TRY(brg_solve_tilted_map(&phi->problem.model, tilt ? phi->v : NULL, &phi->run, "optimising",
                                 tolerance, phi->x, &report));
    give(phi, phi->x, image);
    return report.converged
               ? BRG_OK
               : BRG_FAIL(BRG_FAILED, "the minimum was not reached to the tolerance %g", tolerance);
}
