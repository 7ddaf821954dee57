#include "operators/fourier.h"

#include "core/error.h"
#include "core/spans.h"
#include "kernels/linear.h"

#include <fftw3.h>
#include <pthread.h>
#include <string.h>

/* Rows are transformed in blocks and stored transposed, so that FFTW only meets contiguous runs. */
enum { BLOCK_ROWS = 8, BAND_VALUES = 512, CACHE_LINE_DOUBLES = 8 };
enum { ROW_FORWARD, ROW_INVERSE, LINE_FORWARD, LINE_INVERSE, PLAN_COUNT };

struct brg_fourier {
    brg_grid grid;
    brg_pool *pool;
    const brg_linear_kernels *kernels;
    size_t lines, blocks, band_lines; /* blocks of rows in a plane; lines in a band */
    size_t line_stride, block_stride; /* in complex values */
    size_t row_size, band_size, scratch_size;
    double *half_done[BRG_CHANNELS]; /* transformed along x only */
    double *scratch;                 /* for each worker: a row and a block, or the bands */
    fftw_plan plans[PLAN_COUNT];
};

size_t brg_fourier_length(size_t least) {
    static const size_t odd_parts[] = {1, 3, 5, 7, 9, 15, 25};
    size_t best = (size_t)-1;
    for (size_t i = 0; i < sizeof odd_parts / sizeof *odd_parts; i++) {
        size_t length = odd_parts[i];
        while (length < least) {
            length *= 2;
        }
        best = brg_min(best, length);
    }
    return best;
}

/* FFTW's planner is not thread-safe, and a forked child must not find it locked or half-changed. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

static void lock_planner(void) {
    pthread_mutex_lock(&planner);
}

static void unlock_planner(void) {
    pthread_mutex_unlock(&planner);
}

static void guard_forks(void) {
    pthread_atfork(lock_planner, unlock_planner, unlock_planner);
}

static void destroy_plans(void *fourier) {
    brg_fourier *f = fourier;
    lock_planner();
    for (size_t i = 0; i < PLAN_COUNT; i++) {
        fftw_destroy_plan(f->plans[i]);
    }
    unlock_planner();
}

static fftw_complex *as_complex(double *values) {
    return (fftw_complex *)values;
}

/* ESTIMATE picks the same algorithm in every run, and so gives the same bits. */
static void make_plans(brg_fourier *f) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    const int rows = (int)f->grid.rows;
    const int cols = (int)f->grid.cols;
    fftw_complex *a = as_complex(f->scratch);
    fftw_complex *b = as_complex(f->half_done[0]);
    const unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
    lock_planner();
    f->plans[ROW_FORWARD] = fftw_plan_dft_r2c_1d(cols, f->scratch, b, flags);
    f->plans[ROW_INVERSE] = fftw_plan_dft_c2r_1d(cols, b, f->scratch, flags);
    f->plans[LINE_FORWARD] = fftw_plan_dft_1d(rows, b, a, FFTW_FORWARD, flags);
    f->plans[LINE_INVERSE] = fftw_plan_dft_1d(rows, a, b, FFTW_BACKWARD, flags);
    unlock_planner();
}

/* An odd number of cache lines, so that strided accesses spread over the cache's sets. */
static size_t padded(size_t doubles) {
    return (brg_divide_up(doubles, CACHE_LINE_DOUBLES) | 1) * CACHE_LINE_DOUBLES;
}

