/* The order in which a sweep visits the places along one side of a tile. */
#ifndef BRG_SAMPLE_RUN_ORDER_H
#define BRG_SAMPLE_RUN_ORDER_H

#include "core/arena.h"
#include "core/random.h"
#include "kernels/gibbs_tile.h"

/* For `count` places, of which those up to `reach` apart share data. Check the arena after it. */
brg_run_order brg_run_order_new(brg_arena *arena, size_t count, size_t reach);

/* A new order in every sweep forgets the start fastest. */
void brg_shuffle_run_order(brg_run_order *order, brg_random_key key);

/* Under one fixed order the errors of successive sweeps cancel, and averages need a quarter of the
 * sweeps. A raster would be fixed too, but leaves stripes at the zeros of a blur's spectrum for
 * hundreds of sweeps. */
void brg_fix_run_order(brg_run_order *order);

#endif
