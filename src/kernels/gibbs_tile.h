/* The Gibbs update of one tile of pixels under a total-variation prior. */
#ifndef BRG_KERNELS_GIBBS_TILE_H
#define BRG_KERNELS_GIBBS_TILE_H

#include "core/random.h"
#include "kernels/gibbs_blur.h"

/* One vector of chains. All values are offsets from a centre, in units of a common scale. */
typedef struct brg_field {
    brg_grid grid;
    float *offsets;             /* a vector per pixel */
    const float *across, *down; /* the centre's own differences, 0 past the last pixel */
    const float *lower, *upper; /* per pixel, or both NULL */
    float lambda;
    float precision; /* of a datum of weight 1 */
    bool isotropic;
} brg_field;

/* The entries of A' weights A between the pixels of each run. A pixel has 2 reach + 1 of them,
 * with its own in the middle. */
typedef struct brg_bands {
    const float *const *rows; /* for each row of the tile */
    size_t reach;
} brg_bands;

typedef struct brg_tile_job {
    brg_field field;
    brg_blur_access blur; /* its run is the tile's top row */
    size_t rows;
    brg_bands bands;
    const uint32_t *row_order, *col_order;
    brg_random_key key; /* of the first lane */
    float alpha;        /* over-relaxation, in (-1, 0] */
    float *scratch;     /* brg_tile_scratch vectors */
    /* Asked before each row. The state is valid wherever the update stops. */
    bool (*interrupted)(void *context);
    void *context;
} brg_tile_job;

static inline size_t brg_tile_scratch(size_t rows, size_t cols) {
    return (2 * rows + 10) * (cols + 4);
}

typedef struct brg_gibbs_tile_kernels {
    /* Draws the prior's precisions around the tile, then each of its pixels once. */
    void (*update)(const brg_tile_job *job);
    /* Gives the tile's offsets a random start within the bounds, leaving the residual alone. */
    void (*scatter)(const brg_tile_job *job);
    /* Adds the run's share of J to each lane's total. */
    void (*add_prior)(const brg_field *field, brg_pixel_run run, double *totals);
} brg_gibbs_tile_kernels;

BRG_DECLARE_KERNELS(brg_gibbs_tile_kernels)

#endif
