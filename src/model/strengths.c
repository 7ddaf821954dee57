#include "model/strengths.h"

#include <math.h>

/* Without columns, each probe costs a product with the operator. */
enum { PROBES = 256, DEAR_PROBES = 8 };

static double typical_data_weight(const brg_model *model) {
    const brg_noise *noise = &model->noise;
    double sum = 0;
    for (size_t i = 0; i < brg_grid_count(model->op->output); i++) {
        const double weight = noise->weights[i];
        sum += noise->background ? noise->data[i] : weight > 0 && weight < 1 ? log(weight) : 0;
    }
    if (noise->background) {
        return (double)noise->observed / fmax(sum, 1 / noise->precision);
    }
    return sum < 0 ? exp(sum / (double)noise->observed) : 1;
}

static double typical_knee(const brg_prior *prior) {
    double sum = 0;
    for (size_t i = 0; prior->knees && i < brg_prior_groups(prior); i++) {
        sum += log(prior->knees[i]);
    }
    return exp(sum / (double)brg_prior_groups(prior));
}

typedef struct prober {
    const brg_operator *op;
    brg_entry *entries;
    double *impulse, *response;
} prober;

static brg_status probe_column(const prober *p, size_t pixel, size_t *count) {
    if (p->op->column) {
        *count = p->op->column(p->op, pixel, p->entries);
        return BRG_OK;
    }
    p->impulse[pixel] = 1;
    BRG_TRY(p->op->forward(p->op, p->impulse, p->response));
    p->impulse[pixel] = 0;
    *count = 0;
    for (size_t i = 0; i < brg_grid_count(p->op->output); i++) {
        p->entries[*count].value = (float)p->response[i];
        *count += p->response[i] != 0;
    }
    return BRG_OK;
}

/* Averages over the columns that are not empty. `prior_gain` takes the largest entries. */
static brg_status average_columns(const brg_operator *op, brg_arena *arena, brg_strengths *mean) {
    const size_t pixels = brg_grid_count(op->input);
    const size_t outputs = brg_grid_count(op->output);
    const prober p = {op, BRG_NEW(arena, brg_entry, op->column ? op->column_capacity : outputs + 1),
                      BRG_NEW(arena, double, op->column ? 0 : pixels),
                      BRG_NEW(arena, double, op->column ? 0 : outputs)};
    BRG_TRY(brg_arena_status(arena));
    const size_t probes = op->column ? PROBES : DEAR_PROBES;
    brg_strengths sums = {0};
    double found = 0;
    /* A prime stride visits every pixel in the end, should nearly all columns be empty. This one is
     * the golden section of 2^32, and so also spreads over a grid whose size is a power of two. */
    for (size_t probe = 0; probe < pixels && (probe < probes || found == 0); probe++) {
        size_t count = 0;
        float largest = 0;
        BRG_TRY(probe_column(&p, probe * 2654435761U % pixels, &count));
        for (size_t k = 0; k < count; k++) {
            sums.gain += fabsf(p.entries[k].value);
            sums.square += (double)p.entries[k].value * p.entries[k].value;
            largest = fmaxf(largest, fabsf(p.entries[k].value));
        }
        sums.entries += (double)count;
        sums.prior_gain += largest;
        found += count > 0;
    }
    *mean = found > 0 ? (brg_strengths){.gain = sums.gain / found,
                                        .square = sums.square / found,
                                        .entries = sums.entries / found,
                                        .prior_gain = sums.prior_gain / found}
                      : (brg_strengths){.gain = 1, .prior_gain = 1};
    return BRG_OK;
}

brg_status brg_find_strengths(const brg_model *model, brg_strengths *strengths) {
    const brg_operator *transform = model->prior.transform;
    brg_strengths of_prior = {.prior_gain = 1};
    brg_arena arena = {0};
    const brg_normal *normal = brg_model_normal(model);
    const double weight = typical_data_weight(model);
    brg_status status = normal ? BRG_OK : average_columns(model->op, &arena, strengths);
    if (normal) { /* a smooth image's response, as for a convolution */
        *strengths = (brg_strengths){.gain = sqrt(normal->largest / weight),
                                     .square = normal->diagonal / weight,
                                     .entries = (double)model->noise.observed};
    }
    if (status == BRG_OK && !transform->atom) {
        status = average_columns(transform, &arena, &of_prior);
    }
    brg_arena_free(&arena);
    strengths->gain = model->op->convolution ? 1 : strengths->gain;
    strengths->data_weight = weight;
    strengths->knee = typical_knee(&model->prior);
    strengths->prior_gain = of_prior.prior_gain;
    return status;
}

double brg_data_rate(const brg_model *model, const brg_strengths *strengths) {
    return sqrt(model->noise.precision * strengths->data_weight) * strengths->gain;
}

/* A hierarchical prior has that of its core, and a caller's prior of no degree is taken as linear.
 */
static double degree_of(const brg_prior *prior) {
    return prior->knees                  ? prior->potential.power
           : brg_prior_degree(prior) > 0 ? brg_prior_degree(prior)
                                         : 1;
}

/* At lambda = 1. Under the prior alone, lambda S^k averages the sum's rank over the degree. */
static double unit_linear_lambda(const brg_prior *prior) {
    const double rank = fmax((double)prior->rank / (double)prior->sums, 1);
    return prior->outer * pow(rank / degree_of(prior), 1 - 1 / prior->outer);
}

double brg_linear_lambda(const brg_model *model) {
    return unit_linear_lambda(&model->prior) * pow(model->lambda, 1 / model->prior.outer);
}

static double unit_rate(const brg_prior *prior, const brg_strengths *strengths) {
    const double p = degree_of(prior) / prior->outer;
    return strengths->prior_gain *
           pow(p * unit_linear_lambda(prior) * prior->mean_weight / strengths->knee, 1 / p);
}

double brg_prior_rate(const brg_model *model, const brg_strengths *strengths) {
    return unit_rate(&model->prior, strengths) * pow(model->lambda, 1 / degree_of(&model->prior));
}

double brg_lambda_for_rate(const brg_model *model, const brg_strengths *strengths, double rate) {
    return pow(rate / unit_rate(&model->prior, strengths), degree_of(&model->prior));
}
