/* The data as the column sampler takes them: residuals in units of their noise.
 *
 * Those of counts are in photons, so that a blur's columns stay alike. Zero counts have no
 * residual, since their term is linear in the image. */
#ifndef BRG_SAMPLE_WHITENING_H
#define BRG_SAMPLE_WHITENING_H

#include "sample/gibbs.h"

typedef struct brg_whitening {
    double *factors;       /* from each datum's unit to the kernels' */
    float *column_factors; /* from each entry of the operator likewise */
    /* For counts, and else NULL and 0. */
    float *per_count;
    double *slopes;   /* of the zero counts' term, per unit of each pixel's offset */
    double zero_term; /* its value at the centre */
} brg_whitening;

brg_status brg_whitening_init(brg_whitening *whitening, brg_arena *arena, const brg_gibbs *gibbs);

/* Turns Ax into the whitened residuals. */
void brg_whitened_residuals(const brg_whitening *whitening, const brg_model *model,
                            double *predicted);

/* Adds the zero counts' deviance to each lane's total. */
void brg_add_zero_deviance(const brg_whitening *whitening, const brg_chains *chains, size_t bundle,
                           double *totals);

#endif
