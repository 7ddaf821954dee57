#include "summarize/mixing.h"

#include "core/select.h"
#include "summarize/histogram.h"

#include <math.h>

static const double Z_95 = 1.645;
static const double Z_999 = 3.09;

/* The batches give a precise ESS but can miss what is slower than they are long. Whole chains miss
 * nothing but are few, so they correct all quantities together, and a single one only when it is
 * far out. */
typedef struct correction {
    double factor, slack;
} correction;

static correction correction_for(const brg_monitor *m, double overstatement) {
    return (correction){1 / overstatement, brg_chain_ess_slack(m->chains->count, Z_999)};
}

static double corrected_ess(const brg_estimate *estimate, correction c) {
    const double from_batches = estimate->ess * c.factor;
    const double most = estimate->chain_ess * c.slack;
    return from_batches < most ? from_batches : most;
}

static double find_overstatement(const brg_monitor *m) {
    const double slack = brg_chain_ess_slack(m->chains->count, Z_999);
    double sum = 0;
    for (size_t q = 0; q < m->pixels; q++) {
        const double ratio = m->estimates[q].ess / m->estimates[q].chain_ess;
        sum += ratio < slack ? ratio : slack;
    }
    return fmax(1, sum / (double)m->pixels);
}

static brg_slowest slowest_of(const brg_estimate *estimates, size_t count, correction c,
                              double *scratch) {
    brg_slowest slowest;
    for (size_t i = 0; i < count; i++) {
        scratch[i] = corrected_ess(&estimates[i], c);
    }
    slowest.ess = brg_percentile(scratch, count, 0.05);
    for (size_t i = 0; i < count; i++) {
        scratch[i] = estimates[i].variance_ess;
    }
    slowest.variance_ess = brg_percentile(scratch, count, 0.05);
    for (size_t i = 0; i < count; i++) {
        scratch[i] = estimates[i].chain_ess;
    }
    slowest.chain_ess = brg_percentile(scratch, count, 0.05);
    return slowest;
}

static double mean_at(const brg_monitor *m, size_t pixel) {
    return brg_chains_value(m->chains, brg_chains_frame_pixel(m->chains, pixel),
                            m->middles[pixel] + m->estimates[pixel].mean);
}

static double brightest_ess(const brg_monitor *m, correction c, double *scratch) {
    for (size_t i = 0; i < m->pixels; i++) {
        scratch[i] = mean_at(m, i);
    }
    const double threshold = brg_percentile(scratch, m->pixels, 0.99);
    size_t count = 0;
    for (size_t i = 0; i < m->pixels; i++) {
        if (!(mean_at(m, i) < threshold)) {
            scratch[count++] = corrected_ess(&m->estimates[i], c);
        }
    }
    return brg_percentile(scratch, count, 0.5);
}

brg_mixing brg_assess_mixing(const brg_monitor *m, double *scratch) {
    brg_mixing mixing = {.overstatement = find_overstatement(m)};
    const correction c = correction_for(m, mixing.overstatement);
    mixing.pixels = slowest_of(m->estimates, m->pixels, c, scratch);
    mixing.blocks = slowest_of(m->estimates + m->pixels, m->quantities - m->pixels, c, scratch);
    mixing.brightest_ess = brightest_ess(m, c, scratch);
    return mixing;
}

static double reached_by(brg_slowest slowest, size_t chains) {
    return fmin(fmin(slowest.ess, 4 * slowest.variance_ess),
                slowest.chain_ess * brg_chain_ess_slack(chains, Z_95));
}

double brg_mixing_reached(const brg_mixing *mixing, size_t chains) {
    return fmin(fmin(reached_by(mixing->pixels, chains), reached_by(mixing->blocks, chains)),
                mixing->brightest_ess);
}

typedef struct filling {
    const brg_monitor *monitor;
    const brg_marginals *out;
    correction correction;
    double tail;
} filling;

enum { STRETCH = 1024 };

static void fill_stretch(void *context, size_t index, size_t worker) {
    const filling *f = context;
    const brg_monitor *m = f->monitor;
    const brg_chains *chains = m->chains;
    for (size_t i = index * STRETCH; i < brg_min((index + 1) * STRETCH, m->pixels); i++) {
        const size_t pixel = brg_chains_frame_pixel(chains, i);
        const double middle = m->middles[i];
        const brg_histogram histogram = {
            .counts = m->histograms + i * BRG_BINS,
            .deviation = m->deviations[i],
            .lower = (chains->lower - chains->centre[pixel]) / chains->scale - middle,
            .upper = (chains->upper - chains->centre[pixel]) / chains->scale - middle};
        f->out->mean[i] = mean_at(m, i);
        f->out->std[i] = chains->scale * sqrt(m->estimates[i].variance);
        f->out->ess[i] = corrected_ess(&m->estimates[i], f->correction);
        f->out->lower[i] =
            brg_chains_value(chains, pixel, middle + brg_histogram_quantile(&histogram, f->tail));
        f->out->upper[i] = brg_chains_value(
            chains, pixel, middle + brg_histogram_quantile(&histogram, 1 - f->tail));
    }
    (void)worker;
}

void brg_fill_marginals(const brg_monitor *m, const brg_mixing *mixing, double level,
                        const brg_marginals *marginals) {
    filling f = {m, marginals, correction_for(m, mixing->overstatement), (1 - level) / 2};
    brg_pool_run(m->run->pool, brg_divide_up(m->pixels, STRETCH), fill_stretch, &f);
}
