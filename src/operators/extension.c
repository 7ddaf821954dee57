/* Continuing an image past its edges. */
#include "core/spans.h"
#include "operators/operator.h"

#include <string.h>

typedef struct task {
    const brg_convolution *convolution;
    const double *from;
    double *to;
} task;

/* The cells of an axis: those from `first` to `end` are the pixels themselves. */
typedef struct layout {
    size_t first, end, cells;
} layout;

static layout layout_of(const brg_convolution_axis *axis) {
    const size_t cells = axis->data + axis->taps - 1;
    const size_t first = axis->pixels == cells ? 0 : axis->taps - 1 - axis->origin;
    return (layout){first, first + axis->pixels, cells};
}

/* Steps through the cells that are not pixels. Start with `cell` = 0. */
static size_t skip_pixels(layout l, size_t cell) {
    return cell == l.first ? l.end : cell;
}

static double extend_rows(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const brg_convolution *c = t->convolution;
    const layout x = layout_of(&c->x);
    const layout y = layout_of(&c->y);
    for (size_t line = start; line < start + count; line++) {
        double *cells = t->to + line * x.cells;
        const ptrdiff_t source = c->y.source[line % y.cells];
        if (source < 0) {
            memset(cells, 0, x.cells * sizeof *cells);
            continue;
        }
        const double *row = t->from + (line / y.cells * c->y.pixels + (size_t)source) * c->x.pixels;
        memcpy(cells + x.first, row, c->x.pixels * sizeof *row);
        for (size_t i = skip_pixels(x, 0); i < x.cells; i = skip_pixels(x, i + 1)) {
            cells[i] = c->x.source[i] < 0 ? 0 : row[c->x.source[i]];
        }
    }
    return 0;
}

void brg_extend(brg_pool *pool, const brg_convolution *convolution, size_t planes,
                const double *pixels, double *cells) {
    const task t = {convolution, pixels, cells};
    brg_run_spans(pool, planes * layout_of(&convolution->y).cells, layout_of(&convolution->x).cells,
                  extend_rows, &t);
}

static void add_row(const brg_convolution_axis *axis, const double *restrict cells,
                    double *restrict row) {
    const layout x = layout_of(axis);
    for (size_t i = 0; i < axis->pixels; i++) {
        row[i] += cells[x.first + i];
    }
    for (size_t i = skip_pixels(x, 0); i < x.cells; i = skip_pixels(x, i + 1)) {
        if (axis->source[i] >= 0) {
            row[axis->source[i]] += cells[i];
        }
    }
}

static double fold_rows(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const brg_convolution *c = t->convolution;
    const size_t width = layout_of(&c->x).cells;
    const layout y = layout_of(&c->y);
    for (size_t line = start; line < start + count; line++) {
        const size_t pixel = line % c->y.pixels;
        const double *plane = t->from + line / c->y.pixels * y.cells * width;
        double *row = t->to + line * c->x.pixels;
        memset(row, 0, c->x.pixels * sizeof *row);
        add_row(&c->x, plane + (y.first + pixel) * width, row);
        for (size_t i = skip_pixels(y, 0); i < y.cells; i = skip_pixels(y, i + 1)) {
            if (c->y.source[i] == (ptrdiff_t)pixel) {
                add_row(&c->x, plane + i * width, row);
            }
        }
    }
    return 0;
}

void brg_fold(brg_pool *pool, const brg_convolution *convolution, size_t planes,
              const double *cells, double *pixels) {
    const task t = {convolution, cells, pixels};
    brg_run_spans(pool, planes * convolution->y.pixels, convolution->x.pixels, fold_rows, &t);
}
