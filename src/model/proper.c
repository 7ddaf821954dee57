/* The posterior is proper unless phi stays constant along some ray that the bounds allow. */
#include "core/random.h"
#include "model/model.h"
#include "operators/vectors.h"

#include <math.h>
#include <string.h>

/* A response this far below the operator's usual one is taken for rounding. */
static const double NEGLIGIBLE = 1e-10;

/* A direction that the data miss leaves a squared error of about 1 in a random image. */
static const double RECOVERED = 1e-8;
enum { MAX_RECOVERY_STEPS = 1000 };

typedef struct check {
    const brg_model *model;
    const brg_operator *op;
    brg_run *run;
    brg_arena arena;
    size_t unknowns, data_count;
    size_t planes; /* that the operator keeps apart */
    double *image, *data;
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
    const size_t size = c->data_count / c->planes;
    for (size_t plane = 0; plane < c->planes; plane++) {
        size_t i = 0;
        while (i < size && !(c->model->noise.weights[plane * size + i] > 0)) {
            i++;
        }
        if (i == size && c->model->noise.observed > 0) {
            return BRG_FAIL(BRG_INVALID,
                            "nothing is observed in channel %zu: all its data are NaN or left out "
                            "by --mask",
                            plane);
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
        *square = brg_dot(c->run->pool, blur->kernel, blur->kernel, blur->y.taps * blur->x.taps);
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
    const size_t size = c->data_count / c->planes;
    for (const double *plane = c->data; plane < c->data + c->data_count; plane += size) {
        const double response = brg_dot(c->run->pool, plane, plane, size) / (double)size;
        if (!(response > NEGLIGIBLE * NEGLIGIBLE * usual)) {
            return BRG_FAIL(BRG_INVALID,
                            "the posterior is improper: adding a constant to the image changes "
                            "neither the observed data nor the prior; give --bounds LO:HI");
        }
    }
    return BRG_OK;
}

/* If every pixel adds to the sum of the observed data, so does every ray that one bound allows. */
static brg_status every_pixel_adds(const check *c, bool *adds) {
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

static brg_status apply_normal(const check *c, const double *image, double *result) {
    BRG_TRY(observe(c, image));
    return c->op->adjoint(c->op, c->data, result);
}

/* Conjugate gradients on |Ax|^2, from a random x: only what the data miss is left in the end. */
static brg_status recovers_random_image(check *c, bool *recovers) {
    brg_pool *pool = c->run->pool;
    const size_t n = c->unknowns;
    double *slope = BRG_NEW(&c->arena, double, 3 * n);
    if (!slope) {
        return BRG_OUT_OF_MEMORY(&c->arena);
    }
    double *direction = slope + n;
    double *bend = direction + n;
    brg_random_normals((brg_random_key){.purpose = BRG_RANDOM_PROBE}, c->image, n);
    BRG_TRY(apply_normal(c, c->image, slope));
    memcpy(direction, slope, n * sizeof *slope);
    double square = brg_dot(pool, slope, slope, n);
    const double rounding = 1e-28 * square;
    *recovers = false;
    for (int step = 0; step < MAX_RECOVERY_STEPS && square > rounding && !*recovers; step++) {
        BRG_TRY(apply_normal(c, direction, bend));
        const double length = square / brg_dot(pool, direction, bend, n);
        brg_combine(pool, 1, c->image, -length, direction, c->image, n);
        brg_combine(pool, 1, slope, -length, bend, slope, n);
        const double before = square;
        square = brg_dot(pool, slope, slope, n);
        brg_combine(pool, 1, slope, square / before, direction, direction, n);
        /* A run that is told to stop has nothing to be refused for. */
        *recovers = brg_dot(pool, c->image, c->image, n) < RECOVERED || brg_run_should_stop(c->run);
    }
    return BRG_OK;
}

static brg_status check_without_prior(check *c) {
    bool determined = false;
    if (brg_model_bounded(c->model)) {
        BRG_TRY(every_pixel_adds(c, &determined));
    }
    if (determined) {
        return BRG_OK;
    }
    if (c->model->noise.observed < c->unknowns) {
        return BRG_FAIL(BRG_INVALID,
                        "the posterior is improper: with --lambda 0, %zu observed data cannot "
                        "determine %zu pixels%s; give a positive --lambda or --bounds LO:HI",
                        c->model->noise.observed, c->unknowns,
                        c->op->frame.rows * c->op->frame.cols * c->op->input.planes < c->unknowns
                            ? ", counting those past the frame under --boundary unknown"
                            : "");
    }
    if (c->op->circulant && c->op->convolution->boundary == BRG_BOUNDARY_PERIODIC) {
        determined = passes_every_frequency(c->op->circulant);
    } else {
        BRG_TRY(recovers_random_image(c, &determined));
    }
    return determined ? BRG_OK
                      : BRG_FAIL(BRG_INVALID,
                                 "the posterior is improper, or too nearly so to compute: with "
                                 "--lambda 0 the data leave some patterns in the image "
                                 "undetermined; give a positive --lambda or --bounds LO:HI");
}

static brg_status run_checks(check *c) {
    BRG_TRY(check_observed(c));
    if (isfinite(c->model->lower) && isfinite(c->model->upper)) {
        return BRG_OK;
    }
    c->image = BRG_NEW(&c->arena, double, c->unknowns);
    c->data = BRG_NEW(&c->arena, double, c->data_count);
    if (!c->image || !c->data) {
        return BRG_OUT_OF_MEMORY(&c->arena);
    }
    return c->model->lambda > 0 ? check_level_seen(c) : check_without_prior(c);
}

brg_status brg_model_check_proper(const brg_model *model, brg_run *run) {
    check c = {.model = model,
               .op = model->op,
               .run = run,
               .unknowns = brg_grid_count(model->op->input),
               .data_count = brg_grid_count(model->op->output),
               .planes = model->op->input.planes};
    const brg_status status = run_checks(&c);
    brg_arena_free(&c.arena);
    return status;
}
