#include "kernels/gibbs_blur.h"

#include "kernels/vector.h"

#include <string.h>

enum { BLOCK = BRG_FILTER_BLOCK };

/* How far apart a source's values lie for successive taps, and for successive sums. */
typedef struct pitch {
    ptrdiff_t tap, sum;
} pitch;

INLINE void filter_block(vec sums[BLOCK], const vec *source, brg_taps taps, pitch by) {
    for (size_t t = 0; t < taps.count; t++) {
        const vec *at = opaque(source + by.tap * taps.tap[t].offset);
        const vec weight = splat(taps.tap[t].weight);
        for (ptrdiff_t i = 0; i < BLOCK; i++) {
            sums[i] += weight * at[i * by.sum];
        }
    }
}

/* Writes whole blocks. */
INLINE void filter(vec *out, size_t count, bool add, const vec *source, brg_taps taps, pitch by) {
    for (size_t start = 0; start < count; start += BLOCK) {
        vec sums[BLOCK];
        for (size_t i = 0; i < BLOCK; i++) {
            sums[i] = add ? out[start + i] : splat(0);
        }
        filter_block(sums, source + (ptrdiff_t)start * by.sum, taps, by);
        for (size_t i = 0; i < BLOCK; i++) {
            out[start + i] = sums[i];
        }
    }
}

/* One appearance of a run in the extended image, and the kernel rows whose data exist. */
typedef struct patch {
    ptrdiff_t corner; /* where its leftmost cell meets tap (0, 0), perhaps above the residual */
    size_t count, first_row, end_row;
    brg_appearance cols;
} patch;

INLINE patch patch_at(const brg_blur_access *access, size_t index) {
    const brg_blur_plan *plan = access->plan;
    const size_t row_cell = plan->rows[access->run.row].at[index / access->cols->count].cell;
    const brg_appearance *cols = &access->cols->at[index % access->cols->count];
    const ptrdiff_t top = (ptrdiff_t)row_cell - (ptrdiff_t)plan->kernel_rows + 1;
    const size_t left = cols->step > 0 ? cols->cell : cols->cell + 1 - cols->count;
    return (patch){.corner = brg_blur_row_start(plan, access->run.plane, top) +
                             (ptrdiff_t)(left * plan->step),
                   .count = cols->count,
                   .cols = *cols,
                   .first_row = top < 0 ? (size_t)-top : 0,
                   .end_row = brg_min(plan->kernel_rows, plan->data_rows - (size_t)top)};
}

INLINE brg_taps taps_within(brg_taps taps, ptrdiff_t first, ptrdiff_t end) {
    while (taps.count > 0 && taps.tap[0].offset < first) {
        taps.tap++;
        taps.count--;
    }
    while (taps.count > 0 && taps.tap[taps.count - 1].offset >= end) {
        taps.count--;
    }
    return taps;
}

INLINE size_t last_offset(brg_taps taps) {
    return (size_t)taps.tap[taps.count - 1].offset;
}

/* `step` is the plan's, so that it can be a constant. */
INLINE void correlate_patch(const brg_blur_access *access, patch p, vec *cells, ptrdiff_t step) {
    const brg_blur_plan *plan = access->plan;
    const vec *corner = (const vec *)access->residual + p.corner;
    if (plan->flat) {
        const size_t start = plan->flat_start[p.first_row];
        const brg_taps taps = {plan->flat + start, plan->flat_start[p.end_row] - start};
        filter(cells, p.count, false, corner, taps, (pitch){1, step});
        return;
    }
    vec *line = cells + p.count + BLOCK;
    for (size_t t = 0; t < plan->term_count; t++) {
        const brg_kernel_term *term = &plan->terms[t];
        const brg_taps down = taps_within(term->down, (ptrdiff_t)p.first_row, (ptrdiff_t)p.end_row);
        filter(line, p.count + last_offset(term->across), false, corner, down,
               (pitch){(ptrdiff_t)plan->stride, step});
        filter(cells, p.count, t > 0, line, term->across, (pitch){1, 1});
    }
}

