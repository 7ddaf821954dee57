#include "summarize/self_check.h"

#include "core/spans.h"

#include <math.h>

enum { GROUPS = 16 };

/* With an error estimated from 16 groups, a correct sampler strays this far once in 800 runs. */
static const double ALLOWED_ERRORS = 4;

brg_status brg_self_check_init(brg_self_check *check, brg_arena *arena, brg_run *run,
                               const brg_model *model, const brg_chains *chains) {
    *check = (brg_self_check){.chains = chains, .run = run};
    check->image = BRG_NEW(arena, double, brg_grid_count(chains->grid));
    check->gradient = BRG_NEW(arena, double, brg_grid_count(chains->grid));
    check->each_chain = BRG_NEW(arena, double, chains->count);
    if (brg_model_bounded(model)) {
        check->margins = BRG_NEW(arena, double, brg_grid_count(chains->grid));
    }
    BRG_TRY(brg_series_init(&check->series, arena, chains->count));
    return brg_evaluator_new(arena, run->pool, model, &check->evaluator);
}

/* A pixel that spreads far wider than its margin would enter it too rarely for an average. */
static double fit_margins(const void *context, size_t start, size_t count, size_t worker) {
    const brg_self_check *check = context;
    const brg_chains *chains = check->chains;
    for (size_t i = start; i < start + count; i++) {
        double sum = 0;
        for (size_t bundle = 0, chain = 0; chain < chains->count; bundle++) {
            for (size_t lane = 0; lane < chains->width && chain < chains->count; lane++, chain++) {
                sum += fabsf(brg_chains_at(chains, bundle, i)[lane]);
            }
        }
        check->margins[i] = fmax(check->least_margin, chains->scale * sum / (double)chains->count);
    }
    (void)worker;
    return 0;
}

void brg_self_check_restart(brg_self_check *check, double least_margin) {
    check->least_margin = least_margin;
    if (check->margins) {
        brg_run_spans(check->run->pool, brg_grid_count(check->chains->grid), check->chains->count,
                      fit_margins, check);
    }
    brg_series_clear(&check->series);
}

static double extract_span(const void *context, size_t start, size_t count, size_t worker) {
    const brg_self_check *check = context;
    const brg_chains chains = *check->chains;
    const float *offsets = brg_chains_lane(&chains, check->chain);
    for (size_t i = start; i < start + count; i++) {
        check->image[i] = brg_chains_value(&chains, i, offsets[i * chains.width]);
    }
    (void)worker;
    return 0;
}

/* Integration by parts gives E[h g - h'] = 0 for any h that vanishes on the bounds. Here h is
 * x - MAP, faded to zero towards them. */
static double sum_span(const void *context, size_t start, size_t count, size_t worker) {
    const brg_self_check *check = context;
    const brg_chains *chains = check->chains;
    double sum = 0;
    for (size_t i = start; i < start + count; i++) {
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
    (void)worker;
    return sum;
}

brg_status brg_self_check_record(brg_self_check *check) {
    const size_t unknowns = brg_grid_count(check->chains->grid);
    for (check->chain = 0; check->chain < check->chains->count; check->chain++) {
        if (brg_run_interrupted(check->run, 0)) {
            return BRG_OK;
        }
        double phi = 0;
        brg_run_spans(check->run->pool, unknowns, 1, extract_span, check);
        BRG_TRY(brg_evaluate(check->evaluator, check->image, &phi, check->gradient));
        const double sum = brg_run_spans(check->run->pool, unknowns, 1, sum_span, check);
        check->each_chain[check->chain] = 1 + sum / (double)unknowns;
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
