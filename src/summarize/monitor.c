#include "summarize/monitor.h"

#include "core/spans.h"
#include "kernels/moments.h"
#include "summarize/blocks.h"

#include <math.h>
#include <string.h>

/* A task records a strip one block high and deep. */
enum { BLOCK = 8, STRIP_BLOCKS = 64 };

brg_status brg_monitor_init(brg_monitor *m, brg_arena *arena, brg_run *run,
                            const brg_chains *chains) {
    *m = (brg_monitor){.chains = chains,
                       .run = run,
                       .pixels = brg_chains_frame_count(chains),
                       .batches = {.chains = chains->count},
                       .blocks = brg_block_grid(brg_chains_frame_grid(chains), BLOCK)};
    m->strip_cols = brg_divide_up(m->blocks.cols, STRIP_BLOCKS);
    m->quantities = m->pixels + brg_grid_count(m->blocks);
    m->middles = BRG_NEW(arena, float, m->quantities);
    m->deviations = BRG_NEW(arena, float, m->quantities);
    m->histograms = BRG_NEW(arena, uint32_t, (m->pixels * BRG_BINS));
    m->estimates = BRG_NEW(arena, brg_estimate, m->quantities);
    m->sums = brg_arena_within(arena);
    BRG_TRY(brg_arena_status(arena));
    m->tallies = BRG_NEW(m->sums, brg_tally, m->quantities);
    m->open_sums = BRG_NEW(m->sums, float, 2 * m->quantities * chains->bundles * chains->width);
    m->chain_totals = BRG_NEW(m->sums, float, 2 * m->quantities * chains->count);
    return brg_arena_status(m->sums);
}

void brg_monitor_finish(brg_monitor *m) {
    brg_arena_free(m->sums);
}

static float *open_sums_at(const brg_monitor *m, size_t bundle, size_t quantity) {
    return m->open_sums + 2 * (bundle * m->quantities + quantity) * m->chains->width;
}

static void record_strip(void *context, size_t index, size_t worker) {
    const brg_monitor *m = context;
    const brg_chains *chains = m->chains;
    const brg_window frame = chains->frame;
    const brg_moment_kernels *kernels = brg_moment_kernels_for(chains->isa);
    const size_t first_block =
        index / m->strip_cols * m->blocks.cols + index % m->strip_cols * STRIP_BLOCKS;
    const brg_block first = brg_block_at(brg_chains_frame_grid(chains), BLOCK, first_block);
    const size_t cols = brg_min((size_t)STRIP_BLOCKS * BLOCK, frame.cols - first.left);
    const size_t blocks = brg_divide_up(cols, BLOCK);
    const size_t block = m->pixels + first_block;
    _Alignas(64) float block_sums[STRIP_BLOCKS * BRG_WIDEST_VECTOR];
    for (size_t bundle = 0; bundle < chains->bundles; bundle++) {
        const size_t lanes = brg_chains_lanes(chains, bundle);
        memset(block_sums, 0, blocks * chains->width * sizeof *block_sums);
        for (size_t line = 0; line < brg_block_lines(first); line++) {
            const size_t pixel = brg_block_line(first, line) * frame.cols + first.left;
            const float *x = brg_chains_at(chains, bundle, brg_chains_frame_pixel(chains, pixel));
            kernels->add_moments(x, m->middles + pixel, cols, open_sums_at(m, bundle, pixel));
            kernels->add_groups(x, cols, BLOCK, block_sums);
            if (m->histogram_weight > 0) {
                kernels->add_counts(x, m->middles + pixel, m->deviations + pixel, cols, lanes,
                                    m->histogram_weight, m->histograms + pixel * BRG_BINS);
            }
        }
        kernels->add_moments(block_sums, m->middles + block, blocks,
                             open_sums_at(m, bundle, block));
    }
    brg_run_interrupted(m->run, worker);
}

void brg_monitor_record(brg_monitor *m, uint32_t histogram_weight) {
    m->histogram_weight = histogram_weight;
    m->open_length++;
    brg_pool_run(m->run->pool, m->blocks.planes * m->blocks.rows * m->strip_cols, record_strip, m);
}

