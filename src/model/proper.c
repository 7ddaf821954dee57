/* The posterior is proper unless phi stays constant along some ray that the bounds allow. */
#include "core/random.h"
#include "model/model.h"
#include "model/null_space.h"
#include "operators/vectors.h"

#include <math.h>

/* A response this far below the operator's usual one is taken for rounding. */
static const double NEGLIGIBLE = 1e-10;

static const brg_patience AT_ALL = {1000, 0};
static const brg_patience WITH_EASE = {200, 1e-4};
static const brg_patience WITH_A_MATRIX = {20000, 0}; /* such as differences of a high order */

typedef struct check {
    const brg_model *model;
    const brg_operator *op;
    brg_run *run;
    brg_arena arena;
    size_t unknowns, data_count;
    size_t volumes; /* that the operator keeps apart */
    double *image, *data;
    double *coefficients; /* if set, only the prior's free atoms are in question */
    /* If set, the prior's transform sees the image too, with its square weighted by `balance`. */
    double *transformed, *returned;
    double balance;
} check;

static void drop_unobserved(const check *c) {
    for (size_t i = 0; i < c->data_count; i++) {
        c->data[i] = c->model->noise.weights[i] > 0 ? c->data[i] : 0;
    }
}

/* Leaves in c->data what is observed of an image. */
static brg_status observe(const check *c, const double *image) {
    BRG_TRY(c->op->forward(c->op, image, c->data));
    drop_unobserved(c);
    return BRG_OK;
}

static brg_status check_observed(const check *c) {
    const size_t size = c->data_count / c->volumes;
    for (size_t volume = 0; volume < c->volumes; volume++) {
        size_t i = 0;
        while (i < size && !(c->model->noise.weights[volume * size + i] > 0)) {
            i++;
        }
        if (i == size && c->model->noise.observed > 0) {
            return BRG_FAIL(BRG_INVALID,
                            "nothing is observed in channel %zu: all its data are NaN or left out "
                            "by --mask",
                            volume);
        }
        if (i == size) {
            return BRG_FAIL(BRG_INVALID,
                            "nothing is observed: all data are NaN or left out by --mask");
        }
    }
    return BRG_OK;
}

/* About the squared size of a datum, for an image of values near 1. */
static brg_status usual_response(const check *c, double *square) {
    const brg_convolution *blur = c->op->convolution;
    if (blur) {
        *square = brg_dot(c->run->pool, blur->kernel, blur->kernel, brg_tap_count(blur));
        return BRG_OK;
    }
    brg_random_normals((brg_random_key){.purpose = BRG_RANDOM_PROBE}, c->image, c->unknowns);
    BRG_TRY(observe(c, c->image));
    *square = brg_dot(c->run->pool, c->data, c->data, c->data_count) / (double)c->data_count;
    return BRG_OK;
}

static brg_status check_level_seen(const check *c) {
    double usual;
    BRG_TRY(usual_response(c, &usual));
    brg_fill(c->image, c->unknowns, 1);
    BRG_TRY(observe(c, c->image));
    const size_t size = c->data_count / c->volumes;
    for (const double *part = c->data; part < c->data + c->data_count; part += size) {
        const double response = brg_dot(c->run->pool, part, part, size) / (double)size;
        if (!(response > NEGLIGIBLE * NEGLIGIBLE * usual)) {
            return BRG_FAIL(BRG_INVALID,
                            "the posterior is improper: adding a constant to the image changes "
                            "neither the observed data nor the prior; give --bounds LO:HI");
        }
    }
    return BRG_OK;
}

/* If every pixel adds to the sum of the observed data, so does every ray that one bound allows. */
static brg_status every_ray_adds(const check *c, bool *adds) {
    *adds = false;
    if (!brg_model_bounded(c->model)) {
        return BRG_OK;
    }
    brg_fill(c->data, c->data_count, 1);
    drop_unobserved(c);
    BRG_TRY(c->op->adjoint(c->op, c->data, c->image));
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < c->unknowns; i++) {
        least = fmin(least, c->image[i]);
        most = fmax(most, c->image[i]);
    }
    *adds = least > NEGLIGIBLE * most;
    return BRG_OK;
}

static bool passes_every_frequency(const brg_circulant *circulant) {
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < brg_spectrum_count(brg_fourier_grid(circulant->fourier)); i++) {
        const double gain = hypot(circulant->transfer[2 * i], circulant->transfer[2 * i + 1]);
        least = fmin(least, gain);
        most = fmax(most, gain);
    }
    return least > NEGLIGIBLE * most;
}

static brg_status keep_free_atoms(const check *c, double *image) {
    return c->coefficients
               ? brg_prior_keep_free_atoms(&c->model->prior, image, c->coefficients, image)
               : BRG_OK;
}

static brg_status apply_normal(const void *context, const double *image, double *result) {
    const check *c = context;
    BRG_TRY(observe(c, image));
    BRG_TRY(c->op->adjoint(c->op, c->data, result));
    if (c->transformed) {
        const brg_operator *transform = c->model->prior.transform;
        BRG_TRY(transform->forward(transform, image, c->transformed));
        BRG_TRY(transform->adjoint(transform, c->transformed, c->returned));
        brg_combine(c->run->pool, 1, result, c->balance, c->returned, result, c->unknowns);
    }
    return keep_free_atoms(c, result);
}

static brg_status recovers_random_image(const check *c, brg_patience limit, bool *recovers) {
    brg_random_normals((brg_random_key){.purpose = BRG_RANDOM_PROBE}, c->image, c->unknowns);
    BRG_TRY(keep_free_atoms(c, c->image));
    return brg_remove_seen((brg_symmetric_map){c->unknowns, apply_normal, c}, c->run, limit,
                           c->image, recovers);
}

