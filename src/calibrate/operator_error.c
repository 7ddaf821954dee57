/* EM takes an error in the PSF for image, except near the zeros of the transfer function, where it
 * then finds ringing. The periodogram of the data shows the error there. */
#include "calibrate/operator_error.h"

#include "calibrate/em.h"
#include "calibrate/periodogram.h"
#include "optimize/map.h"

#include <string.h>

enum { LEAST_SIDE = 32, MOST_ROUNDS = 3 };

static const double CLOSER_TOLERANCE = 3e-3;
static const double LEAST_OBSERVED = 0.6;

/* Of the variance. An error that adds less has only taken the noise's place in the fit. */
static const double LEAST_RISE = 2;

/* Of the noise's variance over its guess. */
static const double CLOSE = 0.25, LONGEST_LEAP = 1e-3;

/* The log likelihood ratio must pass both: the first rules out chance, and the second what the
 * roughness of a real image's spectrum can give. */
static const double LEAST_EVIDENCE = 40, LEAST_EVIDENCE_PER_FREQUENCY = 0.004;

/* The MAP understates the variation of a scene that the data hardly resolve. */
static const double MOST_STRENGTHENING = 2;

static bool can_tell(const brg_model *model) {
    const brg_convolution *c = model->op->convolution;
    return c && brg_tap_count(c) > 1 && c->z.taps == 1 && c->y.data >= c->y.taps + LEAST_SIDE &&
           c->x.data >= c->x.taps + LEAST_SIDE &&
           (double)model->noise.observed >=
               LEAST_OBSERVED * (double)brg_grid_count(model->op->output);
}

/* The fit's variances are in the unit of the model's. */
static brg_status examine(const brg_model *model, brg_arena *arena, brg_run *run,
                          brg_spectrum_fit *fit, bool *wrong) {
    const brg_frequency *frequencies = NULL;
    double *rough = BRG_NEW(arena, double, brg_grid_count(model->op->input));
    brg_map_report report;
    size_t count = 0;
    *wrong = false;
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(brg_solve_map(model, run, "calibrating", BRG_ROUGH_TOLERANCE, rough, &report));
    BRG_TRY(brg_find_periodogram(model, rough, arena, run->pool, &frequencies, &count));
    if (brg_run_should_stop(run) || count == 0) {
        return BRG_OK;
    }
    BRG_TRY(brg_fit_spectrum(arena, frequencies, count, fit));
    *wrong = fit->evidence > fmax(LEAST_EVIDENCE, LEAST_EVIDENCE_PER_FREQUENCY * (double)count) &&
             fit->noise + fit->error > LEAST_RISE * fit->noise_alone;
    return BRG_OK;
}

static brg_status include_error(brg_model *model, brg_run *run, double *error) {
    brg_model trial = *model;
    brg_spectrum_fit fit = {.noise_alone = 1};
    bool wrong = true;
    *error = 0;
    /* Under a guess far above the noise, the rough image leaves enough of the scene in its residual
     * to pass for an error. A closer image must then confirm it. */
    for (int round = 0; round < MOST_ROUNDS && wrong && (round == 0 || fit.noise_alone < CLOSE);
         round++) {
        brg_arena arena = {0};
        trial.noise.precision /= fmax(fit.noise_alone, LONGEST_LEAP);
        const brg_status status = examine(&trial, &arena, run, &fit, &wrong);
        brg_arena_free(&arena);
        BRG_TRY(status);
    }
    if (wrong) {
        *error = sqrt(fit.error / trial.noise.precision);
        model->noise.precision = trial.noise.precision / (fit.noise + fit.error);
    }
    return BRG_OK;
}

/* Under the larger sigma EM's draws fill the finest scales with the prior's own roughness, though
 * the data show them to be quiet, and so its lambda is too weak. The MAP has none of that. */
static brg_status match_variation(brg_model *model, brg_arena *arena, brg_run *run) {
    const brg_operator *op = model->op;
    const brg_grid frame = brg_window_grid(op->input, op->frame);
    brg_prior prior;
    BRG_TRY(brg_prior_new(arena, run->pool, model->prior.recipe, frame, &prior));
    double *map = BRG_NEW(arena, double, brg_grid_count(op->input));
    double *differences = BRG_NEW(arena, double, brg_grid_count(prior.transform->output));
    brg_map_report report;
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(brg_solve_map(model, run, "calibrating", CLOSER_TOLERANCE, map, &report));
    for (size_t line = 0; line < frame.planes * frame.rows; line++) {
        memmove(map + line * frame.cols, map + brg_window_line(op->input, op->frame, line),
                frame.cols * sizeof *map);
    }
    double variation = 0;
    BRG_TRY(prior.transform->forward(prior.transform, map, differences));
    BRG_TRY(brg_prior_value(&prior, run->pool, differences, &variation));
    model->lambda = fmin(fmax((double)prior.rank / variation, model->lambda),
                         MOST_STRENGTHENING * model->lambda);
    return BRG_OK;
}

static bool is_total_variation(const brg_prior *prior) {
    return brg_prior_on_differences(prior) && brg_prior_degree(prior) == 1 && prior->outer == 1;
}

brg_status brg_calibrate_with_error(brg_model *model, brg_run *run, brg_unknown_settings unknown,
                                    bool *finished, double *error) {
    *error = NAN;
    BRG_TRY(unknown.sigma && can_tell(model) ? include_error(model, run, error) : BRG_OK);
    unknown.sigma = unknown.sigma && !(*error > 0);
    BRG_TRY(brg_calibrate(model, run, unknown, finished));
    if (!(*error > 0) || !unknown.lambda || !*finished || !is_total_variation(&model->prior)) {
        return BRG_OK;
    }
    brg_arena arena = {0};
    const brg_status status = match_variation(model, &arena, run);
    brg_arena_free(&arena);
    *finished = !brg_run_should_stop(run);
    return status;
}
