#include "kernels/gibbs_moves.h"

#include "kernels/coefficient.h"
#include "kernels/move_metropolis.h"

static void draw_links(const brg_move_state *s, brg_random_key key) {
    generator g = generator_at(key);
    vec normals[BATCH];
    for (size_t group = 0; group < s->field.groups; group++) {
        if (group % BATCH == 0 && link_takes_normal(s->field.potential)) {
            random_normals(&g, normals, brg_min(BATCH, s->field.groups - group));
        }
        ((vec *)s->links)[group] = draw_link(potential_of(&s->field, group), group_square(s, group),
                                             normals + group % BATCH, &g);
    }
}

static void add_prior(const brg_move_state *s, size_t first, size_t count, double *totals) {
    for (size_t start = first; start < first + count; start += BATCH) {
        vec sum = {0};
        for (size_t group = start; group < brg_min(start + BATCH, first + count); group++) {
            sum += group_energy(potential_of(&s->field, group), group_square(s, group));
        }
        add_lanes(totals, sum);
    }
}

static void add_deviance(const brg_move_state *s, size_t count, double *totals) {
    for (size_t start = 0; start < count; start += BATCH) {
        vec sum = {0};
        for (size_t i = start; i < brg_min(start + BATCH, count); i++) {
            const vec residual = ((const vec *)s->residual)[i];
            const vec share = residual * s->per_count[i];
            sum += 2 * residual * share * excess_over_log(vec_max(-share, splat(LEAST_MEAN - 1)));
        }
        add_lanes(totals, sum);
    }
}

/* In units of the move, of which the coefficient takes a multiple. */
INLINE vec draw_alone(const brg_move_state *s, const brg_move *move, const line *data,
                      relaxation relax, const vec normals[2], generator *g) {
    const brg_entry entry = *move->prior;
    coefficient c = {.value = coefficient_at(s, entry.index) / entry.value,
                     .force = data->force,
                     .precision = data->precision[0],
                     .prior = potential_of(&s->field, entry.index)};
    c.prior.rate *= __builtin_fabsf(entry.value);
    c.prior.squared_smoothing /= entry.value * entry.value;
    return coefficient_move(c, &s->field, data->limits, relax, normals, g);
}

INLINE vec draw_step(const brg_move_job *job, const brg_move *move, const brg_entry *data,
                     bool bounded, const vec normals[2], generator *g) {
    const brg_move_state *s = &job->state;
    const relaxation relax = relaxation_for(job->pass.alpha);
    line l = {.limits = bounded ? limits_of(&s->field, &move->atom) : no_limits()};
    if (s->per_count || s->outer.excess) {
        add_links(s, move, &l);
        return metropolis_move(job, move, data, &l, relax, g);
    }
    l.force = data_force(job, move, data);
    l.precision = splat(data_precision(job, move) + BRG_LEAST_PRECISION);
    if (move->alone) {
        return draw_alone(s, move, &l, relax, normals, g);
    }
    add_links(s, move, &l);
    if (s->field.potential.linkage == BRG_LINK_SLICE) {
        return slice_move(l.limits, l.force, l.precision, relax, g);
    }
    l.limits.variance = 1 / l.precision;
    l.limits.mean = l.force * l.limits.variance;
    return gaussian_move(&l.limits, bounded, relax, normals[0], g);
}

/* Enough for the smallest atoms, which are most of them. */
INLINE void prefetch(const brg_move_state *s, const brg_move *move, bool bounded) {
    const brg_atom *atom = &move->atom;
    for (size_t i = 0; i < brg_min(atom->y.count, 4); i++) {
        const size_t pixel = brg_atom_pixel(atom, s->field.grid, 0, i, 0);
        __builtin_prefetch((const vec *)s->field.offsets + pixel);
        if (bounded) {
            __builtin_prefetch(s->field.lower + pixel);
            __builtin_prefetch(s->field.upper + pixel);
        }
    }
    for (size_t k = 0; k < brg_min(move->prior_count, 16); k++) {
        const uint32_t index = move->prior[k].index;
        __builtin_prefetch((const vec *)s->coefficients + index);
        __builtin_prefetch(s->field.centre_coefficients + index);
        __builtin_prefetch(s->links ? (const vec *)s->links + group_of(s, index)
                                    : (const void *)(s->field.rates + index));
    }
}

INLINE void run_moves(const brg_move_job *shared, bool bounded) {
    const brg_move_job copy = *shared; /* stores to the chains cannot change a copy */
    const brg_move_job *job = &copy;
    const brg_move_state s = job->state;
    const bool sliced = s.field.potential.linkage == BRG_LINK_SLICE;
    generator g = generator_at(job->pass.key);
    vec normals[2 * BATCH] = {0};
    for (size_t i = 0; i < job->count && !should_stop(job, i); i++) {
        const brg_move *move = &job->moves[i];
        if (i % BATCH == 0 && !sliced && !s.per_count && !s.outer.excess) {
            random_normals(&g, normals, 2 * brg_min(BATCH, job->count - i));
        }
        if (i + LOOK_AHEAD < job->count) {
            prefetch(&s, move + LOOK_AHEAD, bounded);
        }
        const brg_entry *data = data_column(job, move);
        const vec step = draw_step(job, move, data, bounded, normals + 2 * (i % BATCH), &g);
        if (sliced && !move->alone) {
            use_rooms(&s, move, step);
        }
        subtract_column(job, i, data, step);
        scatter(move->prior, move->prior_count, step, (vec *)s.coefficients);
        for (brg_atom_walk w = brg_walk(&move->atom, s.field.grid); brg_walk_next(&w);) {
            move_pixel(&s.field, w.pixel, w.value * step, bounded);
        }
    }
}

static void run(const brg_move_job *job) {
    if (job->state.field.lower) {
        run_moves(job, true);
    } else {
        run_moves(job, false);
    }
}

/* The differences are then taken afresh, so that rounding cannot part them from the signal. */
static void integrate(const brg_move_state *s) {
    vec *x = (vec *)s->field.offsets;
    vec *differences = (vec *)s->coefficients;
    for (size_t i = 0; i + 1 < s->field.grid.cols; i++) {
        x[i + 1] = x[i] + differences[i] / s->field.steps[0];
        differences[i] = (x[i + 1] - x[i]) * s->field.steps[0];
    }
}

BRG_DEFINE_KERNELS(brg_gibbs_move_kernels) = {draw_links, run, integrate, add_prior, add_deviance};
