/* The conditional of a coefficient with a prior of its own. For kernel sources only. */
#ifndef BRG_KERNELS_COEFFICIENT_H
#define BRG_KERNELS_COEFFICIENT_H

#include "kernels/links.h"

/* Of the move d: exp(force d - precision d^2 / 2) times the prior of value + d. */
typedef struct coefficient {
    vec value, force;
    float precision;
    brg_lane_potential prior;
} coefficient;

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

/* Lucka's explicit draw under a Laplace prior: a truncated Gaussian on either side of zero. */
INLINE vec explicit_move(const coefficient *c, generator *g) {
    const float rate = c->prior.rate;
    const float deviation = 1 / __builtin_sqrtf(c->precision);
    const vec pull = c->force + c->precision * c->value; /* on a coefficient at zero */
    const vec mass_above = normal_tail_mass((rate - pull) * deviation);
    const vec mass_below = normal_tail_mass((rate + pull) * deviation);
    const ivec above = random_uniform(g) * (mass_above + mass_below) <= mass_above;
    const vec side = choose(above, splat(1), splat(-1));
    /* The limit also turns NaN into a number, which the loop of rejections needs to end. */
    const vec edge = vec_clamp((rate - side * pull) * deviation, splat(-1e15F), splat(1e15F));
    const ivec in_tail = edge > -0.4F;
    const vec start = choose(in_tail, -c->value, (c->force - side * rate) / c->precision);
    return start + side * deviation * normal_beyond(edge, in_tail, g);
}

/* The explicit draw forgets the old value at once, which is best where the prior matters. Where the
 * data outweigh it, an over-relaxed move through the scale mixture does better. */
INLINE vec coefficient_move(coefficient c, const brg_field *field, conditional limits,
                            relaxation relax, const vec normals[2], generator *g) {
    const bool bounded = field->lower != NULL;
    const bool laplace =
        c.prior.linkage == BRG_LINK_LAPLACE && c.prior.squared_smoothing == 0 && c.prior.shape == 0;
    const float squared_rate = c.prior.rate * c.prior.rate;
    c.precision += (laplace ? 1e-8F * squared_rate : 0) + BRG_LEAST_PRECISION;
    if (laplace && !bounded && !field->keeps_momentum && squared_rate > 0.1F * c.precision) {
        return explicit_move(&c, g);
    }
    if (field->linear) {
        limits.variance = splat(1 / c.precision);
        limits.mean = (c.force - c.prior.rate) * limits.variance;
        return gaussian_move(&limits, bounded, relax, normals[0], g);
    }
    const vec link = draw_link(c.prior, c.value * c.value, normals + 1, g);
    if (c.prior.linkage == BRG_LINK_SLICE) {
        narrow_to_slice(&limits, splat(1), c.value, link);
        return slice_move(limits, c.force, splat(c.precision), relax, g);
    }
    limits.variance = 1 / (c.precision + link);
    limits.mean = (c.force - link * c.value) * limits.variance;
    return gaussian_move(&limits, bounded, relax, normals[0], g);
}

#endif
