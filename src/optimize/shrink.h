/* The MAP in closed form, for denoising in an orthonormal basis. */
#ifndef BRG_OPTIMIZE_SHRINK_H
#define BRG_OPTIMIZE_SHRINK_H

#include "model/model.h"

/* Whether one prox of the data gives the MAP, and that MAP. */
bool brg_has_closed_form(const brg_model *model);
brg_status brg_shrink_data(const brg_model *model, brg_arena *arena, brg_pool *pool, double *image);

#endif
