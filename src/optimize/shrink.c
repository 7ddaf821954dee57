#include "optimize/shrink.h"

#include "core/spans.h"
#include "optimize/splitting.h"

#include <math.h>

bool brg_model_is_separable(const brg_model *model) {
    const brg_prior *prior = &model->prior;
    if (!brg_is_identity(model->op) || !prior->transform->atom || prior->group_size > 1) {
        return false;
    }
    return brg_is_identity(prior->transform) ||
           (!brg_model_bounded(model) && brg_model_evenly_observed(model));
}

typedef struct shrinking {
    const brg_model *model;
    double *coefficients;
} shrinking;

static double shrink_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const shrinking *s = context;
    const brg_model *model = s->model;
    for (size_t i = start; i < start + count; i++) {
        const double pull = model->lambda * (model->prior.weights ? model->prior.weights[i] : 1);
        const double precision = model->noise.precision * model->noise.weights[i];
        const double threshold = precision > 0 ? pull / precision : INFINITY;
        const double shrunk =
            s->coefficients[i] - brg_clamp(s->coefficients[i], (brg_box){-threshold, threshold});
        s->coefficients[i] = brg_clamp(shrunk, brg_model_box(model));
    }
    return 0;
}

brg_status brg_shrink_data(const brg_model *model, brg_pool *pool, double *scratch, double *image) {
    const brg_operator *basis = model->prior.transform;
    BRG_TRY(basis->forward(basis, model->noise.data, scratch));
    brg_run_spans(pool, brg_grid_count(basis->output), 1, shrink_span,
                  &(shrinking){model, scratch});
    return basis->adjoint(basis, scratch, image);
}
