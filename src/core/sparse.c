#include "core/sparse.h"

#include <stdlib.h>

static bool is_below(double number, size_t end) {
    return number >= 0 && number < (double)end && number == (double)(size_t)number;
}

brg_status brg_sparse_check_size(double rows, double cols, double entries) {
    if (rows == 0 || cols == 0) {
        return BRG_FAIL(BRG_INVALID, "the matrix is empty: it is %.15g x %.15g", rows, cols);
    }
    const size_t end = BRG_MAX_VALUES + 1;
    if (!is_below(rows, end) || !is_below(cols, end) || !is_below(entries, end)) {
        return BRG_FAIL(BRG_INVALID,
                        "the matrix is %.15g x %.15g with %.15g entries; each must be a whole "
                        "number within the limit of %zu",
                        rows, cols, entries, BRG_MAX_VALUES);
    }
    return BRG_OK;
}

brg_status brg_sparse_new(brg_sparse *matrix, double rows, double cols, double capacity) {
    *matrix = (brg_sparse){0};
    BRG_TRY(brg_sparse_check_size(rows, cols, capacity));
    const size_t room = brg_max((size_t)capacity, 1);
    *matrix = (brg_sparse){.rows = (size_t)rows,
                           .cols = (size_t)cols,
                           .row = malloc(room * sizeof *matrix->row),
                           .col = malloc(room * sizeof *matrix->col),
                           .values = malloc(room * sizeof *matrix->values)};
    if (!matrix->row || !matrix->col || !matrix->values) {
        brg_sparse_free(matrix);
        return BRG_FAIL(BRG_NO_MEMORY, "out of memory for a matrix with %zu entries", room);
    }
    return BRG_OK;
}

brg_status brg_sparse_add(brg_sparse *matrix, double row, double col, double value) {
    if (!is_below(row, matrix->rows) || !is_below(col, matrix->cols)) {
        return BRG_FAIL(BRG_INVALID, "an entry is at (%.15g, %.15g), outside the %zu x %zu matrix",
                        row, col, matrix->rows, matrix->cols);
    }
    matrix->row[matrix->count] = (uint32_t)row;
    matrix->col[matrix->count] = (uint32_t)col;
    matrix->values[matrix->count++] = value;
    return BRG_OK;
}

brg_status brg_sparse_add_lines(brg_sparse *matrix, bool by_rows, const brg_array *starts,
                                const brg_array *indices, const brg_array *values) {
    const size_t lines = by_rows ? matrix->rows : matrix->cols;
    const size_t count = brg_min(brg_array_count(indices), brg_array_count(values));
    if (brg_array_count(starts) != lines + 1 || starts->values[0] != 0) {
        return BRG_SPARSE_INCONSISTENT();
    }
    for (size_t line = 0, i = 0; line < lines; line++) {
        const double end = starts->values[line + 1];
        if (!(end >= starts->values[line] && end <= (double)count)) {
            return BRG_SPARSE_INCONSISTENT();
        }
        for (; i < (size_t)end; i++) {
            const double index = indices->values[i];
            BRG_TRY(brg_sparse_add(matrix, by_rows ? (double)line : index,
                                   by_rows ? index : (double)line, values->values[i]));
        }
    }
    return BRG_OK;
}

brg_status brg_sparse_copy(brg_sparse *copy, const brg_sparse *matrix) {
    BRG_TRY(
        brg_sparse_new(copy, (double)matrix->rows, (double)matrix->cols, (double)matrix->count));
    for (size_t i = 0; i < matrix->count; i++) {
        if (brg_sparse_add(copy, matrix->row[i], matrix->col[i], matrix->values[i]) != BRG_OK) {
            brg_sparse_free(copy);
            return BRG_INVALID;
        }
    }
    return BRG_OK;
}

brg_status brg_sparse_expand(brg_array *array, const brg_sparse *matrix) {
    BRG_TRY(brg_array_new(array, 2, (size_t[]){matrix->rows, matrix->cols}));
    for (size_t i = 0; i < matrix->count; i++) {
        array->values[matrix->row[i] * matrix->cols + matrix->col[i]] += matrix->values[i];
    }
    return BRG_OK;
}

void brg_sparse_free(brg_sparse *matrix) {
    free(matrix->row);
    free(matrix->col);
    free(matrix->values);
    *matrix = (brg_sparse){0};
}
