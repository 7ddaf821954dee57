/* Single-component Gibbs sampling, with the prior written as a scale mixture of Gaussians. */
#include "sample/residuals.h"
#include "sample/sampler.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Float32 residuals drift by about 1e-4 sigma in this many sweeps. */
enum { SWEEPS_PER_REFRESH = 1024 };

typedef struct gibbs {
    brg_sampler base;
    const brg_model *model;
    brg_run *run;
    uint64_t seed, sweeps;
    const brg_gibbs_tile_kernels *kernels;
    brg_residuals *residuals;
    const brg_tiling *tiling;
    brg_field field;
    uint32_t *row_orders[2], *col_orders[2]; /* for the largest tiles, and those one shorter */
    float *scratch;
    size_t scratch_size;
    double *partial_sums; /* [tile][misfit or prior][bundle][lane] */
    size_t colour;        /* being worked on */
    float alpha;
} gibbs;

typedef struct worker_of_run {
    brg_run *run;
    size_t worker;
} worker_of_run;

static bool interrupted(void *context) {
    const worker_of_run *who = context;
    return brg_run_interrupted(who->run, who->worker);
}

static brg_field field_of(const gibbs *g, size_t bundle) {
    const double scale = g->base.chains.scale;
    brg_field field = g->field;
    field.offsets = brg_chains_at(&g->base.chains, bundle, 0);
    field.lambda = (float)(g->model->lambda * scale);
    field.precision = (float)(g->model->noise.precision * scale * scale);
    return field;
}

static void work_on_tile(const gibbs *g, brg_tile tile, size_t worker, brg_purpose purpose,
                         void (*kernel)(const brg_tile_job *)) {
    const brg_window largest = brg_largest_tile(g->tiling);
    worker_of_run who = {g->run, worker};
    for (size_t bundle = 0; bundle < g->base.chains.bundles && !interrupted(&who); bundle++) {
        const brg_tile_job job = {.field = field_of(g, bundle),
                                  .blur = brg_residuals_access(g->residuals, tile, bundle, worker),
                                  .rows = tile.window.rows,
                                  .bands = brg_residuals_bands(g->residuals, tile),
                                  .row_order = g->row_orders[largest.rows - tile.window.rows],
                                  .col_order = g->col_orders[largest.cols - tile.window.cols],
                                  .key = {.seed = g->seed,
                                          .purpose = purpose,
                                          .chain = (uint32_t)(bundle * g->base.chains.width),
                                          .sweep = g->sweeps,
                                          .site = (uint32_t)tile.index},
                                  .alpha = g->alpha,
                                  .scratch = g->scratch + worker * g->scratch_size,
                                  .interrupted = interrupted,
                                  .context = &who};
        kernel(&job);
    }
}

static void scatter_tile(void *context, size_t index, size_t worker) {
    const gibbs *g = context;
    work_on_tile(g, brg_tile_at(g->tiling, index), worker, BRG_RANDOM_START, g->kernels->scatter);
}

static void update_tile(void *context, size_t index, size_t worker) {
    const gibbs *g = context;
    work_on_tile(g, brg_colour_tile(g->tiling, g->colour, index), worker, BRG_RANDOM_SWEEP,
                 g->kernels->update);
}

/* Counts with the bits reversed, so that consecutive sites lie far apart. */
static void scattered_order(uint32_t *order, size_t count) {
    size_t filled = 1;
    order[0] = 0;
    for (size_t stride = (size_t)1 << 31; stride > 0; stride /= 2) {
        for (size_t i = 0, earlier = filled; i < earlier; i++) {
            if (order[i] + stride < count) {
                order[filled++] = order[i] + (uint32_t)stride;
            }
        }
    }
}

/* A new order in every sweep forgets the start fastest. Under one fixed order the errors of
 * successive sweeps cancel, and averages need a quarter of the sweeps. A raster would be fixed too,
 * but leaves stripes at the zeros of a blur's spectrum for hundreds of sweeps. */
static void choose_order(const gibbs *g, brg_pace pace, uint32_t *order, size_t count,
                         uint32_t axis) {
    if (pace == BRG_PACE_SETTLE) {
        const brg_random_key key = {g->seed, BRG_RANDOM_ORDER, 0, g->sweeps, axis};
        brg_random_order(key, order, count);
    } else {
        scattered_order(order, count);
    }
}

/* Over-relaxation can be strong, because redrawing the prior's precisions keeps phi mixing. Slow
 * problems want it stronger still; what it costs the variances, about 1 / (1 + alpha) sweeps, then
 * stays within twice the correlation time of the means. */
static float alpha_for(brg_pace pace, double correlation_time) {
    return pace == BRG_PACE_SETTLE ? -0.4F
                                   : (float)(0.5 / fmin(fmax(correlation_time, 5), 500) - 1);
}

static void step(brg_sampler *sampler, brg_pace pace) {
    gibbs *g = (gibbs *)sampler;
    if (g->sweeps % SWEEPS_PER_REFRESH == 0) {
        brg_residuals_refresh(g->residuals);
    }
    g->sweeps++;
    g->alpha = alpha_for(pace, sampler->correlation_time);
    const brg_window largest = brg_largest_tile(g->tiling);
    for (size_t shorter = 0; shorter < 2; shorter++) {
        choose_order(g, pace, g->row_orders[shorter], largest.rows - shorter, 0);
        choose_order(g, pace, g->col_orders[shorter], largest.cols - shorter, 1);
    }
    for (g->colour = 0; g->colour < BRG_TILE_COLOURS; g->colour++) {
        brg_pool_run(g->run->pool, brg_colour_count(g->tiling, g->colour), update_tile, g);
    }
}

