/* Images whose coefficients come straight from the prior's prox, and so have exact zeros. */
#ifndef BRG_OPTIMIZE_CANDIDATES_H
#define BRG_OPTIMIZE_CANDIDATES_H

#include "optimize/splitting.h"

/* Fills s->sparse, between a primal step and its dual step, with the image at which the prior's
 * next dual is a subgradient. Its phi is often far nearer the minimum than the probe's. It may
 * break the bounds. For an orthonormal transform. */
brg_status brg_shrink_probe(const brg_splitting *s);

/* The same for differences: each region that zeros among them tie together gets the probe's mean
 * over it. `regions` is scratch space, as large as the image. */
brg_status brg_flatten_probe(const brg_splitting *s, uint32_t *regions);

#endif