brg_status brg_fourier_new(brg_arena *arena, brg_pool *pool, brg_grid grid,
                           const brg_fourier **fourier) {
    brg_fourier *f = BRG_NEW(arena, brg_fourier, 1);
    if (!f) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    *f =
        (brg_fourier){.grid = grid,
                      .pool = pool,
                      .kernels = brg_linear_kernels_for(brg_isa_best()),
                      .lines = grid.cols / 2 + 1,
                      .blocks = brg_divide_up(grid.rows, BLOCK_ROWS),
                      .band_lines = brg_divide_up(BAND_VALUES, grid.rows),
                      .line_stride = grid.rows > BLOCK_ROWS ? padded(2 * grid.rows) / 2 : grid.rows,
                      .row_size = padded(grid.cols)};
    f->block_stride = padded(2 * f->lines) / 2;
    f->band_size = padded(2 * f->band_lines * grid.rows);
    f->scratch_size = brg_max(f->row_size + 2 * brg_min(grid.rows, BLOCK_ROWS) * f->block_stride,
                              BRG_CHANNELS * f->band_size);
    for (size_t c = 0; c < BRG_CHANNELS; c++) {
        f->half_done[c] = BRG_NEW(arena, double, 2 * grid.planes * f->lines * f->line_stride);
    }
    f->scratch = BRG_NEW(arena, double, brg_pool_size(pool) * f->scratch_size);
    if (!f->scratch) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    make_plans(f);
    brg_arena_defer(arena, destroy_plans, f);
    *fourier = f;
    return brg_arena_status(arena);
}

brg_grid brg_fourier_grid(const brg_fourier *fourier) {
    return fourier->grid;
}

typedef struct pass {
    const brg_fourier *f;
    const brg_filter *filter;
    size_t read, written; /* how many channels */
} pass;

static double *line_of(const brg_fourier *f, size_t channel, size_t plane, size_t line) {
    return f->half_done[channel] + 2 * (plane * f->lines + line) * f->line_stride;
}

/* Adds up the inputs that cross a row, and says whether any does. */
static bool gather_row(const pass *p, size_t channel, size_t plane, size_t row, double *values) {
    const brg_grid grid = p->f->grid;
    bool found = false;
    for (size_t i = 0; i < BRG_MAX_PATCHES && p->filter->inputs[i].values; i++) {
        const brg_input_patch *patch = &p->filter->inputs[i];
        const brg_window w = patch->window;
        const size_t inner = row >= w.top ? row - w.top : row + grid.rows - w.top;
        if (patch->channel != channel || inner >= w.rows) {
            continue;
        }
        if (!found) {
            memset(values, 0, grid.cols * sizeof *values);
        }
        found = true;
        const double *from = patch->values + (plane * w.rows + inner) * w.cols;
        const size_t unwrapped = brg_min(w.cols, grid.cols - w.left);
        p->f->kernels->combine(1, from, 1, values + w.left, values + w.left, unwrapped);
        p->f->kernels->combine(1, from + unwrapped, 1, values, values, w.cols - unwrapped);
    }
    return found;
}

/* Transforms a row back, if any output crosses it. */
static void scatter_row(const pass *p, size_t channel, size_t plane, size_t row, double *spectrum,
                        double *values) {
    bool found = false;
    for (size_t i = 0; i < BRG_MAX_PATCHES && p->filter->outputs[i].values; i++) {
        const brg_output_patch *patch = &p->filter->outputs[i];
        const brg_window w = patch->window;
        if (patch->channel != channel || row < w.top || row >= w.top + w.rows) {
            continue;
        }
        if (!found) {
            fftw_execute_dft_c2r(p->f->plans[ROW_INVERSE], as_complex(spectrum), values);
        }
        found = true;
        memcpy(patch->values + (plane * w.rows + row - w.top) * w.cols, values + w.left,
               w.cols * sizeof *values);
    }
}

typedef struct block {
    size_t plane, top, rows;
    double *row, *spectra;
} block;

static block block_at(const brg_fourier *f, size_t index, size_t worker) {
    const size_t top = index % f->blocks * BLOCK_ROWS;
    double *scratch = f->scratch + worker * f->scratch_size;
    return (block){index / f->blocks, top, brg_min(BLOCK_ROWS, f->grid.rows - top), scratch,
                   scratch + f->row_size};
}

static double forward_rows(const void *context, size_t start, size_t count, size_t worker) {
    const pass *p = context;
    const brg_fourier *f = p->f;
    for (size_t index = start; index < start + count; index++) {
        const block b = block_at(f, index, worker);
        for (size_t c = 0; c < p->read; c++) {
            for (size_t i = 0; i < b.rows; i++) {
                double *spectrum = b.spectra + 2 * i * f->block_stride;
                if (gather_row(p, c, b.plane, b.top + i, b.row)) {
                    fftw_execute_dft_r2c(f->plans[ROW_FORWARD], b.row, as_complex(spectrum));
                } else {
                    memset(spectrum, 0, 2 * f->lines * sizeof *spectrum);
                }
            }
            f->kernels->transpose(b.spectra, f->block_stride, line_of(f, c, b.plane, 0) + 2 * b.top,
                                  f->line_stride, b.rows, f->lines);
        }
    }
    return 0;
}

