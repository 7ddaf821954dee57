/* Quantiles from the histograms that kernels/moments.h fills. */
#ifndef BRG_SUMMARIZE_HISTOGRAM_H
#define BRG_SUMMARIZE_HISTOGRAM_H

#include "kernels/moments.h"

/* Values are measured from the middle. No draw lies outside [lower, upper], which may be infinite.
 */
typedef struct brg_histogram {
    const uint32_t *counts; /* not all zero */
    double deviation, lower, upper;
} brg_histogram;

double brg_histogram_quantile(const brg_histogram *histogram, double probability);

#endif
