#include "job/problem.h"

#include "calibrate/background.h"
#include "calibrate/knees.h"
#include "calibrate/operator_error.h"
#include "job/observations.h"
#include "job/photons.h"
#include "job/prior.h"
#include "job/series.h"
#include "operators/vectors.h"

#include <math.h>

brg_status brg_read_bounds(brg_model *model, const brg_job *job) {
    const brg_value *bounds = &job->values[BRG_OPT_BOUNDS];
    model->lower = bounds->given ? bounds->number : -INFINITY;
    model->upper = bounds->given ? bounds->upper : INFINITY;
    const bool counts = brg_counts_photons(job);
    if (job->values[BRG_OPT_NONNEG].word || counts) {
        model->lower = fmax(model->lower, 0);
    }
    return model->lower < model->upper
               ? BRG_OK
               : BRG_FAIL(BRG_INVALID, "%s leaves no room within --bounds %s",
                          counts ? "--noise poisson, which keeps the image at or above 0,"
                                 : "--nonneg",
                          bounds->text);
}

/* A blur keeps the image's range, so such data mean bounds in other units, or an offset. */
static void point_out_data_past_bounds(const brg_model *model, brg_run *run) {
    const brg_convolution *blur = model->op->convolution;
    if (!blur || !brg_model_bounded(model) || model->noise.background) {
        return;
    }
    const brg_noise *noise = &model->noise;
    const bool fades = blur->boundary == BRG_BOUNDARY_ZERO;
    const double lower = fades ? fmin(model->lower, 0) : model->lower;
    const double upper = fades ? fmax(model->upper, 0) : model->upper;
    size_t outside = 0;
    for (size_t i = 0; i < brg_grid_count(model->op->output); i++) {
        const double excess = fmax(lower - noise->data[i], noise->data[i] - upper);
        outside += excess > 0 && excess * excess * noise->weights[i] * noise->precision > 9;
    }
    if (outside > noise->observed / 4) {
        brg_run_warn(run,
                     "%.0f%% of the data lie over 3 sigma outside the bounds, %g to %g, which are "
                     "in the data's own units",
                     100.0 * (double)outside / (double)noise->observed, model->lower, model->upper);
    }
}

static brg_status follow_noise(brg_model *model, const brg_job *job) {
    return model->prior.knees && !job->values[BRG_OPT_BETA].given ? brg_choose_knees(model)
                                                                  : BRG_OK;
}

brg_status brg_problem_init(brg_problem *problem, const brg_job *job, brg_arena *arena,
                            brg_run *run) {
    *problem =
        (brg_problem){.model.lambda = job->values[BRG_OPT_LAMBDA].number,
                      .automatic = {.sigma = brg_sigma_is_automatic(job),
                                    .lambda = job->values[BRG_OPT_LAMBDA].form == BRG_FORM_WORD}};
    brg_model *model = &problem->model;
    brg_geometry geometry;
    BRG_TRY(brg_read_bounds(model, job));
    if (brg_is_series(job)) {
        BRG_TRY(brg_read_series(job, arena, run, &geometry, &model->noise, &problem->sigma_ratio));
    } else {
        BRG_TRY(brg_read_geometry(job, BRG_USE_SOLVE, arena, run, &geometry));
        BRG_TRY(brg_read_noise(job, &geometry, arena, run, &model->noise, &problem->sigma_ratio));
    }
    problem->automatic.sigma = problem->automatic.sigma && !geometry.weighted;
    model->op = geometry.op;
    problem->image = geometry.image;
    problem->summary = geometry.summary;
    problem->geometry = geometry;
    const brg_layout unknowns = brg_layout_resized(&geometry.image, brg_sides_of(model->op->input));
    BRG_TRY(brg_read_prior(job, &unknowns, arena, run, model));
    if (model->prior.recipe.kind == BRG_PRIOR_RED) {
        BRG_TRY(brg_read_red(job, &unknowns, arena, run->pool, model, &problem->red));
    }
    problem->automatic.lambda = problem->automatic.lambda && !model->prior.knees;
    BRG_TRY(brg_guess_settings(model, run, problem->automatic));
    BRG_TRY(follow_noise(model, job));
    point_out_data_past_bounds(model, run);
    return brg_model_check_proper(model, run);
}

static brg_status follow_sources(brg_model *model, const brg_job *job, brg_run *run,
                                 bool *finished) {
    BRG_TRY(follow_noise(model, job));
    return brg_has_background(model) && !job->values[BRG_OPT_BETA].given
               ? brg_fit_background(model, run, true, false, finished)
               : BRG_OK;
}

/* Beta is fitted again under the final sigma, so that giving that sigma gives the same phi. */
static brg_status settle_sources(brg_problem *problem, const brg_job *job, brg_run *run,
                                 bool *finished) {
    brg_model *model = &problem->model;
    *finished = true;
    if (problem->automatic.sigma) {
        BRG_TRY(brg_fit_background(model, run, !job->values[BRG_OPT_BETA].given, true, finished));
    }
    return follow_sources(model, job, run, finished);
}

brg_status brg_problem_settle(brg_problem *problem, const brg_job *job, brg_run *run,
                              bool *finished) {
    problem->operator_error = NAN;
    if (problem->red.denoiser) {
        return brg_settle_red(&problem->red, &problem->model, run, problem->automatic, finished);
    }
    if (brg_has_background(&problem->model)) {
        return settle_sources(problem, job, run, finished);
    }
    BRG_TRY(brg_calibrate_with_error(&problem->model, run, problem->automatic, finished,
                                     &problem->operator_error));
    return problem->automatic.sigma ? follow_noise(&problem->model, job) : BRG_OK;
}

brg_status brg_problem_follow(brg_problem *problem, const brg_job *job, brg_run *run) {
    bool finished = true;
    if (!problem->red.denoiser) {
        return follow_sources(&problem->model, job, run, &finished);
    }
    return brg_settle_red(&problem->red, &problem->model, run, (brg_unknown_settings){0},
                          &finished);
}

void brg_problem_keep_beta(brg_problem *problem, double beta) {
    const brg_prior *prior = &problem->model.prior;
    if (prior->knees && !isnan(beta)) {
        brg_fill((double *)prior->knees, brg_prior_groups(prior), prior->recipe.divisor * beta);
    }
}
