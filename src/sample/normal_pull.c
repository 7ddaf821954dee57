/* With d the offset from the centre and g the pull there, the pull is g - G d, and the misfit is
 * the centre's less d . (g + pull). Neither cancels as x'Gx would in float32. */
#include "kernels/split.h"
#include "sample/lane_filter.h"
#include "sample/lane_plan.h"
#include "sample/pull.h"

#include <string.h>

/* The misfit is summed in this many shares of the rows, whatever the threads. */
enum { SHARES = 32 };

typedef struct normal_pull {
    brg_pull base;
    brg_lane_filter filter;
    float *at_centre;
    double centre_misfit;
    double *misfits; /* [share][lane] */
    brg_pull_sink sink;
} normal_pull;

static void hand_over_share(void *context, size_t share, size_t worker) {
    const normal_pull *p = context;
    const brg_lane_filter *f = &p->filter;
    const brg_grid grid = f->chains->grid;
    const size_t pairs = brg_row_pairs(grid);
    double *totals = p->misfits + share * f->chains->width;
    memset(totals, 0, f->chains->width * sizeof *totals);
    for (size_t i = pairs * share / SHARES; i < pairs * (share + 1) / SHARES; i++) {
        const brg_row_pair pair = brg_lane_filter_pair(f, i, grid, worker);
        f->kernels->synthesise(&f->blur, false, pair, brg_lane_filter_scratch(f, worker));
        for (size_t k = 0; k <= pair.places[1] - pair.places[0]; k++) {
            const size_t line = pair.places[k];
            brg_split_kernels_for(f->chains->isa)
                ->pull(p->at_centre + line * grid.cols, brg_lane_filter_line(f, line), pair.rows[k],
                       grid.cols, totals);
            p->sink.take(p->sink.context, f->bundle, line, pair.rows[k]);
        }
    }
}

static brg_status run(brg_pull *self, size_t bundle, brg_pull_sink sink, double *misfits) {
    normal_pull *p = (normal_pull *)self;
    const size_t width = p->filter.chains->width;
    p->sink = sink;
    brg_lane_filter_forward(&p->filter, bundle);
    brg_pool_run(p->filter.run->pool, SHARES, hand_over_share, p);
    for (size_t lane = 0; lane < width; lane++) {
        misfits[lane] = p->centre_misfit;
        for (size_t share = 0; share < SHARES; share++) {
            misfits[lane] -= p->misfits[share * width + lane];
        }
    }
    return BRG_OK;
}

brg_status brg_normal_pull_new(brg_arena *arena, brg_run *run_state, const brg_model *model,
                               const brg_chains *chains, brg_pull **pull) {
    const brg_normal *normal = brg_model_normal(model);
    const size_t pixels = brg_grid_count(chains->grid);
    normal_pull *p = BRG_NEW(arena, normal_pull, 1);
    BRG_TRY(brg_arena_status(arena));
    *p = (normal_pull){.base = {run},
                       .at_centre = BRG_NEW(arena, float, pixels),
                       .misfits = BRG_NEW(arena, double, (SHARES * chains->width))};
    *pull = &p->base;
    BRG_TRY(brg_lane_normal_init(&p->filter.blur, arena, normal, chains->width));
    BRG_TRY(brg_lane_filter_init(&p->filter, arena, run_state, chains));
    p->centre_misfit =
        brg_normal_misfit(normal, chains->centre, normal->product) / pow(chains->scale, 2);
    for (size_t i = 0; i < pixels; i++) {
        p->at_centre[i] = (float)(-normal->product[i] / chains->scale);
    }
    return BRG_OK;
}
