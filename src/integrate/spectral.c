/* The cosine transform is the Fourier transform of the image beside its mirror images. It suits
 * differences, which end at the border, and a symmetric blur that reflects there. */
#include "integrate/factorings.h"
#include "operators/spectra.h"
#include "operators/vectors.h"

#include <math.h>

typedef struct spectral {
    brg_gaussian base;
    brg_grid image, grid; /* one volume, and its periodic extension */
    const brg_fourier *fourier;
    double *inverse, *root, *prior_share; /* gains */
    double *extended;
} spectral;

static size_t mirrored(size_t place, size_t length) {
    return place < length ? place : 2 * length - 1 - place;
}

static void filter(const spectral *s, const double *gains, double *images) {
    const brg_grid image = s->image;
    for (size_t volume = 0; volume < brg_volumes(s->base.model->op->input); volume++) {
        double *values = images + volume * brg_volume_size(image);
        for (size_t line = 0; line < s->grid.depth * s->grid.rows; line++) {
            const size_t source = mirrored(line / s->grid.rows, image.depth) * image.rows +
                                  mirrored(line % s->grid.rows, image.rows);
            for (size_t col = 0; col < s->grid.cols; col++) {
                s->extended[line * s->grid.cols + col] =
                    values[source * image.cols + mirrored(col, image.cols)];
            }
        }
        brg_apply_gains(s->fourier, 1, gains,
                        (brg_input_patch){s->extended, brg_whole_volume(s->grid), 0},
                        (brg_output_patch){values, brg_whole_volume(image), 0});
    }
}

static brg_status solve(brg_gaussian *self, double *image) {
    filter((spectral *)self, ((spectral *)self)->inverse, image);
    return BRG_OK;
}

static brg_status colour(brg_gaussian *self, double *image) {
    filter((spectral *)self, ((spectral *)self)->root, image);
    return BRG_OK;
}

/* A pixel's entry sums the filter's kernel at the distances to its mirror images. Returns the sum
 * over all volumes. */
static double diagonal(const spectral *s, const double *gains, double *values) {
    const brg_grid image = s->image;
    const brg_grid grid = s->grid;
    const double one = 1;
    brg_apply_gains(s->fourier, 1, gains, (brg_input_patch){&one, {0, 0, 1, 1, 0, 1}, 0},
                    (brg_output_patch){s->extended, brg_whole_volume(grid), 0});
    const unsigned doubled =
        (grid.cols > image.cols) | (grid.rows > image.rows) << 1 | (grid.depth > image.depth) << 2;
    double sum = 0;
    for (size_t i = 0; i < brg_grid_count(s->base.model->op->input); i++) {
        const size_t line = i / image.cols;
        const size_t x = 2 * (i % image.cols) + 1;
        const size_t y = (2 * (line % image.rows) + 1) * grid.cols;
        const size_t z = (2 * (line / image.rows % image.depth) + 1) * grid.cols * grid.rows;
        values[i] = 0;
        for (unsigned axes = 0; axes < 8; axes++) {
            if ((axes & ~doubled) == 0) {
                values[i] +=
                    s->extended[(axes & 1 ? x : 0) + (axes & 2 ? y : 0) + (axes & 4 ? z : 0)];
            }
        }
        sum += values[i];
    }
    return sum;
}

static brg_status spread(brg_gaussian *self, double *variances, double *prior_share) {
    const spectral *s = (const spectral *)self;
    *prior_share = diagonal(s, s->prior_share, variances);
    diagonal(s, s->inverse, variances);
    return BRG_OK;
}

static bool is_symmetric(const brg_convolution *c) {
    const size_t taps[3] = {c->x.taps, c->y.taps, c->z.taps};
    const size_t origins[3] = {c->x.origin, c->y.origin, c->z.origin};
    size_t stride = 1;
    for (size_t axis = 0; axis < 3; stride *= taps[axis++]) {
        if (2 * origins[axis] + 1 != taps[axis]) {
            return false;
        }
        for (size_t i = 0; i < brg_tap_count(c); i++) {
            const size_t place = i / stride % taps[axis];
            const double other = c->kernel[i + (taps[axis] - 1 - place) * stride - place * stride];
            if (fabs(c->kernel[i] - other) > 1e-14 * fabs(other)) {
                return false;
            }
        }
    }
    return true;
}

/* The model's blur on the periodic grid. */
static brg_status blur_on_grid(spectral *s, brg_arena *arena, const brg_operator **op) {
    brg_pool *pool = s->base.run->pool;
    const brg_kernel kernel = brg_kernel_of(s->base.model->op->convolution);
    BRG_TRY(brg_blur_new(arena, pool, s->grid, kernel, BRG_BOUNDARY_PERIODIC, op));
    if (!(*op)->circulant) {
        return brg_fourier_new(arena, pool, s->grid, &s->fourier);
    }
    s->fourier = (*op)->circulant->fourier;
    return BRG_OK;
}

static brg_status find_gains(spectral *s, brg_arena *arena) {
    const brg_model *model = s->base.model;
    const size_t count = brg_spectrum_count(s->grid);
    const double size = (double)brg_volume_size(s->grid);
    const brg_operator *blur = NULL;
    BRG_TRY(blur_on_grid(s, arena, &blur));
    s->inverse = BRG_NEW(arena, double, count);
    s->root = BRG_NEW(arena, double, count);
    s->prior_share = BRG_NEW(arena, double, count);
    s->extended = BRG_NEW(arena, double, brg_volume_size(s->grid));
    BRG_TRY(brg_arena_status(arena));
    brg_operator_power(blur, s->grid, s->inverse);
    brg_operator_power(model->prior.transform, s->grid, s->prior_share);
    for (size_t i = 0; i < count; i++) {
        const double prior = 2 * model->lambda * s->prior_share[i];
        const double stiffness = model->noise.precision * s->inverse[i] + prior;
        const double variance = stiffness > 0 ? 1 / stiffness : 0;
        s->inverse[i] = variance / size;
        s->root[i] = sqrt(variance) / size;
        s->prior_share[i] = prior * variance / size;
    }
    return BRG_OK;
}

brg_status brg_spectral_new(brg_arena *arena, brg_run *run, const brg_model *model,
                            brg_gaussian **gaussian) {
    const brg_convolution *c = model->op->convolution;
    const brg_prior *prior = &model->prior;
    const brg_grid input = model->op->input;
    if (!c || brg_grid_count(input) != brg_grid_count(model->op->output) || prior->weights ||
        !(model->lambda > 0) || (model->noise.precision > 0 && !brg_model_evenly_observed(model))) {
        return BRG_OK;
    }
    const bool periodic = c->boundary == BRG_BOUNDARY_PERIODIC && prior->transform->atom;
    const bool reflects =
        brg_tap_count(c) == 1 || (c->boundary == BRG_BOUNDARY_REFLECT && is_symmetric(c));
    if (!periodic && !(reflects && (prior->transform->atom || prior->transform->steps))) {
        return BRG_OK;
    }
    spectral *s = BRG_NEW(arena, spectral, 1);
    if (!s) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    const size_t copies = periodic ? 1 : 2;
    const size_t depth = input.depth > 1 ? copies * input.depth : 1;
    *s = (spectral){
        .base = {model, run, solve, colour, spread},
        .image = {input.depth, input.rows, input.cols, input.depth},
        .grid = {depth, input.rows > 1 ? copies * input.rows : 1, copies * input.cols, depth}};
    *gaussian = &s->base;
    return find_gains(s, arena);
}
