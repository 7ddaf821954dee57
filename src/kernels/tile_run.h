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
    const float *diagonal; /* the first pixel's */
    brg_run_order order;
} run_bands;

INLINE run_bands bands_of(const brg_tile_job *job, size_t tile_row) {
    return (run_bands){job->bands.rows[tile_row] + job->bands.reach, *job->col_order};
}

/* The residual learns of a run's changes only at its end. Until then this is what they take from
 * the data's pull on the pixel whose turn it is, and whose own change is still 0. */
INLINE vec band_sum(const run_bands *bands, size_t turn, const vec *changes) {
    const brg_run_order *order = &bands->order;
    const size_t j = order->places[turn];
    const float *band = opaque(bands->diagonal + j * (2 * order->reach + 1));
    const vec *change = opaque(changes + j);
    const int32_t *end = order->earlier + order->starts[turn + 1];
    vec sums[2] = {0};
    for (const int32_t *offset = order->earlier + order->starts[turn]; offset < end; offset += 2) {
        sums[0] += band[offset[0]] * change[offset[0]];
        sums[1] += band[offset[1]] * change[offset[1]];
    }
    return sums[0] + sums[1];
}

INLINE conditional pixel_limits(const brg_field *field, size_t pixel, bool bounded) {
    const vec x = ((const vec *)field->offsets)[pixel];
    return bounded
               ? (conditional){.lower = field->lower[pixel] - x, .upper = field->upper[pixel] - x}
               : no_limits();
}

#endif
