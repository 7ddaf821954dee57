/* Orthonormal wavelet transforms of any size.
 *
 * Each volume is laid out as Mallat's pyramid: a level halves the sides of the corner that holds
 * the coarse coefficients, rounding down, until they are down to 1. The details of a
 * constant image are zero. */
#ifndef BRG_OPERATORS_WAVELET_H
#define BRG_OPERATORS_WAVELET_H

#include "operators/operator.h"

enum { BRG_MAX_LEVELS = 32 };

/* The number of levels that leaves one coarse coefficient. */
static inline size_t brg_wavelet_depth(brg_grid image) {
    size_t levels = 0;
    while (brg_longest_side(image) >> levels > 1) {
        levels++;
    }
    return levels;
}

/* The level of coefficient `index`, from 0 for the finest details to `levels` for coarse ones. */
static inline size_t brg_wavelet_level_at(brg_grid image, size_t levels, size_t index) {
    const size_t line = index / image.cols;
    const size_t plane = line / image.rows % image.depth;
    size_t level = 0;
    while (level < levels && plane < brg_max(image.depth >> (level + 1), 1) &&
           line % image.rows < brg_max(image.rows >> (level + 1), 1) &&
           index % image.cols < brg_max(image.cols >> (level + 1), 1)) {
        level++;
    }
    return level;
}

/* Daubechies' wavelet with 1 (Haar) to 8 vanishing moments, from 1 level to the full depth. */
brg_status brg_wavelet_new(brg_arena *arena, brg_pool *pool, brg_grid image, size_t moments,
                           size_t levels, const brg_operator **op);

#endif
