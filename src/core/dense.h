/* Dense algebra on row-major matrices of finite values, by OpenBLAS on the calling thread.
 *
 * The first call loads the library. Any number of threads may call at once. */
#ifndef BRG_CORE_DENSE_H
#define BRG_CORE_DENSE_H

#include "core/error.h"

#include <stdbool.h>

/* `rows` and `cols` are those of the stored values. */
typedef struct brg_factor {
    const double *values;
    size_t rows, cols;
    bool transposed;
} brg_factor;

brg_status brg_dense_product(brg_factor left, brg_factor right, double *product);

/* Reads the lower triangle. Gives rising eigenvalues, and leaves their eigenvectors in the rows. */
brg_status brg_dense_eigen(size_t size, double *matrix, double *eigenvalues);

/* Replaces the lower triangle by L, where L L' is the matrix. BRG_INVALID unless that is positive
 * definite. */
brg_status brg_dense_cholesky(size_t size, double *matrix);

/* Multiplies each of `count` vectors, in place, by the inverse of such an L or of its transpose. */
brg_status brg_dense_solve(brg_factor lower, size_t count, double *vectors);

/* The same by the inverse of L L'. */
brg_status brg_dense_solve_twice(size_t size, const double *lower, size_t count, double *vectors);

/* matrix = left diag(values) right, with k = min(rows, cols) falling values. `left` is rows x k and
 * `right` is k x cols, or both are NULL. Destroys the matrix. */
brg_status brg_dense_svd(size_t rows, size_t cols, double *matrix, double *values, double *left,
                         double *right);

#endif
