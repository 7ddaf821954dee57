/* The passes of a convolution over all chains of a bundle, which take rows in pairs. */
#ifndef BRG_SAMPLE_LANE_FILTER_H
#define BRG_SAMPLE_LANE_FILTER_H

#include "core/run.h"
#include "kernels/lane_blur.h"
#include "summarize/chains.h"

typedef struct brg_lane_filter {
    brg_run *run;
    const brg_chains *chains;
    const brg_lane_blur_kernels *kernels;
    brg_lane_blur blur;
    float *scratch; /* for each worker: two rows, and the kernels' own */
    size_t row_size, scratch_size;

    size_t bundle; /* in hand */
    bool adjoint;
} brg_lane_filter;

/* The caller has set `blur`, for the chains' width. */
brg_status brg_lane_filter_init(brg_lane_filter *f, brg_arena *arena, brg_run *run,
                                const brg_chains *chains);

/* Takes a bundle in hand, and leaves its product ready to be synthesised. */
void brg_lane_filter_forward(brg_lane_filter *f, size_t bundle);

/* Likewise for the adjoint, of data that the caller has analysed. */
void brg_lane_filter_adjoint(brg_lane_filter *f);

/* The kernels' own. */
static inline float *brg_lane_filter_scratch(const brg_lane_filter *f, size_t worker) {
    return f->scratch + worker * f->scratch_size + 2 * f->row_size;
}

static inline size_t brg_row_pairs(brg_grid grid) {
    return brg_divide_up(grid.planes * grid.rows, 2);
}

/* In a worker's own rows. Of an odd number of lines, the last is paired with itself. */
static inline brg_row_pair brg_lane_filter_pair(const brg_lane_filter *f, size_t pair,
                                                brg_grid grid, size_t worker) {
    float *rows = f->scratch + worker * f->scratch_size;
    return (brg_row_pair){{2 * pair, brg_min(2 * pair + 1, grid.planes * grid.rows - 1)},
                          {rows, rows + f->row_size}};
}

/* A line of the bundle in hand. */
static inline float *brg_lane_filter_line(const brg_lane_filter *f, size_t line) {
    return brg_chains_at(f->chains, f->bundle, line * f->chains->grid.cols);
}

#endif
