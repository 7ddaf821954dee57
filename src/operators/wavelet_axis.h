/* A wavelet transform along one axis: its steps, and its basis functions.
 *
 * A step turns `length` values into length/2 coarse ones, followed by the details. It filters an
 * even number of them periodically, and an odd one out joins the details as it is. Plane rotations
 * then move into the coarse values whatever a constant signal has left in the details, which
 * happens only near the ends. For Haar this gives the unbalanced Haar basis. */
#ifndef BRG_OPERATORS_WAVELET_AXIS_H
#define BRG_OPERATORS_WAVELET_AXIS_H

#include "kernels/filter_bank.h"
#include "operators/operator.h"

/* (coarse, detail) becomes (cosine coarse + sine detail, cosine detail - sine coarse). */
typedef struct brg_rotation {
    size_t coarse, detail;
    double cosine, sine;
} brg_rotation;

typedef struct brg_wavelet_step {
    size_t length, pairs;
    size_t coarse; /* `pairs`, but an axis that is used up keeps its one value */
    const brg_rotation *rotations;
    size_t rotation_count;
    const brg_profile *profiles; /* the basis function of each of the `length` results */
    /* Of the pairs of results, only `reach` can hold a pixel, from `back` before its own on. */
    size_t back, reach;
} brg_wavelet_step;

/* The low-pass and high-pass filters with that many vanishing moments. */
brg_filter_pair brg_daubechies(size_t moments);

/* The value that the first tap meets for the first pair, counted on by whole periods. */
static inline size_t brg_first_tap(const brg_filter_pair *filters, size_t period) {
    return period * filters->taps - (filters->taps / 2 - 1);
}

brg_status brg_plan_wavelet_axis(brg_arena *arena, const brg_filter_pair *filters, size_t pixels,
                                 size_t levels, brg_wavelet_step *steps);

#endif
