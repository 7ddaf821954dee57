/* NumPy's format in parts, for npz archives. */
#ifndef BRG_IO_NPY_H
#define BRG_IO_NPY_H

#include "io/format.h"

typedef struct brg_npy_header {
    brg_stored_type type; /* its kind is set even where it is refused: 'V' if structured */
    bool fortran;
    size_t rank, shape[BRG_MAX_RANK];
} brg_npy_header;

/* Leaves the stream at the values, even if it refuses their type or shape. */
brg_status brg_npy_read_header(brg_reading *reading, brg_npy_header *head);
brg_status brg_npy_read_values(brg_reading *reading, const brg_npy_header *head);

/* For values of the array's shape and of a type such as "f8", in the host's byte order. */
void brg_npy_write_header(FILE *stream, const char *type, const brg_array *array);

#endif
