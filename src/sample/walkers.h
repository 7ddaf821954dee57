/* Samplers that move whole images, one chain after another and in double precision. They see the
 * model through its value and gradient alone, so they serve every operator and prior. */
#ifndef BRG_SAMPLE_WALKERS_H
#define BRG_SAMPLE_WALKERS_H

#include "operators/white_noise.h"
#include "sample/sampler.h"

/* Hamiltonian Monte Carlo, and its cases of one leap: random-walk Metropolis and Px-MALA. */
brg_status brg_hmc_new(brg_arena *arena, const brg_sampler_start *start, brg_sampler **sampler);
brg_status brg_metropolis_new(brg_arena *arena, const brg_sampler_start *start,
                              brg_sampler **sampler);

/* MYULA and SK-ROCK. */
brg_status brg_langevin_new(brg_arena *arena, const brg_sampler_start *start,
                            brg_sampler **sampler);

typedef struct brg_walkers brg_walkers;

struct brg_walkers {
    brg_sampler base;
    const brg_model *model;
    brg_run *run;
    size_t unknowns;
    double *states; /* [chain][pixel] */
    brg_evaluator *evaluator;
    uint64_t seed, draws, steps;
    /* The method's own: one step of one chain, and what to do before each step of all. */
    brg_status (*advance)(brg_walkers *self, double *x);
    brg_status (*prepare)(brg_walkers *self);
    void (*visit)(brg_walkers *self, brg_state *state); /* what it has tuned */
};

/* Leaves the names, `exact`, `describe`, `advance`, `prepare` and `visit` to the method. The
 * chains' scale is the size of the white noise that raises phi as far as a draw does, and they
 * start that far from the centre. */
brg_status brg_walkers_init(brg_walkers *w, brg_arena *arena, const brg_sampler_start *start);

/* Never the same twice. */
brg_random_key brg_walkers_key(brg_walkers *w);

/* Mirrors a value at the bounds until it is within them. Says whether that turned it round. */
bool brg_mirror(const brg_model *model, double *value);

/* For methods of small moves: enough to outweigh the driver's statistics. */
static inline size_t brg_iterations_per_step(size_t unknowns) {
    return brg_max(4, brg_min(unknowns, 32));
}

#endif
