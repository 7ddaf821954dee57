#include "job/problem.h"

#include "job/observations.h"
#include "job/psf.h"

#include <math.h>

static brg_status read_blur(brg_problem *problem, const brg_job *job, brg_arena *arena,
                            brg_run *run, brg_layout *data) {
    brg_kernel kernel;
    BRG_TRY(brg_layout_of_data(job, data));
    BRG_TRY(brg_read_psf(job, data, arena, run, &kernel));
    BRG_TRY(brg_trim_psf(&kernel, arena));
    BRG_TRY(brg_check_psf_fits(job, kernel, data->grid));
    problem->image = *data;
    return brg_blur_new(arena, run->pool, data->grid, kernel,
                        (brg_boundary)job->values[BRG_OPT_BOUNDARY].word, &problem->model.op);
}

static brg_status read_custom(brg_problem *problem, const brg_job *job, brg_arena *arena,
                              brg_layout *data) {
    const brg_option_id clashing[] = {BRG_OPT_PSF, BRG_OPT_BOUNDARY, BRG_OPT_AXES};
    for (size_t i = 0; i < sizeof clashing / sizeof *clashing; i++) {
        if (job->values[clashing[i]].given) {
            return BRG_FAIL(BRG_INVALID, "--%s cannot be combined with your own operator",
                            brg_options[clashing[i]].info.name);
        }
    }
    *data = brg_layout_flat(&job->values[BRG_OPT_DATA].array);
    problem->image = brg_layout_of_image(job->custom.rank, job->custom.shape);
    return brg_custom_new(arena, &job->custom, data->grid, &problem->model.op);
}

static brg_status read_bounds(brg_model *model, const brg_job *job) {
    const brg_value *bounds = &job->values[BRG_OPT_BOUNDS];
    model->lower = bounds->given ? bounds->number : -INFINITY;
    model->upper = bounds->given ? bounds->upper : INFINITY;
    if (job->values[BRG_OPT_NONNEG].word) {
        model->lower = fmax(model->lower, 0);
    }
    return model->lower < model->upper
               ? BRG_OK
               : BRG_FAIL(BRG_INVALID, "--nonneg leaves no room within --bounds %s", bounds->text);
}

brg_status brg_problem_init(brg_problem *problem, const brg_job *job, brg_arena *arena,
                            brg_run *run) {
    *problem =
        (brg_problem){.model.lambda = job->values[BRG_OPT_LAMBDA].number,
                      .automatic = {.sigma = job->values[BRG_OPT_SIGMA].form == BRG_FORM_WORD,
                                    .lambda = job->values[BRG_OPT_LAMBDA].form == BRG_FORM_WORD}};
    brg_model *model = &problem->model;
    brg_layout data;
    BRG_TRY(read_bounds(model, job));
    BRG_TRY(job->custom.forward ? read_custom(problem, job, arena, &data)
                                : read_blur(problem, job, arena, run, &data));
    BRG_TRY(brg_read_noise(job, &data, arena, run, &model->noise, &problem->sigma_ratio));
    BRG_TRY(brg_prior_new(arena, run->pool, (brg_prior_kind)job->values[BRG_OPT_PRIOR].word,
                          model->op->input, &model->prior));
    BRG_TRY(brg_guess_settings(model, run, problem->automatic));
    return brg_model_check_proper(model, run);
}
