/* Two real rows go through one complex FFT, as its real and imaginary parts. Arguments do not
 * overlap, and strides count complex values. */
#ifndef BRG_KERNELS_PAIRING_H
#define BRG_KERNELS_PAIRING_H

#include "kernels/isa.h"

/* The spectra of some pairs of rows, in two forms. */
typedef struct brg_paired_spectra {
    size_t pairs, length;
    double *joint; /* for each pair, `length` frequencies */
    size_t joint_stride;
    double *apart; /* for each of the length/2 + 1 frequencies, one value of every row */
    size_t apart_stride;
} brg_paired_spectra;

typedef struct brg_pairing_kernels {
    void (*add_rows)(const double *first, const double *second, double *pair, size_t count);
    void (*take_rows)(const double *pair, double *first, double *second, size_t count);
    void (*separate)(brg_paired_spectra spectra);
    void (*join)(brg_paired_spectra spectra);
} brg_pairing_kernels;

BRG_DECLARE_KERNELS(brg_pairing_kernels)

#endif
