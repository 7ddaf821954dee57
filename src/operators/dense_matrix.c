/* A matrix kept whole. */
#include "core/spans.h"
#include "core/sparse.h"
#include "operators/stored_matrix.h"

/* A dense matrix is faster as a sparse one when at most one value in this many is not zero. */
enum { SPARSE_RATIO = 6 };

/* Of a dense product's tasks, and of the tiles in which it is transposed. */
enum { BAND = 256, TILE = 32 };

typedef struct product {
    const brg_stored_matrix *a;
    const double *from;
    double *to;
} product;

static double dense_forward_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const product *p = context;
    const brg_stored_matrix *a = p->a;
    const size_t first = start * BAND;
    a->kernels->dense_sums(a->dense + first, a->data, a->pixels,
                           brg_min(count * BAND, a->data - first), p->from, p->to + first);
    return 0;
}

static double dense_adjoint_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const product *p = context;
    const brg_stored_matrix *a = p->a;
    a->kernels->dense_dots(a->dense + start * a->data, a->data, count, p->from, p->to + start);
    return 0;
}

static brg_status dense_forward(const brg_operator *self, const double *input, double *output) {
    const brg_stored_matrix *a = (const brg_stored_matrix *)self;
    brg_run_spans(a->pool, brg_divide_up(a->data, BAND), brg_min(BAND, a->data) * a->pixels,
                  dense_forward_span, &(product){a, input, output});
    return BRG_OK;
}

static brg_status dense_adjoint(const brg_operator *self, const double *output, double *input) {
    const brg_stored_matrix *a = (const brg_stored_matrix *)self;
    brg_run_spans(a->pool, a->pixels, a->data, dense_adjoint_span, &(product){a, output, input});
    return BRG_OK;
}

static size_t dense_column(const brg_operator *self, size_t index, brg_entry *entries) {
    const brg_stored_matrix *a = (const brg_stored_matrix *)self;
    const double *column = a->dense + index * a->data;
    size_t count = 0;
    for (size_t i = 0; i < a->data; i++) {
        count += brg_put_entry(entries + count, i, column[i]);
    }
    return count;
}

static brg_status list_entries(brg_sparse *list, const double *values, size_t rows, size_t cols,
                               size_t count) {
    BRG_TRY(brg_sparse_new(list, (double)rows, (double)cols, (double)count));
    for (size_t row = 0; row < rows; row++) {
        for (size_t col = 0; col < cols; col++) {
            if (values[row * cols + col] != 0) {
                BRG_TRY(brg_sparse_add(list, (double)row, (double)col, values[row * cols + col]));
            }
        }
    }
    return BRG_OK;
}

brg_status brg_dense_operator_new(brg_arena *arena, brg_pool *pool, const double *values,
                                  brg_matrix_side image, brg_matrix_side data,
                                  const brg_operator **op) {
    const size_t rows = brg_grid_count(data.grid), cols = brg_grid_count(image.grid);
    size_t filled = 0;
    for (size_t i = 0; i < rows * cols; i++) {
        filled += values[i] != 0;
    }
    if (filled * SPARSE_RATIO <= rows * cols) {
        brg_sparse list;
        brg_status status = list_entries(&list, values, rows, cols, filled);
        if (status == BRG_OK) {
            status = brg_sparse_operator_new(arena, pool, &list, image, data, op);
        }
        brg_sparse_free(&list);
        return status;
    }
    double *dense = BRG_NEW(arena, double, (rows * cols));
    brg_stored_matrix *a = brg_stored_matrix_new(arena, pool, image.grid, data.grid);
    if (!a) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    for (size_t top = 0; top < rows; top += TILE) {
        for (size_t col = 0; col < cols; col++) {
            for (size_t row = top; row < brg_min(top + TILE, rows); row++) {
                dense[brg_place_of(image, col) * rows + brg_place_of(data, row)] =
                    values[row * cols + col];
            }
        }
    }
    a->dense = dense;
    a->op.forward = dense_forward;
    a->op.adjoint = dense_adjoint;
    a->op.column = dense_column;
    a->op.column_capacity = rows;
    *op = &a->op;
    return brg_check_matrix_scale(values, rows * cols);
}
