/* A blur or a telescope weighs the scales of an image very unequally, so each level gets its own
 * bound. */
#include "operators/eigenvalues.h"
#include "operators/wavelet.h"
#include "sample/majoriser.h"

/* Any shares are exact, so those of the levels need only be rough. */
enum { ROUGH_STEPS = 6 };

/* Well above the rounding of float32 products. */
static const double LEAST_SHARE = 1e-5;

/* G in the basis, between two multiplications by `factors`. */
typedef struct scaled_gram {
    const brg_model *model;
    double *factors, *image, *product, *data;
} scaled_gram;

static brg_status multiply(const scaled_gram *g) {
    const brg_normal *normal = brg_model_normal(g->model);
    if (normal) {
        brg_normal_apply(normal, g->image, g->product);
        return BRG_OK;
    }
    return brg_apply_weighted_gram(g->model->op, g->model->noise.weights, g->image, g->data,
                                   g->product);
}

static brg_status apply_gram(const void *context, const double *input, double *output) {
    const scaled_gram *g = context;
    const brg_operator *transform = g->model->prior.transform;
    for (size_t i = 0; i < brg_grid_count(transform->output); i++) {
        output[i] = g->factors[i] * input[i];
    }
    BRG_TRY(transform->adjoint(transform, output, g->image));
    BRG_TRY(multiply(g));
    BRG_TRY(transform->forward(transform, g->product, output));
    for (size_t i = 0; i < brg_grid_count(transform->output); i++) {
        output[i] *= g->factors[i];
    }
    return BRG_OK;
}

static brg_status share_by_level(const brg_model *model, brg_arena *arena, brg_run *run,
                                 float *shares, double *largest) {
    const brg_grid grid = model->op->input;
    const size_t count = brg_grid_count(grid);
    const size_t levels = model->prior.recipe.levels;
    double *space = BRG_NEW(arena, double, 3 * count + brg_grid_count(model->op->output));
    BRG_TRY(brg_arena_status(arena));
    const scaled_gram g = {model, space, space + count, space + 2 * count, space + 3 * count};
    const brg_symmetric_map map = {count, apply_gram, &g};
    const double most = brg_model_normal(model) ? brg_model_normal(model)->largest : 1;
    for (size_t level = 0; level <= levels; level++) {
        double norm = 0;
        for (size_t i = 0; i < count; i++) {
            g.factors[i] = brg_wavelet_level_at(grid, levels, i) == level;
        }
        BRG_TRY(brg_power_norm(map, run, ROUGH_STEPS, &norm));
        const float share = (float)fmax(norm / most, LEAST_SHARE);
        for (size_t i = 0; i < count; i++) {
            shares[i] = g.factors[i] > 0 ? share : shares[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        g.factors[i] = 1 / sqrt((double)shares[i]);
    }
    return brg_norm_bound(map, run, largest);
}

brg_status brg_find_basis_majoriser(const brg_model *model, brg_run *run, float *shares,
                                    double *largest) {
    const size_t count = brg_grid_count(model->op->input);
    const brg_normal *normal = brg_model_normal(model);
    brg_arena arena = {0};
    double *of_pixels = BRG_NEW(&arena, double, count);
    BRG_TRY(brg_arena_status(&arena));
    for (size_t i = 0; i < count; i++) {
        shares[i] = 1;
    }
    const brg_status status = model->op->circulant || (normal && !normal->periodic)
                                  ? share_by_level(model, &arena, run, shares, largest)
                                  : brg_find_majoriser(model, run, of_pixels, largest);
    brg_arena_free(&arena);
    return status;
}
