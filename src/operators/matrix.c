/* Every output value is summed by one task in a fixed order, so the threads change no bit. */
#include "operators/matrix.h"

#include "core/spans.h"
#include "core/sparse.h"
#include "kernels/matrix.h"
#include "operators/vectors.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* For the largest value. What then underflows in float32 is below its rounding error. */
static const double LEAST_SCALE = 1e-31, GREATEST_SCALE = 1e37;

/* A dense matrix is faster as a sparse one when at most one value in this many is not zero. */
enum { SPARSE_RATIO = 6 };

/* Of a dense product's tasks, and of the tiles in which it is transposed. */
enum { BAND = 256, TILE = 32 };

typedef struct matrix {
    brg_operator op;
    brg_pool *pool;
    const brg_matrix_kernels *kernels;
    size_t data, pixels;
    const double *dense; /* column by column */
    brg_lines rows, columns;
} matrix;

typedef struct product {
    const matrix *a;
    const brg_lines *lines;
    const double *from;
    double *to;
} product;

static double sparse_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const product *p = context;
    p->a->kernels->sparse_dots(p->lines, start, count, p->from, p->to + start);
    return 0;
}

static brg_status multiply_lines(product p, size_t count) {
    brg_run_spans(p.a->pool, count, 1 + p.lines->starts[count] / count, sparse_span, &p);
    return BRG_OK;
}

static brg_status sparse_forward(const brg_operator *self, const double *input, double *output) {
    const matrix *a = (const matrix *)self;
    return multiply_lines((product){a, &a->rows, input, output}, a->data);
}

static brg_status sparse_adjoint(const brg_operator *self, const double *output, double *input) {
    const matrix *a = (const matrix *)self;
    return multiply_lines((product){a, &a->columns, output, input}, a->pixels);
}

static double dense_forward_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const product *p = context;
    const matrix *a = p->a;
    const size_t first = start * BAND;
    a->kernels->dense_sums(a->dense + first, a->data, a->pixels,
                           brg_min(count * BAND, a->data - first), p->from, p->to + first);
    return 0;
}

static double dense_adjoint_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const product *p = context;
    const matrix *a = p->a;
    a->kernels->dense_dots(a->dense + start * a->data, a->data, count, p->from, p->to + start);
    return 0;
}

static brg_status dense_forward(const brg_operator *self, const double *input, double *output) {
    const matrix *a = (const matrix *)self;
    brg_run_spans(a->pool, brg_divide_up(a->data, BAND), brg_min(BAND, a->data) * a->pixels,
                  dense_forward_span, &(product){a, NULL, input, output});
    return BRG_OK;
}

static brg_status dense_adjoint(const brg_operator *self, const double *output, double *input) {
    const matrix *a = (const matrix *)self;
    brg_run_spans(a->pool, a->pixels, a->data, dense_adjoint_span,
                  &(product){a, NULL, output, input});
    return BRG_OK;
}

/* Gives the number of entries written: none for what float32 takes for zero. */
static size_t put_entry(brg_entry *entry, size_t index, double value) {
    *entry = (brg_entry){(uint32_t)index, (float)value};
    return fabs(value) >= FLT_MIN;
}

static size_t sparse_column(const brg_operator *self, size_t index, brg_entry *entries) {
    const brg_lines *columns = &((const matrix *)self)->columns;
    const size_t end = columns->starts[index + 1];
    size_t count = 0;
    for (size_t i = columns->starts[index]; i < end; i++) {
        count += put_entry(entries + count, columns->indices[i], columns->values[i]);
    }
    return count;
}

static size_t dense_column(const brg_operator *self, size_t index, brg_entry *entries) {
    const matrix *a = (const matrix *)self;
    const double *column = a->dense + index * a->data;
    size_t count = 0;
    for (size_t i = 0; i < a->data; i++) {
        count += put_entry(entries + count, i, column[i]);
    }
    return count;
}

static brg_status check_scale(const double *values, size_t count) {
    const double largest = brg_largest_size(values, count);
    if (largest == 0) {
        return BRG_FAIL(BRG_INVALID, "the matrix holds only zeros");
    }
    return largest >= LEAST_SCALE && largest <= GREATEST_SCALE
               ? BRG_OK
               : BRG_FAIL(BRG_INVALID,
                          "the matrix's largest value is %g in size, but must be from %g to %g; "
                          "use other units",
                          largest, LEAST_SCALE, GREATEST_SCALE);
}

static size_t place_of(brg_matrix_side side, size_t index) {
    return side.places ? side.places[index] : index;
}

