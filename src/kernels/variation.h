/* One row of a plane's total variation for the MAP solvers, in float32. Duals are in units of
 * lambda, so that they lie in a unit ball. */
#ifndef BRG_KERNELS_VARIATION_H
#define BRG_KERNELS_VARIATION_H

#include "kernels/isa.h"

#include <stdbool.h>

/* Pairs are along x and y. The duals can be read one row before the first. Past the last pixel on
 * an axis, slopes and duals are 0, and stay so if the image given there repeats that pixel. */
typedef struct brg_tv_row {
    float *duals[2];
    const float *slopes[2]; /* added to the image's differences; NULL for none */
    float steps[2];
    size_t count;
    bool isotropic;
} brg_tv_row;

/* A function, and by how much its dual's minorant falls short of it. */
typedef struct brg_tv_sums {
    double value, gap;
} brg_tv_sums;

/* `below` is the image's next row. */
typedef struct brg_variation_kernels {
    /* `scales` holds the steps over the image's unit. */
    void (*find_slopes)(const double *row, const double *below, const double scales[2],
                        size_t count, float *along_x, float *along_y);
    /* The image has room for one more value. */
    void (*dual_step)(const brg_tv_row *row, float step, float relaxation, float *image,
                      const float *below);
    /* force += scale D' duals */
    void (*add_force)(const brg_tv_row *row, float scale, float *force);
    brg_tv_sums (*lengths)(const brg_tv_row *row, const float *image, const float *below);

    /* For denoising, whose other term is |image|^2 / 2. The probe is the new image, taken on by
     * `momentum` times its move. */
    void (*denoising_step)(const brg_tv_row *row, float step, float momentum, float *image,
                           float *probe);
    brg_tv_sums (*squares)(const brg_tv_row *row, const float *image);
} brg_variation_kernels;

BRG_DECLARE_KERNELS(brg_variation_kernels)

#endif
