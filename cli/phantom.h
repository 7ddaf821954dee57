/* The generated object of the tomography demo. */
#ifndef BRG_CLI_PHANTOM_H
#define BRG_CLI_PHANTOM_H

#include <stddef.h>

/* A slice through an apple, side × side, in attenuations from 0 to 1, added to zeroed values. */
void draw_phantom(double *pixels, size_t side);

#endif
