/* brg_draw_prior: the posterior of a model without data. */
#include "job/direct.h"
#include "job/prior.h"
#include "model/pinning.h"
#include "operators/vectors.h"
#include "sample/driver.h"
#include "sample/gibbs.h"

#include <math.h>

/* The fewest effective draws by which a chain is judged to have mixed. */
static const double LEAST_ESS = 100;

typedef struct drawing {
    brg_call *call;
    brg_layout image;
    brg_model model;
    const brg_operator *blind; /* what to take away from each draw, or NULL */
    brg_direct_draws draws;
    const char *method;
    bool converged;
} drawing;

static brg_status read_shape(const brg_job *job, brg_layout *image) {
    if (!job->values[BRG_OPT_SHAPE].given) {
        return BRG_FAIL(BRG_INVALID, "draw needs the images' --shape, such as 64x64");
    }
    const brg_array shape = brg_given_shape(job);
    BRG_TRY(brg_shape_check(shape.rank, shape.shape));
    *image = brg_layout_of_image(shape.rank, shape.shape);
    return BRG_OK;
}

/* The prior is read as for denoising, so that its defaults are the usual ones. */
static brg_status read_model(drawing *d) {
    brg_call *call = d->call;
    const brg_value *lambda = &call->job->values[BRG_OPT_LAMBDA];
    const size_t n = brg_grid_count(d->image.grid);
    const brg_prior_kind named = brg_named_prior(call->job);
    if (named == BRG_PRIOR_RED) {
        return BRG_FAIL(BRG_INVALID, "draw does not take the red prior, which has no density");
    }
    if (named == BRG_PRIOR_HIERARCHICAL
            ? !call->job->values[BRG_OPT_BETA].given
            : lambda->form != BRG_FORM_NUMBER || !(lambda->number > 0)) {
        return BRG_FAIL(BRG_INVALID, "draw needs a positive number for %s",
                        named == BRG_PRIOR_HIERARCHICAL ? "--beta" : "--lambda");
    }
    double *zeros = BRG_NEW(&call->arena, double, n);
    double *ones = BRG_NEW(&call->arena, double, n);
    BRG_TRY(brg_arena_status(&call->arena));
    brg_fill(ones, n, 1);
    d->model = (brg_model){.noise = {.data = zeros, .weights = ones, .precision = 1, .observed = n},
                           .lambda = lambda->number};
    BRG_TRY(brg_read_bounds(&d->model, call->job));
    BRG_TRY(brg_identity_new(&call->arena, call->run.pool, d->image.grid, &d->model.op));
    BRG_TRY(brg_read_prior(call->job, &d->image, &call->arena, &call->run, &d->model));
    d->model.noise = (brg_noise){.data = zeros, .weights = zeros};
    return BRG_OK;
}

static brg_status run_chains(drawing *d) {
    brg_call *call = d->call;
    const brg_model *model = &d->model;
    const size_t n = brg_grid_count(d->image.grid);
    const brg_value *limit = &call->job->values[BRG_OPT_MAX_SECONDS];
    double *centre = BRG_NEW(&call->arena, double, n);
    BRG_TRY(brg_arena_status(&call->arena));
    brg_fill(centre, n,
             brg_prior_on_differences(&model->prior) && brg_model_bounded(model)
                 ? model->lower / 2 + model->upper / 2
                 : fmin(fmax(0, model->lower), model->upper));
    const brg_sampler_start start = {.model = model,
                                     .centre = centre,
                                     .chains = (size_t)call->job->values[BRG_OPT_CHAINS].number,
                                     .seed = d->draws.seed,
                                     .run = &call->run};
    const brg_sampling_goal goal = {.ess = LEAST_ESS, .keep = d->draws.count};
    brg_sampler *sampler = NULL;
    brg_driver driver;
    call->run.deadline = limit->given ? limit->number : INFINITY;
    /* Without data the large scales are the slowest by far, and need the coarse moves. */
    BRG_TRY((brg_prior_on_differences(&model->prior) ? brg_column_gibbs_new : brg_sampler_new)(
        &call->arena, &start, &sampler));
    BRG_TRY(brg_drive(&driver, &call->arena, &call->run, sampler, model, goal));
    d->method = sampler->name;
    d->converged = driver.converged;
    d->draws.count = driver.has_results ? brg_draws_count(&driver.draws) : 0;
    for (size_t k = 0; k < d->draws.count; k++) {
        brg_draws_get(&driver.draws, k, d->draws.images + k * n);
    }
    return BRG_OK;
}