static double inverse_rows(const void *context, size_t start, size_t count, size_t worker) {
    const pass *p = context;
    const brg_fourier *f = p->f;
    for (size_t index = start; index < start + count; index++) {
        const block b = block_at(f, index, worker);
        for (size_t c = 0; c < p->written; c++) {
            f->kernels->transpose(line_of(f, c, b.plane, 0) + 2 * b.top, f->line_stride, b.spectra,
                                  f->block_stride, f->lines, b.rows);
            for (size_t i = 0; i < b.rows; i++) {
                scatter_row(p, c, b.plane, b.top + i, b.spectra + 2 * i * f->block_stride, b.row);
            }
        }
    }
    return 0;
}

static void transform_lines(const brg_fourier *f, int plan, double *from, size_t from_stride,
                            double *to, size_t to_stride, size_t count) {
    if (f->grid.rows == 1) {
        memcpy(to, from, 2 * count * sizeof *to);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        fftw_execute_dft(f->plans[plan], as_complex(from + 2 * i * from_stride),
                         as_complex(to + 2 * i * to_stride));
    }
}

static double filter_band(const pass *p, size_t plane, size_t line, size_t lines, size_t worker) {
    const brg_fourier *f = p->f;
    const size_t rows = f->grid.rows;
    brg_band band = {.plane = plane, .start = line * rows, .count = lines * rows};
    for (size_t c = 0; c < BRG_CHANNELS; c++) {
        band.channel[c] = f->scratch + worker * f->scratch_size + c * f->band_size;
        if (c < p->read) {
            transform_lines(f, LINE_FORWARD, line_of(f, c, plane, line), f->line_stride,
                            band.channel[c], rows, lines);
        } else if (c < p->written) {
            memset(band.channel[c], 0, 2 * band.count * sizeof(double));
        }
    }
    const double sum = p->filter->apply(p->filter->context, &band);
    for (size_t c = 0; c < p->written; c++) {
        transform_lines(f, LINE_INVERSE, band.channel[c], rows, line_of(f, c, plane, line),
                        f->line_stride, lines);
    }
    return sum;
}

static double filter_lines(const void *context, size_t start, size_t count, size_t worker) {
    const pass *p = context;
    const brg_fourier *f = p->f;
    const size_t mirrored_end = (f->grid.cols + 1) / 2;
    double sum = 0;
    for (size_t index = start, lines; index < start + count; index += lines) {
        const size_t line = index % f->lines;
        const bool mirrored = line > 0 && line < mirrored_end;
        lines = brg_min(mirrored ? brg_min(f->band_lines, mirrored_end - line) : 1,
                        start + count - index);
        sum += (mirrored ? 2 : 1) * filter_band(p, index / f->lines, line, lines, worker);
    }
    return sum;
}

double brg_fourier_filter(const brg_fourier *fourier, const brg_filter *filter) {
    const brg_fourier *f = fourier;
    pass p = {.f = f, .filter = filter};
    for (size_t i = 0; i < BRG_MAX_PATCHES; i++) {
        p.read = brg_max(p.read, filter->inputs[i].values ? filter->inputs[i].channel + 1 : 0);
        p.written =
            brg_max(p.written, filter->outputs[i].values ? filter->outputs[i].channel + 1 : 0);
    }
    const size_t blocks = filter->planes * f->blocks;
    const size_t block_size = brg_min(BLOCK_ROWS, f->grid.rows) * f->grid.cols;
    if (p.read > 0) {
        brg_run_spans(f->pool, blocks, block_size, forward_rows, &p);
    }
    const double sum =
        brg_run_spans(f->pool, filter->planes * f->lines, 2 * f->grid.rows, filter_lines, &p);
    if (p.written > 0) {
        brg_run_spans(f->pool, blocks, block_size, inverse_rows, &p);
    }
    return sum;
}
