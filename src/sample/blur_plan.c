#include "sample/blur_plan.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

/* What is left of the kernel may be dropped once it sums to no more than the rounding that the
 * kernel suffers in float32 anyway. */
static const double NEGLIGIBLE = FLT_EPSILON;

static double absolute_sum(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += fabs(values[i]);
    }
    return sum;
}

/* Appends the values above `least` in size, times `factor`, to the list at *next. */
static brg_taps collect(brg_tap **next, const double *values, size_t count, size_t step,
                        double factor, double least) {
    brg_taps taps = {*next, 0};
    for (size_t i = 0; i < count; i++) {
        if (fabs(values[i * step]) > least) {
            (*next)[taps.count++] = (brg_tap){(int32_t)i, (float)(factor * values[i * step])};
        }
    }
    *next += taps.count;
    return taps;
}

/* One term for each row of the kernel, which suits a sparse or irregular one. */
static brg_status split_into_rows(brg_blur_plan *plan, brg_arena *arena,
                                  const brg_convolution *blur, double least) {
    const size_t rows = blur->y.taps;
    const size_t cols = blur->x.taps;
    brg_kernel_term *terms = BRG_NEW(arena, brg_kernel_term, rows);
    brg_tap *next = BRG_NEW(arena, brg_tap, (cols + 1) * rows);
    brg_tap *flat = BRG_NEW(arena, brg_tap, (rows * cols));
    size_t *flat_start = BRG_NEW(arena, size_t, rows + 1);
    BRG_TRY(brg_arena_status(arena));
    for (size_t row = 0; row < rows; row++) {
        const brg_taps across = collect(&next, blur->kernel + row * cols, cols, 1, 1, least);
        for (size_t t = 0; t < across.count; t++) {
            flat[flat_start[row] + t] =
                (brg_tap){(int32_t)(row * plan->stride + (size_t)across.tap[t].offset * plan->step),
                          across.tap[t].weight};
        }
        flat_start[row + 1] = flat_start[row] + across.count;
        if (across.count > 0) {
            *next = (brg_tap){(int32_t)row, 1};
            terms[plan->term_count++] = (brg_kernel_term){{next++, 1}, across};
        }
    }
    plan->terms = terms;
    plan->flat = flat;
    plan->flat_start = flat_start;
    return BRG_OK;
}

/* Gaussian elimination with full pivoting peels off separable terms: one for a box or a Gaussian,
 * a few for other smooth kernels. They replace the rows if they need fewer operations. */
static brg_status try_separable_terms(brg_blur_plan *plan, brg_arena *arena,
                                      const brg_convolution *blur, double negligible) {
    const size_t rows = blur->y.taps;
    const size_t cols = blur->x.taps;
    const size_t taps = rows * cols;
    const size_t most = plan->flat_start[rows] / (2 * rows + cols);
    brg_kernel_term *terms = BRG_NEW(arena, brg_kernel_term, most);
    brg_tap *next = BRG_NEW(arena, brg_tap, (rows + cols) * most);
    double *rest = BRG_NEW(arena, double, taps);
    double *pivot_row = BRG_NEW(arena, double, cols);
    BRG_TRY(brg_arena_status(arena));
    memcpy(rest, blur->kernel, taps * sizeof *rest);
    const double least = 0.5 * negligible / (double)taps;
    for (size_t count = 1; count <= most; count++) {
        size_t pivot = 0;
        for (size_t i = 0; i < taps; i++) {
            pivot = fabs(rest[i]) > fabs(rest[pivot]) ? i : pivot;
        }
        const double inverse = 1 / rest[pivot];
        memcpy(pivot_row, rest + pivot - pivot % cols, cols * sizeof *rest);
        terms[count - 1].down = collect(&next, rest + pivot % cols, rows, cols, inverse, least);
        terms[count - 1].across = collect(&next, pivot_row, cols, 1, 1, least);
        for (size_t row = 0; row < rows; row++) {
            const double factor = rest[row * cols + pivot % cols] * inverse;
            for (size_t col = 0; col < cols; col++) {
                rest[row * cols + col] -= factor * pivot_row[col];
            }
        }
        if (absolute_sum(rest, taps) <= negligible) {
            plan->terms = terms;
            plan->term_count = count;
            plan->flat = NULL;
            break;
        }
    }
    return BRG_OK;
}

