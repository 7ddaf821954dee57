#include "summarize/survey.h"

#include "core/spans.h"
#include "kernels/moments.h"
#include "operators/operator.h"
#include "summarize/blocks.h"

#include <math.h>
#include <string.h>

static size_t block_count(const brg_survey *s, size_t scale) {
    return brg_grid_count(
        brg_block_grid(brg_chains_frame_grid(s->chains), s->questions.scales.sides[scale]));
}

static void find_centres(const brg_survey *s) {
    const brg_regions *regions = &s->questions.regions;
    for (const brg_region_run *r = regions->runs; r != regions->runs + regions->run_count; r++) {
        const double *centre = s->chains->centre + brg_chains_frame_pixel(s->chains, r->start);
        for (size_t i = 0; i < r->length; i++) {
            s->centres[r->region] += centre[i] / (double)regions->sizes[r->region];
        }
    }
}

brg_status brg_survey_init(brg_survey *s, brg_arena *arena, brg_run *run, const brg_chains *chains,
                           const brg_questions *questions, const double *steps) {
    const size_t pixels = brg_chains_frame_count(chains);
    *s = (brg_survey){.chains = chains, .run = run, .questions = *questions};
    for (size_t axis = 0; axis < brg_gradient_axes(chains->grid); axis++) {
        s->steps[axis] = steps ? steps[axis] : 1;
    }
    s->exceedances = questions->exceedance ? BRG_NEW(arena, double, pixels) : NULL;
    s->edges = questions->edges ? BRG_NEW(arena, double, pixels) : NULL;
    s->frame = questions->function.count ? BRG_NEW(arena, double, pixels) : NULL;
    for (size_t scale = 0; scale < questions->scales.count; scale++) {
        s->block_moments[scale] = BRG_NEW(arena, double, 2 * block_count(s, scale));
    }
    s->centres = BRG_NEW(arena, double, questions->regions.count);
    BRG_TRY(brg_scalars_init(&s->regions, arena, questions->regions.count, chains->count));
    BRG_TRY(brg_scalars_init(&s->function, arena, questions->function.count, chains->count));
    if (questions->regions.count > 0) {
        find_centres(s);
    }
    return BRG_OK;
}

static void clear(double *sums, size_t count) {
    if (sums) {
        memset(sums, 0, count * sizeof *sums);
    }
}

void brg_survey_restart(brg_survey *s) {
    brg_scalars_restart(&s->regions);
    brg_scalars_restart(&s->function);
    clear(s->exceedances, brg_chains_frame_count(s->chains));
    clear(s->edges, brg_chains_frame_count(s->chains));
    for (size_t scale = 0; scale < s->questions.scales.count; scale++) {
        clear(s->block_moments[scale], 2 * block_count(s, scale));
    }
    s->total_weight = 0;
}

/* Adds to each lane's total the offsets of a run of the frame's pixels, within one line. */
static void add_run(const brg_chains *chains, size_t bundle, size_t start, size_t length,
                    float *totals) {
    brg_moment_kernels_for(chains->isa)
        ->add_groups(brg_chains_at(chains, bundle, brg_chains_frame_pixel(chains, start)), length,
                     length, totals);
}

static void record_regions(brg_survey *s) {
    const brg_chains *chains = s->chains;
    const brg_regions *regions = &s->questions.regions;
    double *means = s->regions.latest;
    clear(means, chains->count * regions->count);
    for (size_t bundle = 0; bundle < chains->bundles; bundle++) {
        double *first = means + bundle * chains->width * regions->count;
        for (const brg_region_run *r = regions->runs; r < regions->runs + regions->run_count; r++) {
            _Alignas(64) float sums[BRG_WIDEST_VECTOR] = {0};
            add_run(chains, bundle, r->start, r->length, sums);
            for (size_t lane = 0; lane < brg_chains_lanes(chains, bundle); lane++) {
                first[lane * regions->count + r->region] += sums[lane];
            }
        }
    }
    for (size_t i = 0; i < chains->count * regions->count; i++) {
        const size_t region = i % regions->count;
        const double offset = chains->scale * means[i] / (double)regions->sizes[region];
        means[i] = fmin(fmax(s->centres[region] + offset, chains->lower), chains->upper);
    }
    brg_scalars_record(&s->regions);
}

static brg_status record_function(brg_survey *s) {
    const brg_chains *chains = s->chains;
    const brg_draw_function *function = &s->questions.function;
    for (size_t chain = 0; chain < chains->count; chain++) {
        for (size_t start = 0; start < brg_chains_frame_count(chains);
             start += chains->frame.cols) {
            brg_chains_image(chains, chain, brg_chains_frame_pixel(chains, start),
                             chains->frame.cols, s->frame + start);
        }
        BRG_TRY(function->apply(function->context, s->frame,
                                s->function.latest + chain * function->count));
    }
    brg_scalars_record(&s->function);
    return BRG_OK;
}

static double count_above(const brg_survey *s, size_t pixel) {
    const brg_chains *chains = s->chains;
    size_t above = 0;
    for (size_t bundle = 0; bundle < chains->bundles; bundle++) {
        const float *x = brg_chains_at(chains, bundle, pixel);
        for (size_t lane = 0; lane < brg_chains_lanes(chains, bundle); lane++) {
            above += brg_chains_value(chains, pixel, x[lane]) > s->questions.threshold;
        }
    }
    return (double)above;
}

