/* The hyperprior that --alpha and --beta describe. */
#ifndef BRG_JOB_HIERARCHICAL_H
#define BRG_JOB_HIERARCHICAL_H

#include "job/layout.h"
#include "model/model.h"

/* Makes the model's prior hierarchical, and sets lambda. Without --beta the knees are yet to come.
 */
brg_status brg_read_hyperprior(const brg_job *job, const brg_layout *unknowns, brg_arena *arena,
                               brg_model *model);

#endif
