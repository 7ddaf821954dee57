/* A convolution's side of the Gibbs sweep: its residual, read and changed one run at a time. */
#ifndef BRG_KERNELS_GIBBS_BLUR_H
#define BRG_KERNELS_GIBBS_BLUR_H

#include "core/array.h"
#include "kernels/isa.h"

#include <stdint.h>

/* Filters work on this many sites at once, and may read that far past what they need. */
enum { BRG_FILTER_BLOCK = 8 };

/* Consecutive pixels of one row. In a `turned` view, rows and columns have changed places. */
typedef struct brg_pixel_run {
    size_t plane, row, col, count;
    bool turned;
} brg_pixel_run;

typedef struct brg_tap {
    int32_t offset;
    float weight;
} brg_tap;

typedef struct brg_taps {
    const brg_tap *tap; /* by rising offset */
    size_t count;
} brg_taps;

/* The kernel is a sum of terms, each a column of taps times a row of taps. */
typedef struct brg_kernel_term {
    brg_taps down, across;
} brg_kernel_term;

/* Where a stretch of pixels appears in the extended image, along one axis: pixels `pixel` and on
 * are at cells `cell`, `cell + step` and so on. A boundary can add a copy on each side. */
typedef struct brg_appearance {
    size_t pixel, cell, count;
    ptrdiff_t step;
} brg_appearance;

typedef struct brg_appearances {
    brg_appearance at[3];
    size_t count;
} brg_appearances;

/* The residual holds weight * (data - Ax), one vector of chains per datum. Its rows are padded with
 * data of weight 0, so that cell e and tap k meet at column e + k with no edge cases. */
typedef struct brg_blur_plan {
    size_t kernel_rows, data_rows;
    size_t origin, plane_size, stride, step; /* to the first row, and between neighbours */
    const brg_kernel_term *terms;
    size_t term_count;
    /* Where each term is one row of the kernel: all taps in one list, with offsets into the
     * residual, and for each kernel row and one more the place where its taps start. Else NULL. */
    const brg_tap *flat;
    const size_t *flat_start;
    const brg_appearances *rows; /* for each pixel row */
    const float *weights;        /* laid out like the residual, one float per datum */
} brg_blur_plan;

static inline size_t brg_blur_scratch(size_t longest_run, size_t kernel_cols) {
    return 2 * (longest_run + kernel_cols + 2 * (size_t)BRG_FILTER_BLOCK);
}

/* A run in one vector of chains. `scratch` needs brg_blur_scratch vectors. */
typedef struct brg_blur_access {
    const brg_blur_plan *plan;
    float *residual;
    brg_pixel_run run;
    const brg_appearances *cols; /* of the run, with pixels counted from its start */
    float *scratch;
} brg_blur_access;

/* Where a row of the residual starts, padding included. */
static inline ptrdiff_t brg_blur_row_start(const brg_blur_plan *plan, size_t plane, ptrdiff_t row) {
    return (ptrdiff_t)(plan->origin + plane * plan->plane_size) + row * (ptrdiff_t)plan->stride;
}

typedef struct brg_gibbs_blur_kernels {
    /* force = the run's part of A' residual */
    void (*correlate)(const brg_blur_access *access, float *force);
    /* Accounts for the run's pixels having grown by `change`. */
    void (*subtract)(const brg_blur_access *access, const float *change);
    /* Fetches the last row of the residual that the run meets, in a view that is not turned. */
    void (*prefetch)(const brg_blur_access *access);
    /* Zeroes all that `subtract` may touch, in a view that is not turned. */
    void (*clear)(const brg_blur_access *access);
    /* Adds residual^2 / weight over one row of the residual to each lane's total. */
    void (*add_misfit)(const float *residual, const float *weights, size_t count, double *totals);
} brg_gibbs_blur_kernels;

BRG_DECLARE_KERNELS(brg_gibbs_blur_kernels)

#endif
