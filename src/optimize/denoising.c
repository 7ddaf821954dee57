#include "optimize/denoising.h"

#include "optimize/variation.h"

enum { STRIP_PIXELS = 1 << 15, LEAST_STRIP_ROWS = 16, LEAST_SPACING = 3, MOST_ITERATIONS = 4000 };

/* What float32 may hide of the gap, as a share of the objective. */
static const double ROUNDING = 1e-6;

/* The iterations grow as the data's mean slope shrinks. Below this, FFTs are the faster way. */
static const double LEAST_SLOPE = 0.1;

/* The share of the data term's convexity that shortens the steps. All of it takes longer. */
static const double ACCELERATION = 0.3;

typedef struct denoiser {
    const brg_model *model;
    const brg_variation_kernels *kernels;
    brg_pool *pool;
    brg_grid grid;
    double unit; /* lambda sigma^2 */
    size_t strip_rows, strips;
    float *slopes[2], *change, *duals; /* all but the duals in that unit, so that no level or
                                          contrast of the data costs precision */
    float *first_probes;               /* one row for each strip */
    float *probes;                     /* two rows for each worker */
    brg_tv_sums *sums;                 /* two for each row */
    float primal_step, dual_step, momentum;
    double *image;
} denoiser;

static brg_tv_row row_at(const denoiser *n, size_t line) {
    brg_tv_row row = brg_variation_row(n->model, n->duals, line);
    row.slopes[0] = n->slopes[0] + line * row.count;
    row.slopes[1] = n->slopes[1] + line * row.count;
    return row;
}

static void move_row(const denoiser *n, size_t line, float *probe) {
    const brg_tv_row row = row_at(n, line);
    n->kernels->denoising_step(&row, n->primal_step, n->momentum, n->change + line * row.count,
                               probe);
}

static size_t end_of(const denoiser *n, size_t strip) {
    return brg_min((strip + 1) * n->strip_rows, n->grid.planes * n->grid.rows);
}

static size_t probe_size(const denoiser *n) {
    return brg_divide_up(n->grid.cols + 1, 16) * 16;
}

static void find_slopes(void *context, size_t strip, size_t worker) {
    (void)worker;
    const denoiser *n = context;
    const size_t cols = n->grid.cols;
    const double *steps = n->model->prior.transform->steps;
    const double scales[2] = {steps[0] / n->unit, steps[1] / n->unit};
    for (size_t line = strip * n->strip_rows; line < end_of(n, strip); line++) {
        const double *row = n->model->noise.data + line * cols;
        n->kernels->find_slopes(row, brg_has_row_below(n->grid, line) ? row + cols : row, scales,
                                cols, n->slopes[0] + line * cols, n->slopes[1] + line * cols);
    }
}

/* The primal step runs one row ahead of the dual step, which needs its probes. */
static void step_strip(void *context, size_t strip, size_t worker) {
    const denoiser *n = context;
    const size_t size = probe_size(n);
    const size_t end = end_of(n, strip);
    float *probe = n->first_probes + strip * size;
    for (size_t line = strip * n->strip_rows; line < end; line++) {
        float *next = n->first_probes + (strip + 1) * size;
        if (line + 1 < end) {
            next = n->probes + (2 * worker + line % 2) * size;
            move_row(n, line + 1, next);
        }
        const brg_tv_row row = row_at(n, line);
        n->kernels->dual_step(&row, n->dual_step, 1, probe,
                              brg_has_row_below(n->grid, line) ? next : probe);
        probe = next;
    }
}

/* Each strip's first row moves beforehand, since it shares duals with the strip above. */
static void iterate(denoiser *n) {
    const double *steps = n->model->prior.transform->steps;
    n->momentum = (float)(1 / sqrt(1 + 2 * ACCELERATION * n->primal_step));
    const float next_step = n->momentum * n->primal_step;
    n->dual_step = (float)(0.25 / (steps[0] * steps[0] + steps[1] * steps[1]) / next_step);
    for (size_t strip = 0; strip < n->strips; strip++) {
        move_row(n, strip * n->strip_rows, n->first_probes + strip * probe_size(n));
    }
    brg_pool_run(n->pool, n->strips, step_strip, n);
    n->primal_step = next_step;
}

static void measure_strip(void *context, size_t strip, size_t worker) {
    (void)worker;
    const denoiser *n = context;
    for (size_t line = strip * n->strip_rows; line < end_of(n, strip); line++) {
        const brg_tv_row row = row_at(n, line);
        const float *change = n->change + line * row.count;
        const float *below = change + (brg_has_row_below(n->grid, line) ? row.count : 0);
        n->sums[2 * line] = n->kernels->lengths(&row, change, below);
        n->sums[2 * line + 1] = n->kernels->squares(&row, change);
    }
}

