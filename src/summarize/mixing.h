/* How well the chains have mixed, and the per-pixel results, from a monitor's finished batches. */
#ifndef BRG_SUMMARIZE_MIXING_H
#define BRG_SUMMARIZE_MIXING_H

#include "summarize/monitor.h"

/* The 5th percentiles over a set of quantities. */
typedef struct brg_slowest {
    double ess, variance_ess, chain_ess;
} brg_slowest;

typedef struct brg_mixing {
    brg_slowest pixels, blocks;
    double brightest_ess; /* the median over the brightest 1% of the pixels */
    /* How far the batches overstate the ESS, judged by the spread of whole chains; at least 1. */
    double overstatement;
} brg_mixing;

/* `scratch` holds one value per pixel. */
brg_mixing brg_assess_mixing(const brg_monitor *monitor, double *scratch);

/* The ESS that the weakest of the requirements vouches for. */
double brg_mixing_reached(const brg_mixing *mixing, size_t chains);

/* Each holds the frame's pixels. */
typedef struct brg_marginals {
    double *mean, *std, *lower, *upper, *ess;
} brg_marginals;

/* The limits enclose the probability `level`, with equal tails. */
void brg_fill_marginals(const brg_monitor *monitor, const brg_mixing *mixing, double level,
                        const brg_marginals *marginals);

#endif
