/* A diagonal M that exceeds A' weights A, with room to spare. */
#ifndef BRG_SAMPLE_MAJORISER_H
#define BRG_SAMPLE_MAJORISER_H

#include "model/model.h"

/* A' weights A times an image, perhaps in place. `data` is scratch space for the output of A. */
brg_status brg_apply_weighted_gram(const brg_operator *op, const double *weights,
                                   const double *image, double *data, double *product);

/* M is *largest times `shares`, one for each pixel and all above 0. */
brg_status brg_find_majoriser(const brg_model *model, brg_run *run, double *shares,
                              double *largest);

/* The same among the coefficients of the model's wavelet prior. */
brg_status brg_find_basis_majoriser(const brg_model *model, brg_run *run, float *shares,
                                    double *largest);

#endif
