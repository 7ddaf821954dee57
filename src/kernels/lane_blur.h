/* Convolution of a vector of chains at once, by FFTs. With one chain to a lane they need no
 * shuffles, which is several times faster than a library's transforms of each chain: see
 * bench/gibbs.py. */
#ifndef BRG_KERNELS_LANE_BLUR_H
#define BRG_KERNELS_LANE_BLUR_H

#include "kernels/isa.h"

#include <stdbool.h>
#include <stdint.h>

/* One axis of a convolution, as in operators/operator.h, and its transform. */
typedef struct brg_lane_axis {
    size_t taps, pixels, data;
    const ptrdiff_t *source;
    size_t length, passes;
    uint8_t radices[32];    /* each 2, 3, 4, 5 or 7; the length is their product */
    const float *roots;     /* exp(-2 pi i k / length), as pairs */
    const uint32_t *places; /* of each frequency in a spectrum, which is left scrambled */
} brg_lane_axis;

/* A complex value is a vector of real parts and then one of imaginary parts. */
typedef struct brg_lane_blur {
    brg_lane_axis z, y, x;
    /* Rows transformed along x: for each frequency a sheet, with one value for each row of pixels.
     * A volume's rows of data take the places of its first rows of pixels. */
    float *sheets;
    size_t sheet_size; /* in complex values */
    const float
        *transfer; /* pairs, as [x frequency][y place][z place], over twice the grid's size */
} brg_lane_blur;

/* Two real rows, which go through one complex transform. They may be the same one. */
typedef struct brg_row_pair {
    size_t places[2]; /* in the sheets */
    float *rows[2];   /* of vectors */
} brg_row_pair;

/* In complex values. */
static inline size_t brg_lane_blur_scratch(const brg_lane_blur *blur) {
    return blur->x.length + blur->z.pixels * (blur->y.length + 1) + blur->z.length;
}

/* A product is `analyse` for all rows, `filter` for all sheets, and `synthesise` for all rows. */
typedef struct brg_lane_blur_kernels {
    void (*analyse)(const brg_lane_blur *blur, bool adjoint, brg_row_pair pair, float *scratch);
    void (*filter)(const brg_lane_blur *blur, bool adjoint, size_t frequency, size_t volume,
                   float *scratch);
    void (*synthesise)(const brg_lane_blur *blur, bool adjoint, brg_row_pair pair, float *scratch);
} brg_lane_blur_kernels;

BRG_DECLARE_KERNELS(brg_lane_blur_kernels)

#endif