/* `cells` has a block of zeros on either side. */
INLINE void subtract_patch(const brg_blur_access *access, patch p, const vec *cells,
                           ptrdiff_t step) {
    const brg_blur_plan *plan = access->plan;
    for (size_t t = 0; t < plan->term_count; t++) {
        const brg_taps across = plan->terms[t].across;
        const brg_taps down =
            taps_within(plan->terms[t].down, (ptrdiff_t)p.first_row, (ptrdiff_t)p.end_row);
        const size_t end = down.count > 0 ? p.count + last_offset(across) : 0;
        for (size_t start = (size_t)across.tap[0].offset; start < end; start += BLOCK) {
            const ptrdiff_t first = (ptrdiff_t)start + 1 - (ptrdiff_t)p.count;
            vec sums[BLOCK] = {0};
            filter_block(sums, cells + start,
                         taps_within(across, first, (ptrdiff_t)(start + BLOCK)), (pitch){-1, 1});
            for (size_t r = 0; r < down.count; r++) {
                const ptrdiff_t at = p.corner + down.tap[r].offset * (ptrdiff_t)plan->stride +
                                     (ptrdiff_t)start * step;
                vec *residual = opaque((vec *)access->residual + at);
                const float *weights = opaque(plan->weights + at);
                const vec factor = splat(down.tap[r].weight);
                for (ptrdiff_t i = 0; i < BLOCK; i++) { /* past the end the sums are zero */
                    residual[i * step] -= factor * (weights[i * step] * sums[i]);
                }
            }
        }
    }
}

/* The run's pixel at the i-th cell from the left. */
INLINE size_t pixel_at(const brg_appearance *cols, size_t i) {
    return cols->pixel + (cols->step > 0 ? i : cols->count - 1 - i);
}

/* A run appears once for each pair of a row's and a column's appearance. */
INLINE size_t patch_count(const brg_blur_access *access) {
    return access->plan->rows[access->run.row].count * access->cols->count;
}

static void correlate(const brg_blur_access *access, float *force_values) {
    vec *force = (vec *)force_values;
    vec *cells = (vec *)access->scratch;
    memset(force, 0, access->run.count * sizeof *force);
    for (size_t k = 0; k < patch_count(access); k++) {
        const patch p = patch_at(access, k);
        if (access->plan->step == 1) {
            correlate_patch(access, p, cells, 1);
        } else {
            correlate_patch(access, p, cells, (ptrdiff_t)access->plan->step);
        }
        for (size_t i = 0; i < p.count; i++) {
            force[pixel_at(&p.cols, i)] += cells[i];
        }
    }
}

static void subtract(const brg_blur_access *access, const float *change) {
    vec *cells = (vec *)access->scratch + BLOCK;
    for (size_t k = 0; k < patch_count(access); k++) {
        const patch p = patch_at(access, k);
        for (size_t i = 0; i < BLOCK; i++) {
            (cells - BLOCK)[i] = cells[p.count + i] = splat(0);
        }
        for (size_t i = 0; i < p.count; i++) {
            cells[i] = ((const vec *)change)[pixel_at(&p.cols, i)];
        }
        if (access->plan->step == 1) {
            subtract_patch(access, p, cells, 1);
        } else {
            subtract_patch(access, p, cells, (ptrdiff_t)access->plan->step);
        }
    }
}

static void prefetch(const brg_blur_access *access) {
    const patch p = patch_at(access, 0);
    const size_t row = (p.end_row - 1) * access->plan->stride;
    prefetch_vectors((const vec *)access->residual + (p.corner + (ptrdiff_t)row), p.count + BLOCK);
}

static void clear(const brg_blur_access *access) {
    const brg_blur_plan *plan = access->plan;
    size_t reach = 0;
    for (size_t t = 0; t < plan->term_count; t++) {
        reach = brg_max(reach, last_offset(plan->terms[t].across));
    }
    for (size_t k = 0; k < patch_count(access); k++) {
        const patch p = patch_at(access, k);
        for (size_t row = p.first_row; row < p.end_row; row++) {
            vec *start = (vec *)access->residual + (p.corner + (ptrdiff_t)(row * plan->stride));
            memset(start, 0, (p.count + reach) * sizeof *start);
        }
    }
}

static void add_misfit(const float *residual, const float *weights, size_t count, double *totals) {
    const vec *values = (const vec *)residual;
    vec sum = {0};
    for (size_t i = 0; i < count; i++) {
        sum += values[i] * (weights[i] > 0 ? 1 / weights[i] : 0) * values[i];
    }
    add_lanes(totals, sum);
}

BRG_DEFINE_KERNELS(brg_gibbs_blur_kernels) = {correlate, subtract, prefetch, clear, add_misfit};
