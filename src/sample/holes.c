#include "sample/holes.h"

/* Of the usual diagonal. A pixel with less belongs to a hole. */
static const double UNSEEN = 1e-3;

/* Shallower holes mix no slower than the rest. */
enum { LEAST_DEPTH = 10, DEPTH_PER_SWEEP = 3 };

/* Tiles that reach in by less than this part of the deepest hole hold it back little. */
enum { RIM_PARTS = 16 };

static uint32_t *row_of(uint32_t *depths, brg_grid grid, brg_tile tile, size_t row) {
    return depths + (tile.plane * grid.rows + tile.window.top + row) * grid.cols + tile.window.left;
}

static void mark_unseen(const brg_residuals *residuals, double seen, uint32_t *depths) {
    const brg_tiling *tiling = brg_residuals_tiling(residuals);
    const uint32_t far = (uint32_t)(tiling->grid.rows + tiling->grid.cols);
    for (size_t index = 0; index < brg_tile_count(tiling); index++) {
        const brg_tile tile = brg_tile_at(tiling, index);
        const brg_bands bands = brg_residuals_bands(residuals, tile);
        for (size_t i = 0; i < tile.window.rows; i++) {
            uint32_t *row = row_of(depths, tiling->grid, tile, i);
            for (size_t j = 0; j < tile.window.cols; j++) {
                row[j] = brg_band_diagonal(bands, i, j) < UNSEEN * seen ? far : 0;
            }
        }
    }
}

/* Lowers each depth to one more than its neighbours', along one axis and both ways. */
static void measure_along(uint32_t *depths, size_t count, size_t length, size_t stride) {
    const size_t block = length * stride;
    for (uint32_t *d = depths; d < depths + count; d += block) {
        for (size_t i = stride; i < block; i++) {
            d[i] = (uint32_t)brg_min(d[i], d[i - stride] + 1);
        }
        for (size_t i = block - stride; i-- > 0;) {
            d[i] = (uint32_t)brg_min(d[i], d[i + stride] + 1);
        }
    }
}

static size_t deepest_in(uint32_t *depths, brg_grid grid, brg_tile part) {
    size_t deepest = 0;
    for (size_t i = 0; i < part.window.rows; i++) {
        const uint32_t *row = row_of(depths, grid, part, i);
        for (size_t j = 0; j < part.window.cols; j++) {
            deepest = brg_max(deepest, row[j]);
        }
    }
    return deepest;
}

static void list_tiles(const brg_tiling *tiling, brg_window frame, uint32_t *depths,
                       brg_holes *holes) {
    const brg_grid grid = tiling->grid;
    const size_t count = brg_grid_count(grid);
    measure_along(depths, count, grid.cols, 1);
    measure_along(depths, count, grid.rows, grid.cols);
    measure_along(depths, count, grid.depth, grid.rows * grid.cols);
    /* The margin of an unknown boundary is not reported, and gains nothing from extra sweeps. */
    size_t deepest = 0;
    for (brg_tile part = {.window = frame}; part.plane < grid.planes; part.plane++) {
        deepest = brg_max(deepest, deepest_in(depths, grid, part));
    }
    holes->sweeps = deepest < LEAST_DEPTH ? 0 : deepest / DEPTH_PER_SWEEP;
    size_t used = 0;
    for (size_t colour = 0; holes->sweeps > 0 && colour < BRG_TILE_COLOURS; colour++) {
        for (size_t i = 0; i < brg_colour_count(tiling, colour); i++) {
            const brg_tile tile = brg_colour_tile(tiling, colour, i);
            if (deepest_in(depths, grid, tile) > brg_max(deepest / RIM_PARTS, 2)) {
                holes->tiles[used++] = tile.index;
            }
        }
        holes->starts[colour + 1] = used;
    }
    if (2 * used >= brg_tile_count(tiling)) { /* whole sweeps then cost little more */
        holes->sweeps = 0;
    }
}

brg_status brg_find_holes(brg_arena *arena, const brg_residuals *residuals, brg_window frame,
                          double seen, brg_holes *holes) {
    const brg_tiling *tiling = brg_residuals_tiling(residuals);
    *holes = (brg_holes){.tiles = BRG_NEW(arena, size_t, brg_tile_count(tiling))};
    BRG_TRY(brg_arena_status(arena));
    brg_arena scratch = {0};
    uint32_t *depths = BRG_NEW(&scratch, uint32_t, brg_grid_count(tiling->grid));
    const brg_status status = brg_arena_status(&scratch);
    if (status == BRG_OK) {
        mark_unseen(residuals, seen, depths);
        list_tiles(tiling, frame, depths, holes);
    }
    brg_arena_free(&scratch);
    return status;
}