static void note_cell(brg_appearances *found, size_t pixel, size_t cell) {
    brg_appearance *last = found->count > 0 ? &found->at[found->count - 1] : NULL;
    if (last && last->step > 0 && pixel == last->pixel + last->count &&
        cell == last->cell + last->count) {
        last->count++;
    } else if (last && (last->step < 0 || last->count == 1) && pixel + 1 == last->pixel &&
               cell == last->cell + 1) {
        *last = (brg_appearance){pixel, cell, last->count + 1, -1};
    } else {
        assert(found->count < sizeof found->at / sizeof *found->at);
        found->at[found->count++] = (brg_appearance){pixel, cell, 1, 1};
    }
}

brg_appearances brg_appearances_of(const brg_convolution_axis *axis, size_t first, size_t count) {
    const size_t cells = axis->data + axis->taps - 1;
    brg_appearances found = {0};
    for (size_t cell = 0; cell < cells; cell++) {
        const size_t pixel = (size_t)axis->source[cell] - first;
        if (axis->source[cell] >= 0 && pixel < count) {
            note_cell(&found, pixel, cell);
        }
        /* Away from the edges a pixel is within the kernel's length of its cell. */
        if (cell + 1 >= axis->taps && cell + 1 < first) {
            cell = first - 1;
        } else if (cell >= first + count + axis->taps && cell + axis->taps < cells) {
            cell = cells - axis->taps;
        }
    }
    return found;
}

size_t brg_blur_plan_place(const brg_blur_plan *plan, const brg_convolution *blur, size_t index) {
    const size_t line = index / blur->x.data;
    return (size_t)brg_blur_row_start(plan, line / blur->y.data, (ptrdiff_t)(line % blur->y.data)) +
           index % blur->x.data + blur->x.taps - 1;
}

/* For a plan whose residual is laid out. */
static brg_status take_kernel(brg_blur_plan *plan, brg_arena *arena, const brg_convolution *blur) {
    brg_appearances *rows = BRG_NEW(arena, brg_appearances, blur->y.pixels);
    BRG_TRY(brg_arena_status(arena));
    for (size_t row = 0; row < blur->y.pixels; row++) {
        rows[row] = brg_appearances_of(&blur->y, row, 1);
    }
    plan->rows = rows;
    plan->kernel_rows = blur->y.taps;
    plan->data_rows = blur->y.data;
    const size_t taps = blur->y.taps * blur->x.taps;
    const double negligible = NEGLIGIBLE * absolute_sum(blur->kernel, taps);
    BRG_TRY(split_into_rows(plan, arena, blur, negligible / (double)taps));
    return try_separable_terms(plan, arena, blur, negligible);
}

static size_t padded_length(const brg_convolution_axis *axis) {
    return axis->data + 2 * (axis->taps - 1) + BRG_FILTER_BLOCK;
}

brg_status brg_blur_plan_init(brg_blur_plan *plan, brg_arena *arena, const brg_model *model,
                              bool both_ways) {
    const brg_convolution *blur = model->op->convolution;
    const brg_grid data = model->op->output;
    /* An odd stride spreads a column of the residual over the sets of the cache. */
    const size_t stride = padded_length(&blur->x) | 1;
    const bool has_columns = both_ways && blur->y.pixels > 1;
    *plan =
        (brg_blur_plan){.origin = has_columns ? (blur->y.taps - 1) * stride : 0,
                        .plane_size = (has_columns ? padded_length(&blur->y) : data.rows) * stride,
                        .stride = stride,
                        .step = 1};
    float *weights = BRG_NEW(arena, float, (data.planes * plan->plane_size));
    BRG_TRY(brg_arena_status(arena));
    for (size_t start = 0; start < brg_grid_count(data); start += data.cols) {
        float *row = weights + brg_blur_plan_place(plan, blur, start);
        for (size_t i = 0; i < data.cols; i++) {
            row[i] = (float)model->noise.weights[start + i];
        }
    }
    plan->weights = weights;
    return take_kernel(plan, arena, blur);
}

brg_status brg_blur_plan_turn(brg_blur_plan *plan, brg_convolution *blur, brg_arena *arena) {
    double *kernel = BRG_NEW(arena, double, brg_tap_count(blur));
    BRG_TRY(brg_arena_status(arena));
    for (size_t i = 0; i < brg_tap_count(blur); i++) {
        kernel[i % blur->x.taps * blur->y.taps + i / blur->x.taps] = blur->kernel[i];
    }
    *plan = (brg_blur_plan){.origin = blur->x.taps - 1,
                            .plane_size = plan->plane_size,
                            .stride = 1,
                            .step = plan->stride,
                            .weights = plan->weights};
    *blur = (brg_convolution){blur->z, blur->x, blur->y, kernel, blur->boundary};
    return take_kernel(plan, arena, blur);
}
