/* The Gibbs update of one tile of pixels under a prior on its pixels or their differences. */
#ifndef BRG_KERNELS_GIBBS_TILE_H
#define BRG_KERNELS_GIBBS_TILE_H

#include "kernels/field.h"
#include "kernels/gibbs_blur.h"

/* The entries of A' weights A between the pixels of each run. A pixel has 2 reach + 1 of them,
 * with its own in the middle. */
typedef struct brg_bands {
    const float *const *rows; /* for each row of the tile */
    size_t reach;
} brg_bands;

static inline float brg_band_diagonal(brg_bands bands, size_t row, size_t place) {
    return bands.rows[row][place * (2 * bands.reach + 1) + bands.reach];
}

typedef struct brg_run_order {
    size_t count, reach;
    bool fixed;
    uint32_t *places, *turns; /* each is the other's inverse */
    /* From starts[turn] on: the offsets to the places within reach whose turn came earlier. A 0
     * makes their number even. */
    size_t *starts;
    int32_t *earlier;
} brg_run_order;

typedef struct brg_tile_job {
    brg_field field;
    brg_pass pass;
    brg_blur_access blur; /* its run is the tile's top row */
    size_t rows;
    brg_bands bands;
    const uint32_t *row_order;
    const brg_run_order *col_order;
    float *scratch; /* brg_tile_scratch vectors */
} brg_tile_job;

static inline size_t brg_tile_scratch(size_t rows, size_t cols) {
    return (4 * rows + 14) * (cols + 4);
}

typedef struct brg_tile_prior {
    /* Draws each pixel of the tile once. */
    void (*update)(const brg_tile_job *job);
    /* Adds the run's share of the prior's energy to each lane's total. */
    void (*add_prior)(const brg_field *field, brg_pixel_run run, double *totals);
} brg_tile_prior;

typedef struct brg_gibbs_tile_kernels {
    /* Gives the tile's offsets a random start within the bounds, leaving the residual alone. */
    void (*scatter)(const brg_tile_job *job);
    const brg_tile_prior *on_pixels, *on_differences;
} brg_gibbs_tile_kernels;

BRG_DECLARE_KERNELS(brg_gibbs_tile_kernels)

#endif
