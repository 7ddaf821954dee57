/* The averages that EM compares: those under the posterior, and J's under the prior. */
#ifndef BRG_CALIBRATE_EXPECTATIONS_H
#define BRG_CALIBRATE_EXPECTATIONS_H

#include "sample/sampler.h"

/* Must not move. Both averages follow changes to the model's lambda and precision. */
typedef struct brg_expectations {
    const brg_model *model;
    brg_run *run;
    brg_sampler *posterior;
    /* J is homogeneous, so its mean under the prior is rank / lambda. Bounds can break that, and
     * then chains with no data measure it. */
    brg_sampler *prior; /* or NULL */
    brg_model prior_model;
} brg_expectations;

/* The chains are the same whatever seed the user gave. `of_prior` says whether that mean is needed.
 */
brg_status brg_expectations_init(brg_expectations *e, brg_arena *arena, brg_run *run,
                                 const brg_model *model, const double *centre, bool of_prior);

/* Each moves its chains on by a few steps. */
brg_energy brg_posterior_energy(brg_expectations *e);
double brg_prior_energy(brg_expectations *e);

#endif
