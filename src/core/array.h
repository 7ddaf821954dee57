/* Arrays as users give them, and the grids that the numerical code works on. */
#ifndef BRG_CORE_ARRAY_H
#define BRG_CORE_ARRAY_H

#include <bregma/bregma.h>
#include <stdbool.h>

/* The stated limit on the values in one array. */
#define BRG_MAX_VALUES ((size_t)1 << 30)

/* Refuses a shape with too many axes, no values or more than BRG_MAX_VALUES. */
brg_status brg_shape_check(size_t rank, const size_t *shape);

/* Looks at the first BRG_MAX_RANK axes. */
bool brg_shape_is_empty(size_t rank, const size_t *shape);

/* Zeroed. Checks the shape first. */
brg_status brg_array_new(brg_array *array, size_t rank, const size_t *shape);
brg_status brg_array_copy(brg_array *copy, const brg_array *array);
bool brg_array_same_shape(const brg_array *a, const brg_array *b);

/* Where the array keeps value `index` of a sequence in which the first axis runs fastest. */
size_t brg_from_fortran(const brg_array *array, size_t index);

/* Without its axes of length 1. */
brg_array brg_squeezed(const brg_array *array);

typedef struct brg_shape_text {
    char text[BRG_MAX_RANK * 22 + 3];
} brg_shape_text;

/* "(480, 640)", and the place of values[index] in the same form. */
brg_shape_text brg_describe_shape(const brg_array *array);
brg_shape_text brg_describe_place(const brg_array *array, size_t index);

/* Planes are independent images, such as colour channels. A 1-D signal is one row. */
typedef struct brg_grid {
    size_t planes, rows, cols;
} brg_grid;

/* The same rectangle in every plane of a grid. */
typedef struct brg_window {
    size_t top, left, rows, cols;
} brg_window;

static inline size_t brg_grid_count(brg_grid grid) {
    return grid.planes * grid.rows * grid.cols;
}

/* Where row `line` of a window starts in the grid, counting its rows through all planes. */
static inline size_t brg_window_line(brg_grid grid, brg_window window, size_t line) {
    const size_t row = line / window.rows * grid.rows + window.top + line % window.rows;
    return row * grid.cols + window.left;
}

static inline size_t brg_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t brg_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t brg_divide_up(size_t a, size_t b) {
    return (a + b - 1) / b;
}

#endif
