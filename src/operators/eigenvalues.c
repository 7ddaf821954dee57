#include "operators/eigenvalues.h"

#include "core/random.h"
#include "operators/vectors.h"

#include <math.h>

/* After k steps of the power method from a start with a share c of the leading eigenvector, the
 * growth in the last step is at least c^(1/k) times the eigenvalue. The margin so covers any share
 * above 1e-7, and a random start has about 1/sqrt(n). */
enum { BOUND_STEPS = 40 };
static const double MARGIN = 1.5;

static double length_of(brg_pool *pool, const double *x, size_t count) {
    return sqrt(brg_dot(pool, x, x, count));
}

static brg_status iterate(brg_symmetric_map map, brg_run *run, int steps, double *x, double *norm) {
    brg_random_normals((brg_random_key){.purpose = BRG_RANDOM_PROBE}, x, map.count);
    double length = length_of(run->pool, x, map.count);
    for (int step = 0; step < steps && length > 0 && !brg_run_should_stop(run); step++) {
        brg_scale(run->pool, 1 / length, x, x, map.count);
        BRG_TRY(map.apply(map.context, x, x));
        length = length_of(run->pool, x, map.count);
    }
    *norm = length;
    return BRG_OK;
}

brg_status brg_power_norm(brg_symmetric_map map, brg_run *run, int steps, double *norm) {
    brg_arena scratch = {0};
    double *x = BRG_NEW(&scratch, double, map.count);
    const brg_status status = x ? iterate(map, run, steps, x, norm) : BRG_OUT_OF_MEMORY(&scratch);
    brg_arena_free(&scratch);
    return status;
}

brg_status brg_norm_bound(brg_symmetric_map map, brg_run *run, double *bound) {
    BRG_TRY(brg_power_norm(map, run, BOUND_STEPS, bound));
    *bound *= MARGIN;
    return BRG_OK;
}

brg_lanczos brg_lanczos_start(brg_symmetric_map map, brg_pool *pool, double *vectors) {
    brg_fill(vectors + map.count, map.count, 0);
    return (brg_lanczos){map, pool, vectors, .beside = {length_of(pool, vectors, map.count)}};
}

brg_status brg_lanczos_step(brg_lanczos *l) {
    const size_t n = l->map.count;
    double *next = l->vectors, *now = next + n, *before = now + n;
    brg_scale(l->pool, 1, now, before, n);
    brg_scale(l->pool, 1 / l->beside[l->size], next, now, n);
    BRG_TRY(l->map.apply(l->map.context, now, next));
    l->diagonal[l->size] = brg_dot(l->pool, now, next, n);
    brg_combine(l->pool, 1, next, -l->diagonal[l->size], now, next, n);
    brg_combine(l->pool, 1, next, -l->beside[l->size], before, next, n);
    l->beside[++l->size] = length_of(l->pool, next, n);
    return BRG_OK;
}
