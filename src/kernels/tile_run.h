/* What the updates of a run share, whatever the prior. For kernel sources only. */
#ifndef BRG_KERNELS_TILE_RUN_H
#define BRG_KERNELS_TILE_RUN_H

#include "kernels/gibbs_tile.h"
#include "kernels/links.h"

/* This instruction set's tables. */
#define BLUR BRG_JOIN(brg_gibbs_blur_kernels, BRG_ISA)
#define ON_DIFFERENCES BRG_JOIN(brg_tile_on_differences, BRG_ISA)
extern const brg_tile_prior ON_DIFFERENCES;

INLINE size_t first_pixel(const brg_field *field, brg_pixel_run run) {
    return (run.plane * field->grid.rows + (run.turned ? run.col : run.row)) * field->grid.cols +
           (run.turned ? run.row : run.col);
}

INLINE size_t pixel_step(const brg_field *field, brg_pixel_run run) {
    return run.turned ? field->grid.cols : 1;
}

typedef struct run_bands {
    const float *values;
    size_t reach, count;
} run_bands;

INLINE run_bands bands_of(const brg_tile_job *job, size_t tile_row) {
    return (run_bands){job->bands.rows[tile_row], job->bands.reach, job->blur.run.count};
}

INLINE float diagonal_at(const brg_tile_job *job, size_t tile_row, size_t j) {
    return job->bands.rows[tile_row][j * (2 * job->bands.reach + 1) + job->bands.reach];
}

/* The residual learns of a run's changes only at its end. Until then this is what they take from
 * the data's pull on pixel j. It keeps several sums, since each addition waits for the one before.
 */
INLINE vec band_sum(const run_bands *bands, size_t j, const vec *changes) {
    const size_t start = j - brg_min(j, bands->reach);
    const size_t count = brg_min(j + bands->reach + 1, bands->count) - start;
    const float *band = bands->values + j * (2 * bands->reach + 1) + (bands->reach + start - j);
    const vec *change = changes + start;
    vec sums[4] = {0};
    size_t k = 0;
    for (; k + 4 <= count; k += 4) {
        for (size_t i = 0; i < 4; i++) {
            sums[i] += band[k + i] * change[k + i];
        }
    }
    for (; k < count; k++) {
        sums[0] += band[k] * change[k];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

INLINE conditional pixel_limits(const brg_field *field, size_t pixel, bool bounded) {
    const vec x = ((const vec *)field->offsets)[pixel];
    return bounded
               ? (conditional){.lower = field->lower[pixel] - x, .upper = field->upper[pixel] - x}
               : no_limits();
}

#endif
