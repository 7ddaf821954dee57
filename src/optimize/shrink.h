/* Denoising with a prior in an orthonormal basis, where the MAP has a closed form. */
#ifndef BRG_OPTIMIZE_SHRINK_H
#define BRG_OPTIMIZE_SHRINK_H

#include "model/model.h"

/* Whether phi is a sum with one term for each coefficient of the prior. */
bool brg_model_is_separable(const brg_model *model);

/* The MAP of such a model, by soft thresholding. `scratch` is as large as the image. */
brg_status brg_shrink_data(const brg_model *model, brg_pool *pool, double *scratch, double *image);

#endif
