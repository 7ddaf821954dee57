#include "sample/move_order.h"

#include "sample/tiling.h"

#include <stdlib.h>

/* An atom up to this wide belongs to the tile of its first pixel. Wider ones form a single patch.
 */
enum { WIDEST_IN_TILE = 16 };

enum { LEAST_TILES = 8 };

/* A key holds, from the top: the atom's scale, whether it fits a tile, the tile's colour, the tile,
 * and random bits. */
enum { SCALE_SHIFT = 58, WIDE_SHIFT = 57, WAVE_SHIFT = 54, PATCH_SHIFT = 28 };

/* A move reaches as far as its atom, then by the blur into the data or by one into differences. */
static brg_tiling tiling_of(const brg_operator *op) {
    return brg_tiling_for(op->input, op->convolution->y.taps + WIDEST_IN_TILE,
                          op->convolution->x.taps + WIDEST_IN_TILE);
}

bool brg_patches_are_independent(const brg_model *model, brg_method method) {
    const brg_prior *prior = &model->prior;
    if (!model->op->convolution || model->op->input.depth > 1 || prior->outer != 1) {
        return false;
    }
    const brg_tiling tiling = tiling_of(model->op);
    if (brg_tile_count(&tiling) < LEAST_TILES) {
        return false;
    }
    if (brg_prior_on_differences(prior)) { /* otherwise it has tents or steps, which span tiles */
        return brg_model_bounded(model);
    }
    const bool sliced = method == BRG_METHOD_SLICE || !brg_prior_has_precisions(prior);
    const bool own_coefficient =
        prior->transform->column_capacity == 1 || !brg_model_bounded(model);
    return prior->transform->atom && own_coefficient && (prior->group_size == 1 || !sliced);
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

static uint64_t rank_of(const brg_atom *atom, size_t place, const brg_tiling *tiling) {
    const uint32_t extent = atom->y.count > atom->x.count ? atom->y.count : atom->x.count;
    const uint64_t scale = 31U - (unsigned)__builtin_clz(extent);
    const brg_random_key key = {.purpose = BRG_RANDOM_ORDER, .sweep = place};
    const uint64_t rank = scale << SCALE_SHIFT | brg_random_at(key).word[0] >> (32 - PATCH_SHIFT);
    if (!tiling || extent > WIDEST_IN_TILE) {
        return rank | UINT64_C(1) << WIDE_SHIFT;
    }
    size_t colour = 0;
    const uint64_t tile =
        brg_tile_holding(tiling, atom->volume * tiling->grid.depth + atom->z.first, atom->y.first,
                         atom->x.first, &colour);
    return rank | (uint64_t)colour << WAVE_SHIFT | tile << PATCH_SHIFT;
}

static brg_status find_patches(brg_stage *stage, brg_arena *arena, const ranked *order) {
    for (size_t i = 0; i < stage->count; i++) {
        stage->patch_count += i == 0 || (order[i].key ^ order[i - 1].key) >> PATCH_SHIFT;
    }
    stage->patches = BRG_NEW(arena, brg_move_patch, stage->patch_count);
    BRG_TRY(brg_arena_status(arena));
    for (size_t i = 0, patch = 0; i < stage->count; i++) {
        patch += i > 0 && (order[i].key ^ order[i - 1].key) >> PATCH_SHIFT;
        stage->patches[patch].end = i + 1;
        stage->patches[patch].wave = order[i].key >> WAVE_SHIFT;
    }
    return BRG_OK;
}

static void rearrange(brg_stage *stage, ranked *order) {
    for (size_t start = 0; start < stage->count; start++) { /* follow each cycle, in place */
        const brg_move first = stage->moves[start];
        for (size_t i = start; order[i].place != i;) {
            const size_t from = order[i].place;
            stage->moves[i] = from == start ? first : stage->moves[from];
            order[i].place = i;
            i = from;
        }
    }
}

brg_status brg_order_moves(brg_stage *stage, brg_arena *arena, const brg_operator *op) {
    const brg_tiling tiling = op->convolution ? tiling_of(op) : (brg_tiling){0};
    brg_arena scratch = {0};
    ranked *order = BRG_NEW(&scratch, ranked, stage->count);
    BRG_TRY(brg_arena_status(&scratch));
    for (size_t i = 0; i < stage->count; i++) {
        order[i] = (ranked){rank_of(&stage->moves[i].atom, i, op->convolution ? &tiling : NULL), i};
    }
    qsort(order, stage->count, sizeof *order, by_key);
    const brg_status status = find_patches(stage, arena, order);
    rearrange(stage, order);
    brg_arena_free(&scratch);
    return status;
}