static brg_tv_sums measure(denoiser *n) {
    brg_pool_run(n->pool, n->strips, measure_strip, n);
    return brg_variation_total(n->sums, 2 * n->grid.planes * n->grid.rows);
}

static double relative_gap(denoiser *n) {
    const brg_tv_sums sums = measure(n);
    const double worth = n->model->lambda * n->unit;
    return (fabs(sums.gap) + ROUNDING * sums.value) / fmax(sums.value, 1 / worth);
}

static void write_strip(void *context, size_t strip, size_t worker) {
    (void)worker;
    const denoiser *n = context;
    const size_t cols = n->grid.cols;
    for (size_t i = strip * n->strip_rows * cols; i < end_of(n, strip) * cols; i++) {
        n->image[i] = n->model->noise.data[i] + n->unit * n->change[i];
    }
}

/* The gap falls about as the inverse cube of the iterations, so checks close in on the end. */
static bool descend(denoiser *n, const brg_descent *d, double tolerance, brg_map_report *report) {
    for (size_t next_check = (size_t)2 * LEAST_SPACING; report->iterations < MOST_ITERATIONS;) {
        iterate(n);
        const bool stopping = brg_run_should_stop(d->run);
        if (++report->iterations < next_check && !stopping) {
            continue;
        }
        report->gap = relative_gap(n);
        report->converged = report->gap <= tolerance;
        if (report->converged || stopping || !isfinite(report->gap)) {
            return isfinite(report->gap);
        }
        const double fraction = cbrt(tolerance / report->gap);
        const double left = (double)report->iterations * fmin(1 / fraction - 1, 2);
        next_check += (size_t)fmax(LEAST_SPACING, 0.7 * left);
        if (d->stage) {
            brg_run_report(d->run, d->stage, fraction, NAN);
        }
    }
    return false;
}

static bool suits(const brg_model *model, double tolerance) {
    return brg_is_identity(model->op) && !model->noise.background && !brg_model_bounded(model) &&
           brg_is_plane_variation(model) && tolerance >= 5 * ROUNDING &&
           brg_model_evenly_observed(model);
}

static brg_status allocate(denoiser *n, brg_arena *arena) {
    const size_t cols = n->grid.cols;
    n->strip_rows = brg_max(STRIP_PIXELS / cols, LEAST_STRIP_ROWS);
    n->strips = brg_divide_up(n->grid.planes * n->grid.rows, n->strip_rows);
    const size_t size = brg_variation_size(n->grid);
    float *all = BRG_NEW(arena, float, 5 * size);
    n->first_probes = BRG_NEW(arena, float, (n->strips * probe_size(n)));
    n->probes = BRG_NEW(arena, float, 2 * brg_pool_size(n->pool) * probe_size(n));
    n->sums = BRG_NEW(arena, brg_tv_sums, 2 * n->grid.planes * n->grid.rows);
    BRG_TRY(brg_arena_status(arena));
    n->duals = all;
    n->slopes[0] = all + 2 * size;
    n->slopes[1] = all + 3 * size;
    n->change = all + 4 * size;
    return BRG_OK;
}

static bool solve(denoiser *n, const brg_descent *d, double tolerance) {
    const double *steps = n->model->prior.transform->steps;
    brg_pool_run(n->pool, n->strips, find_slopes, n);
    const double slope = measure(n).value / (double)brg_grid_count(n->grid);
    brg_map_report report = {.criterion = "duality gap"};
    if (!(slope > LEAST_SLOPE * (steps[0] * steps[0] + steps[1] * steps[1]) / 2) ||
        !descend(n, d, tolerance, &report)) {
        return false;
    }
    brg_pool_run(n->pool, n->strips, write_strip, n);
    *d->report = report;
    return true;
}

brg_status brg_denoise_planes(brg_descent *d, const brg_model *model, double tolerance,
                              bool *served) {
    *served = false;
    if (!suits(model, tolerance)) {
        return BRG_OK;
    }
    denoiser n = {.model = model,
                  .kernels = brg_variation_kernels_for(brg_isa_best()),
                  .pool = d->run->pool,
                  .grid = model->op->input,
                  .unit = model->lambda / model->noise.precision,
                  .primal_step = 1,
                  .image = d->best};
    brg_arena arena = {0};
    const brg_status status = allocate(&n, &arena);
    *served = status == BRG_OK && solve(&n, d, tolerance);
    brg_arena_free(&arena);
    return status;
}
