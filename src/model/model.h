/* The posterior exp(-phi), with phi(x) = data term + lambda J(x) + constraint. */
#ifndef BRG_MODEL_MODEL_H
#define BRG_MODEL_MODEL_H

#include "core/run.h"
#include "kernels/energy.h"
#include "model/prior.h"
#include "operators/normal.h"

/* The data term is the sum of precision * weights[i] * (data[i] - (Ax)[i])^2 / 2. For counts, with
 * mu = Ax + background, it is that of precision * weights[i] * (mu - data + data log(data / mu)).
 */
typedef struct brg_noise {
    const double *data;    /* 0 where unobserved */
    const double *weights; /* from 0, unobserved, to 1; all 0 or 1 under a single sigma */
    double precision;      /* 1/sigma^2 at weight 1; for counts, 1/gain */
    size_t observed;
    const double *background; /* NULL unless the data are counts; their weights are 0 or 1 */
} brg_noise;

typedef struct brg_model {
    const brg_operator *op;
    brg_noise noise;
    brg_prior prior;
    double lambda;
    double lower, upper; /* infinite where there is no bound */
} brg_model;

bool brg_model_bounded(const brg_model *model);

/* The operator's offer, if it was made for these very data and weights. Otherwise NULL. */
static inline const brg_normal *brg_model_normal(const brg_model *model) {
    const brg_normal *n = model->op->normal;
    return n && n->data == model->noise.data && n->weights == model->noise.weights ? n : NULL;
}

/* Whether every datum has the weight 1. */
bool brg_model_evenly_observed(const brg_model *model);

static inline bool brg_model_is_log_concave(const brg_model *model) {
    return model->lambda == 0 || brg_prior_is_convex(&model->prior);
}

static inline bool brg_model_has_density(const brg_model *model) {
    return model->lambda == 0 || !model->prior.lacks_density;
}

/* Whether phi has a continuous gradient wherever it is finite, the constraint aside. */
static inline bool brg_model_is_smooth(const brg_model *model) {
    return model->lambda == 0 || brg_prior_is_smooth(&model->prior);
}

static inline double brg_model_phi(const brg_model *model, double misfit, double prior) {
    return model->noise.precision * misfit / 2 + model->lambda * prior;
}

/* Brings an image within the bounds, perhaps in place. NaN stays. */
void brg_clamp_image(const brg_model *model, brg_pool *pool, const double *from, double *to);

/* A part of the data term, as kernels take it. */
brg_data_run brg_model_data_run(const brg_model *model, size_t start, size_t count);

/* Refuses, with the reason, a model whose posterior cannot be normalised. */
brg_status brg_model_check_proper(const brg_model *model, brg_run *run);

/* Whether the data determine, with room to spare, the atoms to which the prior gives no weight. */
brg_status brg_model_sees_free_atoms(const brg_model *model, brg_run *run, bool *sees);

/* Scratch space for evaluating phi in double precision. It follows changes to the model's lambda
 * and precision. */
typedef struct brg_evaluator brg_evaluator;

brg_status brg_evaluator_new(brg_arena *arena, brg_pool *pool, const brg_model *model,
                             brg_evaluator **evaluator);

/* phi(x) without the constraint, and a subgradient of that unless `gradient` is NULL. Where a
 * positive count has a mean that is not, phi is infinite and the gradient means nothing. */
brg_status brg_evaluate(brg_evaluator *evaluator, const double *x, double *phi, double *gradient);

/* The same, with phi as precision * misfit / 2 + lambda * prior. */
brg_status brg_evaluate_parts(brg_evaluator *evaluator, const double *x, double *misfit,
                              double *prior, double *gradient);

/* Each part alone. The gradients are those of the data term and of lambda J. */
brg_status brg_evaluate_misfit(brg_evaluator *evaluator, const double *x, double *misfit,
                               double *gradient);
brg_status brg_evaluate_prior(brg_evaluator *evaluator, const double *x, double *prior,
                              double *gradient);

/* The prox of step * lambda * J, in place on the output of the prior's transform. */
brg_status brg_evaluate_prox(brg_evaluator *evaluator, double step, double *coefficients);

#endif
