/* The data's side of a move along a sparse column. For kernel sources only. */
#ifndef BRG_KERNELS_MOVE_DATA_H
#define BRG_KERNELS_MOVE_DATA_H

#include "kernels/conditionals.h"
#include "kernels/gibbs_moves.h"

/* Random numbers are drawn, and float32 sums kept, for this many items at a time. */
enum { BATCH = 64 };

/* Moves come in shuffled order, so what they touch is fetched this many moves early. */
enum { LOOK_AHEAD = 6 };

/* Several sums at once, since each addition waits for the one before. */
INLINE vec gather(const brg_entry *entries, size_t count, const vec *values) {
    vec sums[4] = {0};
    size_t k = 0;
    for (; k + 4 <= count; k += 4) {
        for (size_t i = 0; i < 4; i++) {
            sums[i] += entries[k + i].value * values[entries[k + i].index];
        }
    }
    for (; k < count; k++) {
        sums[0] += entries[k].value * values[entries[k].index];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

INLINE void scatter(const brg_entry *entries, size_t count, vec step, vec *values) {
    for (size_t k = 0; k < count; k++) {
        values[entries[k].index] += entries[k].value * step;
    }
}

/* What the indices of a move's column count from. */
INLINE vec *residual_under(const brg_move_state *s, const brg_move *move) {
    return (vec *)s->residual + move->data_shift;
}

/* Columns come from main memory, so a later one is fetched meanwhile, a cache line at a time. */
INLINE void subtract_column(const brg_move_job *job, size_t index, const brg_entry *column,
                            vec step) {
    enum { LINE = 64 / sizeof(brg_entry) };
    const size_t count = job->moves[index].data_count;
    const brg_move *later = &job->moves[brg_min(index + 2, job->count - 1)];
    const size_t fetched = later->data ? later->data_count : 0;
    vec *residual = residual_under(&job->state, &job->moves[index]);
    size_t k = 0;
    for (; k + LINE <= count; k += LINE) {
        if (k < fetched) {
            __builtin_prefetch(later->data + k, 0, 0);
        }
        scatter(column + k, LINE, -step, residual);
    }
    scatter(column + k, count - k, -step, residual);
}

INLINE const brg_entry *data_column(const brg_move_job *job, const brg_move *move) {
    return move->data ? move->data : job->expand(job->pass.context, move);
}

INLINE vec data_force(const brg_move_job *job, const brg_move *move, const brg_entry *column) {
    return job->state.field.precision *
           gather(column, move->data_count, residual_under(&job->state, move));
}

INLINE float data_precision(const brg_move_job *job, const brg_move *move) {
    return job->state.field.precision * move->data_norm;
}

/* Asks once a batch, and before any move that is long by itself. */
INLINE bool should_stop(const brg_move_job *job, size_t index) {
    return (index % BATCH == 0 || job->moves[index].data_count > 4096) &&
           job->pass.interrupted(job->pass.context);
}

#endif
