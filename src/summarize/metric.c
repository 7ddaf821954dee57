#include "summarize/metric.h"

#include "operators/vectors.h"

#include <math.h>

/* Of a central difference, relative to the image: about the cube root of the rounding error. */
static const double STEP = 1e-5;

brg_status brg_metric_init(brg_metric *m, brg_arena *arena, brg_pool *pool,
                           const brg_model *model) {
    const size_t count =
        brg_max(brg_grid_count(model->op->output), brg_grid_count(model->prior.transform->output));
    *m = (brg_metric){.model = model, .pool = pool};
    m->at = BRG_NEW(arena, double, count);
    m->along = BRG_NEW(arena, double, count);
    m->sums = BRG_NEW(arena, double, 2 * model->prior.sums);
    return brg_arena_status(arena);
}

brg_status brg_metric_of_data(const brg_metric *m, const double *x, const double *v,
                              double *product) {
    const brg_operator *op = m->model->op;
    const brg_noise *noise = &m->model->noise;
    if (noise->background) {
        BRG_TRY(op->forward(op, x, m->at));
    }
    BRG_TRY(op->forward(op, v, m->along));
    for (size_t i = 0; i < brg_grid_count(op->output); i++) {
        m->along[i] *= noise->precision * noise->weights[i];
        if (noise->background) {
            const double mean = m->at[i] + noise->background[i];
            m->along[i] *= noise->data[i] > 0 ? noise->data[i] / (mean * mean) : 0;
        }
    }
    return op->adjoint(op, m->along, product);
}

/* One group's potential is `value`. With c its coefficients and d their change, its gradient is
 * slope c, and its Hessian times d is slope (d + bend c). */
typedef struct term {
    double value, slope, bend, dot; /* the last is c . d */
} term;

static term term_at(const brg_metric *m, size_t group) {
    const brg_prior *prior = &m->model->prior;
    const size_t groups = brg_prior_groups(prior);
    const double power = prior->potential.power;
    const double weight = brg_prior_weight(prior, group);
    double square = prior->potential.smoothing * prior->potential.smoothing;
    double dot = 0;
    for (size_t i = group; i < groups * prior->group_size; i += groups) {
        square += m->at[i] * m->at[i];
        dot += m->at[i] * m->along[i];
    }
    if (square == 0) {
        return (term){.slope = power == 2 ? 2 * weight : 0};
    }
    const double value = weight * pow(square, power / 2);
    return (term){value, power * value / square, (power - 2) * dot / square, dot};
}

static void bend_sums(const brg_metric *m) {
    const brg_prior *prior = &m->model->prior;
    const size_t groups = brg_prior_groups(prior);
    const double outer = prior->outer;
    brg_fill(m->sums, 2 * prior->sums, 0);
    for (size_t group = 0; group < groups; group++) {
        const term t = term_at(m, group);
        m->sums[2 * brg_prior_sum_of(prior, group)] += t.value;
        m->sums[2 * brg_prior_sum_of(prior, group) + 1] += t.slope * t.dot;
    }
    for (size_t group = 0; group < groups; group++) {
        const term t = term_at(m, group);
        const double *sum = m->sums + 2 * brg_prior_sum_of(prior, group);
        const double factor = sum[0] > 0 ? outer * pow(sum[0], outer - 1) : outer == 1;
        const double bend = t.bend + (sum[0] > 0 ? (outer - 1) * sum[1] / sum[0] : 0);
        for (size_t i = group; i < groups * prior->group_size; i += groups) {
            m->along[i] = m->model->lambda * factor * t.slope * (m->along[i] + bend * m->at[i]);
        }
    }
}

static brg_status difference_slopes(const brg_metric *m) {
    const brg_prior *prior = &m->model->prior;
    const size_t count = brg_grid_count(prior->transform->output);
    const double size = sqrt(brg_dot(m->pool, m->at, m->at, count));
    const double length = sqrt(brg_dot(m->pool, m->along, m->along, count));
    const double step = STEP * (size > 0 && length > 0 ? size / length : 1);
    double value = 0;
    brg_combine(m->pool, 1, m->at, -step, m->along, m->at, count);
    brg_combine(m->pool, 1, m->at, 2 * step, m->along, m->along, count);
    BRG_TRY(brg_prior_slope(prior, m->pool, m->model->lambda, m->at, &value));
    BRG_TRY(brg_prior_slope(prior, m->pool, m->model->lambda, m->along, &value));
    brg_combine(m->pool, 0.5 / step, m->along, -0.5 / step, m->at, m->along, count);
    return BRG_OK;
}

brg_status brg_metric_of_prior(const brg_metric *m, const double *x, const double *v,
                               double *product) {
    const brg_operator *transform = m->model->prior.transform;
    BRG_TRY(transform->forward(transform, x, m->at));
    BRG_TRY(transform->forward(transform, v, m->along));
    if (m->model->prior.whole || m->model->prior.knees) {
        BRG_TRY(difference_slopes(m));
    } else {
        bend_sums(m);
    }
    return transform->adjoint(transform, m->along, product);
}
