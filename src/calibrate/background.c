/* Plain EM would crawl, since the data see few of the sources' dimensions. These steps, MacKay's,
 * weigh only what the data do see. */
#include "calibrate/background.h"

#include "sample/source_gibbs.h"

#include <math.h>

enum { CHAINS = 4, SETTLING_ROUNDS = 4, BOLD_ROUNDS = 10, CALM_ROUNDS = 8, SIGMA_ROUNDS = 20 };

/* The typical background over the noise, in squares: at the start, and at least. */
static const double FIRST_LEVEL = 0.5, LEAST_LEVEL = 0.125;

/* Of the data over the noise, in squares: data without noise end here. */
static const double LOUDEST = 1e9;

static const double LARGEST_STEP = 3;

bool brg_has_background(const brg_model *model) {
    return brg_has_few_sensors(model) &&
           brg_prior_groups(&model->prior) > model->noise.observed / brg_times_of(model->op);
}

static void scale_knees(brg_model *model, double factor) {
    double *knees = (double *)model->prior.knees;
    for (size_t i = 0; i < brg_prior_groups(&model->prior); i++) {
        knees[i] *= factor;
    }
}

/* The given knees come from columns in float32. Their signals are rounded, lest the chains blow
 * that error up into a dependence on the units. */
static brg_status start_knees(brg_model *model) {
    brg_arena scratch = {0};
    brg_sensors s;
    const brg_status status = brg_sensors_init(&s, &scratch, model);
    if (status == BRG_OK) {
        double *knees = (double *)model->prior.knees;
        double total = 0;
        for (size_t i = 0; i < s.sources; i++) {
            const double rounded = exp2(round(256 * log2(s.betas[i])) / 256);
            knees[i] *= rounded / s.betas[i];
            total += rounded;
        }
        scale_knees(model, FIRST_LEVEL * s.alpha * (double)s.count / total);
    }
    brg_arena_free(&scratch);
    return status;
}

static double factor_for(double found, double expected, double gain) {
    return fmin(fmax(pow(found / expected, gain), 1 / LARGEST_STEP), LARGEST_STEP);
}

static brg_status iterate(brg_model *model, brg_arena *arena, brg_run *run, bool beta, bool sigma,
                          bool *finished) {
    const size_t unknowns = brg_grid_count(model->op->input);
    const brg_sampler_start start = {
        .model = model, .centre = BRG_NEW(arena, double, unknowns), .chains = CHAINS, .run = run};
    brg_sampler *sampler = NULL;
    brg_source_evidence e;
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(beta ? start_knees(model) : BRG_OK);
    BRG_TRY(brg_source_gibbs_new(arena, &start, &sampler));
    const int bold = BOLD_ROUNDS + (sigma ? SIGMA_ROUNDS : 0);
    for (int round = -SETTLING_ROUNDS; round < bold + CALM_ROUNDS; round++) {
        BRG_TRY(sampler->step(sampler, BRG_PACE_SETTLE));
        if (brg_run_should_stop(run)) {
            return BRG_OK;
        }
        if (round < 0) {
            continue;
        }
        BRG_TRY(brg_source_gibbs_weigh(sampler, &e));
        const double gain = round < bold ? 1.5 : 3.0 / (round - bold + 3);
        const double sharper =
            sigma ? fmin(factor_for(e.expected_noise, e.noise, gain / 1.5), LOUDEST / e.loudness)
                  : 1;
        model->noise.precision *= sharper;
        if (beta && round < bold - BOLD_ROUNDS) {
            scale_knees(model, 1 / sharper);
        } else if (beta) {
            /* A strong source is no part of the background, but would pull at it by 2 alpha. */
            const double signal = fmax(e.signal - 2 * model->prior.recipe.alpha * e.strong, 0);
            scale_knees(model, fmax(factor_for(signal, e.expected_signal, gain),
                                    LEAST_LEVEL / (e.level * sharper)));
        }
    }
    *finished = true;
    return BRG_OK;
}

brg_status brg_fit_background(brg_model *model, brg_run *run, bool beta, bool sigma,
                              bool *finished) {
    brg_arena arena = {0};
    *finished = false;
    brg_run_report(run, "calibrating", NAN, NAN);
    const brg_status status = iterate(model, &arena, run, beta, sigma, finished);
    brg_arena_free(&arena);
    return status;
}
