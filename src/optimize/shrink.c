#include "optimize/shrink.h"

#include "core/spans.h"
#include "operators/vectors.h"

#include <math.h>

bool brg_model_is_separable(const brg_model *model) {
    const brg_prior *prior = &model->prior;
    if (!brg_is_identity(model->op) || !brg_prior_in_basis(prior)) {
        return false;
    }
    return brg_is_identity(prior->transform) ||
           (!brg_model_bounded(model) && brg_model_evenly_observed(model));
}

typedef struct shrinking {
    const brg_model *model;
    double *coefficients;
    double stiffness;      /* with which each holds on to its value */
    const double *weights; /* of the stiffness; NULL for ones */
} shrinking;

static double shrink_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const shrinking *s = context;
    const brg_prior *prior = &s->model->prior;
    for (size_t i = start; i < start + count; i++) {
        const double pull = s->model->lambda * (prior->weights ? prior->weights[i] : 1);
        const double stiffness = s->stiffness * (s->weights ? s->weights[i] : 1);
        const double threshold = stiffness > 0 ? pull / stiffness : INFINITY;
        s->coefficients[i] -= brg_clamp(s->coefficients[i], (brg_box){-threshold, threshold});
    }
    return 0;
}

static brg_status shrink_into(brg_pool *pool, shrinking s, double *image) {
    const brg_operator *basis = s.model->prior.transform;
    brg_run_spans(pool, brg_grid_count(basis->output), 1, shrink_span, &s);
    return basis->adjoint(basis, s.coefficients, image);
}

brg_status brg_shrink_data(const brg_model *model, brg_pool *pool, double *scratch, double *image) {
    const brg_noise *noise = &model->noise;
    BRG_TRY(model->prior.transform->forward(model->prior.transform, noise->data, scratch));
    return shrink_into(pool, (shrinking){model, scratch, noise->precision, noise->weights}, image);
}

brg_status brg_shrink_probe(const brg_splitting *s) {
    const brg_term *term = &s->terms[BRG_TERM_PRIOR];
    double *scratch = s->sparse + term->count;
    brg_combine(s->pool, 1, term->product, 1 / term->rho, term->dual, scratch, term->count);
    return shrink_into(s->pool, (shrinking){s->model, scratch, term->rho, NULL}, s->sparse);
}
