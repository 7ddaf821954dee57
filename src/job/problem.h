/* From a job's options to a model. */
#ifndef BRG_JOB_PROBLEM_H
#define BRG_JOB_PROBLEM_H

#include "calibrate/calibrate.h"
#include "job/geometry.h"
#include "job/red.h"

typedef struct brg_problem {
    brg_model model;
    brg_layout image; /* of the results */
    brg_geometry geometry;
    brg_red red;
    brg_unknown_settings automatic;
    json_t *summary;       /* the operator's own keys, or NULL; the arena owns it */
    double sigma_ratio;    /* of the median sigma to that which the model's precision gives */
    double operator_error; /* once settled: 0 if none shows, and NaN if none was looked for */
} brg_problem;

/* Checks everything that can be checked before the work starts. Automatic settings get guesses. */
brg_status brg_problem_init(brg_problem *problem, const brg_job *job, brg_arena *arena,
                            brg_run *run);

/* Completes phi: the automatic settings, and whatever follows from them. A problem needs it even
 * where all settings are given. *finished is false if the run stopped it. */
brg_status brg_problem_settle(brg_problem *problem, const brg_job *job, brg_run *run,
                              bool *finished);

/* In its place, for a problem whose lambda and precision have been restored to their final values.
 */
brg_status brg_problem_follow(brg_problem *problem, const brg_job *job, brg_run *run);

/* Then takes the `beta` of an earlier summary, since defaults may differ between releases. NaN, for
 * a summary without one, changes nothing. */
void brg_problem_keep_beta(brg_problem *problem, double beta);

/* Fills in the model's lower and upper bounds alone. */
brg_status brg_read_bounds(brg_model *model, const brg_job *job);

#endif
