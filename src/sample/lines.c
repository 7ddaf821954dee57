#include "sample/lines.h"

#include "sample/blur_plan.h"
#include "sample/line_bands.h"

#include <math.h>

enum { STRIP_LINES = 16 };

/* Each end of a stretch holds back what a box hides, so stretches are as long as their factors fit
 * the second-level cache. */
enum { LONGEST_STRETCH = 256, FACTOR_ENTRIES = 3200 };

typedef struct direction {
    brg_line_view view;
    bool turned;
    brg_tiling tiling;
    size_t gap; /* that a stretch leaves, so as not to meet itself round a periodic edge */
    const double *const *bands;
    float *scratch; /* per worker: the blur's, and then the line's */
    size_t blur_scratch, scratch_size;
} direction;

struct brg_line_sweeps {
    const brg_gibbs *gibbs;
    const brg_residuals *residuals;
    direction ways[2];
    size_t way_count;

    const direction *way; /* in hand */
    size_t colour, shift;
};

static size_t reach_along(const brg_convolution_axis *axis) {
    return brg_max(axis->taps - 1, 1);
}

static bool has_room(const brg_convolution *blur, const brg_convolution_axis *axis) {
    return blur->boundary != BRG_BOUNDARY_PERIODIC || axis->pixels == 1 ||
           axis->pixels > 2 * reach_along(axis);
}

bool brg_suits_lines(const brg_model *model, brg_method method) {
    const brg_convolution *blur = model->op->convolution;
    return brg_suits_tiles(model) && method <= BRG_METHOD_GIBBS && !brg_model_bounded(model) &&
           brg_prior_has_precisions(&model->prior) && blur->x.pixels > 1 &&
           has_room(blur, &blur->x) && has_room(blur, &blur->y);
}

static void update_strip(void *context, size_t index, size_t worker) {
    const brg_line_sweeps *l = context;
    const direction *way = l->way;
    const brg_chains *chains = &l->gibbs->base.chains;
    const brg_tile tile = brg_colour_tile(&way->tiling, l->colour, index);
    const brg_grid grid = way->tiling.grid;
    const size_t start = (tile.window.left + l->shift) % grid.cols;
    const size_t length = tile.window.cols - way->gap;
    const size_t first = brg_min(length, grid.cols - start);
    const brg_pixel_run runs[2] = {{tile.plane, tile.window.top, start, first, way->turned},
                                   {tile.plane, tile.window.top, 0, length - first, way->turned}};
    const brg_appearances cols[2] = {brg_appearances_of(&way->view.blur.x, start, first),
                                     brg_appearances_of(&way->view.blur.x, 0, length - first)};
    float *scratch = way->scratch + worker * way->scratch_size;
    brg_gibbs_worker self = {l->gibbs, worker};
    for (size_t bundle = 0; bundle < chains->bundles; bundle++) {
        float *residual = brg_residuals_of(l->residuals, bundle);
        const brg_line_job job = {
            .field = brg_gibbs_field(l->gibbs, bundle),
            .pass = brg_gibbs_pass(&self, BRG_RANDOM_SWEEP, bundle, tile.index),
            .on_pixels = brg_prior_on_pixels(&l->gibbs->model->prior),
            .parts = {{&way->view.plan, residual, runs[0], &cols[0], scratch},
                      {&way->view.plan, residual, runs[1], &cols[1], scratch}},
            .lines = tile.window.rows,
            .bands = way->bands + tile.plane * grid.rows + tile.window.top,
            .reach = way->view.reach,
            .longest = brg_largest_tile(&way->tiling).cols,
            .scratch = scratch + way->blur_scratch};
        brg_gibbs_line_kernels_for(chains->isa)->update(&job);
    }
}

/* The stretches' ends move on by the golden section, so that they hold no pixel back for long. */
void brg_lines_sweep(brg_line_sweeps *l) {
    const uint64_t turn = l->gibbs->sweeps / l->way_count;
    l->way = &l->ways[l->gibbs->sweeps % l->way_count];
    const brg_tiling *tiling = &l->way->tiling;
    const double share = fmod((double)turn * 0.6180339887, 1);
    l->shift = tiling->across > 1 || l->way->gap > 0
                   ? (size_t)(share * (double)brg_largest_tile(tiling).cols)
                   : 0;
    for (l->colour = 0; l->colour < BRG_TILE_COLOURS; l->colour++) {
        brg_pool_run(l->gibbs->run->pool, brg_colour_count(tiling, l->colour), update_strip, l);
    }
}

static brg_status prepare(direction *way, brg_arena *arena, const brg_gibbs *gibbs) {
    const brg_chains *chains = &gibbs->base.chains;
    const brg_convolution *blur = &way->view.blur;
    const brg_grid grid = {chains->grid.planes, blur->y.pixels, blur->x.pixels, chains->grid.depth};
    const size_t reach = way->view.reach = reach_along(&blur->x);
    const brg_window wanted = {
        .rows = STRIP_LINES,
        .cols = brg_max(brg_min(FACTOR_ENTRIES / (reach + BRG_BAND_CHUNK), LONGEST_STRETCH),
                        4 * reach)};
    way->tiling = brg_tiling_of_size(grid, wanted, blur->y.taps - 1, reach + BRG_FILTER_BLOCK);
    way->gap = blur->boundary == BRG_BOUNDARY_PERIODIC && way->tiling.across == 1 ? reach : 0;
    const size_t longest = brg_largest_tile(&way->tiling).cols;
    way->blur_scratch = brg_blur_scratch(longest, blur->x.taps) * chains->width;
    way->scratch_size = way->blur_scratch + brg_line_scratch(longest, reach) * chains->width;
    way->scratch = BRG_NEW(arena, float, brg_pool_size(gibbs->run->pool) * way->scratch_size);
    return brg_find_line_bands(&way->view, arena, gibbs->run, &way->bands);
}

brg_status brg_lines_new(brg_arena *arena, const brg_gibbs *gibbs, const brg_residuals *residuals,
                         brg_line_sweeps **lines) {
    brg_line_sweeps *l = *lines = BRG_NEW(arena, brg_line_sweeps, 1);
    BRG_TRY(brg_arena_status(arena));
    const brg_grid grid = gibbs->base.chains.grid;
    const brg_line_view view = {.plan = *brg_residuals_plan(residuals),
                                .blur = *gibbs->model->op->convolution,
                                .planes = grid.planes};
    *l = (brg_line_sweeps){.gibbs = gibbs,
                           .residuals = residuals,
                           .ways = {{.view = view}, {.view = view, .turned = true}},
                           .way_count = grid.rows > 1 ? 2 : 1};
    BRG_TRY(prepare(&l->ways[0], arena, gibbs));
    if (l->way_count == 1) {
        return BRG_OK;
    }
    BRG_TRY(brg_blur_plan_turn(&l->ways[1].view.plan, &l->ways[1].view.blur, arena));
    return prepare(&l->ways[1], arena, gibbs);
}
