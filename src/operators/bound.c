/* The norm of an operator. */
#include "operators/eigenvalues.h"
#include "operators/operator.h"

#include <math.h>

brg_status brg_apply_gram(const void *context, const double *input, double *result) {
    const brg_gram *g = context;
    BRG_TRY(g->op->forward(g->op, input, g->output));
    return g->op->adjoint(g->op, g->output, result);
}

brg_status brg_operator_bound(const brg_operator *op, brg_run *run, double *bound) {
    brg_arena scratch = {0};
    const brg_gram g = {op, BRG_NEW(&scratch, double, brg_grid_count(op->output))};
    const brg_symmetric_map map = {brg_grid_count(op->input), brg_apply_gram, &g};
    const brg_status status =
        g.output ? brg_norm_bound(map, run, bound) : BRG_OUT_OF_MEMORY(&scratch);
    brg_arena_free(&scratch);
    return status;
}

brg_status brg_squared_norm(const brg_operator *op, brg_run *run, double *bound) {
    *bound = op->atom ? 1 : 0;
    for (size_t k = 0; op->steps && k < brg_gradient_axes(op->input); k++) {
        *bound += 4 * op->steps[k] * op->steps[k];
    }
    if (op->circulant && !op->circulant->extended) {
        const brg_grid grid = brg_fourier_grid(op->circulant->fourier);
        for (size_t i = 0; i < brg_spectrum_count(grid); i++) {
            const double *h = op->circulant->transfer + 2 * i;
            *bound = fmax(*bound, pow(hypot(h[0], h[1]) * (double)brg_volume_size(grid), 2));
        }
    }
    return *bound > 0 ? BRG_OK : brg_operator_bound(op, run, bound);
}
