#include "job/problem.h"

#include "job/geometry.h"
#include "job/observations.h"
#include "job/prior.h"

#include <math.h>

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
    brg_geometry geometry;
    BRG_TRY(read_bounds(model, job));
    BRG_TRY(brg_read_geometry(job, BRG_USE_SOLVE, arena, run, &geometry));
    model->op = geometry.op;
    problem->image = geometry.image;
    BRG_TRY(brg_read_noise(job, &geometry.data, arena, run, &model->noise, &problem->sigma_ratio));
    BRG_TRY(brg_read_prior(job, arena, run, model));
    BRG_TRY(brg_guess_settings(model, run, problem->automatic));
    return brg_model_check_proper(model, run);
}
