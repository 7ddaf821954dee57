#include "core/spans.h"
#include "kernels/split.h"
#include "sample/lane_filter.h"
#include "sample/lane_plan.h"
#include "sample/pull.h"

#include <string.h>

/* The misfit is summed in this many shares of the data, whatever the threads. */
enum { SHARES = 64 };

typedef struct blur_pull {
    brg_pull base;
    brg_lane_filter filter;
    brg_grid data;
    float *at_centre, *weights; /* the residual there, and each datum's weight */
    double *misfits;            /* [share][lane] */
    brg_pull_sink sink;
} blur_pull;

static void weigh_share(void *context, size_t share, size_t worker) {
    const blur_pull *p = context;
    const brg_lane_filter *f = &p->filter;
    const size_t pairs = brg_row_pairs(p->data);
    const size_t lines = p->data.depth * p->data.rows;
    double *totals = p->misfits + share * f->chains->width;
    memset(totals, 0, f->chains->width * sizeof *totals);
    for (size_t i = pairs * share / SHARES; i < pairs * (share + 1) / SHARES; i++) {
        brg_row_pair pair = brg_lane_filter_pair(f, i, p->data, worker);
        const size_t first = pair.places[0];
        const size_t distinct = pair.places[1] - first + 1;
        for (size_t k = 0; k < 2; k++) {
            pair.places[k] = pair.places[k] / lines * f->blur.z.pixels * f->blur.y.pixels +
                             pair.places[k] % lines;
        }
        f->kernels->synthesise(&f->blur, false, pair, brg_lane_filter_scratch(f, worker));
        for (size_t k = 0; k < distinct; k++) {
            const size_t at = (first + k) * p->data.cols;
            brg_split_kernels_for(f->chains->isa)
                ->weigh(p->at_centre + at, p->weights + at, pair.rows[k], p->data.cols, totals);
        }
        pair.rows[1] = pair.rows[distinct - 1];
        f->kernels->analyse(&f->blur, true, pair, brg_lane_filter_scratch(f, worker));
    }
    brg_run_interrupted(f->run, worker);
}

static double hand_over(const void *context, size_t start, size_t count, size_t worker) {
    const blur_pull *p = context;
    const brg_lane_filter *f = &p->filter;
    for (size_t i = start; i < start + count && !brg_run_interrupted(f->run, worker); i++) {
        const brg_row_pair pair = brg_lane_filter_pair(f, i, f->chains->grid, worker);
        f->kernels->synthesise(&f->blur, true, pair, brg_lane_filter_scratch(f, worker));
        for (size_t k = 0; k <= pair.places[1] - pair.places[0]; k++) {
            p->sink.take(p->sink.context, f->bundle, pair.places[k], pair.rows[k]);
        }
    }
    return 0;
}

static brg_status run(brg_pull *self, size_t bundle, brg_pull_sink sink, double *misfits) {
    blur_pull *p = (blur_pull *)self;
    brg_lane_filter *f = &p->filter;
    const size_t width = f->chains->width;
    p->sink = sink;
    brg_lane_filter_forward(f, bundle);
    brg_pool_run(f->run->pool, SHARES, weigh_share, p);
    brg_lane_filter_adjoint(f);
    brg_run_spans(f->run->pool, brg_row_pairs(f->chains->grid), f->row_size, hand_over, p);
    memset(misfits, 0, width * sizeof *misfits);
    for (size_t i = 0; i < SHARES * width; i++) {
        misfits[i % width] += p->misfits[i];
    }
    return BRG_OK;
}

brg_status brg_blur_pull_new(brg_arena *arena, brg_run *run_state, const brg_model *model,
                             const brg_chains *chains, brg_pull **pull) {
    const size_t count = brg_grid_count(model->op->output);
    blur_pull *p = BRG_NEW(arena, blur_pull, 1);
    BRG_TRY(brg_arena_status(arena));
    *p = (blur_pull){.base = {run},
                     .data = model->op->output,
                     .at_centre = BRG_NEW(arena, float, count),
                     .weights = BRG_NEW(arena, float, count),
                     .misfits = BRG_NEW(arena, double, (SHARES * chains->width))};
    *pull = &p->base;
    BRG_TRY(brg_lane_blur_init(&p->filter.blur, arena, run_state->pool, model->op, chains->width));
    BRG_TRY(brg_lane_filter_init(&p->filter, arena, run_state, chains));
    double *predicted = BRG_NEW(arena, double, count);
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(model->op->forward(model->op, chains->centre, predicted));
    for (size_t i = 0; i < count; i++) {
        p->weights[i] = (float)model->noise.weights[i];
        p->at_centre[i] =
            p->weights[i] > 0 ? (float)((model->noise.data[i] - predicted[i]) / chains->scale) : 0;
    }
    return BRG_OK;
}
