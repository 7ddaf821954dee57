/* The one-dimensional draws of the Gibbs sampler. For kernel sources only. */
#ifndef BRG_KERNELS_CONDITIONALS_H
#define BRG_KERNELS_CONDITIONALS_H

#include "kernels/field.h"
#include "kernels/vector_random.h"

/* exp(-lambda |g|) is a mixture of Gaussians exp(-w |g|^2 / 2). This draws w given |g|, which is
 * inverse Gaussian, in a form that stays finite at g = 0. */
INLINE vec mixture_precision(vec length, float lambda, vec normal, vec uniform) {
    const vec a = length * lambda;
    const vec b = normal * normal * 0.5F + 1e-15F;
    const vec root = a + b + vec_sqrt(b * (b + a + a));
    const ivec smaller = uniform * (root + a) <= root;
    return lambda * lambda * choose(smaller, splat(1), root) / choose(smaller, root, a * a);
}

/* Adler's over-relaxation: x' = mean + alpha (x - mean) + sqrt(1 - alpha^2) sd z. */
typedef struct relaxation {
    float pull, spread; /* 1 - alpha, and sqrt(1 - alpha^2) */
} relaxation;

INLINE relaxation relaxation_for(float alpha) {
    return (relaxation){1 - alpha, __builtin_sqrtf(1 - alpha * alpha)};
}

/* A Gaussian conditional. Its mean and bounds are measured from the site's present value. */
typedef struct conditional {
    vec mean, variance, lower, upper;
} conditional;

/* One step of slice sampling from `from`. The slice's nearer end is computed without cancellation,
 * so the step stays accurate however far into the tail the bounds lie. */
INLINE vec slice_step(const conditional *c, vec from, generator *g) {
    const vec to_mean = c->mean - from;
    const vec depth = random_chi_square_2(g) * c->variance + 1e-30F;
    const vec far = vec_abs(to_mean) + vec_sqrt(to_mean * to_mean + depth);
    const vec near = depth / far;
    const ivec below_mean = to_mean > 0;
    const vec start = vec_max(from - choose(below_mean, near, far), c->lower);
    const vec end = vec_min(from + choose(below_mean, far, near), c->upper);
    return start + (end - start) * random_uniform(g);
}

/* The move for a site under bounds. With the noise held fixed, the values whose free move would
 * leave the bounds form a set of their own. There the site takes slice steps instead, and keeps
 * them if they stay in that set, which leaves the truncated Gaussian invariant for any alpha. */
INLINE vec bounded_move(const conditional *c, relaxation relax, vec noise, generator *g) {
    const vec move = relax.pull * c->mean + noise;
    const ivec outside = (move < c->lower) | (move > c->upper);
    if (!any(outside)) {
        return move;
    }
    generator used = *g;
    const vec sliced = slice_step(c, slice_step(c, splat(0), &used), &used);
    generator_advance_where(g, outside, &used);
    const vec move_from_there = move + (1 - relax.pull) * sliced;
    const ivec still_outside = (move_from_there < c->lower) | (move_from_there > c->upper);
    return choose(outside, choose(still_outside, sliced, splat(0)), move);
}

INLINE vec gaussian_move(const conditional *c, bool bounded, relaxation relax, vec normal,
                         generator *g) {
    const vec noise = relax.spread * vec_sqrt(c->variance) * normal;
    if (bounded) {
        return bounded_move(c, relax, noise, g);
    }
    return relax.pull * c->mean + noise;
}

/* Returns the change, which rounding at a bound can make differ from the move. */
INLINE vec move_pixel(const brg_field *field, size_t pixel, vec move, bool bounded) {
    vec *x = (vec *)field->offsets + pixel;
    const vec before = *x;
    *x += move;
    if (!bounded) {
        return move;
    }
    *x = vec_clamp(*x, splat(field->lower[pixel]), splat(field->upper[pixel]));
    return *x - before;
}

#endif
