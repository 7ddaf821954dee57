/* TV denoising of planes by an accelerated primal-dual method. It takes several times the general
 * solver's iterations, each a small part of the cost: no FFT, and one pass in float32. */
#ifndef BRG_OPTIMIZE_DENOISING_H
#define BRG_OPTIMIZE_DENOISING_H

#include "optimize/descent.h"

/* Leaves the image in `best` and all of the report but the objective. Sets `served` to false, and
 * changes nothing, where the general solver is needed or would be faster. */
brg_status brg_denoise_planes(brg_descent *d, const brg_model *model, double tolerance,
                              bool *served);

#endif
