/* The tiles that lie in large holes of the data. A hole forgets in about as many sweeps as its
 * middle is pixels from the data, so its tiles get extra ones and the others need not wait. */
#ifndef BRG_SAMPLE_HOLES_H
#define BRG_SAMPLE_HOLES_H

#include "sample/residuals.h"

typedef struct brg_holes {
    size_t sweeps; /* in a step, beyond that of all tiles; 0 where there is no large hole */
    size_t *tiles; /* by colour */
    size_t starts[BRG_TILE_COLOURS + 1];
} brg_holes;

/* `seen` is the usual diagonal of A' weights A. */
brg_status brg_find_holes(brg_arena *arena, const brg_residuals *residuals, brg_window frame,
                          double seen, brg_holes *holes);

#endif
