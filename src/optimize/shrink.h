/* Soft thresholding, for priors in an orthonormal basis. */
#ifndef BRG_OPTIMIZE_SHRINK_H
#define BRG_OPTIMIZE_SHRINK_H

#include "optimize/splitting.h"

/* Whether phi is a sum with one term for each coefficient of the prior. */
bool brg_model_is_separable(const brg_model *model);

/* The MAP of such a model, once it is clamped to the bounds. `scratch` is as large as the image. */
brg_status brg_shrink_data(const brg_model *model, brg_pool *pool, double *scratch, double *image);

/* Fills s->sparse, between a primal step and its dual step, with the image at which the prior's
 * next dual is a subgradient. Unlike the probe it has exact zeros among its coefficients, so its
 * phi is often far nearer the minimum. It may break the bounds. */
brg_status brg_shrink_probe(const brg_splitting *s);

#endif
