#include "sample/gibbs.h"
#include "sample/holes.h"
#include "sample/lines.h"
#include "sample/run_order.h"

#include <string.h>

typedef struct tile_gibbs {
    brg_gibbs gibbs;
    const brg_tile_prior *prior;
    brg_residuals *residuals;
    brg_line_sweeps *lines; /* NULL where only single pixels move */
    brg_holes holes;
    const brg_tiling *tiling;
    brg_run_order row_orders[2], col_orders[2]; /* for the largest tiles, and those one shorter */
    float *scratch;
    size_t scratch_size;
    double *partial_sums; /* for each tile */
    size_t colour, round; /* being worked on; rounds after the first are the holes' */
} tile_gibbs;

static void work_on_tile(const tile_gibbs *g, brg_tile tile, size_t index, brg_purpose purpose,
                         void (*kernel)(const brg_tile_job *)) {
    const brg_window largest = brg_largest_tile(g->tiling);
    const size_t site = g->round * brg_tile_count(g->tiling) + tile.index;
    brg_gibbs_worker worker = {&g->gibbs, index};
    for (size_t bundle = 0;
         bundle < g->gibbs.base.chains.bundles && !brg_run_interrupted(g->gibbs.run, index);
         bundle++) {
        const brg_tile_job job = {.field = brg_gibbs_field(&g->gibbs, bundle),
                                  .pass = brg_gibbs_pass(&worker, purpose, bundle, site),
                                  .blur = brg_residuals_access(g->residuals, tile, bundle, index),
                                  .rows = tile.window.rows,
                                  .bands = brg_residuals_bands(g->residuals, tile),
                                  .row_order =
                                      g->row_orders[largest.rows - tile.window.rows].places,
                                  .col_order = &g->col_orders[largest.cols - tile.window.cols],
                                  .scratch = g->scratch + index * g->scratch_size};
        kernel(&job);
    }
}

static void scatter_tile(void *context, size_t index, size_t worker) {
    const tile_gibbs *g = context;
    work_on_tile(g, brg_tile_at(g->tiling, index), worker, BRG_RANDOM_START,
                 brg_gibbs_tile_kernels_for(g->gibbs.base.chains.isa)->scatter);
}

static void update_tile(void *context, size_t index, size_t worker) {
    const tile_gibbs *g = context;
    work_on_tile(g, brg_colour_tile(g->tiling, g->colour, index), worker, BRG_RANDOM_SWEEP,
                 g->prior->update);
}

static void update_hole(void *context, size_t index, size_t worker) {
    const tile_gibbs *g = context;
    work_on_tile(g, brg_tile_at(g->tiling, g->holes.tiles[g->holes.starts[g->colour] + index]),
                 worker, BRG_RANDOM_SWEEP, g->prior->update);
}

static void choose_order(const tile_gibbs *g, brg_pace pace, brg_run_order *order, uint32_t axis) {
    if (pace == BRG_PACE_SETTLE) {
        brg_shuffle_run_order(order, (brg_random_key){g->gibbs.common_seed, BRG_RANDOM_ORDER, 0,
                                                      g->gibbs.sweeps, axis});
    } else {
        brg_fix_run_order(order);
    }
}

static void sweep_pixels(tile_gibbs *g) {
    for (g->colour = 0; g->colour < BRG_TILE_COLOURS; g->colour++) {
        brg_pool_run(g->gibbs.run->pool, brg_colour_count(g->tiling, g->colour), update_tile, g);
    }
}

static void sweep_holes(tile_gibbs *g, brg_pace pace) {
    const size_t *starts = g->holes.starts;
    g->gibbs.alpha = brg_shared_alpha(&g->gibbs.base, pace, g->holes.sweeps);
    for (g->round = 1; g->round <= g->holes.sweeps; g->round++) {
        for (g->colour = 0; g->colour < BRG_TILE_COLOURS; g->colour++) {
            brg_pool_run(g->gibbs.run->pool, starts[g->colour + 1] - starts[g->colour], update_hole,
                         g);
        }
    }
    g->round = 0;
}

static brg_status step(brg_sampler *sampler, brg_pace pace) {
    tile_gibbs *g = (tile_gibbs *)sampler;
    if (brg_gibbs_begin_sweep(&g->gibbs, pace) && (!g->gibbs.borrowed || g->gibbs.afresh)) {
        brg_residuals_refresh(g->residuals);
    }
    for (size_t shorter = 0; shorter < 2; shorter++) {
        choose_order(g, pace, &g->row_orders[shorter], 0);
        choose_order(g, pace, &g->col_orders[shorter], 1);
    }
    if (g->lines) {
        brg_lines_sweep(g->lines);
    } else {
        sweep_pixels(g);
    }
    if (g->holes.sweeps > 0) {
        sweep_holes(g, pace);
    }
    return BRG_OK;
}

static void measure_tile(void *context, size_t index, size_t worker) {
    const tile_gibbs *g = context;
    const brg_chains *chains = &g->gibbs.base.chains;
    const brg_tile tile = brg_tile_at(g->tiling, index);
    const size_t lanes = chains->bundles * chains->width;
    double *misfits = g->partial_sums + 2 * index * lanes;
    memset(misfits, 0, 2 * lanes * sizeof *misfits);
    for (size_t bundle = 0; bundle < chains->bundles; bundle++) {
        const brg_field field = brg_gibbs_field(&g->gibbs, bundle);
        double *totals = misfits + bundle * chains->width;
        brg_residuals_add_misfit(g->residuals, bundle, index, brg_tile_count(g->tiling), totals);
        for (size_t i = 0; i < tile.window.rows; i++) {
            const brg_pixel_run run = {tile.plane, tile.window.top + i, tile.window.left,
                                       tile.window.cols, false};
            g->prior->add_prior(&field, run, totals + lanes);
        }
    }
    brg_run_interrupted(g->gibbs.run, worker);
}