static size_t free_atoms(const check *c) {
    return c->unknowns - c->model->prior.rank;
}

static brg_status recovers_free_atoms(check *c, brg_patience limit, bool *recovers) {
    *recovers = false;
    if (c->model->noise.observed < free_atoms(c)) {
        return BRG_OK;
    }
    c->coefficients = BRG_NEW(&c->arena, double, c->unknowns);
    return c->coefficients ? recovers_random_image(c, limit, recovers)
                           : BRG_OUT_OF_MEMORY(&c->arena);
}

static brg_status check_free_atoms(check *c) {
    bool determined = false;
    BRG_TRY(every_ray_adds(c, &determined));
    if (!determined) {
        BRG_TRY(recovers_free_atoms(c, AT_ALL, &determined));
    }
    return determined
               ? BRG_OK
               : BRG_FAIL(BRG_INVALID,
                          "the posterior is improper, or too nearly so to compute: with "
                          "--coarse free the data leave some of the %zu coarse coefficients "
                          "undetermined; give --coarse penalised, more --levels or --bounds LO:HI",
                          free_atoms(c));
}

static brg_status check_with_matrix(check *c) {
    bool determined = false;
    BRG_TRY(every_ray_adds(c, &determined));
    if (determined) {
        return BRG_OK;
    }
    const brg_operator *transform = c->model->prior.transform;
    c->transformed = BRG_NEW(&c->arena, double, brg_grid_count(transform->output));
    c->returned = BRG_NEW(&c->arena, double, c->unknowns);
    BRG_TRY(brg_arena_status(&c->arena));
    double data_gain;
    double prior_gain;
    BRG_TRY(brg_operator_bound(c->op, c->run, &data_gain));
    BRG_TRY(brg_operator_bound(transform, c->run, &prior_gain));
    c->balance = data_gain / prior_gain;
    BRG_TRY(recovers_random_image(c, WITH_A_MATRIX, &determined));
    return determined ? BRG_OK
                      : BRG_FAIL(BRG_INVALID,
                                 "the posterior is improper, or too nearly so to compute: some "
                                 "patterns in the image change neither the observed data nor the "
                                 "output of --transform; add rows to it, or give --bounds LO:HI");
}

static brg_status check_without_prior(check *c) {
    bool determined = false;
    BRG_TRY(every_ray_adds(c, &determined));
    if (determined) {
        return BRG_OK;
    }
    if (c->model->noise.observed < c->unknowns) {
        return BRG_FAIL(BRG_INVALID,
                        "the posterior is improper: with --lambda 0, %zu observed data cannot "
                        "determine %zu pixels%s; give a positive --lambda or --bounds LO:HI",
                        c->model->noise.observed, c->unknowns,
                        brg_grid_count(brg_window_grid(c->op->input, c->op->frame)) < c->unknowns
                            ? ", counting those past the frame under --boundary unknown"
                            : "");
    }
    if (c->op->circulant && c->op->convolution->boundary == BRG_BOUNDARY_PERIODIC) {
        determined = passes_every_frequency(c->op->circulant);
    } else {
        BRG_TRY(recovers_random_image(c, AT_ALL, &determined));
    }
    return determined ? BRG_OK
                      : BRG_FAIL(BRG_INVALID,
                                 "the posterior is improper, or too nearly so to compute: with "
                                 "--lambda 0 the data leave some patterns in the image "
                                 "undetermined; give a positive --lambda or --bounds LO:HI");
}

static brg_status take_space(check *c) {
    c->image = BRG_NEW(&c->arena, double, c->unknowns);
    c->data = BRG_NEW(&c->arena, double, c->data_count);
    return c->image && c->data ? BRG_OK : BRG_OUT_OF_MEMORY(&c->arena);
}

static brg_status run_checks(check *c) {
    const brg_model *model = c->model;
    BRG_TRY(check_observed(c));
    if (isfinite(model->lower) && isfinite(model->upper)) {
        return BRG_OK;
    }
    BRG_TRY(take_space(c));
    if (!(model->lambda > 0)) {
        return check_without_prior(c);
    }
    const brg_prior *prior = &model->prior;
    if (prior->recipe.kind == BRG_PRIOR_RED) {
        return check_level_seen(c);
    }
    if (!prior->transform->atom && !brg_prior_on_differences(prior)) {
        return check_with_matrix(c);
    }
    if (prior->complemented || free_atoms(c) == 0) {
        return BRG_OK;
    }
    return prior->transform->atom ? check_free_atoms(c) : check_level_seen(c);
}

static check check_of(const brg_model *model, brg_run *run) {
    return (check){.model = model,
                   .op = model->op,
                   .run = run,
                   .unknowns = brg_grid_count(model->op->input),
                   .data_count = brg_grid_count(model->op->output),
                   .volumes = brg_volumes(model->op->input)};
}

brg_status brg_model_check_proper(const brg_model *model, brg_run *run) {
    check c = check_of(model, run);
    const brg_status status = run_checks(&c);
    brg_arena_free(&c.arena);
    return status;
}

brg_status brg_model_sees_free_atoms(const brg_model *model, brg_run *run, bool *sees) {
    check c = check_of(model, run);
    brg_status status = take_space(&c);
    if (status == BRG_OK) {
        status = recovers_free_atoms(&c, WITH_EASE, sees);
    }
    brg_arena_free(&c.arena);
    return status;
}
