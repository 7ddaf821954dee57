/* Steering by how the two sides of each term move. Nothing here depends on the data's unit. */
#ifndef BRG_OPTIMIZE_BALANCE_H
#define BRG_OPTIMIZE_BALANCE_H

#include "optimize/splitting.h"
#include "optimize/start.h"

/* Sets every rho, from how far phi at the flat start lies above its floor. Gives the prior's usual
 * pull on a pixel. */
brg_status brg_choose_steps(brg_splitting *s, const brg_flat_start *start, double excess,
                            double *pull);

/* Raises a term's rho to at least this, for good. */
void brg_keep_step_above(brg_splitting *s, brg_term_id id, double least);

void brg_balance_steps(brg_splitting *s, const brg_movement moved[BRG_TERM_COUNT]);

/* The square of how far the image has moved in the metric. */
double brg_squared_way(const brg_splitting *s, const brg_movement moved[BRG_TERM_COUNT]);

/* How far the image has moved in the metric, allowing for a rho that has held it back. */
double brg_unbraked_distance(const brg_splitting *s, const brg_movement moved[BRG_TERM_COUNT]);

#endif
