/* The largest eigenvalue of A S^-1 A', for the circulant S that an operator offers, by Lanczos. */
#include "core/random.h"
#include "operators/eigenvalues.h"
#include "operators/spectra.h"

/* These steps raise the share of any eigenvalue that is past the margin by a factor of over 1e8,
 * and a random start gives it about 1/n. */
enum { STEPS = 12 };
static const double MARGIN = 1.2;

/* By bisection: all pivots of (level - T) are positive just if the level is above the spectrum. */
static double top_eigenvalue(const brg_lanczos *t) {
    double low = 0;
    double high = 0;
    for (size_t i = 0; i < t->size; i++) {
        high += t->diagonal[i];
    }
    for (int round = 0; round < 24; round++) {
        const double level = (low + high) / 2;
        double pivot = level - t->diagonal[0];
        for (size_t i = 1; i < t->size && pivot > 0; i++) {
            pivot = level - t->diagonal[i] - t->beside[i] * t->beside[i] / pivot;
        }
        *(pivot > 0 ? &high : &low) = level;
    }
    return high;
}

typedef struct quotient {
    const brg_operator *op;
    const brg_fourier *fourier;
    double *inverse, *image, *divided;
} quotient;

static brg_status apply_quotient(const void *context, const double *data, double *result) {
    const quotient *q = context;
    const brg_window window = brg_whole_volume(q->op->input);
    BRG_TRY(q->op->adjoint(q->op, data, q->image));
    brg_apply_gains(q->fourier, brg_volumes(q->op->input), q->inverse,
                    (brg_input_patch){q->image, window, 0},
                    (brg_output_patch){q->divided, window, 0});
    return q->op->forward(q->op, q->divided, result);
}

static brg_status find_excess(brg_arena *arena, const brg_operator *op, brg_run *run,
                              double *excess) {
    const brg_grid grid = brg_fft_grid(op->input);
    const size_t count = brg_grid_count(op->output);
    quotient q = {.op = op,
                  .inverse = BRG_NEW(arena, double, brg_spectrum_count(grid)),
                  .image = BRG_NEW(arena, double, brg_grid_count(op->input)),
                  .divided = BRG_NEW(arena, double, brg_grid_count(op->input))};
    double *vectors = BRG_NEW(arena, double, 3 * count);
    BRG_TRY(brg_fourier_new(arena, run->pool, grid, &q.fourier));
    brg_operator_power(op, grid, q.inverse);
    for (size_t i = 0; i < brg_spectrum_count(grid); i++) {
        q.inverse[i] = 1 / (q.inverse[i] * (double)brg_volume_size(grid));
    }
    brg_random_normals((brg_random_key){.purpose = BRG_RANDOM_PROBE}, vectors, count);
    brg_lanczos l =
        brg_lanczos_start((brg_symmetric_map){count, apply_quotient, &q}, run->pool, vectors);
    do {
        BRG_TRY(brg_lanczos_step(&l));
    } while (l.size < STEPS && l.beside[l.size] > 1e-6 * l.diagonal[0] &&
             !brg_run_should_stop(run));
    *excess = MARGIN * top_eigenvalue(&l);
    return BRG_OK;
}

brg_status brg_spectrum_excess(const brg_operator *op, brg_run *run, double *excess) {
    brg_arena arena = {0};
    const brg_status status = find_excess(&arena, op, run, excess);
    brg_arena_free(&arena);
    return status;
}
