#include "sample/tuner.h"

#include <math.h>

enum { LENIENT_STEPS = 8 };

/* Of log(size) for a unit miss in the acceptance. It lets the size follow lambda and sigma. */
static const double LEAST_GAIN = 0.03;

/* Between bounds and with nothing else to feel, every size passes. */
static const double LARGEST_SIZE = 100;

/* The error that counts as 1: from a hundredth for each unknown down to 1. */
static double tolerance(const brg_walkers *w) {
    const double left = 1 - (double)w->steps / LENIENT_STEPS;
    return w->base.frozen || left <= 0 ? 1 : pow(fmax((double)w->unknowns / 100, 1), left);
}

double brg_chance(const brg_walkers *w, double error, bool lenient) {
    const double allowed = lenient ? tolerance(w) : 1;
    return isfinite(error) ? exp(-(allowed > 1 ? fabs(error) / allowed : fmax(error, 0))) : 0;
}

bool brg_happens(brg_walkers *w, double chance) {
    return brg_unit_interval(brg_random_at(brg_walkers_key(w)).word[0]) < chance;
}

void brg_tune(brg_tuner *tuner, const brg_walkers *w, double chance) {
    if (w->base.frozen) {
        tuner->accepted += chance;
        tuner->proposed++;
        return;
    }
    const double gain = fmax(1 / sqrt(1 + tuner->updates), LEAST_GAIN);
    tuner->size = fmin(tuner->size * exp(gain * (chance - tuner->target)), LARGEST_SIZE);
    /* A size that is still far off keeps its gain. */
    tuner->updates += chance > 1e-3 && chance < 0.999 ? 2 : 0.25;
}

void brg_tuner_visit(brg_tuner *tuner, brg_state *state) {
    BRG_VISIT(state, "size", &tuner->size, 1);
    BRG_VISIT(state, "updates", &tuner->updates, 1);
    BRG_VISIT(state, "accepted", &tuner->accepted, 1);
    BRG_VISIT(state, "proposed", &tuner->proposed, 1);
}
