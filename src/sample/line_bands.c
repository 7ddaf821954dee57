#include "sample/line_bands.h"

#include <string.h>

/* Most rows repeat the one before, or under downsampling one a few before, and share its bands. */
enum { LONGEST_PERIOD = 8 };

typedef struct finder {
    const brg_line_view *view;
    brg_run *run;
    size_t *kinds; /* of the data's rows: equal only where their weights are */
    double **bands;
    size_t *distinct; /* the rows that have bands of their own */
    double *scratch;
    size_t scratch_size;
} finder;

static size_t padded_cols(const brg_line_view *v) {
    return v->blur.x.data + 2 * (v->blur.x.taps - 1);
}

static const float *weights_of(const brg_line_view *v, size_t line) {
    const size_t rows = v->plan.data_rows;
    return v->plan.weights + brg_blur_row_start(&v->plan, line / rows, (ptrdiff_t)(line % rows));
}

static bool weigh_alike(const brg_line_view *v, size_t line, size_t other) {
    const float *a = weights_of(v, line);
    const float *b = weights_of(v, other);
    size_t i = 0;
    while (i < padded_cols(v) && a[i * v->plan.step] == b[i * v->plan.step]) {
        i++;
    }
    return i == padded_cols(v);
}

static void sort_data_rows(const finder *f) {
    for (size_t line = 0; line < f->view->planes * f->view->plan.data_rows; line++) {
        size_t back = 1;
        while (back <= brg_min(line, LONGEST_PERIOD) && !weigh_alike(f->view, line, line - back)) {
            back++;
        }
        f->kinds[line] = back <= brg_min(line, LONGEST_PERIOD) ? f->kinds[line - back] : line;
    }
}

/* The row of data in which a cell meets a tap, through all planes, or SIZE_MAX. */
static size_t data_row(const brg_line_view *v, size_t line, size_t appearance, size_t tap) {
    const size_t cell = v->plan.rows[line % v->blur.y.pixels].at[appearance].cell;
    const size_t row = cell + tap + 1 - v->plan.kernel_rows;
    return row < v->plan.data_rows ? line / v->blur.y.pixels * v->plan.data_rows + row : SIZE_MAX;
}

static size_t appearances(const brg_line_view *v, size_t line) {
    return v->plan.rows[line % v->blur.y.pixels].count;
}

static bool are_seen_alike(const finder *f, size_t line, size_t other) {
    const brg_line_view *v = f->view;
    bool alike = appearances(v, line) == 1 && appearances(v, other) == 1;
    for (size_t tap = 0; alike && tap < v->plan.kernel_rows; tap++) {
        const size_t a = data_row(v, line, 0, tap);
        const size_t b = data_row(v, other, 0, tap);
        alike = a == SIZE_MAX || b == SIZE_MAX ? a == b : f->kinds[a] == f->kinds[b];
    }
    return alike;
}

/* Sums the weights down each column, times what the row gives there through both terms. False if
 * the terms share no datum. */
static bool sum_weights(const brg_line_view *v, size_t line, const brg_taps down[2], double *sums) {
    const size_t count = appearances(v, line);
    bool found = false;
    for (size_t i = 0; i < count * count * down[0].count; i++) {
        const brg_tap tap = down[0].tap[i / (count * count)];
        const size_t row = data_row(v, line, i % count, (size_t)tap.offset);
        for (size_t k = 0; row != SIZE_MAX && k < down[1].count; k++) {
            if (data_row(v, line, i / count % count, (size_t)down[1].tap[k].offset) != row) {
                continue;
            }
            const double factor = (double)tap.weight * down[1].tap[k].weight;
            const float *weights = weights_of(v, row);
            for (size_t col = 0; col < padded_cols(v); col++) {
                sums[col] = (found ? sums[col] : 0) + factor * weights[col * v->plan.step];
            }
            found = true;
        }
    }
    return found;
}

static size_t cell_count(const brg_line_view *v) {
    return v->blur.x.data + v->blur.x.taps - 1;
}

/* `lags` holds a row of cells for each distance. */
static void couple_cells(const brg_line_view *v, const brg_taps across[2], const double *sums,
                         double *restrict lags) {
    for (const brg_tap *a = across[0].tap; a < across[0].tap + across[0].count; a++) {
        for (const brg_tap *b = across[1].tap;
             b < across[1].tap + across[1].count && b->offset <= a->offset; b++) {
            const double factor = (double)a->weight * b->weight;
            double *lag = lags + (size_t)(a->offset - b->offset) * cell_count(v);
            for (size_t cell = 0; cell < cell_count(v); cell++) {
                lag[cell] += factor * sums[cell + (size_t)a->offset];
            }
        }
    }
}

