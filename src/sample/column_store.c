#include "sample/column_store.h"

#include "state/state.h"

#include <math.h>
#include <string.h>

static const double MOST_BYTES = 8e8;

enum { MOVES_PER_TASK = 16 };

/* Each worker remembers this many columns, of which later ones may be shifted copies. */
enum { PATTERNS = 1024 };

/* Untouched pages cost nothing, so a shelf can reserve a bound and fill only what it needs. */
typedef struct shelf {
    const brg_column_builder *builder;
    brg_entry *entries;
    size_t capacity;
    atomic_size_t used;
} shelf;

static double entries_at_most(const brg_operator *op, const brg_atom *atom) {
    return fmin((double)brg_atom_size(atom) * (double)op->column_capacity,
                (double)brg_grid_count(op->output));
}

static const brg_entry *keep(shelf *s, const brg_entry *entries, size_t count) {
    const size_t start = atomic_fetch_add(&s->used, count);
    return start + count <= s->capacity
               ? memcpy(s->entries + start, entries, count * sizeof *entries)
               : NULL;
}

static float squared_norm(const brg_entry *entries, size_t count) {
    double sum = 0;
    for (size_t k = 0; k < count; k++) {
        sum += (double)entries[k].value * entries[k].value;
    }
    return (float)sum;
}

static float slope_along(const brg_column_builder *builder, const brg_atom *atom) {
    double sum = 0;
    for (brg_atom_walk w = brg_walk(atom, builder->op->input);
         builder->slopes && brg_walk_next(&w);) {
        sum += w.value * builder->slopes[w.pixel];
    }
    return (float)sum;
}

struct brg_column_store {
    const brg_stage *stages;
    size_t unfilled; /* stages */
    shelf data, prior;
    brg_entry *step_table;
    double *step_sums;
    const brg_move **patterns; /* [worker][PATTERNS] */

    brg_run *run;
    brg_move *moves; /* in hand */
    size_t count;
};

static bool is_shifted_copy(const brg_entry *entries, size_t count, const brg_move *pattern) {
    bool same = pattern && pattern->data_count == count && count > 0;
    for (size_t k = 0; same && k < count; k++) {
        same =
            entries[k].value == pattern->data[k].value &&
            entries[k].index - entries[0].index == pattern->data[k].index - pattern->data[0].index;
    }
    return same;
}

/* Under a blur and even weights nearly all columns are copies, and so take no memory. */
static void keep_column(brg_column_store *f, size_t worker, brg_move *move,
                        const brg_entry *entries) {
    const size_t slot =
        brg_hash(move->data_count, &move->data_norm, sizeof move->data_norm) % PATTERNS;
    const brg_move **pattern = &f->patterns[worker * PATTERNS + slot];
    if (is_shifted_copy(entries, move->data_count, *pattern)) {
        move->data = (*pattern)->data;
        move->data_shift = (int32_t)entries->index - (int32_t)move->data->index;
    } else {
        move->data = keep(&f->data, entries, move->data_count);
        *pattern = move->data ? move : *pattern;
    }
}

static void fill_moves(void *context, size_t index, size_t worker) {
    brg_column_store *f = context;
    const size_t end = brg_min((index + 1) * MOVES_PER_TASK, f->count);
    for (size_t i = index * MOVES_PER_TASK; i < end && !brg_run_interrupted(f->run, worker); i++) {
        brg_move *move = &f->moves[i];
        const brg_entry *entries =
            brg_build_column(f->data.builder, worker, &move->atom, &move->data_count);
        move->data_norm = squared_norm(entries, move->data_count);
        move->data_slope = slope_along(f->data.builder, &move->atom);
        keep_column(f, worker, move, entries);
        if (!move->prior) {
            entries = brg_build_column(f->prior.builder, worker, &move->atom, &move->prior_count);
            move->prior = keep(&f->prior, entries, move->prior_count);
        }
    }
}

/* From the coarse end, a stretch at a time, so that the threads spend the budget in order. */
static void fill_stage(brg_column_store *f, const brg_stage *stage) {
    const size_t stretch = 1 + stage->count / 16;
    for (size_t end = stage->count; end > 0; end -= f->count) {
        f->count = brg_min(stretch, end);
        f->moves = stage->moves + end - f->count;
        brg_pool_run(f->run->pool, brg_divide_up(f->count, MOVES_PER_TASK), fill_moves, f);
    }
}

static void fill_steps(const brg_column_store *store, const brg_stage *stage) {
    const brg_column_builder *data = store->data.builder;
    const size_t outputs = brg_grid_count(data->op->output);
    brg_entry *table = store->step_table;
    double *sums = store->step_sums;
    for (size_t i = stage->count; i-- > 0;) {
        uint32_t count = 0;
        const brg_atom atom = brg_pixel_atom(data->op->input, i + 1);
        const brg_entry *pixel = brg_build_column(data, 0, &atom, &count);
        for (size_t k = 0; k < count; k++) {
            sums[pixel[k].index] += pixel[k].value;
        }
        for (size_t k = 0; k < outputs; k++) {
            table[i * outputs + k] = (brg_entry){(uint32_t)k, (float)sums[k]};
        }
    }
    for (brg_move *move = stage->moves; move < stage->moves + stage->count; move++) {
        move->data = table + move->atom.x.first * outputs;
        move->data_count = (uint32_t)outputs;
        move->data_norm = squared_norm(move->data, outputs);
    }
}

void brg_column_store_fill(brg_column_store *store, brg_run *run) {
    store->run = run;
    for (; store->unfilled > 0; store->unfilled--) {
        const brg_stage *stage = &store->stages[store->unfilled - 1];
        if (stage->steps) {
            fill_steps(store, stage);
        } else {
            fill_stage(store, stage);
        }
    }
}

/* In entries. A sampler's two stores take half of the spare memory at most. */
static double budget_for(const brg_sampler_start *start) {
    return fmin(brg_spare_bytes(start) / 4, MOST_BYTES) / sizeof(brg_entry);
}

brg_status brg_column_store_new(brg_arena *arena, const brg_stage *stages, size_t count,
                                const brg_column_builder *data, const brg_column_builder *prior,
                                const brg_sampler_start *start, brg_column_store **store) {
    const size_t outputs = brg_grid_count(data->op->output);
    double data_entries = 0;
    double prior_entries = 0;
    size_t steps = 0;
    for (const brg_stage *stage = stages; stage < stages + count; stage++) {
        steps += stage->steps ? stage->count : 0;
        for (const brg_move *move = stage->moves; move < stage->moves + stage->count; move++) {
            data_entries += entries_at_most(data->op, &move->atom);
            prior_entries += move->prior ? 0 : entries_at_most(prior->op, &move->atom);
        }
    }
    const size_t kept = (size_t)fmin(data_entries, budget_for(start));
    brg_column_store *s = *store = BRG_NEW(arena, brg_column_store, 1);
    BRG_TRY(brg_arena_status(arena));
    *s = (brg_column_store){
        .stages = stages,
        .unfilled = count,
        .data = {data, BRG_NEW(arena, brg_entry, kept), kept, 0},
        .prior = {prior, BRG_NEW(arena, brg_entry, (size_t)prior_entries), (size_t)prior_entries,
                  0},
        .patterns = BRG_NEW(arena, const brg_move *, brg_pool_size(start->run->pool) * PATTERNS),
        .step_table = BRG_NEW(arena, brg_entry, (steps * outputs)),
        .step_sums = BRG_NEW(arena, double, steps ? outputs : 0)};
    return brg_arena_status(arena);
}