static brg_status measure(brg_sampler *sampler, brg_energy *each_chain) {
    tile_gibbs *g = (tile_gibbs *)sampler;
    brg_pool_run(g->gibbs.run->pool, brg_tile_count(g->tiling), measure_tile, g);
    brg_gibbs_collect(&g->gibbs, g->partial_sums, brg_tile_count(g->tiling), each_chain);
    return BRG_OK;
}

static void visit(brg_sampler *sampler, brg_state *state) {
    tile_gibbs *g = (tile_gibbs *)sampler;
    if (brg_gibbs_visit(&g->gibbs, state)) {
        brg_residuals_visit(g->residuals, state);
    }
}

static float *residual_row(const brg_gibbs *gibbs, size_t bundle, size_t line) {
    return brg_residuals_row(((const tile_gibbs *)gibbs)->residuals, bundle, line);
}

/* The tile kernels take differences before their steps. */
static void remove_steps(brg_field *field) {
    float *differences = (float *)field->centre_coefficients;
    const size_t pixels = brg_grid_count(field->grid);
    for (size_t axis = 0; axis < brg_gradient_axes(field->grid); axis++) {
        for (size_t i = axis * pixels; field->steps[axis] != 1 && i < (axis + 1) * pixels; i++) {
            differences[i] /= field->steps[axis];
        }
    }
}

bool brg_suits_tiles(const brg_model *model) {
    const brg_convolution *blur = model->op->convolution;
    return blur && blur->z.taps == 1 && !model->noise.background && model->prior.outer == 1 &&
           brg_prior_is_local(&model->prior);
}

static brg_status make(brg_arena *arena, const brg_sampler_start *start, bool in_lines,
                       brg_sampler **sampler) {
    tile_gibbs *g = BRG_NEW(arena, tile_gibbs, 1);
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(brg_gibbs_init(&g->gibbs, arena, start, 0));
    *sampler = &g->gibbs.base;
    (*sampler)->step = step;
    (*sampler)->measure = measure;
    (*sampler)->visit = visit;
    snprintf((*sampler)->state_name, sizeof(*sampler)->state_name, in_lines ? "lines1" : "tiles1");
    g->gibbs.residual_row = residual_row;
    remove_steps(&g->gibbs.field);
    if (start->model->prior.knees) {
        float *rates = BRG_NEW(arena, float, g->gibbs.field.groups);
        BRG_TRY(brg_arena_status(arena));
        brg_gibbs_fill_rates(&g->gibbs, NULL, rates);
        g->gibbs.field.rates = rates;
    }
    const brg_chains *chains = &g->gibbs.base.chains;
    const brg_gibbs_tile_kernels *kernels = brg_gibbs_tile_kernels_for(chains->isa);
    g->prior =
        brg_prior_on_pixels(&start->model->prior) ? kernels->on_pixels : kernels->on_differences;
    BRG_TRY(brg_residuals_new(arena, start->run, start->model, chains, in_lines, &g->residuals));
    BRG_TRY(in_lines ? brg_lines_new(arena, &g->gibbs, g->residuals, &g->lines) : BRG_OK);
    if (start->moves == BRG_MOVES_ALL && brg_prior_on_differences(&start->model->prior) &&
        start->model->noise.observed < brg_grid_count(start->model->op->output)) {
        const brg_strengths *strengths = &g->gibbs.strengths;
        BRG_TRY(brg_find_holes(arena, g->residuals, chains->frame,
                               strengths->square * strengths->data_weight, &g->holes));
    }
    g->tiling = brg_residuals_tiling(g->residuals);
    const size_t tiles = brg_tile_count(g->tiling);
    const brg_window largest = brg_largest_tile(g->tiling);
    const size_t reach = brg_residuals_bands(g->residuals, brg_tile_at(g->tiling, 0)).reach;
    for (size_t shorter = 0; shorter < 2; shorter++) {
        g->row_orders[shorter] = brg_run_order_new(arena, largest.rows - shorter, 0);
        g->col_orders[shorter] = brg_run_order_new(arena, largest.cols - shorter, reach);
    }
    g->scratch_size = brg_tile_scratch(largest.rows, largest.cols) * chains->width;
    g->scratch = BRG_NEW(arena, float, brg_pool_size(start->run->pool) * g->scratch_size);
    g->partial_sums = BRG_NEW(arena, double, 2 * tiles * chains->bundles * chains->width);
    BRG_TRY(brg_arena_status(arena));
    brg_pool_run(start->run->pool, tiles, scatter_tile, g);
    return BRG_OK;
}

brg_status brg_tile_gibbs_new(brg_arena *arena, const brg_sampler_start *start,
                              brg_sampler **sampler) {
    return make(arena, start, false, sampler);
}

brg_status brg_line_gibbs_new(brg_arena *arena, const brg_sampler_start *start,
                              brg_sampler **sampler) {
    return make(arena, start, true, sampler);
}