static void measure_tile(void *context, size_t index, size_t worker) {
    const gibbs *g = context;
    const brg_chains *chains = &g->base.chains;
    const brg_tile tile = brg_tile_at(g->tiling, index);
    const size_t lanes = chains->bundles * chains->width;
    double *misfits = g->partial_sums + 2 * index * lanes;
    memset(misfits, 0, 2 * lanes * sizeof *misfits);
    for (size_t bundle = 0; bundle < chains->bundles; bundle++) {
        const brg_field field = field_of(g, bundle);
        double *totals = misfits + bundle * chains->width;
        brg_residuals_add_misfit(g->residuals, bundle, index, brg_tile_count(g->tiling), totals);
        for (size_t i = 0; i < tile.window.rows; i++) {
            const brg_pixel_run run = {tile.plane, tile.window.top + i, tile.window.left,
                                       tile.window.cols};
            g->kernels->add_prior(&field, run, totals + lanes);
        }
    }
    brg_run_interrupted(g->run, worker);
}

static void measure(brg_sampler *sampler, brg_energy *each_chain) {
    gibbs *g = (gibbs *)sampler;
    const brg_chains *chains = &sampler->chains;
    const size_t lanes = chains->bundles * chains->width;
    const size_t tiles = brg_tile_count(g->tiling);
    brg_pool_run(g->run->pool, tiles, measure_tile, g);
    for (size_t chain = 0; chain < chains->count; chain++) {
        brg_energy sum = {0, 0};
        for (size_t tile = 0; tile < tiles; tile++) {
            sum.misfit += g->partial_sums[2 * tile * lanes + chain];
            sum.prior += g->partial_sums[(2 * tile + 1) * lanes + chain];
        }
        each_chain[chain] =
            (brg_energy){sum.misfit * chains->scale * chains->scale, sum.prior * chains->scale};
    }
}

static float bound_as_offset(double bound, double centre, double scale) {
    return (float)fmax(-FLT_MAX, fmin((bound - centre) / scale, FLT_MAX));
}

static brg_status describe_field(gibbs *g, brg_arena *arena) {
    const brg_chains *chains = &g->base.chains;
    const brg_grid grid = chains->grid;
    const size_t count = brg_grid_count(grid);
    const bool bounded = brg_model_bounded(g->model);
    float *across = BRG_NEW(arena, float, count);
    float *down = BRG_NEW(arena, float, count);
    float *lower = bounded ? BRG_NEW(arena, float, count) : NULL;
    float *upper = bounded ? BRG_NEW(arena, float, count) : NULL;
    BRG_TRY(brg_arena_status(arena));
    for (size_t line = 0; line < grid.planes * grid.rows; line++) {
        const size_t to_below = (line + 1) % grid.rows ? grid.cols : 0;
        const size_t end = (line + 1) * grid.cols;
        for (size_t i = line * grid.cols; i < end; i++) {
            const double here = chains->centre[i];
            across[i] = (float)((chains->centre[i + (i + 1 < end)] - here) / chains->scale);
            down[i] = (float)((chains->centre[i + to_below] - here) / chains->scale);
            if (lower && upper) {
                lower[i] = bound_as_offset(chains->lower, here, chains->scale);
                upper[i] = bound_as_offset(chains->upper, here, chains->scale);
            }
        }
    }
    g->field = (brg_field){.grid = grid,
                           .across = across,
                           .down = down,
                           .lower = lower,
                           .upper = upper,
                           .isotropic = g->model->prior.group_size > 1};
    return BRG_OK;
}

bool brg_can_sample(const brg_model *model) {
    return model->op->convolution != NULL;
}

/* The smallest of the lengths that the data, the prior and the bounds set, so that no precision
 * overflows in float32. */
static double natural_scale(const brg_model *model) {
    return fmin(1 / (sqrt(model->noise.precision) + model->lambda), model->upper - model->lower);
}

brg_status brg_sampler_new(brg_arena *arena, const brg_sampler_start *start,
                           brg_sampler **sampler) {
    const brg_model *model = start->model;
    gibbs *g = BRG_NEW(arena, gibbs, 1);
    BRG_TRY(brg_arena_status(arena));
    *g = (gibbs){.base = {.name = "gibbs", .exact = true, .step = step, .measure = measure},
                 .model = model,
                 .run = start->run,
                 .seed = start->seed};
    *sampler = &g->base;
    brg_chains *chains = &g->base.chains;
    *chains = (brg_chains){.grid = model->op->input,
                           .frame = model->op->frame,
                           .count = start->chains,
                           .centre = start->centre,
                           .scale = natural_scale(model),
                           .lower = model->lower,
                           .upper = model->upper};
    BRG_TRY(brg_chains_allocate(chains, arena));
    BRG_TRY(describe_field(g, arena));
    BRG_TRY(brg_residuals_new(arena, g->run, model, chains, &g->residuals));
    g->kernels = brg_gibbs_tile_kernels_for(chains->isa);
    g->tiling = brg_residuals_tiling(g->residuals);
    const brg_window largest = brg_largest_tile(g->tiling);
    for (size_t shorter = 0; shorter < 2; shorter++) {
        g->row_orders[shorter] = BRG_NEW(arena, uint32_t, largest.rows);
        g->col_orders[shorter] = BRG_NEW(arena, uint32_t, largest.cols);
    }
    g->scratch_size = brg_tile_scratch(largest.rows, largest.cols) * chains->width;
    g->scratch = BRG_NEW(arena, float, brg_pool_size(g->run->pool) * g->scratch_size);
    g->partial_sums =
        BRG_NEW(arena, double, 2 * brg_tile_count(g->tiling) * chains->bundles * chains->width);
    BRG_TRY(brg_arena_status(arena));
    brg_pool_run(g->run->pool, brg_tile_count(g->tiling), scatter_tile, g);
    return BRG_OK;
}
