#include "sample/moves.h"

#include <stdlib.h>

/* A step's column is dense. Steps are worth it while that is at most this many pixels' columns. */
enum { DEAREST_STEP = 64 };

static brg_move *add_stage(brg_move_plan *plan, brg_arena *arena, size_t count, size_t repeats) {
    brg_move *moves = BRG_NEW(arena, brg_move, count);
    plan->stages[plan->count++] = (brg_stage){moves, count, repeats, false};
    return moves;
}

static void add_blocks(brg_move_plan *plan, brg_arena *arena, brg_grid grid, size_t side) {
    const size_t down = brg_divide_up(grid.rows, side);
    const size_t across = brg_divide_up(grid.cols, side);
    const size_t count = grid.planes * down * across;
    brg_move *moves = add_stage(plan, arena, count, 1);
    for (size_t i = 0; moves && i < count; i++) {
        const size_t top = i / across % down * side;
        const size_t left = i % across * side;
        moves[i].atom = (brg_atom){.plane = i / (down * across),
                                   .y = {top, brg_min(side, grid.rows - top), NULL},
                                   .x = {left, brg_min(side, grid.cols - left), NULL}};
    }
}

static void add_steps(brg_move_plan *plan, brg_arena *arena, size_t length) {
    brg_move *moves = add_stage(plan, arena, length - 1, 1);
    brg_entry *entries = BRG_NEW(arena, brg_entry, length - 1);
    plan->stages[plan->count - 1].steps = true;
    for (size_t i = 0; entries && i < length - 1; i++) {
        entries[i] = (brg_entry){(uint32_t)i, 1};
        moves[i] = (brg_move){.atom = {.y.count = 1, .x.first = i},
                              .prior = &entries[i],
                              .prior_count = 1,
                              .alone = true};
    }
}

static void add_basis(brg_move_plan *plan, brg_arena *arena, const brg_prior *prior) {
    const brg_operator *transform = prior->transform;
    const size_t count = brg_grid_count(transform->output);
    brg_move *moves = add_stage(plan, arena, count, 1);
    brg_entry *entries = BRG_NEW(arena, brg_entry, count);
    for (size_t i = 0; entries && i < count; i++) {
        entries[i] = (brg_entry){(uint32_t)i, 1};
        moves[i] = (brg_move){.atom = transform->atom(transform, i),
                              .prior = &entries[i],
                              .prior_count = 1,
                              .alone = prior->group_size == 1};
    }
}

typedef struct ranked {
    uint64_t key;
    size_t place;
} ranked;

static int by_key(const void *a, const void *b) {
    const ranked *first = a;
    const ranked *second = b;
    if (first->key != second->key) {
        return first->key < second->key ? -1 : 1;
    }
    return first->place < second->place ? -1 : 1;
}

/* Small atoms first. Atoms of one size go patch by patch, for the cache's sake, but both the
 * patches and the atoms in them are shuffled: in raster order, tomography mixes ten times more
 * slowly. */
static uint64_t rank_of(const brg_atom *atom, size_t place) {
    const size_t extent = brg_max(atom->y.count, atom->x.count);
    const unsigned scale = 63U - (unsigned)__builtin_clzll(extent);
    const unsigned patch = scale + 3;
    const brg_random_key where = {.seed = atom->plane,
                                  .purpose = BRG_RANDOM_ORDER,
                                  .sweep = atom->y.first >> patch,
                                  .site = (uint32_t)(atom->x.first >> patch)};
    const brg_random_key which = {.purpose = BRG_RANDOM_ORDER, .chain = 1, .sweep = place};
    return (uint64_t)scale << 58 | (uint64_t)brg_random_at(where).word[0] << 26 |
           brg_random_at(which).word[0] >> 6;
}

static brg_status shuffle(brg_stage *stage) {
    brg_arena arena = {0};
    ranked *order = BRG_NEW(&arena, ranked, stage->count);
    BRG_TRY(brg_arena_status(&arena));
    for (size_t i = 0; i < stage->count; i++) {
        order[i] = (ranked){rank_of(&stage->moves[i].atom, i), i};
    }
    qsort(order, stage->count, sizeof *order, by_key);
    for (size_t start = 0; start < stage->count; start++) { /* follow each cycle, in place */
        const brg_move first = stage->moves[start];
        for (size_t i = start; order[i].place != i;) {
            const size_t from = order[i].place;
            stage->moves[i] = from == start ? first : stage->moves[from];
            order[i].place = i;
            i = from;
        }
    }
    brg_arena_free(&arena);
    return BRG_OK;
}

brg_status brg_plan_moves(brg_move_plan *plan, brg_arena *arena, const brg_sampler_start *start) {
    const brg_model *model = start->model;
    const brg_grid grid = model->op->input;
    plan->count = 0;
    if (!brg_prior_is_on_differences(&model->prior)) {
        /* Where the image lies on a bound, no wavelet can move without crossing it. */
        if (brg_model_bounded(model) && !brg_prior_is_on_pixels(&model->prior)) {
            add_blocks(plan, arena, grid, 1);
        }
        add_basis(plan, arena, &model->prior);
    } else {
        const size_t longest = start->pixels_only ? 1 : brg_max(grid.rows, grid.cols);
        for (size_t side = 1; side < 2 * longest; side *= 2) {
            add_blocks(plan, arena, grid, side);
        }
        brg_strengths strengths;
        BRG_TRY(brg_find_strengths(model, &strengths));
        if (longest > 1 && grid.cols == brg_grid_count(grid) && !brg_model_bounded(model) &&
            (double)brg_grid_count(model->op->output) <= DEAREST_STEP * strengths.entries) {
            add_steps(plan, arena, grid.cols);
        }
    }
    BRG_TRY(brg_arena_status(arena));
    for (size_t i = 0; i < plan->count; i++) {
        BRG_TRY(shuffle(&plan->stages[i]));
    }
    return BRG_OK;
}