static matrix *new_matrix(brg_arena *arena, brg_pool *pool, brg_grid image, brg_grid data) {
    matrix *a = BRG_NEW(arena, matrix, 1);
    if (a) {
        *a = (matrix){.op = {.input = image, .output = data, .frame = brg_whole_volume(image)},
                      .pool = pool,
                      .kernels = brg_matrix_kernels_for(brg_isa_best()),
                      .data = brg_grid_count(data),
                      .pixels = brg_grid_count(image)};
    }
    return a;
}

/* Lines are filled by a counting sort: count into starts[line + 2], accumulate, then append. */

static brg_lines new_lines(brg_arena *arena, size_t count, size_t entries) {
    return (brg_lines){BRG_NEW(arena, uint32_t, count + 2), BRG_NEW(arena, uint32_t, entries),
                       BRG_NEW(arena, double, entries)};
}

static void accumulate(brg_lines *lines, size_t count) {
    for (size_t line = 2; line < count + 2; line++) {
        lines->starts[line] += lines->starts[line - 1];
    }
}

static void append(brg_lines *lines, size_t line, size_t index, double value) {
    const uint32_t at = lines->starts[line + 1]++;
    lines->indices[at] = (uint32_t)index;
    lines->values[at] = value;
}

/* The indices of the result rise within each line. */
static void transpose(const brg_lines *from, size_t from_count, brg_lines *to, size_t to_count) {
    memset(to->starts, 0, (to_count + 2) * sizeof *to->starts);
    for (size_t i = 0; i < from->starts[from_count]; i++) {
        to->starts[from->indices[i] + 2]++;
    }
    accumulate(to, to_count);
    for (size_t line = 0; line < from_count; line++) {
        for (size_t i = from->starts[line]; i < from->starts[line + 1]; i++) {
            append(to, from->indices[i], line, from->values[i]);
        }
    }
}

/* Sums the entries that share an index, which are neighbours, and drops zeros. */
static void merge(brg_lines *lines, size_t count) {
    uint32_t kept = 0;
    for (size_t line = 0, i = 0; line < count; line++) {
        const size_t end = lines->starts[line + 1];
        while (i < end) {
            const uint32_t index = lines->indices[i];
            double sum = 0;
            for (; i < end && lines->indices[i] == index; i++) {
                sum += lines->values[i];
            }
            lines->indices[kept] = index;
            lines->values[kept] = sum;
            kept += sum != 0;
        }
        lines->starts[line + 1] = kept;
    }
}

brg_status brg_sparse_operator_new(brg_arena *arena, brg_pool *pool, const brg_sparse *given,
                                   brg_matrix_side image, brg_matrix_side data,
                                   const brg_operator **op) {
    brg_lines rows = new_lines(arena, given->rows, given->count);
    brg_lines columns = new_lines(arena, given->cols, given->count);
    matrix *a = new_matrix(arena, pool, image.grid, data.grid);
    if (!a) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    for (size_t i = 0; i < given->count; i++) {
        rows.starts[place_of(data, given->row[i]) + 2]++;
    }
    accumulate(&rows, a->data);
    for (size_t i = 0; i < given->count; i++) {
        append(&rows, place_of(data, given->row[i]), place_of(image, given->col[i]),
               given->values[i]);
    }
    transpose(&rows, a->data, &columns, a->pixels);
    merge(&columns, a->pixels);
    transpose(&columns, a->pixels, &rows, a->data);
    for (size_t pixel = 0; pixel < a->pixels; pixel++) {
        a->op.column_capacity =
            brg_max(a->op.column_capacity, columns.starts[pixel + 1] - columns.starts[pixel]);
    }
    a->rows = rows;
    a->columns = columns;
    a->op.forward = sparse_forward;
    a->op.adjoint = sparse_adjoint;
    a->op.column = sparse_column;
    *op = &a->op;
    return check_scale(columns.values, columns.starts[a->pixels]);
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
    matrix *a = new_matrix(arena, pool, image.grid, data.grid);
    if (!a) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    for (size_t top = 0; top < rows; top += TILE) {
        for (size_t col = 0; col < cols; col++) {
            for (size_t row = top; row < brg_min(top + TILE, rows); row++) {
                dense[place_of(image, col) * rows + place_of(data, row)] = values[row * cols + col];
            }
        }
    }
    a->dense = dense;
    a->op.forward = dense_forward;
    a->op.adjoint = dense_adjoint;
    a->op.column = dense_column;
    a->op.column_capacity = rows;
    *op = &a->op;
    return check_scale(values, rows * cols);
}
