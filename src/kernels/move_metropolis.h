/* Moves whose conditional is not Gaussian even given the links: under counts, or under a prior
 * with an outer power. For kernel sources only.
 *
 * The proposal is a mirror move within the slice that a local expansion predicts. Metropolis's
 * rule, with the slice predicted from the other end, makes it exact. */
#ifndef BRG_KERNELS_MOVE_METROPOLIS_H
#define BRG_KERNELS_MOVE_METROPOLIS_H

#include "kernels/move_counts.h"
#include "kernels/move_data.h"
#include "kernels/move_prior.h"

typedef struct proposal {
    conditional slice;
    vec jitter;
} proposal;

/* One Newton step from the end of a parabola's slice towards that of the cubic. */
INLINE vec corrected_end(const expansion *e, vec end) {
    const vec share = e->third * end * end / (3 * (e->slope + e->second * end));
    return end * (1 + vec_min(vec_max(share, splat(-0.4F)), splat(1)));
}

/* The more skewed the conditional, the less its two predictions agree, and the wider the jitter. */
INLINE proposal propose(const expansion *e, vec depth, conditional limits, relaxation relax) {
    conditional slice = no_limits();
    narrow_to_slice(&slice, e->second, e->slope, 2 * depth);
    limits.lower = vec_max(limits.lower, corrected_end(e, slice.lower));
    limits.upper = vec_min(limits.upper, corrected_end(e, slice.upper));
    const vec width = limits.upper - limits.lower;
    const vec skew = vec_abs(e->third) * width / (e->second + 4 / (width * width));
    return (proposal){limits, vec_min(jitter_for(relax) + 1.5F * skew, splat(2))};
}

/* Of mirror_move: the move is reached directly, or by a fold at either end. */
INLINE vec proposal_density(const proposal *p, vec move) {
    const vec lower = p->slice.lower;
    const vec upper = p->slice.upper;
    const vec reach = (upper - lower) * p->jitter * 0.5F;
    const ivec ways = (vec_abs(move - (lower + upper)) <= reach) +
                      (move + (upper - lower) <= reach) + ((upper - lower) - move <= reach);
    return to_float(-ways & (move >= lower) & (move <= upper)) / reach;
}

/* What a step adds to the groups' energies. */
INLINE vec prior_change(const brg_move_state *s, const brg_move *move, vec step) {
    vec change = {0};
    for (touch t = touches(s, move); next_touch(&t);) {
        const brg_lane_potential v = potential_of(&s->field, t.group);
        const vec square = group_square(s, t.group);
        change += group_energy(v, vec_max(square + grown_by(t.by, step), splat(0))) -
                  group_energy(v, square);
    }
    return change;
}

/* What the outer power adds to that change, beyond the slope that the links hold. */
INLINE vec outer_change(const brg_outer_power *outer, size_t sum, vec change) {
    const float k = outer->power;
    const float reference = outer->references[sum];
    const vec before = vec_max(1 + ((const vec *)outer->excess)[sum] / reference, splat(1e-30F));
    const vec step = change / reference;
    const vec u = step / before;
    const vec near = change * vec_pow(before, k - 1) * power_growth_series(u, k);
    const vec far =
        reference / k * (vec_pow(vec_max(before + step, splat(0)), k) - vec_pow(before, k));
    return choose(vec_abs(u) * (1 + k) < 0.03F, near, far) - change;
}

/* `prior` holds the links and the bounds. */
static inline vec metropolis_move(const brg_move_job *job, const brg_move *move,
                                  const brg_entry *column, const line *prior, relaxation relax,
                                  generator *g) {
    const brg_move_state *s = &job->state;
    expansion data = {0};
    if (s->per_count) {
        data = expand_counts(s, move, column);
    } else {
        data.slope = -data_force(job, move, column);
        data.second = splat(data_precision(job, move));
    }
    vec depth = -vec_log(random_uniform(g));
    expansion whole = {.slope = data.slope - prior->force,
                       .second = data.second + prior->precision,
                       .third = data.third};
    const proposal there = propose(&whole, depth, prior->limits, relax);
    const vec step = mirror_move(&there.slice, there.jitter, random_uniform(g));

    depth -= advance_counts(s, move, column, step, &data) +
             step * (0.5F * step * prior->precision - prior->force);
    whole.slope = data.slope - prior->force + step * prior->precision;
    whole.second = data.second + prior->precision;
    whole.third = data.third;
    const conditional limits = {.lower = prior->limits.lower - step,
                                .upper = prior->limits.upper - step};
    const proposal back = propose(&whole, vec_max(depth, splat(0)), limits, relax);
    vec odds = proposal_density(&back, -step) / proposal_density(&there, step);
    odds = choose(depth > 0, odds, splat(0));
    const vec threshold = random_uniform(g);
    if (!s->outer.excess || move->prior_count == 0) {
        return choose(threshold <= odds, step, splat(0));
    }
    const size_t sum = group_of(s, move->prior->index) / s->outer.run % s->outer.sums;
    const vec change = prior_change(s, move, step);
    odds *= vec_exp(vec_clamp(-outer_change(&s->outer, sum, change), splat(-80), splat(80)));
    const ivec accepted = threshold <= odds;
    ((vec *)s->outer.excess)[sum] += choose(accepted, change, splat(0));
    return choose(accepted, step, splat(0));
}

#endif
