/* Tiles that threads can update at once. They depend on the problem alone, never on the threads. */
#ifndef BRG_SAMPLE_TILING_H
#define BRG_SAMPLE_TILING_H

#include "core/array.h"

enum { BRG_TILE_COLOURS = 8 };

typedef struct brg_tiling {
    brg_grid grid;
    size_t down, across; /* tiles per plane: 1 or an even number, so that colours alternate */
} brg_tiling;

typedef struct brg_tile {
    size_t index; /* among all tiles */
    size_t plane, tile_col;
    brg_window window;
} brg_tile;

/* Pixels of two tiles of one colour are more than `rows` rows or `cols` columns apart, also round
 * the edges of the grid, or in different planes that are not neighbours. */
brg_tiling brg_tiling_for(brg_grid grid, size_t rows, size_t cols);

/* The same, with tiles of about the wanted rows and columns. */
brg_tiling brg_tiling_of_size(brg_grid grid, brg_window wanted, size_t rows, size_t cols);

size_t brg_tile_count(const brg_tiling *tiling);
brg_tile brg_tile_at(const brg_tiling *tiling, size_t index);

/* The index of a pixel's tile, and that tile's colour. */
size_t brg_tile_holding(const brg_tiling *tiling, size_t plane, size_t row, size_t col,
                        size_t *colour);

size_t brg_colour_count(const brg_tiling *tiling, size_t colour);
brg_tile brg_colour_tile(const brg_tiling *tiling, size_t colour, size_t index);

/* Every tile has these rows and columns, or one fewer. */
brg_window brg_largest_tile(const brg_tiling *tiling);

#endif
