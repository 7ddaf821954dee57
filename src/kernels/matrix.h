/* Products of a stored matrix with a vector. Outputs are overwritten, and overlap no input. */
#ifndef BRG_KERNELS_MATRIX_H
#define BRG_KERNELS_MATRIX_H

#include "kernels/isa.h"

#include <stdint.h>

/* A sparse matrix by rows or by columns: line i has the entries from starts[i] to starts[i + 1]. */
typedef struct brg_lines {
    uint32_t *starts, *indices;
    double *values;
} brg_lines;

typedef struct brg_matrix_kernels {
    /* out[i] is the dot product of x with line first + i. */
    void (*sparse_dots)(const brg_lines *lines, size_t first, size_t count, const double *x,
                        double *out);
    /* The same for `count` consecutive lines of `length` values. */
    void (*dense_dots)(const double *lines, size_t length, size_t count, const double *x,
                       double *out);
    /* out is the sum of x[i] times the `length` values from lines[i * stride] on. */
    void (*dense_sums)(const double *lines, size_t stride, size_t count, size_t length,
                       const double *x, double *out);
} brg_matrix_kernels;

BRG_DECLARE_KERNELS(brg_matrix_kernels)

#endif
