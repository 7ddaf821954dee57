/* The value of phi. */
#include "model/model.h"

#include "core/spans.h"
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

brg_gaussian_run brg_model_data_run(const brg_model *model, size_t start, size_t count) {
    const brg_noise *noise = &model->noise;
    return (brg_gaussian_run){noise->data + start, noise->weights + start, noise->precision, count};
}

brg_group_run brg_model_group_run(const brg_model *model, size_t start, size_t count) {
    const brg_prior *prior = &model->prior;
    return (brg_group_run){count, prior->group_size, brg_prior_groups(prior), model->lambda,
                           prior->weights ? prior->weights + start : NULL};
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
    return e->kernels->gaussian(brg_model_data_run(e->model, start, count), e->predicted + start,
                                e->differentiate);
}

static double prior_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const brg_evaluator *e = context;
    return e->kernels->norms(brg_model_group_run(e->model, start, count), e->coefficients + start,
                             e->differentiate);
}

brg_status brg_evaluate(brg_evaluator *evaluator, const double *x, double *phi, double *gradient) {
    brg_evaluator *e = evaluator;
    e->differentiate = gradient != NULL;
    const brg_operator *op = e->model->op;
    const brg_prior *prior = &e->model->prior;
    BRG_TRY(op->forward(op, x, e->predicted));
    *phi = brg_run_spans(e->pool, brg_grid_count(op->output), 1, data_span, e);
    BRG_TRY(prior->transform->forward(prior->transform, x, e->coefficients));
    *phi += brg_run_spans(e->pool, brg_prior_groups(prior), 1, prior_span, e);
    if (gradient) {
        BRG_TRY(prior->transform->adjoint(prior->transform, e->coefficients, e->prior_gradient));
        BRG_TRY(op->adjoint(op, e->predicted, gradient));
        brg_combine(e->pool, 1, gradient, 1, e->prior_gradient, gradient,
                    brg_grid_count(op->input));
    }
    return BRG_OK;
}
