/* Steering by how the two sides of each term move. Nothing here depends on the data's unit. */
#ifndef BRG_OPTIMIZE_BALANCE_H
#define BRG_OPTIMIZE_BALANCE_H

#include "optimize/splitting.h"

/* Sets every rho, from phi at the flat start and its curvature along the flat images. */
void brg_choose_steps(brg_splitting *s, double misfit, double curvature);

void brg_balance_steps(brg_splitting *s, const brg_movement moved[BRG_TERM_COUNT]);

/* How far the image has moved in the metric, allowing for a rho that has held it back. */
double brg_unbraked_distance(const brg_splitting *s, const brg_movement moved[BRG_TERM_COUNT]);

#endif
