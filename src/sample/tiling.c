#include "sample/tiling.h"

/* A tile's state then stays in the second-level cache, and its edges cost little. */
enum { TILE_ROWS = 32, TILE_PIXELS = 2048 };

static size_t cut(size_t length, size_t wanted, size_t least) {
    const size_t parts = brg_min((length + wanted / 2) / wanted, length / brg_max(least, 2));
    return parts < 2 ? 1 : parts - parts % 2;
}

brg_tiling brg_tiling_of_size(brg_grid grid, brg_window wanted, size_t rows, size_t cols) {
    return (brg_tiling){grid, cut(grid.rows, wanted.rows, rows), cut(grid.cols, wanted.cols, cols)};
}

brg_tiling brg_tiling_for(brg_grid grid, size_t rows, size_t cols) {
    const brg_window wanted = {.rows = TILE_ROWS,
                               .cols = TILE_PIXELS / brg_min(grid.rows, TILE_ROWS)};
    return brg_tiling_of_size(grid, wanted, rows, cols);
}

size_t brg_tile_count(const brg_tiling *tiling) {
    return tiling->grid.planes * tiling->down * tiling->across;
}

brg_tile brg_tile_at(const brg_tiling *tiling, size_t index) {
    const brg_grid grid = tiling->grid;
    const size_t col = index % tiling->across;
    const size_t row = index / tiling->across % tiling->down;
    const size_t top = row * grid.rows / tiling->down;
    const size_t left = col * grid.cols / tiling->across;
    return (brg_tile){.index = index,
                      .plane = index / (tiling->across * tiling->down),
                      .tile_col = col,
                      .window = {.top = top,
                                 .left = left,
                                 .depth = 1,
                                 .rows = (row + 1) * grid.rows / tiling->down - top,
                                 .cols = (col + 1) * grid.cols / tiling->across - left}};
}

size_t brg_tile_holding(const brg_tiling *tiling, size_t plane, size_t row, size_t col,
                        size_t *colour) {
    const size_t down = ((row + 1) * tiling->down - 1) / tiling->grid.rows;
    const size_t across = ((col + 1) * tiling->across - 1) / tiling->grid.cols;
    *colour = plane % tiling->grid.depth % 2 * 4 + down % 2 * 2 + across % 2;
    return (plane * tiling->down + down) * tiling->across + across;
}

static size_t with_parity(size_t count, size_t parity) {
    return (count + 1 - parity) / 2;
}

size_t brg_colour_count(const brg_tiling *tiling, size_t colour) {
    return brg_volumes(tiling->grid) * with_parity(tiling->grid.depth, colour / 4) *
           with_parity(tiling->down, colour / 2 % 2) * with_parity(tiling->across, colour % 2);
}

/* Takes one axis's place off an index. */
static size_t next_place(size_t *index, size_t length, size_t parity) {
    const size_t count = with_parity(length, parity);
    const size_t place = *index % count * 2 + parity;
    *index /= count;
    return place;
}

brg_tile brg_colour_tile(const brg_tiling *tiling, size_t colour, size_t index) {
    const size_t col = next_place(&index, tiling->across, colour % 2);
    const size_t row = next_place(&index, tiling->down, colour / 2 % 2);
    const size_t front = next_place(&index, tiling->grid.depth, colour / 4);
    const size_t plane = index * tiling->grid.depth + front;
    return brg_tile_at(tiling, (plane * tiling->down + row) * tiling->across + col);
}

brg_window brg_largest_tile(const brg_tiling *tiling) {
    return (brg_window){.rows = brg_divide_up(tiling->grid.rows, tiling->down),
                        .cols = brg_divide_up(tiling->grid.cols, tiling->across)};
}
