/* The driver's judgement of its draws so far: how good they are, and how to go on. */
#ifndef BRG_SAMPLE_STOPPING_H
#define BRG_SAMPLE_STOPPING_H

#include "sample/driver.h"

enum {
    BRG_SETTLING_STEPS = 64, /* what is still unsettled by then is slow, and needs the other pace */
    BRG_LEAST_BATCH = 8,
    BRG_LEAST_GROUPS = 64 /* batches times chains behind an estimate of the ESS */
};

static inline size_t brg_steps_recorded(const brg_driver *d) {
    return (size_t)d->monitor.batches.length + d->monitor.open_length;
}

static inline size_t brg_draws_recorded(const brg_driver *d) {
    return brg_steps_recorded(d) * d->sampler->chains.count;
}

/* A run that has not yet met its goal has at least about this correlation time. */
double brg_steps_per_draw(const brg_driver *driver);

/* Closes the batch, finds what the run has reached, and tells the sampler what is slow. */
void brg_assess_run(brg_driver *driver);

/* These go by the latest assessment. */
bool brg_has_enough_draws(const brg_driver *driver);
bool brg_warm_up_was_short(const brg_driver *driver);
size_t brg_next_batch_length(const brg_driver *driver);

#endif
