#include "sample/majoriser.h"

#include "operators/vectors.h"

#include <math.h>

/* A mode in which M - A' weights A vanished would never feel the sampler's noise. */
static const double MARGIN = 1.08;

/* Well above the rounding of float32 products. */
static const double LEAST_SHARE = 1e-5;

brg_status brg_apply_weighted_gram(const brg_operator *op, const double *weights,
                                   const double *image, double *data, double *product) {
    BRG_TRY(op->forward(op, image, data));
    for (size_t i = 0; i < brg_grid_count(op->output); i++) {
        data[i] *= weights[i];
    }
    return op->adjoint(op, data, product);
}

/* The row sums of |A|' weights |A|, which are small wherever the data see little. */
static brg_status sum_rows(const brg_model *model, brg_arena *arena, brg_pool *pool, double *sums) {
    const brg_operator *op = model->op;
    const brg_convolution *c = op->convolution;
    double *sizes = BRG_NEW(arena, double, brg_tap_count(c));
    double *data = BRG_NEW(arena, double, brg_grid_count(op->output));
    BRG_TRY(brg_arena_status(arena));
    bool negative = false;
    for (size_t i = 0; i < brg_tap_count(c); i++) {
        sizes[i] = fabs(c->kernel[i]);
        negative |= c->kernel[i] < 0;
    }
    if (negative) {
        brg_kernel kernel = brg_kernel_of(c);
        kernel.values = sizes;
        BRG_TRY(brg_blur_new(arena, pool, op->output, kernel, c->boundary, &op));
    }
    brg_fill(sums, brg_grid_count(op->input), 1);
    return brg_apply_weighted_gram(op, model->noise.weights, sums, data, sums);
}

brg_status brg_find_majoriser(const brg_model *model, brg_run *run, double *shares,
                              double *largest) {
    const size_t pixels = brg_grid_count(model->op->input);
    if (!model->op->convolution) {
        brg_fill(shares, pixels, 1);
        const brg_normal *normal = brg_model_normal(model);
        *largest = normal ? MARGIN * normal->largest : 0;
        return normal ? BRG_OK : brg_operator_bound(model->op, run, largest);
    }
    brg_arena arena = {0};
    const brg_status status = sum_rows(model, &arena, run->pool, shares);
    brg_arena_free(&arena);
    const double most = fmax(brg_largest_size(shares, pixels), 1e-300);
    for (size_t i = 0; i < pixels; i++) {
        shares[i] = fmax(shares[i] / most, LEAST_SHARE);
    }
    *largest = MARGIN * most;
    return status;
}