/* Over the chains. Past the last pixel the neighbour is the pixel itself. */
static double sum_gradient_lengths(const brg_survey *s, size_t pixel) {
    const brg_chains *chains = s->chains;
    const brg_grid grid = chains->grid;
    const size_t sizes[] = {grid.cols, grid.rows, grid.depth};
    double sum = 0;
    for (size_t bundle = 0; bundle < chains->bundles; bundle++) {
        double squares[BRG_WIDEST_VECTOR] = {0};
        const float *x = brg_chains_at(chains, bundle, pixel);
        for (size_t axis = 0, step = 1; axis < 3; step *= sizes[axis++]) {
            const size_t next = pixel / step % sizes[axis] + 1 < sizes[axis] ? pixel + step : pixel;
            const float *beside = brg_chains_at(chains, bundle, next);
            const double base = chains->centre[next] - chains->centre[pixel];
            for (size_t lane = 0; lane < chains->width; lane++) {
                const double rise =
                    s->steps[axis] * (base + chains->scale * (beside[lane] - x[lane]));
                squares[lane] += rise * rise;
            }
        }
        for (size_t lane = 0; lane < brg_chains_lanes(chains, bundle); lane++) {
            sum += sqrt(squares[lane]);
        }
    }
    return sum;
}

static double record_pixels(const void *context, size_t start, size_t count, size_t worker) {
    const brg_survey *s = context;
    for (size_t i = start; i < start + count; i++) {
        const size_t pixel = brg_chains_frame_pixel(s->chains, i);
        if (s->exceedances) {
            s->exceedances[i] += s->weight * count_above(s, pixel);
        }
        if (s->edges) {
            s->edges[i] += s->weight * sum_gradient_lengths(s, pixel);
        }
    }
    brg_run_interrupted(s->run, worker);
    return 0;
}

typedef struct one_scale {
    const brg_survey *survey;
    size_t side;
    double *moments;
} one_scale;

static double record_blocks(const void *context, size_t start, size_t count, size_t worker) {
    const one_scale *scale = context;
    const brg_chains *chains = scale->survey->chains;
    for (size_t i = start; i < start + count; i++) {
        const brg_block block = brg_block_at(brg_chains_frame_grid(chains), scale->side, i);
        for (size_t bundle = 0; bundle < chains->bundles; bundle++) {
            _Alignas(64) float sums[BRG_WIDEST_VECTOR] = {0};
            for (size_t line = 0; line < brg_block_lines(block); line++) {
                add_run(chains, bundle,
                        brg_block_line(block, line) * chains->frame.cols + block.left, block.cols,
                        sums);
            }
            for (size_t lane = 0; lane < brg_chains_lanes(chains, bundle); lane++) {
                const double mean = sums[lane] / (double)(brg_block_lines(block) * block.cols);
                scale->moments[2 * i] += scale->survey->weight * mean;
                scale->moments[2 * i + 1] += scale->survey->weight * mean * mean;
            }
        }
    }
    brg_run_interrupted(scale->survey->run, worker);
    return 0;
}

static void record_images(brg_survey *s) {
    const size_t pixels = brg_chains_frame_count(s->chains);
    s->total_weight += s->weight * (double)s->chains->count;
    if (s->exceedances || s->edges) {
        brg_run_spans(s->run->pool, pixels, s->chains->count, record_pixels, s);
    }
    for (size_t scale = 0; scale < s->questions.scales.count; scale++) {
        const one_scale task = {s, s->questions.scales.sides[scale], s->block_moments[scale]};
        const size_t blocks = block_count(s, scale);
        brg_run_spans(s->run->pool, blocks, pixels / blocks, record_blocks, &task);
    }
}

brg_status brg_survey_record(brg_survey *s, double weight) {
    s->weight = weight;
    if (weight > 0) {
        record_images(s);
    }
    if (s->regions.count > 0) {
        record_regions(s);
    }
    return s->function.count > 0 ? record_function(s) : BRG_OK;
}

double brg_survey_close_batch(brg_survey *s) {
    brg_scalars_close_batch(&s->regions);
    brg_scalars_close_batch(&s->function);
    return fmin(brg_scalars_reached(&s->regions), brg_scalars_reached(&s->function));
}

void brg_survey_average(const brg_survey *s, const double *sums, double *frame) {
    for (size_t i = 0; i < brg_chains_frame_count(s->chains); i++) {
        frame[i] = sums[i] / s->total_weight;
    }
}

void brg_survey_block_std(const brg_survey *s, size_t scale, double *frame) {
    const brg_grid grid = brg_chains_frame_grid(s->chains);
    const double *moments = s->block_moments[scale];
    for (size_t i = 0; i < block_count(s, scale); i++) {
        const double mean = moments[2 * i] / s->total_weight;
        const double variance = fmax(moments[2 * i + 1] / s->total_weight - mean * mean, 0);
        brg_block_fill(grid, brg_block_at(grid, s->questions.scales.sides[scale], i),
                       s->chains->scale * sqrt(variance), frame);
    }
}

void brg_survey_visit(brg_survey *s, brg_state *state) {
    const size_t pixels = brg_chains_frame_count(s->chains);
    const size_t outer = brg_state_enter(state, "survey");
    brg_scalars_visit(&s->regions, "regions", state);
    brg_scalars_visit(&s->function, "function", state);
    BRG_VISIT(state, "total_weight", &s->total_weight, 1);
    BRG_VISIT(state, "exceedances", s->exceedances, s->exceedances ? pixels : 0);
    BRG_VISIT(state, "edges", s->edges, s->edges ? pixels : 0);
    for (size_t scale = 0; scale < s->questions.scales.count; scale++) {
        const size_t survey = brg_state_enter(state, "blocks%zu", scale);
        BRG_VISIT(state, "moments", s->block_moments[scale], 2 * block_count(s, scale));
        brg_state_leave(state, survey);
    }
    brg_state_leave(state, outer);
}
