#include "sample/stopping.h"

#include <math.h>

/* From this correlation time of the blocks, coarse moves pay. */
static const double LAGGING_STEPS = 20;

static const double PHI_ROUNDING = 1e-6;

static size_t chain_count(const brg_driver *d) {
    return d->sampler->chains.count;
}

double brg_steps_per_draw(const brg_driver *d) {
    return (double)brg_draws_recorded(d) / fmax(d->goal.ess, 400);
}

static double correlation_time(const brg_driver *d, double ess) {
    return (double)brg_draws_recorded(d) / ess;
}

static void assess_phi(brg_driver *d) {
    const brg_average phi =
        brg_series_average(&d->phi, 0, brg_series_length(&d->phi), BRG_LEAST_GROUPS / 2);
    /* A huge constant part leaves only float32 rounding to vary, and that says nothing. */
    const bool resolved = sqrt(phi.variance) > PHI_ROUNDING * phi.mean;
    d->phi_ess = resolved ? phi.variance / (phi.error * phi.error) : INFINITY;
    if (resolved && brg_series_has_stuck_chain(&d->phi)) {
        d->phi_ess = 0;
    }
}

void brg_assess_run(brg_driver *d) {
    brg_monitor_close_batch(&d->monitor);
    assess_phi(d);
    d->mixing = brg_assess_mixing(&d->monitor, d->scratch);
    brg_clipped_assess(&d->clipped, d->scratch, &d->mixing);
    d->sampler->large_scales_lag |=
        brg_steps_recorded(d) >= BRG_SETTLING_STEPS &&
        correlation_time(d, d->mixing.blocks.of_mean.best) > LAGGING_STEPS;
    /* Phi is a sum of squares, so it is held to the standard of the variances. */
    d->reached = fmin(brg_mixing_reached(&d->mixing, chain_count(d)), 4 * d->phi_ess);
    d->reached = fmin(d->reached, brg_survey_close_batch(&d->survey));
    if (d->goal.watcher.context) {
        d->reached = fmin(d->reached, d->goal.watcher.reached(d->goal.watcher.context));
    }
}

bool brg_has_enough_draws(const brg_driver *d) {
    return d->reached >= d->goal.ess && d->monitor.batches.count >= 2 &&
           d->monitor.batches.count * chain_count(d) >= BRG_LEAST_GROUPS &&
           brg_draws_count(&d->draws) == d->goal.keep;
}

/* The warm-up can end while a few slow modes are still spreading, too few to show in its sums.
 * They show here, as a correlation time beyond the warm-up's reach. */
bool brg_warm_up_was_short(const brg_driver *d) {
    const double least = fmin(d->mixing.pixels.of_mean.best, d->mixing.blocks.of_mean.best);
    const double slowest = correlation_time(d, fmin(least, d->mixing.brightest_ess));
    return (double)d->warm_up < slowest && (double)brg_steps_recorded(d) > slowest;
}

/* Long enough to grow with the run, but not past where the goal is expected. */
size_t brg_next_batch_length(const brg_driver *d) {
    const double steps = (double)brg_steps_recorded(d);
    const double longest = steps * fmin(0.5, 2.0 * (double)chain_count(d) / BRG_LEAST_GROUPS);
    const double needed = steps * (1.02 * d->goal.ess / d->reached - 1);
    const double length = fmax(fmin(needed, longest), longest / 4);
    return (size_t)fmin(fmax(length, BRG_LEAST_BATCH), BRG_LONGEST_BATCH);
}
