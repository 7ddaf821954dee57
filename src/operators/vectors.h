/* Threaded linear algebra on whole arrays of doubles. */
#ifndef BRG_OPERATORS_VECTORS_H
#define BRG_OPERATORS_VECTORS_H

#include "core/pool.h"

#include <math.h>

double brg_dot(brg_pool *pool, const double *x, const double *y, size_t count);
double brg_squared_distance(brg_pool *pool, const double *x, const double *y, size_t count);

/* out = a x + b y, where out may be x or y. */
void brg_combine(brg_pool *pool, double a, const double *x, double b, const double *y, double *out,
                 size_t count);

static inline void brg_scale(brg_pool *pool, double a, const double *x, double *out, size_t count) {
    brg_combine(pool, a, x, 0, x, out, count);
}

static inline void brg_fill(double *values, size_t count, double value) {
    for (size_t i = 0; i < count; i++) {
        values[i] = value;
    }
}

/* The largest absolute value, ignoring NaN. */
static inline double brg_largest_size(const double *values, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
    }
    return largest;
}

#endif
