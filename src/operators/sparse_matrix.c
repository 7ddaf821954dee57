/* A matrix kept twice: by rows and by columns. */
#include "core/spans.h"
#include "operators/stored_matrix.h"

#include <string.h>

typedef struct product {
    const brg_stored_matrix *a;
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
    const brg_stored_matrix *a = (const brg_stored_matrix *)self;
    return multiply_lines((product){a, &a->rows, input, output}, a->data);
}

static brg_status sparse_adjoint(const brg_operator *self, const double *output, double *input) {
    const brg_stored_matrix *a = (const brg_stored_matrix *)self;
    return multiply_lines((product){a, &a->columns, output, input}, a->pixels);
}

static size_t sparse_column(const brg_operator *self, size_t index, brg_entry *entries) {
    const brg_lines *columns = &((const brg_stored_matrix *)self)->columns;
    const size_t end = columns->starts[index + 1];
    size_t count = 0;
    for (size_t i = columns->starts[index]; i < end; i++) {
        count += brg_put_entry(entries + count, columns->indices[i], columns->values[i]);
    }
    return count;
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
    brg_stored_matrix *a = brg_stored_matrix_new(arena, pool, image.grid, data.grid);
    if (!a) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    for (size_t i = 0; i < given->count; i++) {
        rows.starts[brg_place_of(data, given->row[i]) + 2]++;
    }
    accumulate(&rows, a->data);
    for (size_t i = 0; i < given->count; i++) {
        append(&rows, brg_place_of(data, given->row[i]), brg_place_of(image, given->col[i]),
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
    return brg_check_matrix_scale(columns.values, columns.starts[a->pixels]);
}
