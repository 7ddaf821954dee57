#include "calibrate/calibrate.h"

#include "calibrate/data_scales.h"
#include "calibrate/em.h"
#include "calibrate/restraint.h"
#include "calibrate/stand_in.h"
#include "model/strengths.h"

#include <math.h>

/* An image that stays within this many sigmas of its first pixel shows nothing. */
static const double FLAT = 0.05;

brg_status brg_guess_settings(brg_model *model, brg_run *run, brg_unknown_settings unknown) {
    if (!unknown.sigma && !unknown.lambda) {
        return BRG_OK;
    }
    if (unknown.lambda && brg_prior_degree(&model->prior) == 0) {
        return BRG_FAIL(BRG_INVALID, "with your own prior, give --lambda, or the prior's degree so "
                                     "that it can be chosen automatically");
    }
    brg_data_scales scales;
    BRG_TRY(brg_find_data_scales(model, &scales));
    if (unknown.sigma) {
        model->noise.precision = pow(scales.noise, -2);
        if (scales.noise < BRG_SMALLEST_SIGMA) {
            return BRG_FAIL(BRG_INVALID,
                            "the data are too small to compute with: their noise is about %.1g, "
                            "and the limit is %g; give them in another unit",
                            scales.noise, BRG_SMALLEST_SIGMA);
        }
        if (scales.noise <= scales.least_noise) {
            brg_run_warn(run, "the data show no noise, so the automatic sigma and the error bars "
                              "mean little; give --sigma");
        }
    }
    if (unknown.lambda) {
        brg_strengths strengths;
        BRG_TRY(brg_find_strengths(model, &strengths));
        const double rate = fmin(0.5 * strengths.gain / scales.roughness,
                                 BRG_STRONGEST_PRIOR * brg_data_rate(model, &strengths));
        model->lambda = brg_lambda_for_rate(model, &strengths, rate);
    }
    return BRG_OK;
}

/* Denoising, or block averages with no blur. Noise and texture then look alike to EM, so the finest
 * scale has the last word on sigma. */
static bool data_share_no_pixel(const brg_model *model) {
    const brg_convolution *blur = model->op->convolution;
    if (!blur || brg_tap_count(blur) * model->noise.observed > brg_grid_count(model->op->input)) {
        return false;
    }
    size_t alike = 1;
    while (alike < brg_tap_count(blur) && blur->kernel[alike] == blur->kernel[0]) {
        alike++;
    }
    return alike == brg_tap_count(blur);
}

/* A background that lies on a bound is all but impossible under the prior. EM would explain it by
 * raising sigma, and where the data are weak also lambda, until the objects are lost. Without the
 * bounds neither happens. Clears from `unknown` what is settled. */
static brg_status calibrate_without_bounds(brg_model *model, brg_arena *arena, brg_run *run,
                                           brg_unknown_settings *unknown, bool *finished) {
    brg_model unbounded;
    brg_em_outcome outcome;
    BRG_TRY(brg_unbounded_stand_in(model, arena, run, &unbounded));
    if (brg_model_bounded(model)) {
        const brg_status proper =
            model->lambda > 0 ? brg_model_check_proper(&unbounded, run) : BRG_INVALID;
        if (proper != BRG_OK) {
            return proper == BRG_INVALID ? BRG_OK : proper;
        }
    }
    BRG_TRY(brg_run_em(&unbounded, run, *unknown, &outcome));
    const bool weak = outcome.finished && outcome.weak_dimensions > 0;
    if (weak) {
        BRG_TRY(brg_restrain_lambda(&unbounded, run, &outcome));
    }
    model->noise.precision = unknown->sigma ? unbounded.noise.precision : model->noise.precision;
    model->lambda = unbounded.lambda;
    *finished = outcome.finished;
    unknown->sigma = false;
    unknown->lambda = unknown->lambda && outcome.finished && brg_model_bounded(model) && !weak &&
                      !model->noise.background;
    return BRG_OK;
}

brg_status brg_calibrate(brg_model *model, brg_run *run, brg_unknown_settings unknown,
                         bool *finished) {
    unknown.sigma = unknown.sigma && !data_share_no_pixel(model);
    unknown.lambda = unknown.lambda && model->prior.rank > 0;
    *finished = !unknown.sigma && !unknown.lambda;
    if (*finished) {
        return BRG_OK;
    }
    brg_arena arena = {0};
    const brg_status status = calibrate_without_bounds(model, &arena, run, &unknown, finished);
    brg_arena_free(&arena);
    BRG_TRY(status);
    if (unknown.sigma || unknown.lambda) {
        brg_em_outcome outcome;
        BRG_TRY(brg_run_em(model, run, unknown, &outcome));
        *finished = outcome.finished;
    }
    return BRG_OK;
}

static bool is_flat(const brg_model *model, const double *image, double sigma) {
    const brg_grid grid = model->op->input;
    const double slight = FLAT * fmin(sigma, model->upper - model->lower);
    for (size_t volume = 0; volume < brg_volumes(grid); volume++, image += brg_volume_size(grid)) {
        for (size_t i = 0; i < brg_volume_size(grid); i++) {
            if (fabs(image[i] - image[0]) > slight) {
                return false;
            }
        }
    }
    return true;
}

/* The evidence levels off as lambda grows, so EM may erase everything well short of the limit. */
brg_status brg_review_lambda(const brg_model *model, brg_run *run, const double *map) {
    brg_strengths strengths;
    BRG_TRY(brg_find_strengths(model, &strengths));
    const double unit = brg_data_rate(model, &strengths);
    const bool at_limit = brg_prior_rate(model, &strengths) > 0.99 * BRG_STRONGEST_PRIOR * unit;
    const bool flat = is_flat(model, map, 1 / unit);
    if (model->prior.rank > 0 && (at_limit || flat)) {
        brg_run_warn(run,
                     "the automatic lambda %s: the data show almost no structure "
                     "above the noise; give --lambda if you expect some",
                     at_limit ? "ran to its limit" : "leaves the MAP estimate flat");
    }
    return BRG_OK;
}
