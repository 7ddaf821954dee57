/* The extreme eigenvalues of a symmetric map, from products with it. */
#ifndef BRG_OPERATORS_EIGENVALUES_H
#define BRG_OPERATORS_EIGENVALUES_H

#include "core/arena.h"
#include "core/run.h"

/* On vectors of `count` values. */
typedef struct brg_symmetric_map {
    size_t count;
    brg_status (*apply)(const void *context, const double *vector, double *result);
    const void *context;
} brg_symmetric_map;

/* The power method, whose growth in the last step approaches the norm from below. It applies the
 * map in place. */
brg_status brg_power_norm(brg_symmetric_map map, brg_run *run, int steps, double *norm);

/* An upper bound on the norm, by the same method. */
brg_status brg_norm_bound(brg_symmetric_map map, brg_run *run, double *bound);

enum { BRG_MOST_LANCZOS_STEPS = 30 };

/* Lanczos's method builds a tridiagonal matrix whose extreme eigenvalues approach the map's. */
typedef struct brg_lanczos {
    brg_symmetric_map map;
    brg_pool *pool;
    double *vectors;
    size_t size;
    /* beside[i] ties rows i - 1 and i. beside[size] is the length of the next direction, and no
     * step may follow if it is 0. */
    double diagonal[BRG_MOST_LANCZOS_STEPS], beside[BRG_MOST_LANCZOS_STEPS + 1];
} brg_lanczos;

/* `vectors` has room for three, and the first holds the start. */
brg_lanczos brg_lanczos_start(brg_symmetric_map map, brg_pool *pool, double *vectors);
brg_status brg_lanczos_step(brg_lanczos *l);

#endif
