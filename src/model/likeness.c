#include "model/likeness.h"

#include "core/spans.h"

#include <stdlib.h>
#include <string.h>

/* Of the search window, in one, two and three dimensions. */
static const ptrdiff_t RADII[] = {6, 2, 1};

typedef struct task {
    const brg_likeness *l;
    const double *from;
    double *to;
} task;

/* How many of `count` pixels from `start` on have a partner `stride` further on. */
static size_t paired(size_t start, size_t count, size_t stride, size_t pixels) {
    return brg_min(count, pixels - brg_min(pixels, start + stride));
}

static double forward_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const size_t n = brg_grid_count(t->l->transform.input);
    for (size_t k = 0; k < t->l->offset_count; k++) {
        const size_t stride = t->l->offsets[k].stride;
        const size_t pairs = paired(start, count, stride, n);
        const float *factors = t->l->factors + k * n;
        double *restrict out = t->to + k * n;
        for (size_t i = start; i < start + pairs; i++) {
            out[i] = factors[i] * (t->from[i + stride] - t->from[i]);
        }
        memset(out + start + pairs, 0, (count - pairs) * sizeof *out);
    }
    return 0;
}

static double adjoint_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const size_t n = brg_grid_count(t->l->transform.input);
    double *restrict out = t->to;
    memset(out + start, 0, count * sizeof *out);
    for (size_t k = 0; k < t->l->offset_count; k++) {
        const size_t stride = t->l->offsets[k].stride;
        const float *factors = t->l->factors + k * n;
        const double *in = t->from + k * n;
        for (size_t i = start; i < start + count; i++) {
            out[i] -= factors[i] * in[i];
        }
        for (size_t i = brg_max(start, stride); i < start + count; i++) {
            out[i] += factors[i - stride] * in[i - stride];
        }
    }
    return 0;
}

static double filter_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const size_t n = brg_grid_count(t->l->transform.input);
    const double *x = t->from;
    double *restrict out = t->to;
    memcpy(out + start, x + start, count * sizeof *out);
    for (size_t k = 0; k < t->l->offset_count; k++) {
        const size_t stride = t->l->offsets[k].stride;
        const float *factors = t->l->factors + k * n;
        for (size_t i = start; i < start + paired(start, count, stride, n); i++) {
            out[i] += 2.0 * factors[i] * factors[i] * (x[i + stride] - x[i]);
        }
        for (size_t i = brg_max(start, stride); i < start + count; i++) {
            out[i] += 2.0 * factors[i - stride] * factors[i - stride] * (x[i - stride] - x[i]);
        }
    }
    return 0;
}

static brg_status by_spans(brg_span_task span, task t) {
    brg_run_spans(t.l->pool, brg_grid_count(t.l->transform.input), 2, span, &t);
    return BRG_OK;
}

static brg_status forward(const brg_operator *self, const double *input, double *output) {
    return by_spans(forward_span, (task){(const brg_likeness *)self, input, output});
}

static brg_status adjoint(const brg_operator *self, const double *output, double *input) {
    return by_spans(adjoint_span, (task){(const brg_likeness *)self, output, input});
}

static brg_status filter(const brg_denoiser *self, const double *image, double *output) {
    const brg_likeness *l = (const void *)((const char *)self - offsetof(brg_likeness, denoiser));
    return by_spans(filter_span, (task){l, image, output});
}

static size_t column(const brg_operator *self, size_t index, brg_entry *entries) {
    const brg_likeness *l = (const brg_likeness *)self;
    const size_t n = brg_grid_count(self->input);
    size_t count = 0;
    for (size_t k = 0, at = index; k < l->offset_count; k++, at += n) {
        const size_t stride = l->offsets[k].stride;
        if (index >= stride && l->factors[at - stride] > 0) {
            entries[count++] = (brg_entry){(uint32_t)(at - stride), l->factors[at - stride]};
        }
        if (l->factors[at] > 0) {
            entries[count++] = (brg_entry){(uint32_t)at, -l->factors[at]};
        }
    }
    return count;
}

static void list_offsets(brg_likeness *l, brg_grid grid) {

    const ptrdiff_t radius = RADII[brg_gradient_axes(grid) - 1];
    const ptrdiff_t sides[] = {(ptrdiff_t)grid.depth, (ptrdiff_t)grid.rows, (ptrdiff_t)grid.cols};
    const ptrdiff_t width = 2 * radius + 1;
    for (ptrdiff_t i = width * width * width / 2 + 1; i < width * width * width; i++) {
        const ptrdiff_t z = i / width / width - radius;
        const ptrdiff_t y = i / width % width - radius;
        const ptrdiff_t x = i % width - radius;
        if (z < sides[0] && labs(y) < sides[1] && labs(x) < sides[2]) {
            l->offsets[l->offset_count++] =
                (brg_offset){{z, y, x}, (size_t)((z * sides[1] + y) * sides[2] + x)};
        }
    }
}

brg_status brg_likeness_new(brg_arena *arena, brg_pool *pool, brg_grid grid,
                            brg_likeness **likeness) {
    brg_likeness *l = *likeness = BRG_NEW(arena, brg_likeness, 1);
    if (!l) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    list_offsets(l, grid);
    const brg_grid output = {brg_max(l->offset_count, 1) * grid.planes, grid.rows, grid.cols,
                             grid.depth};
    if (brg_grid_count(output) > BRG_MAX_VALUES) {
        return BRG_FAIL(BRG_INVALID, "non-local means takes at most %zu unknowns",
                        BRG_MAX_VALUES / brg_max(l->offset_count, 1));
    }
    l->transform =
        (brg_operator){.input = grid,
                       .output = output,
                       .frame = brg_whole_volume(grid),
                       .forward = forward,
                       .adjoint = adjoint,
                       .spectrum = brg_unit_spectrum, /* I - W is at most 2, and is halved */
                       .column = column,
                       .column_capacity = 2 * brg_max(l->offset_count, 1)};
    l->denoiser = (brg_denoiser){filter, grid};
    l->pool = pool;
    l->factors = BRG_NEW(arena, float, brg_grid_count(output));
    return brg_arena_status(arena);
}
