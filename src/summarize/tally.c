#include "summarize/tally.h"

#include <math.h>

static float ratio(double above, double below) {
    return above > 0 ? (float)(above / (below > 0 ? below : 0)) : 0;
}

/* The variances of the averages of x and of (x - mean)^2, times the number of draws in them. */
typedef struct scatter {
    double of_mean, of_spread;
} scatter;

static scatter scatter_of(const brg_tally *t, double chains, double length,
                          double squared_lengths) {
    const double draws = chains * length;
    const double mean = t->a / draws;
    const double level = t->b / draws - 2 * mean * mean; /* the mean of x^2 - 2 mean x */
    const double all_squared_lengths = chains * squared_lengths;
    const double freedom = draws - squared_lengths / length;
    return (scatter){(t->aa - 2 * mean * t->na + mean * mean * all_squared_lengths) / freedom,
                     (t->bb - 4 * mean * t->ab + 4 * mean * mean * t->aa -
                      2 * level * (t->nb - 2 * mean * t->na) +
                      level * level * all_squared_lengths) /
                         freedom};
}

brg_estimate brg_tally_estimate(const brg_tally *tally, const brg_tally *whole,
                                const brg_batches *batches) {
    const double chains = (double)batches->chains;
    const double length = batches->length;
    const double draws = chains * length;
    const double mean = tally->a / draws;
    const scatter in_batches = scatter_of(tally, chains, length, batches->squared_lengths);
    const double variance = tally->b / draws - mean * mean + in_batches.of_mean / draws;
    /* Only the variance within batches or chains counts, so that drifting earns no credit. */
    const double within_batches = variance - in_batches.of_mean * length / batches->squared_lengths;
    const double variance_of_squares = 2 * variance * variance;
    brg_estimate estimate = {
        .mean = mean,
        .variance = variance > 0 ? variance : 0,
        .of_mean = {ratio(draws * within_batches, in_batches.of_mean), INFINITY},
        .of_variance = {ratio(draws * variance_of_squares, in_batches.of_spread), INFINITY}};
    if (chains > 1) {
        const scatter in_chains = scatter_of(whole, chains, length, length * length);
        const double within_chains = (whole->b - whole->aa / length) / (draws - chains);
        estimate.of_mean.from_chains = ratio(draws * within_chains, in_chains.of_mean);
        estimate.of_variance.from_chains = ratio(draws * variance_of_squares, in_chains.of_spread);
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
    return pow(fmax(1 - v + z * sqrt(v), 0), 3);
}
