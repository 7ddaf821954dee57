/* Moves along high differences, such as (-1, 2, -1), which a blur all but hides from the data.
 *
 * Where the bounds and the prior leave the image room, the data let one pixel move only a small
 * part of the way that fine patterns can. A ripple goes most of that way at once. */
#ifndef BRG_SAMPLE_RIPPLES_H
#define BRG_SAMPLE_RIPPLES_H

#include "kernels/gibbs_moves.h"
#include "sample/sampler.h"

enum { BRG_RIPPLE_AXES = 3, BRG_RIPPLE_ORDERS = 4 };

typedef struct brg_ripples {
    size_t count;
    double stretch; /* their steps over those of single pixels, where that ratio is largest */

    brg_grid grid;
    bool periodic;
    /* Lengths are in units of the step that the data allow a single pixel. */
    double *rooms;                                        /* around each pixel */
    double steps[BRG_RIPPLE_AXES][BRG_RIPPLE_ORDERS + 1]; /* of each order; 0 is that pixel */
    size_t orders[BRG_RIPPLE_AXES];                       /* up to which they keep growing */
    bool staggered;                                       /* only every other one is used */
} brg_ripples;

/* The count is 0 where the model has no use for them, or the start no memory. */
brg_status brg_find_ripples(brg_arena *arena, const brg_sampler_start *start,
                            const brg_strengths *strengths, brg_ripples *ripples);

/* Gives their count, and writes their atoms unless `moves` is NULL. */
size_t brg_lay_ripples(const brg_ripples *ripples, brg_move *moves);

#endif
