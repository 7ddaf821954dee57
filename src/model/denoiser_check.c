/* Whether a denoiser has a density: Romano, Elad and Milanfar's three assumptions. */
#include "core/dense.h"
#include "core/random.h"
#include "model/denoiser.h"
#include "operators/eigenvalues.h"
#include "operators/vectors.h"

#include <math.h>

/* Over the image's size. The noise breaks the ties of flat regions. The step is long enough for a
 * denoiser in single precision, whose rounding then stays below the allowance. */
static const double NOISE = 0.1;
static const double STEP = 3e-3;
static const double ALLOWANCE = 2e-3;

enum { PROBES = 3 };

typedef struct probing {
    const brg_denoiser *denoiser;
    brg_run *run;
    size_t n;
    double size; /* the image's root mean square */
    double *centre, *moved, *other, *probes, *responses;
} probing;

static double dot(const probing *p, const double *a, const double *b) {
    return brg_dot(p->run->pool, a, b, p->n);
}

static brg_status denoise(const probing *p, const double *image, double *output) {
    BRG_TRY(p->denoiser->apply(p->denoiser, image, output));
    return isfinite(dot(p, output, output))
               ? BRG_OK
               : BRG_FAIL(BRG_INVALID, "the denoiser gives values that are not finite");
}

static brg_status apply_jacobian(const void *context, const double *direction, double *response) {
    const probing *p = context;
    brg_pool *pool = p->run->pool;
    const double step = STEP * p->size * sqrt((double)p->n / dot(p, direction, direction));
    brg_combine(pool, 1, p->centre, step, direction, p->moved, p->n);
    BRG_TRY(denoise(p, p->moved, response));
    brg_combine(pool, 1, p->centre, -step, direction, p->moved, p->n);
    BRG_TRY(denoise(p, p->moved, p->other));
    brg_combine(pool, 0.5 / step, response, -0.5 / step, p->other, response, p->n);
    return BRG_OK;
}

static double ratio(double square, double of_square) {
    return square > 0 ? sqrt(square / of_square) : 0;
}

/* For random u and v, u'Jv - v'Ju has the variance of the squares of J - J', summed. */
static brg_status find_asymmetry(const probing *p, double *asymmetry) {
    double skew = 0;
    double whole = 0;
    for (size_t i = 0; i < PROBES; i++) {
        BRG_TRY(apply_jacobian(p, p->probes + i * p->n, p->responses + i * p->n));
        whole += (PROBES - 1) * dot(p, p->responses + i * p->n, p->responses + i * p->n);
        for (size_t j = 0; j < i; j++) {
            skew += pow(dot(p, p->probes + i * p->n, p->responses + j * p->n) -
                            dot(p, p->probes + j * p->n, p->responses + i * p->n),
                        2);
        }
    }
    *asymmetry = ratio(skew, whole);
    return BRG_OK;
}

static brg_status find_inhomogeneity(const probing *p, double *inhomogeneity) {
    brg_pool *pool = p->run->pool;
    BRG_TRY(apply_jacobian(p, p->centre, p->responses));
    BRG_TRY(denoise(p, p->centre, p->other));
    /* A denoiser that changes next to nothing is judged against a share of the noise. */
    const double least = pow(NOISE * NOISE * p->size, 2) * (double)p->n;
    *inhomogeneity = ratio(brg_squared_distance(pool, p->responses, p->other, p->n),
                           fmax(brg_squared_distance(pool, p->centre, p->other, p->n), least));
    return BRG_OK;
}

/* Lanczos's method, from a start that has much of both the image and the noise. */
static brg_status find_eigenvalues(const probing *p, brg_denoiser_check *check) {
    brg_pool *pool = p->run->pool;
    brg_combine(pool, 1, p->probes, 1 / p->size, p->centre, p->responses, p->n);
    brg_lanczos l =
        brg_lanczos_start((brg_symmetric_map){p->n, apply_jacobian, p}, pool, p->responses);
    while (l.size < BRG_MOST_LANCZOS_STEPS && l.beside[l.size] > ALLOWANCE &&
           !brg_run_interrupted(p->run, 0)) {
        BRG_TRY(brg_lanczos_step(&l));
    }
    double matrix[BRG_MOST_LANCZOS_STEPS * BRG_MOST_LANCZOS_STEPS] = {0};
    for (size_t i = 0; i < l.size; i++) {
        matrix[i * l.size + i] = l.diagonal[i];
        if (i > 0) {
            matrix[i * l.size + i - 1] = l.beside[i];
        }
    }
    if (l.size > 0) {
        BRG_TRY(brg_dense_eigen(l.size, matrix, l.diagonal));
        check->least = l.diagonal[0];
        check->most = l.diagonal[l.size - 1];
    }
    return BRG_OK;
}

static brg_status find_level(const probing *p, bool *kept) {
    brg_fill(p->probes, p->n, 1);
    BRG_TRY(apply_jacobian(p, p->probes, p->responses));
    *kept = ratio(brg_squared_distance(p->run->pool, p->probes, p->responses, p->n), (double)p->n) <
            ALLOWANCE;
    return BRG_OK;
}

static brg_status run_checks(probing *p, const double *image, brg_denoiser_check *check) {
    const double size = sqrt(dot(p, image, image) / (double)p->n);
    p->size = size > 0 ? size : 1;
    brg_random_normals((brg_random_key){.purpose = BRG_RANDOM_PROBE}, p->probes,
                       (PROBES + 1) * p->n);
    brg_combine(p->run->pool, 1, image, NOISE * p->size, p->probes + PROBES * p->n, p->centre,
                p->n);
    *check = (brg_denoiser_check){.least = NAN, .most = NAN};
    BRG_TRY(find_asymmetry(p, &check->asymmetry));
    BRG_TRY(find_inhomogeneity(p, &check->inhomogeneity));
    if (check->asymmetry < ALLOWANCE && check->inhomogeneity < ALLOWANCE) {
        BRG_TRY(find_eigenvalues(p, check));
    }
    check->holds = check->least > -1 - ALLOWANCE && check->most < 1 + ALLOWANCE;
    return find_level(p, &check->keeps_level);
}

brg_status brg_check_denoiser(const brg_denoiser *denoiser, const double *image, brg_run *run,
                              brg_denoiser_check *check) {
    const size_t n = brg_grid_count(denoiser->grid);
    brg_arena scratch = {0};
    probing p = {.denoiser = denoiser,
                 .run = run,
                 .n = n,
                 .centre = BRG_NEW(&scratch, double, n),
                 .moved = BRG_NEW(&scratch, double, n),
                 .other = BRG_NEW(&scratch, double, n),
                 .probes = BRG_NEW(&scratch, double, (PROBES + 1) * n),
                 .responses = BRG_NEW(&scratch, double, (PROBES * n))};
    brg_status status = brg_arena_status(&scratch);
    if (status == BRG_OK) {
        status = run_checks(&p, image, check);
    }
    brg_arena_free(&scratch);
    return status;
}
