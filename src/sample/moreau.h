/* The prox of the prior and the bounds together, on images. */
#ifndef BRG_SAMPLE_MOREAU_H
#define BRG_SAMPLE_MOREAU_H

#include "sample/walkers.h"

typedef struct brg_moreau {
    const brg_walkers *walkers;
    double transform_bound;
    size_t iterations;
    double *dual, *coefficients, *shrunk;
} brg_moreau;

brg_status brg_moreau_init(brg_moreau *moreau, brg_arena *arena, const brg_walkers *walkers);

/* Of step * (lambda J + constraint) at `point`, which must not be `nearest`. It is exact for an
 * orthonormal transform without bounds. Otherwise a fixed number of dual iterations from zero
 * approach it, so that it is still a function of the point alone. */
brg_status brg_moreau_prox(brg_moreau *moreau, double step, const double *point, double *nearest);

#endif
