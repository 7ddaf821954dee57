/* What the two forms of the split sampler share. split_gibbs.c explains the method. */
#ifndef BRG_SAMPLE_SPLIT_H
#define BRG_SAMPLE_SPLIT_H

#include "sample/gibbs.h"

/* For an unbounded wavelet prior with no outer power: it denoises the coefficients themselves. */
brg_gibbs_form brg_basis_split_new;
bool brg_suits_basis_split(const brg_model *model);

/* The leaps in a step, where M is at most `largest`. */
size_t brg_leaps_per_step(const brg_model *model, const brg_strengths *strengths, double largest);

#endif
