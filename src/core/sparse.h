/* Sparse matrices as users give them. */
#ifndef BRG_CORE_SPARSE_H
#define BRG_CORE_SPARSE_H

#include "core/array.h"
#include "core/error.h"

/* Refuses no rows or columns, and more than BRG_MAX_VALUES of them or of entries. */
brg_status brg_sparse_check_size(double rows, double cols, double entries);

/* With no entries yet, and room for `capacity`. Checks the size first. */
brg_status brg_sparse_new(brg_sparse *matrix, double rows, double cols, double capacity);

/* Appends an entry, for which there must be room. Refuses a place outside the matrix. */
brg_status brg_sparse_add(brg_sparse *matrix, double row, double col, double value);

/* Appends compressed rows or columns: line i has the entries from starts[i] to starts[i + 1]. There
 * must be room for all of `values`. */
brg_status brg_sparse_add_lines(brg_sparse *matrix, bool by_rows, const brg_array *starts,
                                const brg_array *indices, const brg_array *values);

#define BRG_SPARSE_INCONSISTENT()                                                                  \
    BRG_FAIL(BRG_INVALID, "the parts of the sparse matrix do not fit together")

/* Each leaves its first argument empty after a failure. */
brg_status brg_sparse_copy(brg_sparse *copy, const brg_sparse *matrix);
brg_status brg_sparse_expand(brg_array *array, const brg_sparse *matrix);

#endif
