/* The conditional of a coefficient with a Laplace prior of its own. For kernel sources only. */
#ifndef BRG_KERNELS_LAPLACE_H
#define BRG_KERNELS_LAPLACE_H

#include "kernels/conditionals.h"

/* Of the move d: exp(force d - precision d^2 / 2 - rate |value + d|). */
typedef struct laplace {
    vec value, force;
    float precision, rate;
} laplace;

/* A standard normal beyond `edge`, by rejection. Gives its distance from the edge where that is
 * `in_tail`, and the normal itself elsewhere, since either could lose digits to the other. */
INLINE vec normal_beyond(vec edge, ivec in_tail, generator *g) {
    const vec mean_excess = 2 / (edge + vec_sqrt(edge * edge + 4)); /* Robert's best exponential */
    vec result = {0};
    for (ivec pending = splat(0) == 0; any(pending);) {
        generator used = *g;
        const vec first = random_chi_square_2(&used);
        const vec second = random_uniform(&used);
        generator_advance_where(g, pending, &used);
        const vec excess = 0.5F * first * mean_excess;
        const vec normal = vec_sqrt(first) * quarter_sin(2 * second - 1);
        const vec misfit = excess - mean_excess;
        const ivec accepted =
            (in_tail & (misfit * misfit <= -2 * vec_log(second))) | (~in_tail & (normal > edge));
        result = choose(pending, choose(in_tail, excess, normal), result);
        pending &= ~accepted;
    }
    return result;
}

/* Lucka's explicit draw: a truncated Gaussian on either side of zero. */
INLINE vec explicit_move(const laplace *c, generator *g) {
    const float deviation = 1 / __builtin_sqrtf(c->precision);
    const vec pull = c->force + c->precision * c->value; /* on a coefficient at zero */
    const vec mass_above = normal_tail_mass((c->rate - pull) * deviation);
    const vec mass_below = normal_tail_mass((c->rate + pull) * deviation);
    const ivec above = random_uniform(g) * (mass_above + mass_below) <= mass_above;
    const vec side = choose(above, splat(1), splat(-1));
    /* The limit also turns NaN into a number, which the loop of rejections needs to end. */
    const vec edge = vec_clamp((c->rate - side * pull) * deviation, splat(-1e15F), splat(1e15F));
    const ivec in_tail = edge > -0.4F;
    const vec start = choose(in_tail, -c->value, (c->force - side * c->rate) / c->precision);
    return start + side * deviation * normal_beyond(edge, in_tail, g);
}

typedef enum laplace_range { UNBOUNDED, BOUNDED, NEVER_NEGATIVE } laplace_range;

INLINE laplace_range range_of(const brg_field *field) {
    return !field->lower ? UNBOUNDED : field->never_negative ? NEVER_NEGATIVE : BOUNDED;
}

/* The explicit draw forgets the old value at once, which is best where the prior matters. Where the
 * data outweigh it, an over-relaxed move through the scale mixture does better. `bounds` supplies
 * lower and upper, unless the range is UNBOUNDED. */
INLINE vec laplace_move(laplace c, laplace_range range, conditional bounds, relaxation relax,
                        const vec normals[2], generator *g) {
    const float squared_rate = c.rate * c.rate;
    c.precision += 1e-8F * squared_rate + BRG_LEAST_PRECISION;
    if (range == UNBOUNDED && squared_rate > 0.1F * c.precision) {
        return explicit_move(&c, g);
    }
    conditional gaussian = bounds;
    if (range == NEVER_NEGATIVE) {
        gaussian.variance = splat(1 / c.precision);
        gaussian.mean = (c.force - c.rate) * gaussian.variance;
    } else {
        const vec link = mixture_precision(vec_abs(c.value), c.rate, normals[1], random_uniform(g));
        gaussian.variance = 1 / (c.precision + link);
        gaussian.mean = (c.force - link * c.value) * gaussian.variance;
    }
    return gaussian_move(&gaussian, range != UNBOUNDED, relax, normals[0], g);
}

#endif
