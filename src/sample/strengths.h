/* Rough sizes of a model's data term, for choosing units, samplers and first guesses. */
#ifndef BRG_SAMPLE_STRENGTHS_H
#define BRG_SAMPLE_STRENGTHS_H

#include "model/model.h"

typedef struct brg_strengths {
    double gain;        /* of a typical column, summed in absolute value; 1 for a convolution */
    double diagonal;    /* its weighted sum of squares */
    double entries;     /* their number */
    double data_weight; /* the geometric mean over the observed data */
} brg_strengths;

/* For an operator that offers columns. */
brg_status brg_find_strengths(const brg_model *model, brg_strengths *strengths);

#endif
