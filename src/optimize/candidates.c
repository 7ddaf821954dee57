#include "optimize/candidates.h"

brg_status brg_shrink_probe(const brg_splitting *s) {
    const brg_operator *basis = s->model->prior.transform;
    double *coefficients = s->sparse + brg_grid_count(basis->input);
    BRG_TRY(brg_splitting_shrink(s, coefficients));
    return basis->adjoint(basis, coefficients, s->sparse);
}

/* A region is named by its first pixel. */
static uint32_t region_of(uint32_t *regions, size_t pixel) {
    while (regions[pixel] != pixel) {
        pixel = regions[pixel] = regions[regions[pixel]];
    }
    return (uint32_t)pixel;
}

static void find_regions(brg_grid grid, const double *differences, uint32_t *regions) {
    const size_t count = brg_grid_count(grid);
    const size_t sides[] = {grid.cols, grid.rows, grid.depth};
    for (size_t i = 0; i < count; i++) {
        regions[i] = (uint32_t)i;
    }
    for (size_t k = 0, stride = 1; k < brg_gradient_axes(grid); stride *= sides[k++]) {
        for (size_t i = 0; i < count; i++) {
            if (differences[k * count + i] == 0 && i / stride % sides[k] + 1 < sides[k]) {
                const uint32_t here = region_of(regions, i);
                const uint32_t next = region_of(regions, i + stride);
                regions[brg_max(here, next)] = (uint32_t)brg_min(here, next);
            }
        }
    }
}

brg_status brg_flatten_probe(const brg_splitting *s, uint32_t *regions) {
    const brg_grid grid = s->model->op->input;
    const size_t count = brg_grid_count(grid);
    double *sums = s->sparse;
    double *scratch = s->sparse + count;
    BRG_TRY(brg_splitting_shrink(s, scratch));
    find_regions(grid, scratch, regions);
    double *sizes = scratch;
    for (size_t i = 0; i < count; i++) {
        sums[i] = sizes[i] = 0;
        regions[i] = regions[regions[i]];
        sums[regions[i]] += s->probe[i];
        sizes[regions[i]]++;
    }
    for (size_t i = 0; i < count; i++) {
        s->sparse[i] = regions[i] == i ? sums[i] / sizes[i] : s->sparse[regions[i]];
    }
    return BRG_OK;
}