static double close_span(const void *context, size_t start, size_t count, size_t worker) {
    const brg_monitor *m = context;
    const size_t width = m->chains->width;
    const size_t chains = m->chains->count;
    const double length = (double)m->open_length;
    for (size_t q = start; q < start + count; q++) {
        brg_tally tally = m->tallies[q];
        float *totals = m->chain_totals + 2 * q * chains;
        brg_tally whole = {0};
        for (size_t bundle = 0, chain = 0; chain < chains; bundle++) {
            float *sums = open_sums_at(m, bundle, q);
            for (size_t lane = 0; lane < width && chain < chains; lane++, chain++) {
                brg_tally_add(&tally, length, sums[lane], sums[width + lane]);
                totals[2 * chain] += sums[lane];
                totals[2 * chain + 1] += sums[width + lane];
                brg_tally_add(&whole, m->batches.length, totals[2 * chain], totals[2 * chain + 1]);
            }
            memset(sums, 0, 2 * width * sizeof *sums);
        }
        m->tallies[q] = tally;
        m->estimates[q] = brg_tally_estimate(&tally, &whole, &m->batches);
    }
    brg_run_interrupted(m->run, worker);
    return 0;
}

void brg_monitor_close_batch(brg_monitor *m) {
    const double length = (double)m->open_length;
    if (length > 0) {
        brg_batches_add(&m->batches, length);
        brg_run_spans(m->run->pool, m->quantities, m->chains->count, close_span, m);
        m->open_length = 0;
    }
}

static double restart_span(const void *context, size_t start, size_t count, size_t worker) {
    const brg_monitor *m = context;
    const size_t chains = m->chains->count;
    const double draws = m->batches.length * (double)chains;
    for (size_t q = start; q < start + count; q++) {
        const double mean = m->tallies[q].a / draws;
        m->middles[q] += (float)mean;
        m->deviations[q] = (float)sqrt(fmax(m->tallies[q].b / draws - mean * mean, 1e-60));
        m->tallies[q] = (brg_tally){0};
        memset(m->chain_totals + 2 * q * chains, 0, 2 * chains * sizeof *m->chain_totals);
        if (q < m->pixels) {
            memset(m->histograms + q * BRG_BINS, 0, BRG_BINS * sizeof *m->histograms);
        }
    }
    brg_run_interrupted(m->run, worker);
    return 0;
}

void brg_monitor_restart(brg_monitor *m) {
    brg_monitor_close_batch(m);
    brg_run_spans(m->run->pool, m->quantities, m->chains->count, restart_span, m);
    m->batches = (brg_batches){.chains = m->chains->count};
}

void brg_monitor_add_spread(const brg_monitor *m, double *totals) {
    const brg_chains *chains = m->chains;
    for (size_t bundle = 0; bundle < chains->bundles; bundle++) {
        for (size_t pixel = 0; pixel < m->pixels; pixel += chains->frame.cols) {
            brg_moment_kernels_for(chains->isa)
                ->add_squares(brg_chains_at(chains, bundle, brg_chains_frame_pixel(chains, pixel)),
                              chains->frame.cols, totals + bundle * chains->width);
        }
    }
}

void brg_monitor_visit(brg_monitor *m, const char *name, brg_state *state) {
    const size_t outer = brg_state_enter(state, "%s", name);
    brg_batches_visit(&m->batches, state);
    BRG_VISIT(state, "open_length", &m->open_length, 1);
    BRG_VISIT(state, "middles", m->middles, m->quantities);
    BRG_VISIT(state, "deviations", m->deviations, m->quantities);
    BRG_VISIT(state, "histograms", m->histograms, m->histograms ? m->pixels * BRG_BINS : 0);
    BRG_VISIT_DOUBLES(state, "tallies", m->tallies, m->quantities);
    BRG_VISIT(state, "chain_totals", m->chain_totals, 2 * m->quantities * m->chains->count);
    if (m->open_length > 0) {
        brg_visit_lanes(state, "open_sums",
                        brg_lanes_like(m->chains, m->open_sums, 2 * m->quantities));
    } else if (state->loading && m->batches.count > 0) {
        /* An empty batch adds nothing, and leaves the estimates. */
        brg_run_spans(m->run->pool, m->quantities, m->chains->count, close_span, m);
    }
    brg_state_leave(state, outer);
}
