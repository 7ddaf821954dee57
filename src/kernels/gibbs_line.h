/* The Gibbs update of a strip of lines. Given the links, all pixels of a line are one Gaussian with
 * a banded precision, and are drawn together. */
#ifndef BRG_KERNELS_GIBBS_LINE_H
#define BRG_KERNELS_GIBBS_LINE_H

#include "kernels/field.h"
#include "kernels/gibbs_blur.h"

/* A band's entries are worked on, and stored, this many at a time. */
enum { BRG_BAND_CHUNK = 4 };

static inline size_t brg_band_size(size_t reach) {
    return (reach / BRG_BAND_CHUNK + 1) * BRG_BAND_CHUNK;
}

typedef struct brg_line_job {
    brg_field field;
    brg_pass pass;
    bool on_pixels; /* the prior, rather than on their differences */
    /* The stretch of the strip's first line. The second part, if it has any pixels, goes on from
     * the start of the row. */
    brg_blur_access parts[2];
    size_t lines;
    /* For each line and each pixel of its whole row, the entries of A' weights A with itself and
     * the next `reach` pixels, counting round the end. */
    const double *const *bands;
    size_t reach;
    size_t longest; /* stretch of any job */
    float *scratch; /* brg_line_scratch vectors, zero at first, for one reach and `longest` only */
} brg_line_job;

static inline size_t brg_line_scratch(size_t longest, size_t reach) {
    return (longest + 2 * reach + 4) * (2 * (reach + BRG_BAND_CHUNK) + 15);
}

typedef struct brg_gibbs_line_kernels {
    void (*update)(const brg_line_job *job);
} brg_gibbs_line_kernels;

BRG_DECLARE_KERNELS(brg_gibbs_line_kernels)

#endif
