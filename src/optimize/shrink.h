/* Images whose coefficients come straight from the prior's prox, and so have exact zeros. */
#ifndef BRG_OPTIMIZE_SHRINK_H
#define BRG_OPTIMIZE_SHRINK_H

#include "optimize/splitting.h"

/* Whether one prox of the data gives the MAP, and that MAP. */
bool brg_has_closed_form(const brg_model *model);
brg_status brg_shrink_data(const brg_model *model, brg_arena *arena, brg_pool *pool, double *image);

/* Fills s->sparse, between a primal step and its dual step, with the image at which the prior's
 * next dual is a subgradient. Its phi is often far nearer the minimum than the probe's. It may
 * break the bounds. For an orthonormal transform. */
brg_status brg_shrink_probe(const brg_splitting *s);

/* The same for differences: each region that zeros among them tie together gets the probe's mean
 * over it. `regions` is scratch space, as large as the image. */
brg_status brg_flatten_probe(const brg_splitting *s, uint32_t *regions);

#endif
