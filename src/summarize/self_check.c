#include "summarize/self_check.h"

#include <math.h>

enum { STRETCH = 4096, GROUPS = 16 };

/* With an error estimated from 16 groups, a correct sampler strays this far once in 800 runs. */
static const double ALLOWED_ERRORS = 4;

static size_t stretches(const brg_self_check *check) {
    return brg_divide_up(brg_grid_count(check->chains->grid), STRETCH);
}

static size_t stretch_end(const brg_self_check *check, size_t index) {
    return brg_min((index + 1) * STRETCH, brg_grid_count(check->chains->grid));
}

brg_status brg_self_check_init(brg_self_check *check, brg_arena *arena, brg_run *run,
                               const brg_model *model, const brg_chains *chains) {
    *check = (brg_self_check){.chains = chains, .run = run};
    check->image = BRG_NEW(arena, double, brg_grid_count(chains->grid));
    check->gradient = BRG_NEW(arena, double, brg_grid_count(chains->grid));
    check->each_chain = BRG_NEW(arena, double, chains->count);
    check->partial_sums = BRG_NEW(arena, double, stretches(check));
    if (brg_model_bounded(model)) {
        check->margins = BRG_NEW(arena, double, brg_grid_count(chains->grid));
    }
    BRG_TRY(brg_series_init(&check->series, arena, chains->count));
    return brg_evaluator_new(arena, run->pool, model, &check->evaluator);
}

/* A pixel that spreads far wider than its margin would enter it too rarely for an average. */
static void fit_margins(void *context, size_t index, size_t worker) {
    const brg_self_check *check = context;
    const brg_chains *chains = check->chains;
    for (size_t i = index * STRETCH; i < stretch_end(check, index); i++) {
        double sum = 0;
        for (size_t bundle = 0, chain = 0; chain < chains->count; bundle++) {
            for (size_t lane = 0; lane < chains->width && chain < chains->count; lane++, chain++) {
                sum += fabsf(brg_chains_at(chains, bundle, i)[lane]);
            }
        }
        check->margins[i] = fmax(check->least_margin, chains->scale * sum / (double)chains->count);
    }
    (void)worker;
}

void brg_self_check_restart(brg_self_check *check, double least_margin) {
    check->least_margin = least_margin;
    if (check->margins) {
        brg_pool_run(check->run->pool, stretches(check), fit_margins, check);
    }
    brg_series_clear(&check->series);
}

static void extract_stretch(void *context, size_t index, size_t worker) {
    const brg_self_check *check = context;
    const brg_chains chains = *check->chains;
    const float *offsets = brg_chains_lane(&chains, check->chain);
    const size_t end = stretch_end(check, index);
    for (size_t i = index * STRETCH; i < end; i++) {
        check->image[i] = brg_chains_value(&chains, i, offsets[i * chains.width]);
    }
    (void)worker;
}

/* Integration by parts gives E[h g - h'] = 0 for any h that vanishes on the bounds. Here h is
 * x - MAP, faded to zero towards them. */
static void sum_stretch(void *context, size_t index, size_t worker) {
    const brg_self_check *check = context;
    const brg_chains *chains = check->chains;
    const size_t end = stretch_end(check, index);
    double sum = 0;
    for (size_t i = index * STRETCH; i < end; i++) {
        const double offset = check->image[i] - chains->centre[i];
        const double above = check->image[i] - chains->lower;
        const double below = chains->upper - check->image[i];
        const double term = offset * check->gradient[i] - 1;
        const double margin = check->margins ? check->margins[i] : 0;
        if (above < margin || below < margin) {
            sum += (above < below ? above * term - offset : below * term + offset) / margin;
        } else {
            sum += term;
        }
    }
    check->partial_sums[index] = sum;
    (void)worker;
}

brg_status brg_self_check_record(brg_self_check *check) {
    for (check->chain = 0; check->chain < check->chains->count; check->chain++) {
        if (brg_run_interrupted(check->run, 0)) {
            return BRG_OK;
        }
        double phi = 0;
        brg_pool_run(check->run->pool, stretches(check), extract_stretch, check);
        BRG_TRY(brg_evaluate(check->evaluator, check->image, &phi, check->gradient));
        brg_pool_run(check->run->pool, stretches(check), sum_stretch, check);
        double sum = 0;
        for (size_t i = 0; i < stretches(check); i++) {
            sum += check->partial_sums[i];
        }
        check->each_chain[check->chain] = 1 + sum / (double)brg_grid_count(check->chains->grid);
    }
    brg_series_add(&check->series, check->each_chain);
    return BRG_OK;
}

brg_verdict brg_self_check_verdict(const brg_self_check *check, double allowed_bias) {
    const size_t length = brg_series_length(&check->series);
    if (length == 0) {
        return (brg_verdict){NAN, NAN, false, false};
    }
    const brg_average average = brg_series_average(&check->series, 0, length, GROUPS);
    const bool judged = length * check->series.chains >= GROUPS;
    return (brg_verdict){.value = average.mean,
                         .error = average.error,
                         .judged = judged,
                         .passed = judged && fabs(average.mean - 1) <=
                                                 ALLOWED_ERRORS * average.error + allowed_bias};
}