static void fold_cells(const brg_line_view *v, const double *lags, double *bands) {
    const ptrdiff_t *source = v->blur.x.source;
    const size_t size = brg_band_size(v->reach);
    for (size_t lag = 0; lag < v->blur.x.taps; lag++) {
        for (size_t cell = 0; cell + lag < cell_count(v); cell++) {
            const ptrdiff_t a = source[cell];
            const ptrdiff_t b = source[cell + lag];
            const double value = lags[lag * cell_count(v) + cell];
            if (v->blur.boundary == BRG_BOUNDARY_PERIODIC) {
                bands[(size_t)a * size + lag] += value;
            } else if (a >= 0 && b >= 0) {
                const size_t first = brg_min((size_t)a, (size_t)b);
                bands[first * size + (size_t)(a + b) - 2 * first] +=
                    a == b && lag > 0 ? 2 * value : value;
            }
        }
    }
}

static void fill_row(void *context, size_t index, size_t worker) {
    const finder *f = context;
    const brg_line_view *v = f->view;
    const size_t line = f->distinct[index];
    const size_t terms = v->plan.term_count;
    double *sums = f->scratch + worker * f->scratch_size;
    double *lags = sums + padded_cols(v);
    memset(sums, 0, f->scratch_size * sizeof *sums);
    for (size_t i = 0; i < terms * terms && !brg_run_interrupted(f->run, worker); i++) {
        const brg_kernel_term a = v->plan.terms[i / terms];
        const brg_kernel_term b = v->plan.terms[i % terms];
        if (sum_weights(v, line, (brg_taps[]){a.down, b.down}, sums)) {
            couple_cells(v, (brg_taps[]){a.across, b.across}, sums, lags);
        }
    }
    fold_cells(v, lags, f->bands[line]);
}

/* Leaves in `owners` which of the distinct rows each one shares its bands with. */
static size_t find_distinct_rows(const finder *f, size_t *owners) {
    size_t count = 0;
    sort_data_rows(f);
    for (size_t line = 0; line < f->view->planes * f->view->blur.y.pixels; line++) {
        size_t back = 1;
        while (back <= brg_min(line, LONGEST_PERIOD) && !are_seen_alike(f, line, line - back)) {
            back++;
        }
        if (back <= brg_min(line, LONGEST_PERIOD)) {
            owners[line] = owners[line - back];
        } else {
            owners[line] = count;
            f->distinct[count++] = line;
        }
    }
    return count;
}

static brg_status find_bands(finder *f, brg_arena *arena, size_t *owners) {
    const brg_line_view *v = f->view;
    const size_t count = find_distinct_rows(f, owners);
    const size_t size = v->blur.x.pixels * brg_band_size(v->reach);
    double *all = BRG_NEW(arena, double, (count * size));
    BRG_TRY(brg_arena_status(arena));
    for (size_t line = 0; line < v->planes * v->blur.y.pixels; line++) {
        f->bands[line] = all + owners[line] * size;
    }
    brg_pool_run(f->run->pool, count, fill_row, f);
    return BRG_OK;
}

brg_status brg_find_line_bands(const brg_line_view *view, brg_arena *arena, brg_run *run,
                               const double *const **bands) {
    const size_t lines = view->planes * view->blur.y.pixels;
    finder f = {.view = view,
                .run = run,
                .bands = BRG_NEW(arena, double *, lines),
                .scratch_size = padded_cols(view) + view->blur.x.taps * cell_count(view)};
    BRG_TRY(brg_arena_status(arena));
    *bands = (const double *const *)f.bands;
    brg_arena scratch = {0};
    f.kinds = BRG_NEW(&scratch, size_t, lines);
    f.distinct = BRG_NEW(&scratch, size_t, lines);
    size_t *owners = BRG_NEW(&scratch, size_t, lines);
    f.scratch = BRG_NEW(&scratch, double, brg_pool_size(run->pool) * f.scratch_size);
    const brg_status status =
        f.scratch ? find_bands(&f, arena, owners) : BRG_OUT_OF_MEMORY(&scratch);
    brg_arena_free(&scratch);
    return status;
}
