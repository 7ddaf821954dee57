#include "sample/residuals.h"

#include "sample/blur_plan.h"

#include <string.h>

struct brg_residuals {
    brg_run *run;
    const brg_chains *chains;
    const brg_gibbs_blur_kernels *kernels;
    brg_blur_plan plan;
    brg_tiling tiling;
    brg_appearances *cols; /* for each column of tiles */
    size_t count;          /* of data, with their padding */
    float *at_centre;      /* one float per datum */
    float *values;         /* [bundle][datum][lane] */

    size_t reach;
    const float **bands; /* [tile][row] */
    float *band_store;
    atomic_size_t band_store_used;

    float *scratch; /* per worker: the kernels' own, two runs of vectors, and a run's bands */
    size_t kernel_scratch, scratch_size;
    size_t colour; /* being worked on */
};

const brg_tiling *brg_residuals_tiling(const brg_residuals *r) {
    return &r->tiling;
}

const brg_blur_plan *brg_residuals_plan(const brg_residuals *r) {
    return &r->plan;
}

float *brg_residuals_of(const brg_residuals *r, size_t bundle) {
    return r->values + bundle * r->count * r->chains->width;
}

brg_blur_access brg_residuals_access(const brg_residuals *r, brg_tile tile, size_t bundle,
                                     size_t worker) {
    return (brg_blur_access){
        .plan = &r->plan,
        .residual = brg_residuals_of(r, bundle),
        .run = {tile.plane, tile.window.top, tile.window.left, tile.window.cols, false},
        .cols = &r->cols[tile.tile_col],
        .scratch = r->scratch + worker * r->scratch_size};
}

float *brg_residuals_row(const brg_residuals *r, size_t bundle, size_t line) {
    return r->values + (bundle * r->count + line * r->plan.stride) * r->chains->width;
}

static const float **bands_of(const brg_residuals *r, brg_tile tile) {
    return r->bands + tile.index * brg_largest_tile(&r->tiling).rows;
}

brg_bands brg_residuals_bands(const brg_residuals *r, brg_tile tile) {
    return (brg_bands){bands_of(r, tile), r->reach};
}

static void for_each_colour(brg_residuals *r, brg_task task) {
    for (r->colour = 0; r->colour < BRG_TILE_COLOURS; r->colour++) {
        brg_pool_run(r->run->pool, brg_colour_count(&r->tiling, r->colour), task, r);
    }
}

/* Finds the bands by sending impulses through the kernels themselves, a different one in each
 * lane, so that boundaries, masks and weights need no code of their own. */
static void probe_run(const brg_residuals *r, const brg_blur_access *access, float *bands) {
    const size_t width = r->chains->width;
    const size_t count = access->run.count;
    const size_t span = 2 * r->reach + 1;
    const size_t period = brg_min(span, count);
    float *impulses = access->scratch + r->kernel_scratch;
    float *answers = impulses + count * width;
    for (size_t first = 0; first < period; first += width) {
        const size_t lanes = brg_min(width, period - first);
        memset(impulses, 0, count * width * sizeof *impulses);
        for (size_t lane = 0; lane < lanes; lane++) {
            for (size_t j = first + lane; j < count; j += period) {
                impulses[j * width + lane] = -1;
            }
        }
        r->kernels->subtract(access, impulses);
        r->kernels->correlate(access, answers);
        r->kernels->clear(access);
        for (size_t lane = 0; lane < lanes; lane++) {
            for (size_t j = first + lane; j < count; j += period) {
                for (size_t k = 0; k < span; k++) {
                    const size_t other = j + k - r->reach;
                    bands[j * span + k] = other < count ? answers[other * width + lane] : 0;
                }
            }
        }
    }
}

static void probe_tile(void *context, size_t index, size_t worker) {
    brg_residuals *r = context;
    const brg_tile tile = brg_colour_tile(&r->tiling, r->colour, index);
    const size_t size = tile.window.cols * (2 * r->reach + 1);
    const float **rows = bands_of(r, tile);
    brg_blur_access access = brg_residuals_access(r, tile, 0, worker);
    float *found = access.scratch + r->kernel_scratch + 2 * tile.window.cols * r->chains->width;
    for (size_t i = 0; i < tile.window.rows && !brg_run_interrupted(r->run, worker); i++) {
        access.run.row = tile.window.top + i;
        probe_run(r, &access, found);
        /* Under even weights nearly all rows agree, and then stay in the cache. */
        if (i > 0 && memcmp(found, rows[i - 1], size * sizeof *found) == 0) {
            rows[i] = rows[i - 1];
        } else {
            float *kept = r->band_store + atomic_fetch_add(&r->band_store_used, size);
            rows[i] = memcpy(kept, found, size * sizeof *found);
        }
    }
}

static void reset_row(void *context, size_t row, size_t worker) {
    const brg_residuals *r = context;
    if (brg_run_interrupted(r->run, worker)) {
        return;
    }
    const size_t width = r->chains->width;
    const size_t stride = r->plan.stride;
    const float *at_centre = r->at_centre + row * stride % r->count;
    float *values = r->values + row * stride * width;
    for (size_t i = 0; i < stride; i++) {
        for (size_t lane = 0; lane < width; lane++) {
            values[i * width + lane] = at_centre[i];
        }
    }
}

