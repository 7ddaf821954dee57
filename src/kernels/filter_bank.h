/* The inner loops of a two-channel filter bank. No output overlaps an input. */
#ifndef BRG_KERNELS_FILTER_BANK_H
#define BRG_KERNELS_FILTER_BANK_H

#include "kernels/isa.h"

enum { BRG_MAX_TAPS = 16 };

/* A matrix of two rows, with an even number of columns. */
typedef struct brg_filter_pair {
    size_t taps;
    double rows[2][BRG_MAX_TAPS];
} brg_filter_pair;

typedef struct brg_filter_bank_kernels {
    /* first[i] is the sum over j of rows[0][j] * inputs[j][i], and `second` likewise. */
    void (*mix)(const brg_filter_pair *filters, const double *const *inputs, double *first,
                double *second, size_t count);
} brg_filter_bank_kernels;

BRG_DECLARE_KERNELS(brg_filter_bank_kernels)

#endif
