/* Rough sizes of a model's two terms, for choosing units, samplers and first guesses. */
#ifndef BRG_MODEL_STRENGTHS_H
#define BRG_MODEL_STRENGTHS_H

#include "model/model.h"

/* They depend on neither lambda nor the precision. */
typedef struct brg_strengths {
    double gain;        /* of a typical column, summed in absolute value; 1 for a convolution */
    double square;      /* that column's sum of squares */
    double entries;     /* in it */
    double data_weight; /* the geometric mean over the observed data; for counts, 1 / their mean */
    double knee;        /* of a hierarchical prior, as a geometric mean; else 1 */
    double prior_gain;  /* the largest entry in a typical column of the prior's transform */
} brg_strengths;

brg_status brg_find_strengths(const brg_model *model, brg_strengths *strengths);

/* One over the change of a pixel that moves the data by their noise, were it seen by one datum. */
double brg_data_rate(const brg_model *model, const brg_strengths *strengths);

/* The weight that would give the prior's sum the same typical size without its outer power. */
double brg_linear_lambda(const brg_model *model);

/* One over the typical change of a pixel under the prior alone. It grows as the root of lambda to
 * the prior's degree. */
double brg_prior_rate(const brg_model *model, const brg_strengths *strengths);

/* The lambda at which that rate would be the given one. */
double brg_lambda_for_rate(const brg_model *model, const brg_strengths *strengths, double rate);

#endif
