/* The directions along which the column sampler moves. */
#ifndef BRG_SAMPLE_MOVES_H
#define BRG_SAMPLE_MOVES_H

#include "kernels/gibbs_moves.h"
#include "sample/gibbs.h"

enum { BRG_MAX_STAGES = 40 };

/* The moves from the previous patch's end to this one's. Those of one wave lie together. */
typedef struct brg_move_patch {
    size_t end, wave;
} brg_move_patch;

/* Moves of one kind and size. */
typedef struct brg_stage {
    brg_move *moves;
    size_t count;
    brg_move_patch *patches;
    size_t patch_count;
    size_t spacing; /* nonzero for the tents of a coarse grid: see kernels/gibbs_coarse.h */
    /* Each move raises all of a signal past one pixel. Its atom names that pixel but is empty, and
     * the signal is rebuilt from its differences afterwards, which keeps the cost linear. */
    bool steps;
} brg_stage;

/* The finest first. Moves that are alone come last. */
typedef struct brg_move_plan {
    brg_stage stages[BRG_MAX_STAGES];
    size_t count;
    size_t essential; /* the first so many; the others only speed up what is slow */
} brg_move_plan;

/* Whether the plan begins with single pixels that are not the prior's own basis. Where the image
 * lies on a bound, no wavelet can move without crossing it. */
static inline bool brg_links_pixels(const brg_model *model) {
    const brg_operator *transform = model->prior.transform;
    return !transform->atom || (brg_model_bounded(model) && transform->column_capacity > 1);
}

/* Sets each move's atom, and for a move along the prior's basis its column there. */
brg_status brg_plan_moves(brg_move_plan *plan, brg_arena *arena, const brg_gibbs *gibbs,
                          const brg_sampler_start *start);

#endif
