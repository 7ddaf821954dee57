/* Rough sizes of a model's parts, for choosing units, samplers and first guesses. */
#ifndef BRG_SAMPLE_STRENGTHS_H
#define BRG_SAMPLE_STRENGTHS_H

#include "model/model.h"

typedef struct brg_strengths {
    double gain;         /* of a typical column, summed in absolute value; 1 for a convolution */
    double diagonal;     /* its weighted sum of squares */
    double entries;      /* their number */
    double data_weight;  /* the geometric mean over the observed data */
    double prior_weight; /* the mean over the groups */
} brg_strengths;

/* For an operator that offers columns. */
brg_status brg_find_strengths(const brg_model *model, brg_strengths *strengths);

static inline bool brg_prior_is_on_pixels(const brg_prior *prior) {
    return prior->transform->atom && prior->transform->column_capacity == 1 && !prior->weights;
}

static inline bool brg_prior_is_on_differences(const brg_prior *prior) {
    return !prior->transform->atom;
}

static inline bool brg_prior_is_local(const brg_prior *prior) {
    return brg_prior_is_on_pixels(prior) || brg_prior_is_on_differences(prior);
}

#endif