static void subtract_tile(void *context, size_t index, size_t worker) {
    const brg_residuals *r = context;
    const brg_tile tile = brg_colour_tile(&r->tiling, r->colour, index);
    const brg_grid grid = r->chains->grid;
    for (size_t bundle = 0; bundle < r->chains->bundles; bundle++) {
        brg_blur_access access = brg_residuals_access(r, tile, bundle, worker);
        for (size_t i = 0; i < tile.window.rows && !brg_run_interrupted(r->run, worker); i++) {
            const size_t pixel =
                (tile.plane * grid.rows + tile.window.top + i) * grid.cols + tile.window.left;
            access.run.row = tile.window.top + i;
            r->kernels->subtract(&access, brg_chains_at(r->chains, bundle, pixel));
        }
    }
}

void brg_residuals_refresh(brg_residuals *r) {
    brg_pool_run(r->run->pool, r->chains->bundles * r->count / r->plan.stride, reset_row, r);
    for_each_colour(r, subtract_tile);
}

void brg_residuals_visit(const brg_residuals *r, brg_state *state) {
    brg_visit_lanes(state, "residuals", brg_lanes_like(r->chains, r->values, r->count));
}

void brg_residuals_add_misfit(const brg_residuals *r, size_t bundle, size_t part, size_t parts,
                              double *totals) {
    const size_t end = r->count * (part + 1) / parts;
    for (size_t at = r->count * part / parts; at < end; at += BRG_FLOAT_SUM_LENGTH) {
        r->kernels->add_misfit(r->values + (bundle * r->count + at) * r->chains->width,
                               r->plan.weights + at, brg_min(BRG_FLOAT_SUM_LENGTH, end - at),
                               totals);
    }
}

static brg_status find_residual_at_centre(brg_residuals *r, const brg_model *model) {
    const brg_noise *noise = &model->noise;
    const size_t count = brg_grid_count(model->op->output);
    brg_arena arena = {0};
    double *predicted = BRG_NEW(&arena, double, count);
    const brg_status status = predicted
                                  ? model->op->forward(model->op, r->chains->centre, predicted)
                                  : BRG_OUT_OF_MEMORY(&arena);
    for (size_t i = 0; status == BRG_OK && i < count; i++) {
        r->at_centre[brg_blur_plan_place(&r->plan, model->op->convolution, i)] =
            (float)(noise->weights[i] * (noise->data[i] - predicted[i]) / r->chains->scale);
    }
    brg_arena_free(&arena);
    return status;
}

/* How far apart two pixels of a run can be and still share a datum. */
static size_t coupling_reach(const brg_residuals *r, const brg_convolution *blur) {
    if (blur->boundary == BRG_BOUNDARY_PERIODIC && r->tiling.across == 1) {
        return blur->x.pixels;
    }
    if (blur->boundary == BRG_BOUNDARY_REFLECT || !r->plan.flat) {
        return blur->x.taps - 1;
    }
    size_t reach = 0; /* they meet only through one row of the kernel, which may be short */
    for (size_t t = 0; t < r->plan.term_count; t++) {
        const brg_taps row = r->plan.terms[t].across;
        reach = brg_max(reach, (size_t)(row.tap[row.count - 1].offset - row.tap[0].offset));
    }
    return reach;
}

brg_status brg_residuals_new(brg_arena *arena, brg_run *run, const brg_model *model,
                             const brg_chains *chains, bool both_ways, brg_residuals **residuals) {
    const brg_convolution *blur = model->op->convolution;
    brg_residuals *r = *residuals = BRG_NEW(arena, brg_residuals, 1);
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(brg_blur_plan_init(&r->plan, arena, model, both_ways));
    r->run = run;
    r->chains = chains;
    r->kernels = brg_gibbs_blur_kernels_for(chains->isa);
    r->tiling = brg_tiling_for(chains->grid, blur->y.taps - 1, blur->x.taps - 1 + BRG_FILTER_BLOCK);
    r->count = chains->grid.planes * r->plan.plane_size;

    const size_t width = chains->width;
    const brg_window largest = brg_largest_tile(&r->tiling);
    r->reach = brg_min(coupling_reach(r, blur), largest.cols - 1);
    const size_t span = 2 * r->reach + 1;
    r->kernel_scratch = brg_blur_scratch(largest.cols, blur->x.taps) * width;
    r->scratch_size = r->kernel_scratch + (2 + brg_divide_up(span, width)) * largest.cols * width;
    r->cols = BRG_NEW(arena, brg_appearances, r->tiling.across);
    r->at_centre = BRG_NEW(arena, float, r->count);
    r->values = BRG_NEW(arena, float, (r->count * chains->bundles * width));
    r->bands = BRG_NEW(arena, const float *, brg_tile_count(&r->tiling) * largest.rows);
    r->band_store = BRG_NEW(arena, float, brg_grid_count(chains->grid) * span);
    r->scratch = BRG_NEW(arena, float, brg_pool_size(run->pool) * r->scratch_size);
    BRG_TRY(brg_arena_status(arena));
    for (size_t col = 0; col < r->tiling.across; col++) {
        const brg_window window = brg_tile_at(&r->tiling, col).window;
        r->cols[col] = brg_appearances_of(&blur->x, window.left, window.cols);
    }
    for_each_colour(r, probe_tile);
    return find_residual_at_centre(r, model);
}
