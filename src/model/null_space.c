#include "model/null_space.h"

#include "core/dense.h"
#include "core/random.h"
#include "operators/vectors.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A direction that the map misses leaves a squared error of about 1 in a random image. */
static const double RECOVERED = 1e-8;

/* In rows times columns times the lesser of the two. */
static const double MOST_DENSE_WORK = 2.5e9;
static const double MOST_DENSE_VALUES = 1e7;

enum { PROBES = 8 };
static const brg_patience FOR_A_PROBE = {5000, 0};

static brg_status descend(brg_symmetric_map map, brg_run *run, brg_patience limit, double *slope,
                          double *image, bool *recovered) {
    brg_pool *pool = run->pool;
    const size_t n = map.count;
    double *direction = slope + n;
    double *bend = direction + n;
    BRG_TRY(map.apply(map.context, image, slope));
    memcpy(direction, slope, n * sizeof *slope);
    double square = brg_dot(pool, slope, slope, n);
    const double rounding = 1e-28 * square;
    const double least_gain = limit.least_gain * square / brg_dot(pool, slope, image, n);
    for (int step = 0; step < limit.steps && square > rounding && !*recovered; step++) {
        BRG_TRY(map.apply(map.context, direction, bend));
        const double length = square / brg_dot(pool, direction, bend, n);
        brg_combine(pool, 1, image, -length, direction, image, n);
        brg_combine(pool, 1, slope, -length, bend, slope, n);
        const double before = square;
        square = brg_dot(pool, slope, slope, n);
        brg_combine(pool, 1, slope, square / before, direction, direction, n);
        const double left = brg_dot(pool, image, image, n);
        *recovered = left < RECOVERED || brg_run_should_stop(run);
        if (limit.least_gain > 0 && brg_dot(pool, slope, image, n) < least_gain * left) {
            break;
        }
    }
    return BRG_OK;
}

brg_status brg_remove_seen(brg_symmetric_map map, brg_run *run, brg_patience limit, double *image,
                           bool *recovered) {
    brg_arena scratch = {0};
    double *space = BRG_NEW(&scratch, double, 3 * map.count);
    *recovered = false;
    const brg_status status =
        space ? descend(map, run, limit, space, image, recovered) : BRG_OUT_OF_MEMORY(&scratch);
    brg_arena_free(&scratch);
    return status;
}

static brg_status count_singular_values(brg_arena *scratch, const brg_operator *op, size_t *rank) {
    const size_t inputs = brg_grid_count(op->input);
    const size_t outputs = brg_grid_count(op->output);
    const size_t rows = brg_min(inputs, outputs);
    const size_t cols = brg_max(inputs, outputs);
    double *matrix = BRG_NEW(scratch, double, (rows * cols));
    double *values = BRG_NEW(scratch, double, rows);
    if (!values) {
        return BRG_OUT_OF_MEMORY(scratch);
    }
    for (size_t i = 0; i < rows; i++) {
        values[i] = 1;
        BRG_TRY((rows == inputs ? op->forward : op->adjoint)(op, values, matrix + i * cols));
        values[i] = 0;
    }
    BRG_TRY(brg_dense_svd(rows, cols, matrix, values, NULL, NULL));
    while (*rank < rows && values[*rank] > DBL_EPSILON * (double)cols * values[0]) {
        ++*rank;
    }
    return BRG_OK;
}

/* What is left of a random image, past the k directions found so far, has the mean square
 * nullity - k. */
static brg_status probe_rank(brg_arena *scratch, const brg_operator *op, brg_run *run,
                             size_t *rank) {
    const size_t n = brg_grid_count(op->input);
    const brg_gram gram = {op, BRG_NEW(scratch, double, brg_grid_count(op->output))};
    double *found = BRG_NEW(scratch, double, (PROBES * n));
    if (!found) {
        return BRG_OUT_OF_MEMORY(scratch);
    }
    brg_random_normals((brg_random_key){.purpose = BRG_RANDOM_PROBE}, found, PROBES * n);
    double nullity = 0;
    for (size_t k = 0; k < PROBES; k++) {
        double *image = found + k * n;
        bool recovered;
        BRG_TRY(brg_remove_seen((brg_symmetric_map){n, brg_apply_gram, &gram}, run, FOR_A_PROBE,
                                image, &recovered));
        for (const double *other = found; other < image; other += n) {
            brg_combine(run->pool, 1, image, -brg_dot(run->pool, image, other, n), other, image, n);
        }
        const double left = brg_dot(run->pool, image, image, n);
        if (recovered || left < RECOVERED) {
            nullity = (double)k;
            break;
        }
        nullity += ((double)k + left) / PROBES;
        brg_scale(run->pool, 1 / sqrt(left), image, image, n);
    }
    *rank = brg_min((size_t)fmax((double)n - round(nullity), 1), brg_grid_count(op->output));
    return BRG_OK;
}

brg_status brg_find_rank(const brg_operator *op, brg_run *run, size_t *rank) {
    const double n = (double)brg_grid_count(op->input);
    const double m = (double)brg_grid_count(op->output);
    brg_arena scratch = {0};
    *rank = 0;
    const brg_status status = m * n <= MOST_DENSE_VALUES && m * n * fmin(m, n) <= MOST_DENSE_WORK
                                  ? count_singular_values(&scratch, op, rank)
                                  : probe_rank(&scratch, op, run, rank);
    brg_arena_free(&scratch);
    return status;
}
