#include "sample/lane_filter.h"

#include "core/spans.h"

brg_status brg_lane_filter_init(brg_lane_filter *f, brg_arena *arena, brg_run *run,
                                const brg_chains *chains) {
    f->run = run;
    f->chains = chains;
    f->kernels = brg_lane_blur_kernels_for(chains->isa);
    f->row_size = chains->grid.cols * chains->width;
    f->scratch_size = 2 * f->row_size + 2 * chains->width * brg_lane_blur_scratch(&f->blur);
    f->scratch = BRG_NEW(arena, float, brg_pool_size(run->pool) * f->scratch_size);
    return brg_arena_status(arena);
}

static double analyse_pixels(const void *context, size_t start, size_t count, size_t worker) {
    const brg_lane_filter *f = context;
    for (size_t i = start; i < start + count && !brg_run_interrupted(f->run, worker); i++) {
        brg_row_pair pair = brg_lane_filter_pair(f, i, f->chains->grid, worker);
        for (size_t k = 0; k < 2; k++) {
            pair.rows[k] = brg_lane_filter_line(f, pair.places[k]);
        }
        f->kernels->analyse(&f->blur, false, pair, brg_lane_filter_scratch(f, worker));
    }
    return 0;
}

static double filter_sheets(const void *context, size_t start, size_t count, size_t worker) {
    const brg_lane_filter *f = context;
    const size_t volumes = brg_volumes(f->chains->grid);
    for (size_t i = start; i < start + count && !brg_run_interrupted(f->run, worker); i++) {
        f->kernels->filter(&f->blur, f->adjoint, i / volumes, i % volumes,
                           brg_lane_filter_scratch(f, worker));
    }
    return 0;
}

static void filter(brg_lane_filter *f, bool adjoint) {
    f->adjoint = adjoint;
    brg_run_spans(f->run->pool, (f->blur.x.length / 2 + 1) * brg_volumes(f->chains->grid),
                  f->blur.z.length * f->blur.y.length * f->chains->width, filter_sheets, f);
}

void brg_lane_filter_forward(brg_lane_filter *f, size_t bundle) {
    f->bundle = bundle;
    brg_run_spans(f->run->pool, brg_row_pairs(f->chains->grid), f->row_size, analyse_pixels, f);
    filter(f, false);
}

void brg_lane_filter_adjoint(brg_lane_filter *f) {
    filter(f, true);
}
