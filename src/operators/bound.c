/* The norm of an operator that offers nothing about itself. */
#include "core/random.h"
#include "operators/operator.h"
#include "operators/vectors.h"

#include <math.h>

/* After k steps of the power method from a start with a share c of the leading eigenvector, the
 * growth in the last step is at least c^(1/k) times the eigenvalue. The margin so covers any share
 * above 1e-7, and a random start has about 1/sqrt(n). */
enum { STEPS = 40 };
static const double MARGIN = 1.5;

static brg_status iterate(brg_arena *scratch, const brg_operator *op, brg_run *run, double *bound) {
    const size_t n = brg_grid_count(op->input);
    double *x = BRG_NEW(scratch, double, n + brg_grid_count(op->output));
    if (!x) {
        return BRG_OUT_OF_MEMORY(scratch);
    }
    brg_random_normals((brg_random_key){.purpose = BRG_RANDOM_PROBE}, x, n);
    double norm = sqrt(brg_dot(run->pool, x, x, n));
    for (int step = 0; step < STEPS && norm > 0 && !brg_run_should_stop(run); step++) {
        brg_scale(run->pool, 1 / norm, x, x, n);
        BRG_TRY(op->forward(op, x, x + n));
        BRG_TRY(op->adjoint(op, x + n, x));
        norm = sqrt(brg_dot(run->pool, x, x, n));
    }
    *bound = MARGIN * norm;
    return BRG_OK;
}

brg_status brg_operator_bound(const brg_operator *op, brg_run *run, double *bound) {
    brg_arena scratch = {0};
    const brg_status status = iterate(&scratch, op, run, bound);
    brg_arena_free(&scratch);
    return status;
}
