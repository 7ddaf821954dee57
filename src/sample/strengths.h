/* Rough sizes of a model's data term, for choosing units, samplers and first guesses. */
#ifndef BRG_SAMPLE_STRENGTHS_H
#define BRG_SAMPLE_STRENGTHS_H

#include "model/model.h"

typedef struct brg_strengths {
    double gain;        /* of a typical column, summed in absolute value; 1 for a convolution */
    double entries;     /* in such a column */
    double data_weight; /* the geometric mean over the observed data */
} brg_strengths;

/* For an operator that offers columns. */
brg_status brg_find_strengths(const brg_model *model, brg_strengths *strengths);

/* One over sigma, made comparable between models by the sizes of the operator and of the prior. */
double brg_lambda_unit(const brg_model *model, const brg_strengths *strengths);

#endif
