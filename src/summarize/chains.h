/* The present state of all chains: what a sampler moves and the statistics read. */
#ifndef BRG_SUMMARIZE_CHAINS_H
#define BRG_SUMMARIZE_CHAINS_H

#include "core/arena.h"
#include "core/array.h"
#include "kernels/isa.h"
#include "state/state.h"

/* An image is centre + scale * offset, so that float32 resolves a small spread on a large value.
 * Chains lie in bundles of `width`, one to a vector lane; spare lanes run but are never read. */
typedef struct brg_chains {
    brg_grid grid;
    brg_window frame;     /* the part that results report */
    size_t count, widest; /* the latter limits the width, unless it is 0 */
    size_t width, bundles;
    brg_isa isa;
    const double *centre;
    double scale, lower, upper;
    float *offsets; /* [bundle][pixel][lane] */
} brg_chains;

/* Chooses the width and puts all chains at the centre. The caller has set the other fields. */
brg_status brg_chains_allocate(brg_chains *chains, brg_arena *arena);

static inline float *brg_chains_at(const brg_chains *chains, size_t bundle, size_t pixel) {
    return chains->offsets + (bundle * brg_grid_count(chains->grid) + pixel) * chains->width;
}

/* One chain's first pixel; the others follow at intervals of the width. */
static inline float *brg_chains_lane(const brg_chains *chains, size_t chain) {
    return brg_chains_at(chains, chain / chains->width, 0) + chain % chains->width;
}

/* Rounding must not carry a value past a bound. */
static inline double brg_chains_value(const brg_chains *chains, size_t pixel, double offset) {
    const double value = chains->centre[pixel] + chains->scale * offset;
    return value < chains->lower ? chains->lower : value > chains->upper ? chains->upper : value;
}

/* Writes the values of one chain's `count` pixels from `start` on. */
void brg_chains_image(const brg_chains *chains, size_t chain, size_t start, size_t count,
                      double *values);

/* The lanes of a bundle that hold chains. */
static inline size_t brg_chains_lanes(const brg_chains *chains, size_t bundle) {
    return brg_min(chains->width, chains->count - bundle * chains->width);
}

static inline brg_grid brg_chains_frame_grid(const brg_chains *chains) {
    return brg_window_grid(chains->grid, chains->frame);
}

static inline size_t brg_chains_frame_count(const brg_chains *chains) {
    return brg_grid_count(brg_chains_frame_grid(chains));
}

/* The grid's index of the frame's pixel `index`. */
static inline size_t brg_chains_frame_pixel(const brg_chains *chains, size_t index) {
    const size_t cols = chains->frame.cols;
    return brg_window_line(chains->grid, chains->frame, index / cols) + index % cols;
}

/* For values that are laid out like the offsets, with this many for each chain. */
static inline brg_lanes brg_lanes_like(const brg_chains *chains, float *values, size_t elements) {
    return (brg_lanes){values, elements, chains->bundles, chains->width};
}

#endif
