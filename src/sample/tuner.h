/* Accepting a walker's moves, and tuning their size. */
#ifndef BRG_SAMPLE_TUNER_H
#define BRG_SAMPLE_TUNER_H

#include "sample/walkers.h"

/* Steers a step size towards an acceptance rate until the sampler is frozen, and counts after. */
typedef struct brg_tuner {
    double target, size;
    double updates, accepted, proposed;
} brg_tuner;

/* After moves that had this chance on average. */
void brg_tune(brg_tuner *tuner, const brg_walkers *w, double chance);

void brg_tuner_visit(brg_tuner *tuner, brg_state *state);

static inline double brg_acceptance(const brg_tuner *tuner) {
    return tuner->proposed > 0 ? tuner->accepted / tuner->proposed : 0;
}

/* Of taking a move that changes the total energy by `error`, which may be NaN. A test may be
 * `lenient` over the first steps of the warm-up: far from equilibrium the errors of all pixels add
 * up, and a strict one would pass only tiny steps. */
double brg_chance(const brg_walkers *w, double error, bool lenient);
bool brg_happens(brg_walkers *w, double chance);

#endif
