/* The generated photograph of the demo. */
#ifndef BRG_CLI_SCENE_H
#define BRG_CLI_SCENE_H

#include <stddef.h>

/* A lighthouse at dusk, side × side, in grey levels from 0 to 255. */
void draw_scene(double *pixels, size_t side);

/* The track of a shaking camera, side × side with an odd side, added to zeroed values. */
void draw_shake(double *kernel, size_t side);

#endif
