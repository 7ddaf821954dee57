#include "operators/series.h"

#include "operators/matrix.h"

typedef struct series {
    brg_operator op;
    brg_factor matrix;
} series;

static brg_status forward(const brg_operator *self, const double *input, double *output) {
    const brg_factor matrix = ((const series *)self)->matrix;
    return brg_dense_product(matrix, (brg_factor){input, matrix.cols, self->input.cols, false},
                             output);
}

static brg_status adjoint(const brg_operator *self, const double *output, double *input) {
    brg_factor matrix = ((const series *)self)->matrix;
    matrix.transposed = true;
    return brg_dense_product(matrix, (brg_factor){output, matrix.rows, self->input.cols, false},
                             input);
}

static size_t column(const brg_operator *self, size_t index, brg_entry *entries) {
    const size_t times = self->input.cols;
    const size_t count = self->instant->column(self->instant, index / times, entries);
    for (size_t i = 0; i < count; i++) {
        entries[i].index = (uint32_t)(entries[i].index * times + index % times);
    }
    return count;
}

brg_status brg_series_operator_new(brg_arena *arena, brg_pool *pool, brg_factor matrix,
                                   size_t times, const brg_operator **op) {
    series *s = BRG_NEW(arena, series, 1);
    if (!s) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    const brg_operator *instant = NULL;
    BRG_TRY(brg_dense_operator_new(arena, pool, matrix.values,
                                   (brg_matrix_side){{1, 1, matrix.cols, 1}, NULL},
                                   (brg_matrix_side){{1, 1, matrix.rows, 1}, NULL}, &instant));
    const brg_grid input = {1, matrix.cols, times, 1};
    *s = (series){{.input = input,
                   .output = {1, matrix.rows, times, 1},
                   .frame = brg_whole_volume(input),
                   .forward = forward,
                   .adjoint = adjoint,
                   .column = column,
                   .column_capacity = instant->column_capacity,
                   .instant = instant},
                  matrix};
    *op = &s->op;
    return BRG_OK;
}
