/* The data term of counts along a move. For kernel sources only.
 *
 * With u the relative change of a positive count's mean, its term changes by the slope times the
 * move, plus count (u - log(1 + u)). Zero counts only add to the slope. */
#ifndef BRG_KERNELS_MOVE_COUNTS_H
#define BRG_KERNELS_MOVE_COUNTS_H

#include "kernels/move_data.h"

/* A mean this far below its count has no probability, and would be lost in rounding. */
#define LEAST_MEAN 1e-6F

/* A series serves while it leaves less than this error in the energy, as float32 sums do. */
#define SERIES_ERROR 1e-5F

/* An energy along a move d: slope d + second d^2 / 2 - third d^3 / 3 + fourth d^4 / 4 - ... */
typedef struct expansion {
    vec slope, second, third, fourth, fifth, sixth;
    vec reach; /* the largest u for a move of 1 */
} expansion;

/* The mean over its count. */
INLINE vec mean_ratio(vec residual, float per_count) {
    return vec_max(1 - residual * per_count, splat(LEAST_MEAN));
}

/* (u - log(1 + u)) / u^2 */
INLINE vec excess_over_log(vec u) {
    const vec far = (u - vec_log(vec_max(1 + u, splat(1e-30F)))) / (u * u);
    return choose(vec_abs(u) < 0.1F,
                  0.5F + u * (-1 / 3.0F + u * (0.25F + u * (-0.2F + u * (1 / 6.0F)))), far);
}

INLINE expansion expand_counts(const brg_move_state *s, const brg_move *move,
                               const brg_entry *column) {
    expansion e = {.slope = splat(move->data_slope)};
    const vec *residuals = residual_under(s, move);
    const float *per_count = s->per_count + move->data_shift;
    for (size_t k = 0; k < move->data_count; k++) {
        const vec residual = residuals[column[k].index];
        const vec height = column[k].value / mean_ratio(residual, per_count[column[k].index]);
        const vec u = height * per_count[column[k].index];
        const vec square = height * u;
        const vec cube = square * u;
        const vec u2 = u * u;
        e.slope -= u * residual;
        e.second += square;
        e.third += cube;
        e.fourth += cube * u;
        e.fifth += cube * u2;
        e.sixth += (cube * u) * u2;
        e.reach = vec_max(e.reach, vec_abs(u));
    }
    return e;
}

/* second - third d + fourth d^2 - ..., each term times its factor. */
INLINE vec series(const expansion *e, vec d, const float factors[5]) {
    const vec high =
        factors[2] * e->fourth - d * (factors[3] * e->fifth - d * (factors[4] * e->sixth));
    return factors[0] * e->second - d * (factors[1] * e->third - d * high);
}

/* Returns the change of the energy, and leaves the expansion's first three terms at the new place.
 */
INLINE vec advance_counts(const brg_move_state *s, const brg_move *move, const brg_entry *column,
                          vec d, expansion *e) {
    vec curved = series(e, d, (float[]){1 / 2.0F, 1 / 3.0F, 1 / 4.0F, 1 / 5.0F, 1 / 6.0F});
    vec bend = series(e, d, (float[]){1, 1, 1, 1, 1});
    e->second = series(e, d, (float[]){1, 2, 3, 4, 5});
    e->third -= d * (3 * e->fourth - d * (6 * e->fifth - 10 * d * e->sixth));
    const vec most = vec_abs(d) * e->reach;
    const vec cube = d * d * d;
    /* Negated, so that an overflow counts as too much. */
    if (any(~((most < 0.2F) & (most * cube * cube * e->sixth < 5 * SERIES_ERROR)))) {
        vec least = splat(1);
        curved = bend = e->second = e->third = splat(0);
        for (size_t k = 0; k < move->data_count; k++) {
            const float per_count = (s->per_count + move->data_shift)[column[k].index];
            const vec ratio = mean_ratio(residual_under(s, move)[column[k].index], per_count);
            const vec height = column[k].value / ratio;
            const vec u = d * height * per_count;
            const vec later = height / vec_max(1 + u, splat(LEAST_MEAN));
            const vec rate = later * per_count;
            least = vec_min(least, ratio * (1 + u));
            curved += height * (height * per_count) * excess_over_log(u);
            bend += height * rate;
            e->second += later * rate;
            e->third += later * rate * rate;
        }
        curved = choose(least > 0, curved, splat(__builtin_inff()));
    }
    const vec change = d * (e->slope + d * curved);
    e->slope += d * bend;
    return change;
}

#endif
