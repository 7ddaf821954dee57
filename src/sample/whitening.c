#include "sample/whitening.h"

#include "operators/vectors.h"

#include <math.h>

/* Smaller ones act the same, and would overflow. */
static const double LEAST_COUNT = 1e-20;

static brg_status describe_counts(brg_whitening *w, brg_arena *arena, const brg_gibbs *gibbs) {
    const brg_model *model = gibbs->model;
    const brg_noise *noise = &model->noise;
    const size_t count = brg_grid_count(model->op->output);
    const size_t pixels = brg_grid_count(model->op->input);
    w->per_count = BRG_NEW(arena, float, count);
    w->slopes = BRG_NEW(arena, double, pixels);
    double *zeros = BRG_NEW(arena, double, count);
    BRG_TRY(brg_arena_status(arena));
    for (size_t i = 0; i < count; i++) {
        if (noise->weights[i] > 0 && noise->data[i] > 0) {
            w->factors[i] = noise->precision;
            w->per_count[i] = (float)(1 / fmax(noise->precision * noise->data[i], LEAST_COUNT));
        } else if (noise->weights[i] > 0) {
            zeros[i] = noise->precision;
            w->zero_term += noise->precision * noise->background[i];
        }
    }
    BRG_TRY(model->op->adjoint(model->op, zeros, w->slopes));
    w->zero_term += brg_dot(gibbs->run->pool, w->slopes, gibbs->base.chains.centre, pixels);
    brg_scale(gibbs->run->pool, gibbs->base.chains.scale, w->slopes, w->slopes, pixels);
    return BRG_OK;
}

brg_status brg_whitening_init(brg_whitening *w, brg_arena *arena, const brg_gibbs *gibbs) {
    const brg_noise *noise = &gibbs->model->noise;
    const size_t count = brg_grid_count(gibbs->model->op->output);
    *w = (brg_whitening){.factors = BRG_NEW(arena, double, count),
                         .column_factors = BRG_NEW(arena, float, count)};
    BRG_TRY(brg_arena_status(arena));
    if (noise->background) {
        BRG_TRY(describe_counts(w, arena, gibbs));
    }
    for (size_t i = 0; i < count; i++) {
        if (!noise->background) {
            w->factors[i] = sqrt(noise->weights[i]) / gibbs->data_unit;
        }
        w->column_factors[i] = (float)(w->factors[i] * gibbs->base.chains.scale);
    }
    return BRG_OK;
}

void brg_whitened_residuals(const brg_whitening *w, const brg_model *model, double *predicted) {
    const brg_noise *noise = &model->noise;
    for (size_t i = 0; i < brg_grid_count(model->op->output); i++) {
        const double mean = predicted[i] + (noise->background ? noise->background[i] : 0);
        predicted[i] = w->factors[i] * (noise->data[i] - mean);
    }
}

void brg_add_zero_deviance(const brg_whitening *w, const brg_chains *chains, size_t bundle,
                           double *totals) {
    for (size_t lane = 0; lane < chains->width; lane++) {
        totals[lane] += 2 * w->zero_term;
    }
    for (size_t pixel = 0; pixel < brg_grid_count(chains->grid); pixel++) {
        const float *offsets = brg_chains_at(chains, bundle, pixel);
        for (size_t lane = 0; lane < chains->width; lane++) {
            totals[lane] += 2 * w->slopes[pixel] * offsets[lane];
        }
    }
}
