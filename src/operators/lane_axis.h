/* Plans the transforms that work on all lanes of a vector at once. */
#ifndef BRG_OPERATORS_LANE_AXIS_H
#define BRG_OPERATORS_LANE_AXIS_H

#include "core/arena.h"
#include "kernels/lane_blur.h"

/* Whether the length has no prime factor above 7. */
bool brg_suits_lanes(size_t length);

/* The fastest from `least` on. */
size_t brg_lane_length(size_t least);

/* Only the transform's part is filled in. Check the arena after it. */
brg_lane_axis brg_lane_axis_new(brg_arena *arena, size_t length);

#endif
