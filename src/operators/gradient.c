#include "core/spans.h"
#include "kernels/linear.h"
#include "operators/operator.h"

#include <string.h>

typedef struct gradient {
    brg_operator op;
    brg_pool *pool;
    const brg_linear_kernels *kernels;
} gradient;

typedef struct task {
    const gradient *g;
    const double *from;
    double *to;
} task;

static double forward_rows(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const brg_grid grid = t->g->op.input;
    for (size_t line = start; line < start + count; line++) {
        const double *row = t->from + line * grid.cols;
        double *along_x = t->to + line * grid.cols;
        t->g->kernels->combine(1, row + 1, -1, row, along_x, grid.cols - 1);
        along_x[grid.cols - 1] = 0;
        if (grid.rows > 1) {
            const double *below = (line + 1) % grid.rows ? row + grid.cols : row;
            t->g->kernels->combine(1, below, -1, row, along_x + brg_grid_count(grid), grid.cols);
        }
    }
    return 0;
}

static double adjoint_rows(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const brg_grid grid = t->g->op.input;
    for (size_t line = start; line < start + count; line++) {
        const double *along_x = t->from + line * grid.cols;
        double *row = t->to + line * grid.cols;
        if (grid.rows > 1) {
            const double *along_y = along_x + brg_grid_count(grid);
            const bool first = line % grid.rows == 0;
            const bool last = (line + 1) % grid.rows == 0;
            t->g->kernels->combine(first ? 0 : 1, first ? along_y : along_y - grid.cols,
                                   last ? 0 : -1, along_y, row, grid.cols);
        } else {
            memset(row, 0, grid.cols * sizeof *row);
        }
        t->g->kernels->add_divergence(along_x, row, grid.cols);
    }
    return 0;
}

static brg_status by_rows(brg_span_task rows, task t) {
    const brg_grid grid = t.g->op.input;
    brg_run_spans(t.g->pool, grid.planes * grid.rows, grid.cols, rows, &t);
    return BRG_OK;
}

static brg_status forward(const brg_operator *self, const double *input, double *output) {
    return by_rows(forward_rows, (task){(const gradient *)self, input, output});
}

static brg_status adjoint(const brg_operator *self, const double *output, double *input) {
    return by_rows(adjoint_rows, (task){(const gradient *)self, output, input});
}

static double spectrum(const brg_operator *self, double laplacian) {
    (void)self;
    return laplacian;
}

/* The differences along one axis that hold a pixel, where `at` is the pixel's own. */
static size_t differences(size_t at, size_t step, size_t place, size_t length, brg_entry *entries) {
    size_t count = 0;
    if (place > 0) {
        entries[count++] = (brg_entry){(uint32_t)(at - step), 1};
    }
    if (place + 1 < length) {
        entries[count++] = (brg_entry){(uint32_t)at, -1};
    }
    return count;
}

static size_t column(const brg_operator *self, size_t index, brg_entry *entries) {
    const brg_grid grid = self->input;
    const size_t count = differences(index, 1, index % grid.cols, grid.cols, entries);
    return count + differences(brg_grid_count(grid) + index, grid.cols,
                               index / grid.cols % grid.rows, grid.rows, entries + count);
}

brg_status brg_gradient_new(brg_arena *arena, brg_pool *pool, brg_grid image,
                            const brg_operator **op) {
    gradient *g = BRG_NEW(arena, gradient, 1);
    if (!g) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    const size_t axes = image.rows > 1 ? 2 : 1;
    *g = (gradient){.op = {.input = image,
                           .output = {axes * image.planes, image.rows, image.cols},
                           .frame = {0, 0, image.rows, image.cols},
                           .forward = forward,
                           .adjoint = adjoint,
                           .spectrum = spectrum,
                           .column = column,
                           .column_capacity = 2 * axes},
                    .pool = pool,
                    .kernels = brg_linear_kernels_for(brg_isa_best())};
    *op = &g->op;
    return BRG_OK;
}