static brg_status make_draws(drawing *d) {
    brg_call *call = d->call;
    brg_model *model = &d->model;
    if (model->prior.knees) {
        d->method = "direct";
        return brg_draw_hierarchical(model, &call->arena, d->draws);
    }
    const bool improper =
        model->prior.rank < brg_grid_count(d->image.grid) && !isfinite(model->upper - model->lower);
    if (improper && brg_model_bounded(model)) {
        return BRG_FAIL(
            BRG_INVALID,
            "this prior leaves the image's level or other patterns free, and they "
            "cannot be held at 0 under a bound; give both ends of --bounds, or neither");
    }
    if (brg_is_separable(model)) {
        d->method = "quadrature";
        return brg_draw_separable(model, &call->arena, &call->run, d->draws);
    }
    /* The cosine transform holds the level by itself. */
    const bool spectral = brg_prior_on_differences(&model->prior);
    brg_gaussian *gaussian = NULL;
    BRG_TRY(improper && !spectral ? brg_pin_prior(model, &call->arena, &call->run, &d->blind)
                                  : BRG_OK);
    BRG_TRY(brg_gaussian_new(&call->arena, &call->run, model, &gaussian));
    if (gaussian) {
        d->method = "direct";
        return brg_gaussian_draw(gaussian, NULL, d->draws);
    }
    BRG_TRY(improper && spectral ? brg_pin_prior(model, &call->arena, &call->run, &d->blind)
                                 : BRG_OK);
    return run_chains(d);
}

static brg_status remove_blind_parts(const drawing *d) {
    const size_t n = brg_grid_count(d->image.grid);
    double *part = BRG_NEW(&d->call->arena, double, n);
    BRG_TRY(brg_arena_status(&d->call->arena));
    for (size_t k = 0; k < d->draws.count; k++) {
        double *image = d->draws.images + k * n;
        BRG_TRY(d->blind->forward(d->blind, image, part));
        brg_combine(d->call->run.pool, 1, image, -1, part, image, n);
    }
    return BRG_OK;
}

static brg_status draw(brg_call *call) {
    const brg_value *options = call->job->values;
    drawing d = {.call = call,
                 .draws = {.seed = (uint64_t)options[BRG_OPT_SEED].number,
                           .count = brg_max((size_t)options[BRG_OPT_KEEP].number, 1)},
                 .converged = true};
    BRG_TRY(read_shape(call->job, &d.image));
    BRG_TRY(brg_check_keep(&d.image, d.draws.count));
    BRG_TRY(read_model(&d));
    d.draws.images = BRG_NEW(&call->arena, double, (d.draws.count * brg_grid_count(d.image.grid)));
    BRG_TRY(brg_arena_status(&call->arena));
    brg_run_report(&call->run, "sampling", NAN, NAN);
    BRG_TRY(make_draws(&d));
    if (call->run.interrupted) {
        d.draws.count = 0;
        brg_run_warn(&call->run, "the run was interrupted");
    } else if (!d.converged) {
        brg_run_warn(&call->run, "the chains had not mixed when they stopped, so the draws may be "
                                 "too few, too alike or too smooth");
    }
    BRG_TRY(d.blind ? remove_blind_parts(&d) : BRG_OK);
    brg_call_summarise(call, json_pack("{s:b, s:b, s:s+, s:s, s:f, s:I}", "converged",
                                       d.converged && !call->run.interrupted, "interrupted",
                                       (bool)call->run.interrupted, "axes", "s", d.image.axes,
                                       "sampler", d.method, "lambda", d.model.lambda, "seed",
                                       (json_int_t)d.draws.seed));
    brg_call_summarise(call, brg_prior_summary(&d.model.prior));
    return brg_add_direct_draws(call, &d.image, d.model.op, d.draws);
}

brg_status brg_draw_prior(const brg_job *job, brg_result **result) {
    return brg_call_run(job, BRG_DRAW, draw, result);
}
