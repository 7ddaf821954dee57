/* The value of phi. */
#include "model/model.h"

#include "core/spans.h"
#include "kernels/proximal.h"
#include "operators/vectors.h"

#include <math.h>

bool brg_model_bounded(const brg_model *model) {
    return isfinite(model->lower) || isfinite(model->upper);
}

bool brg_model_evenly_observed(const brg_model *model) {
    for (size_t i = 0; i < brg_grid_count(model->op->output); i++) {
        if (model->noise.weights[i] != 1) {
            return false;
        }
    }
    return true;
}

brg_data_run brg_model_data_run(const brg_model *model, size_t start, size_t count) {
    const brg_noise *noise = &model->noise;
    return (brg_data_run){noise->data + start, noise->weights + start, noise->precision, count,
                          noise->background ? noise->background + start : NULL};
}

typedef struct clamping {
    brg_box box;
    const double *from;
    double *to;
} clamping;

static double clamp_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const clamping *c = context;
    for (size_t i = start; i < start + count; i++) {
        c->to[i] = brg_clamp(c->from[i], c->box);
    }
    return 0;
}

void brg_clamp_image(const brg_model *model, brg_pool *pool, const double *from, double *to) {
    const clamping c = {{model->lower, model->upper}, from, to};
    if (from != to || brg_model_bounded(model)) {
        brg_run_spans(pool, brg_grid_count(model->op->input), 1, clamp_span, &c);
    }
}

struct brg_evaluator {
    const brg_model *model;
    brg_pool *pool;
    const brg_energy_kernels *kernels;
    double *predicted, *coefficients, *prior_gradient;
    bool differentiate;
};

brg_status brg_evaluator_new(brg_arena *arena, brg_pool *pool, const brg_model *model,
                             brg_evaluator **evaluator) {
    const brg_evaluator filled = {
        .model = model,
        .pool = pool,
        .kernels = brg_energy_kernels_for(brg_isa_best()),
        .predicted = BRG_NEW(arena, double, brg_grid_count(model->op->output)),
        .coefficients = BRG_NEW(arena, double, brg_grid_count(model->prior.transform->output)),
        .prior_gradient = BRG_NEW(arena, double, brg_grid_count(model->op->input))};
    *evaluator = BRG_NEW(arena, brg_evaluator, 1);
    if (!*evaluator) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    **evaluator = filled;
    return BRG_OK;
}

static double data_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const brg_evaluator *e = context;
    return e->kernels->data(brg_model_data_run(e->model, start, count), e->predicted + start,
                            e->differentiate);
}

brg_status brg_evaluate_misfit(brg_evaluator *evaluator, const double *x, double *misfit,
                               double *gradient) {
    brg_evaluator *e = evaluator;
    const brg_operator *op = e->model->op;
    const double precision = e->model->noise.precision;
    const brg_normal *normal = brg_model_normal(e->model);
    if (normal && !normal->periodic) { /* on the grid, A itself is as cheap */
        *misfit = brg_normal_misfit(normal, x, gradient);
        brg_scale(e->pool, precision, gradient, gradient, gradient ? brg_grid_count(op->input) : 0);
        return BRG_OK;
    }
    e->differentiate = gradient != NULL;
    BRG_TRY(op->forward(op, x, e->predicted));
    const double term = brg_run_spans(e->pool, brg_grid_count(op->output), 1, data_span, e);
    *misfit = precision > 0 ? 2 * term / precision : 0;
    return gradient ? op->adjoint(op, e->predicted, gradient) : BRG_OK;
}

brg_status brg_evaluate_prior(brg_evaluator *evaluator, const double *x, double *prior,
                              double *gradient) {
    const brg_evaluator *e = evaluator;
    const brg_prior *j = &e->model->prior;
    BRG_TRY(j->transform->forward(j->transform, x, e->coefficients));
    if (!gradient) {
        return brg_prior_value(j, e->pool, e->coefficients, prior);
    }
    BRG_TRY(brg_prior_slope(j, e->pool, e->model->lambda, e->coefficients, prior));
    return j->transform->adjoint(j->transform, e->coefficients, gradient);
}

brg_status brg_evaluate_parts(brg_evaluator *evaluator, const double *x, double *misfit,
                              double *prior, double *gradient) {
    brg_evaluator *e = evaluator;
    BRG_TRY(brg_evaluate_prior(e, x, prior, gradient ? e->prior_gradient : NULL));
    BRG_TRY(brg_evaluate_misfit(e, x, misfit, gradient));
    if (gradient) {
        brg_combine(e->pool, 1, gradient, 1, e->prior_gradient, gradient,
                    brg_grid_count(e->model->op->input));
    }
    return BRG_OK;
}

brg_status brg_evaluate(brg_evaluator *evaluator, const double *x, double *phi, double *gradient) {
    double misfit;
    double prior;
    BRG_TRY(brg_evaluate_parts(evaluator, x, &misfit, &prior, gradient));
    *phi = brg_model_phi(evaluator->model, misfit, prior);
    return BRG_OK;
}

brg_status brg_evaluate_prox(brg_evaluator *evaluator, double step, double *coefficients) {
    const brg_model *model = evaluator->model;
    return brg_prior_prox(&model->prior, evaluator->pool, step * model->lambda, coefficients, NULL);
}
