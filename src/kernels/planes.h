/* The MAP solver's filter on a periodic plane, in float32.
 *
 * A transform runs down a strip of two vectors' columns at once, as real and imaginary parts. Its
 * result is turned, so that along x each lane has one frequency along y. */
#ifndef BRG_KERNELS_PLANES_H
#define BRG_KERNELS_PLANES_H

#include "kernels/lane_blur.h"

/* A spectrum has `blocks` of frequencies along y, from 0 to half the length and then zeros. Each
 * has `block_size` complex vectors: those at the places of the frequencies along x, and zeros. */
typedef struct brg_plane {
    brg_lane_axis y, x;
    size_t stride; /* between rows of pixels, in floats; they hold whole strips */
    size_t strips, blocks, block_size;
} brg_plane;

/* One block. With d = inverse (force + conj(transfer) blurred + pull root (root image - datum)),
 * the force becomes the probe, image - 2 d, and `blurred` becomes the transfer times that. */
typedef struct brg_block_step {
    float *force, *blurred; /* transformed along y only, before and after; the latter may be NULL */
    float *image;
    const float *transfer, *datum; /* the latter may be NULL */
    const float *inverse, *root;   /* real */
    const float *repeats;          /* how often each lane's frequency occurs in a whole spectrum */
    float pull, relaxation;
} brg_block_step;

/* Over the whole spectrum's share of a block. */
typedef struct brg_block_sums {
    double defect; /* |d|^2 / inverse */
    double misfit; /* |root probe - datum|^2 */
} brg_block_sums;

/* No transform is normalised. `scratch` holds a complex vector for each row. */
typedef struct brg_plane_kernels {
    void (*analyse)(const brg_plane *plane, const float *pixels, size_t strip, float *spectrum,
                    float *scratch);
    void (*synthesise)(const brg_plane *plane, const float *spectrum, size_t strip, float *pixels,
                       float *scratch);
    brg_block_sums (*step)(const brg_plane *plane, const brg_block_step *block);
    /* The sum of repeats * power * |a - b|^2 over a block. */
    double (*weighted_distance)(const brg_plane *plane, const float *repeats, const float *power,
                                const float *a, const float *b);

    /* On plain runs. */
    void (*add_narrowed)(double scale, const double *from, float *to, size_t count);
    void (*widen)(double scale, const float *from, double *to, size_t count);
    void (*add_scaled)(float scale, const float *from, float *to, size_t count);
    /* Replaces each positive value by `scale` over it, and returns the largest over the least. */
    float (*invert)(float scale, float *values, size_t count);
    /* Takes the values this share of the way to the others, and returns how far apart they were,
     * squared. */
    double (*approach)(float *values, const float *others, float share, size_t count);
} brg_plane_kernels;

BRG_DECLARE_KERNELS(brg_plane_kernels)

#endif
