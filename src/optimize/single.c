#include "optimize/single.h"

#include "core/spans.h"

#include <string.h>

typedef struct task {
    const brg_splitting *s;
    const brg_filter *patches;
    double relaxation;
} task;

static size_t channels_of(const brg_single *n) {
    return n->transfer ? 2 : 1;
}

void brg_single_refresh(const brg_splitting *s) {
    brg_single *n = s->single;
    memset(n->inverse, 0, n->spectrum_size * sizeof *n->inverse);
    for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
        const float rho = (float)(s->terms[id].rho * n->peaks[id] * n->unit / n->force_unit);
        if (n->powers[id]) {
            n->kernels->add_scaled(rho, n->powers[id], n->inverse, n->spectrum_size);
        }
    }
    n->spread = n->kernels->invert((float)(1 / s->period), n->inverse, n->spectrum_size);
}

/* Which of the window's rows, through all volumes, is this one of the grid, or SIZE_MAX. */
static size_t line_within(const brg_single *n, brg_window window, size_t line) {
    const size_t row = line % n->plane.y.length - window.top;
    return row < window.rows ? line / n->plane.y.length * window.rows + row : SIZE_MAX;
}

static double gather_forces(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const brg_splitting *s = t->s;
    const brg_single *n = s->single;
    for (size_t line = start; line < start + count; line++) {
        const size_t at = line * n->plane.stride;
        for (size_t c = 0; c < channels_of(n); c++) {
            memset(n->canvases[c] + at, 0, n->plane.stride * sizeof(float));
        }
        for (size_t i = 0; i < BRG_MAX_PATCHES && t->patches->inputs[i].values; i++) {
            const brg_input_patch *p = &t->patches->inputs[i];
            const size_t own = line_within(n, p->window, line);
            if (own != SIZE_MAX) {
                n->kernels->add_narrowed(1 / n->force_unit, p->values + own * p->window.cols,
                                         n->canvases[p->channel] + at + p->window.left,
                                         p->window.cols);
            }
        }
        const size_t own = line_within(n, s->pixels, line);
        if (n->holds_prior && own != SIZE_MAX) {
            const brg_tv_row row = brg_variation_row(s->model, n->duals, own);
            n->variation->add_force(&row, (float)(s->model->lambda / n->force_unit),
                                    n->canvases[0] + at + s->pixels.left);
        }
    }
    return 0;
}

static void transform_strips(const brg_single *n, brg_direction direction, size_t start,
                             size_t count, size_t worker) {
    float *scratch = n->scratch + 2 * worker * n->plane.y.length * n->width;
    for (size_t index = start; index < start + count; index++) {
        const size_t volume = index / n->plane.strips;
        const size_t strip = index % n->plane.strips;
        for (size_t c = 0; c < channels_of(n); c++) {
            float *pixels = n->canvases[c] + volume * n->canvas_size;
            float *spectrum = n->spectra[c] + 2 * volume * n->spectrum_size;
            if (direction == BRG_FORWARD) {
                n->kernels->analyse(&n->plane, pixels, strip, spectrum, scratch);
            } else {
                n->kernels->synthesise(&n->plane, spectrum, strip, pixels, scratch);
            }
        }
    }
}

static double analyse_strips(const void *single, size_t start, size_t count, size_t worker) {
    transform_strips(single, BRG_FORWARD, start, count, worker);
    return 0;
}

static double synthesise_strips(const void *single, size_t start, size_t count, size_t worker) {
    transform_strips(single, BRG_INVERSE, start, count, worker);
    return 0;
}

static float *offset(float *values, size_t by) {
    return values ? values + by : NULL;
}

/* What turns the sum of |root * image - datum|^2 into twice the data term. */
static double misfit_scale(const brg_splitting *s) {
    const brg_single *n = s->single;
    return s->terms[BRG_TERM_DATA].rho * n->peaks[BRG_TERM_DATA] * n->unit * n->unit * s->period;
}

static double step_blocks(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const brg_single *n = t->s->single;
    const size_t size = n->plane.block_size * n->width;
    for (size_t index = start; index < start + count; index++) {
        const size_t block = index % n->plane.blocks;
        const brg_block_step step = {.force = n->spectra[0] + 2 * index * size,
                                     .blurred = offset(n->spectra[1], 2 * index * size),
                                     .image = n->image + 2 * index * size,
                                     .transfer = offset(n->transfer, 2 * block * size),
                                     .datum = offset(n->datum, 2 * index * size),
                                     .inverse = n->inverse + block * size,
                                     .root = offset(n->root, block * size),
                                     .repeats = n->repeats + block * n->width,
                                     .pull =
                                         (float)(misfit_scale(t->s) / (n->unit * n->force_unit)),
                                     .relaxation = (float)t->relaxation};
        n->sums[index] = n->kernels->step(&n->plane, &step);
    }
    return 0;
}

static double hand_out_rows(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const brg_single *n = t->s->single;
    const brg_output_patch *p = t->patches->outputs;
    for (size_t line = start; line < start + count; line++) {
        n->kernels->widen(n->unit, brg_canvas_row(n, p->channel, p->window, line),
                          p->values + line * p->window.cols, p->window.cols);
    }
    return 0;
}

static void hand_out(const brg_splitting *s, brg_output_patch patch) {
    brg_run_spans(s->pool, s->volumes * patch.window.rows, patch.window.cols, hand_out_rows,
                  &(task){.s = s, .patches = &(brg_filter){.outputs = {patch}}});
}

void brg_single_share_probe(const brg_splitting *s) {
    hand_out(s, (brg_output_patch){s->probe, s->pixels, 0});
}

double brg_single_filter(const brg_splitting *s, const brg_filter *patches, double relaxation) {
    brg_single *n = s->single;
    const brg_plane *plane = &n->plane;
    const task t = {s, patches, relaxation};
    const size_t strip_size = 2 * n->width * plane->y.length;
    brg_run_spans(s->pool, s->volumes * plane->y.length, plane->x.length, gather_forces, &t);
    brg_run_spans(s->pool, s->volumes * plane->strips, strip_size, analyse_strips, n);
    brg_run_spans(s->pool, s->volumes * plane->blocks, 2 * n->width * plane->x.length, step_blocks,
                  &t);
    brg_run_spans(s->pool, s->volumes * plane->strips, strip_size, synthesise_strips, n);
    for (size_t i = !n->shares_probe; i < BRG_MAX_PATCHES && patches->outputs[i].values; i++) {
        hand_out(s, patches->outputs[i]);
    }
    brg_block_sums total = {0, 0};
    for (size_t i = 0; i < s->volumes * plane->blocks; i++) {
        total =
            (brg_block_sums){total.defect + n->sums[i].defect, total.misfit + n->sums[i].misfit};
    }
    n->misfit = misfit_scale(s) * total.misfit / 2;
    return total.defect * n->unit * n->force_unit;
}
