/* A sampler is a start and a step. The driver owns everything else. */
#ifndef BRG_SAMPLE_SAMPLER_H
#define BRG_SAMPLE_SAMPLER_H

#include "model/strengths.h"
#include "summarize/chains.h"

#include <jansson.h>
#include <math.h>
#include <stdint.h>

/* One chain's phi is precision * misfit / 2 + lambda * prior. */
typedef struct brg_energy {
    double misfit; /* the weighted sum of squared residuals, or of the counts' deviances */
    double prior;  /* J */
} brg_energy;

/* Both leave the posterior invariant. */
typedef enum brg_pace {
    BRG_PACE_SETTLE, /* forget the start as fast as possible */
    BRG_PACE_SAMPLE  /* give the most precise averages */
} brg_pace;

typedef struct brg_sampler brg_sampler;

struct brg_sampler {
    const char *name;
    bool exact;
    brg_chains chains;
    double correlation_time; /* the driver's lower estimate, in steps, for the slowest quantities */
    bool large_scales_lag;   /* set for good once the driver finds that they mix slowly */
    bool frozen;             /* draws are being kept, so the sampler must not tune itself */
    /* Moves every chain, under the model's lambda and precision as they are now. An interruption
     * cuts it short, and then the chains are of no further use. Both fail only where a user's
     * callback does. */
    brg_status (*step)(brg_sampler *self, brg_pace pace);
    brg_status (*measure)(brg_sampler *self, brg_energy *each_chain);
    /* The sampler's own keys for the summary, or NULL for none. The caller owns the object. */
    json_t *(*describe)(const brg_sampler *self);

    /* For checkpoints. Without them, a run is kept only up to its MAP. `visit` covers all that a
     * step leaves for the next, beyond the fields above. It is loaded only into a sampler with the
     * same `state_name`, which must change whenever the meaning of that state does. Otherwise only
     * the chains are loaded, and `adopt` rebuilds the rest from them and puts `salt` into the seed.
     */
    char state_name[24];
    void (*visit)(brg_sampler *self, brg_state *state);
    void (*adopt)(brg_sampler *self, uint64_t salt);
};

/* In the order of the words of --sampler. */
typedef enum brg_method {
    BRG_METHOD_AUTO,
    BRG_METHOD_GIBBS,
    BRG_METHOD_SLICE,
    BRG_METHOD_SPLIT,
    BRG_METHOD_HMC,
    BRG_METHOD_MH,
    BRG_METHOD_PXMALA,
    BRG_METHOD_MYULA,
    BRG_METHOD_SKROCK
} brg_method;

/* Which moves a Gibbs sweep may make. */
typedef enum brg_repertoire {
    BRG_MOVES_ALL,
    BRG_MOVES_FINE, /* no coarse ones: for what depends on the small scales alone */
    BRG_MOVES_ONCE  /* one basis only: under splitting, a second would undo the first's mirroring */
} brg_repertoire;

/* What the pointers lead to must outlive the sampler. */
typedef struct brg_sampler_start {
    const brg_model *model;
    const double *centre; /* meets the constraint; the chains start apart around it */
    size_t chains;
    uint64_t seed;
    brg_run *run;
    brg_method method;
    double spare_bytes; /* that it may spend on speed; 0 for no limit */
    brg_repertoire moves;
    double scale; /* that the chains must have; 0 to choose one */
    /* For a share of a run's chains. Past the first share, `seed` is the share's own. */
    size_t first_chain;
    uint64_t common_seed;
} brg_sampler_start;

static inline double brg_spare_bytes(const brg_sampler_start *start) {
    return start->spare_bytes > 0 ? start->spare_bytes : INFINITY;
}

/* Ready for brg_chains_allocate. */
static inline brg_chains brg_chains_for(const brg_sampler_start *start, double scale) {
    const brg_model *model = start->model;
    return (brg_chains){.grid = model->op->input,
                        .frame = model->op->frame,
                        .count = start->chains,
                        .centre = start->centre,
                        .scale = scale,
                        .lower = model->lower,
                        .upper = model->upper};
}

/* By default the fastest exact sampler for the model. */
brg_status brg_sampler_new(brg_arena *arena, const brg_sampler_start *start, brg_sampler **sampler);

/* Another kind of CPU may round the chains' scale differently. */
#define BRG_SCALE_ROUNDING 1e-6

/* Saves or loads the chains and all else. False if it had to adopt them, with that salt. */
bool brg_visit_sampler(brg_sampler *sampler, brg_state *state, uint64_t salt);

#endif
