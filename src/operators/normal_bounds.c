/* What bounds G from above: a number, and a circulant for preconditioning. */
#include "operators/normal_bounds.h"

#include "operators/eigenvalues.h"
#include "operators/spectra.h"
#include "operators/vectors.h"

static brg_status apply_plain(const void *context, const double *image, double *result) {
    const brg_normal *n = context;
    brg_scale(n->pool, 1, image, n->product, brg_grid_count(n->op->input));
    brg_normal_apply(n, n->product, result);
    return BRG_OK;
}

/* G between two roots of a circulant, on that circulant's grid. */
typedef struct sandwich {
    const brg_normal *normal;
    const double *roots;
    double *image;
} sandwich;

static brg_status apply_sandwich(const void *context, const double *cells, double *result) {
    const sandwich *s = context;
    const brg_normal *n = s->normal;
    const brg_window whole = brg_whole_volume(brg_fourier_grid(n->bound_fourier));
    const brg_window pixels = brg_whole_volume(n->op->input);
    brg_apply_gains(n->bound_fourier, 1, s->roots, (brg_input_patch){cells, whole, 0},
                    (brg_output_patch){n->product, pixels, 0});
    brg_normal_apply(n, n->product, s->image);
    brg_apply_gains(n->bound_fourier, 1, s->roots, (brg_input_patch){s->image, pixels, 0},
                    (brg_output_patch){result, whole, 0});
    return BRG_OK;
}

/* Two pixels of an axis are this far apart in such a share of all ways. */
static double taper_at(size_t lag, size_t pixels) {
    return 1 - (double)lag / (double)pixels;
}

/* Each lag, of either sign, goes to its place on a grid that is too small to keep them apart. */
static void fold_lags(const brg_normal *n, const double *response, double *folded) {
    const brg_grid image = n->op->input;
    const brg_grid from = brg_fourier_grid(n->fourier);
    const brg_grid to = brg_fourier_grid(n->bound_fourier);
    for (size_t i = 0; i < 2 * image.rows - 1; i++) {
        const size_t down = i < image.rows ? i : i + 1 - image.rows;
        const double *line = response + (i == down ? down : from.rows - down) * from.cols;
        double *sums = folded + (i == down ? down : to.rows - down) * to.cols;
        const double taper = taper_at(down, image.rows);
        sums[0] += taper * line[0];
        for (size_t lag = 1; lag < image.cols; lag++) {
            sums[lag] += taper * taper_at(lag, image.cols) * line[lag];
            sums[to.cols - lag] += taper * taper_at(lag, image.cols) * line[from.cols - lag];
        }
    }
}

/* The image's edges leak into every frequency, by about as much as G's diagonal. */
static double store_power(const void *context, const brg_band *band) {
    const brg_normal *n = context;
    for (size_t i = 0; i < band->count; i++) {
        n->bound[band->start + i] = fmax(band->channel[0][2 * i], 0) + n->diagonal;
    }
    return 0;
}

/* T. Chan's circulant, the nearest to G, is raised and then scaled until it is a bound. */
static brg_status bound_toeplitz(brg_normal *n, brg_arena *scratch, brg_run *run) {
    const brg_grid grid = brg_fourier_grid(n->bound_fourier);
    const size_t count = brg_spectrum_count(grid);
    double *response = BRG_NEW(scratch, double, brg_grid_count(brg_fourier_grid(n->fourier)));
    double *folded = BRG_NEW(scratch, double, brg_grid_count(grid));
    double *roots = BRG_NEW(scratch, double, count);
    const size_t pixels = brg_grid_count(n->op->input);
    const sandwich s = {n, roots, BRG_NEW(scratch, double, pixels)};
    BRG_TRY(brg_arena_status(scratch));
    brg_normal_response(n, response);
    fold_lags(n, response, folded);
    const brg_filter filter = {.volumes = 1,
                               .inputs = {{folded, brg_whole_volume(grid), 0}},
                               .apply = store_power,
                               .context = n};
    brg_fourier_filter(n->bound_fourier, &filter);
    for (size_t i = 0; i < count; i++) {
        roots[i] = 1 / (sqrt(n->bound[i]) * (double)brg_volume_size(grid));
    }
    double excess = 0;
    BRG_TRY(brg_norm_bound((brg_symmetric_map){brg_grid_count(grid), apply_sandwich, &s}, run,
                           &excess));
    brg_scale(n->pool, excess, n->bound, n->bound, count);
    return brg_norm_bound((brg_symmetric_map){pixels, apply_plain, n}, run, &n->largest);
}

brg_status brg_find_normal_bounds(brg_normal *n, brg_arena *arena, brg_run *run) {
    n->bound_fourier = n->fourier;
    if (!n->periodic) {
        BRG_TRY(brg_fourier_new(arena, n->pool, brg_fft_grid(n->op->input), &n->bound_fourier));
    }
    const brg_grid grid = brg_fourier_grid(n->bound_fourier);
    n->bound = BRG_NEW(arena, double, brg_spectrum_count(grid));
    BRG_TRY(brg_arena_status(arena));
    if (n->periodic) {
        for (size_t i = 0; i < brg_spectrum_count(grid); i++) {
            n->bound[i] = n->gains[i] * (double)brg_volume_size(grid);
        }
        n->largest = brg_largest_size(n->bound, brg_spectrum_count(grid));
        return BRG_OK;
    }
    brg_arena scratch = {0};
    const brg_status status = bound_toeplitz(n, &scratch, run);
    brg_arena_free(&scratch);
    return status;
}
