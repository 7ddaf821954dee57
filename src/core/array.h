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
/* The same with a first axis before those of `each`, whose values play no part. */
brg_status brg_array_list_new(brg_array *array, size_t count, const brg_array *each);
brg_status brg_array_copy(brg_array *copy, const brg_array *array);
bool brg_array_same_shape(const brg_array *a, const brg_array *b);

/* Where the array keeps value `index` of a sequence in which the first axis runs fastest. */
size_t brg_from_fortran(const brg_array *array, size_t index);

/* Without its axes of length 1. */
brg_array brg_squeezed(const brg_array *array);
bool brg_same_but_for_ones(const brg_array *a, const brg_array *b);

typedef struct brg_shape_text {
    char text[BRG_MAX_RANK * 22 + 3];
} brg_shape_text;

/* "(480, 640)", and the place of values[index] in the same form. */
brg_shape_text brg_describe_shape(const brg_array *array);
brg_shape_text brg_describe_place(const brg_array *array, size_t index);

/* Each run of `depth` planes is one volume, and volumes are independent, like colour channels. An
 * image is a volume of depth 1, and a signal is an image of one row. */
typedef struct brg_grid {
    size_t planes, rows, cols, depth;
} brg_grid;

/* The same box in every volume of a grid. */
typedef struct brg_window {
    size_t top, left, rows, cols, front, depth;
} brg_window;

static inline size_t brg_grid_count(brg_grid grid) {
    return grid.planes * grid.rows * grid.cols;
}

static inline size_t brg_volumes(brg_grid grid) {
    return grid.planes / grid.depth;
}

static inline size_t brg_volume_size(brg_grid grid) {
    return grid.depth * grid.rows * grid.cols;
}

static inline brg_window brg_whole_volume(brg_grid grid) {
    return (brg_window){0, 0, grid.rows, grid.cols, 0, grid.depth};
}

/* What a window holds of a grid, as a grid of its own. */
static inline brg_grid brg_window_grid(brg_grid grid, brg_window window) {
    return (brg_grid){brg_volumes(grid) * window.depth, window.rows, window.cols, window.depth};
}

/* Where row `line` of a window starts in the grid, counting its rows through all planes. */
static inline size_t brg_window_line(brg_grid grid, brg_window window, size_t line) {
    const size_t inner = line / window.rows;
    const size_t plane = inner / window.depth * grid.depth + window.front + inner % window.depth;
    return (plane * grid.rows + window.top + line % window.rows) * grid.cols + window.left;
}

static inline size_t brg_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t brg_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t brg_longest_side(brg_grid grid) {
    return brg_max(grid.depth, brg_max(grid.rows, grid.cols));
}

static inline size_t brg_divide_up(size_t a, size_t b) {
    return (a + b - 1) / b;
}

#endif
