/* What dense and sparse matrices share. Every output value is summed by one task in a fixed order,
 * so the threads change no bit. */
#ifndef BRG_OPERATORS_STORED_MATRIX_H
#define BRG_OPERATORS_STORED_MATRIX_H

#include "kernels/matrix.h"
#include "operators/matrix.h"

#include <float.h>
#include <math.h>

typedef struct brg_stored_matrix {
    brg_operator op;
    brg_pool *pool;
    const brg_matrix_kernels *kernels;
    size_t data, pixels;
    const double *dense; /* column by column */
    brg_lines rows, columns;
} brg_stored_matrix;

/* With neither values nor products. NULL if the arena has failed. */
brg_stored_matrix *brg_stored_matrix_new(brg_arena *arena, brg_pool *pool, brg_grid image,
                                         brg_grid data);

brg_status brg_check_matrix_scale(const double *values, size_t count);

static inline size_t brg_place_of(brg_matrix_side side, size_t index) {
    return side.places ? side.places[index] : index;
}

/* Gives the number of entries written: none for what float32 takes for zero. */
static inline size_t brg_put_entry(brg_entry *entry, size_t index, double value) {
    *entry = (brg_entry){(uint32_t)index, (float)value};
    return fabs(value) >= FLT_MIN;
}

#endif
