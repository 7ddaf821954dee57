/* Users' matrices as operators. */
#ifndef BRG_OPERATORS_MATRIX_H
#define BRG_OPERATORS_MATRIX_H

#include "operators/operator.h"

/* The grid on one side of a matrix, and the place in it of each of the matrix's rows or columns, or
 * NULL if they are in the grid's order. */
typedef struct brg_matrix_side {
    brg_grid grid;
    const uint32_t *places;
} brg_matrix_side;

/* Both copy the matrix, whose values must be finite, and offer columns with rising indices and no
 * zeros. They refuse a matrix whose largest value is zero or beyond those columns' float32. */
brg_status brg_sparse_operator_new(brg_arena *arena, brg_pool *pool, const brg_sparse *given,
                                   brg_matrix_side image, brg_matrix_side data,
                                   const brg_operator **op);

/* `values` has a row for each datum. */
brg_status brg_dense_operator_new(brg_arena *arena, brg_pool *pool, const double *values,
                                  brg_matrix_side image, brg_matrix_side data,
                                  const brg_operator **op);

#endif
