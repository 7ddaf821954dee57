#include "summarize/tally.h"

#include <math.h>

static double ratio(double above, double below) {
    return above > 0 ? above / (below > 0 ? below : 0) : 0;
}

brg_estimate brg_tally_estimate(const brg_tally *t, const brg_batches *batches,
                                double chain_squares) {
    const double chains = (double)batches->chains;
    const double length = batches->length;
    const double draws = chains * length;
    const double mean = t->a / draws;
    const double spread = t->b / draws - mean * mean;
    const double typical_batch = batches->squared_lengths / length;
    const double all_squared_lengths = chains * batches->squared_lengths;

    /* The variance of an average, times the number of draws in it. */
    const double of_mean =
        (t->aa - 2 * mean * t->na + mean * mean * all_squared_lengths) / (draws - typical_batch);
    const double level = spread - mean * mean; /* the mean of x^2 - 2 mean x */
    const double of_spread =
        (t->bb - 4 * mean * t->ab + 4 * mean * mean * t->aa -
         2 * level * (t->nb - 2 * mean * t->na) + level * level * all_squared_lengths) /
        (draws - typical_batch);

    const double variance = spread + of_mean / draws;
    brg_estimate estimate = {
        .mean = mean,
        .variance = variance > 0 ? variance : 0,
        /* Only the variance within batches counts, so a chain that drifts gets no credit. */
        .ess = ratio(draws * (variance - of_mean / typical_batch), of_mean),
        .variance_ess = ratio(draws * 2 * variance * variance, of_spread),
        .chain_ess = INFINITY};
    if (chains > 1) {
        const double between =
            (chain_squares / (length * length) - chains * mean * mean) / (chains - 1);
        const double within = (t->b - chain_squares / length) / (draws - chains);
        estimate.chain_ess = ratio(chains * within, between);
    }
    return estimate;
}

double brg_rhat(const brg_batches *batches, double chain_ess) {
    return batches->chains > 1 ? sqrt(1 - 1 / batches->length + (double)batches->chains / chain_ess)
                               : NAN;
}

double brg_chain_ess_slack(size_t chains, double z) {
    /* Wilson and Hilferty's form of a chi-square quantile over its degrees of freedom. */
    const double v = chains > 1 ? 2 / (9 * (double)(chains - 1)) : 0;
    return pow(1 - v + z * sqrt(v), 3);
}
