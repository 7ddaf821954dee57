/* The blur kernel that a job's options describe. */
#ifndef BRG_JOB_PSF_H
#define BRG_JOB_PSF_H

#include "core/run.h"
#include "job/layout.h"
#include "operators/operator.h"

/* With sum 1; the identity if the job has no --psf. */
brg_status brg_read_psf(const brg_job *job, const brg_layout *layout, brg_arena *arena,
                        brg_run *run, brg_kernel *kernel);

/* Without its margin of zeros, so that padding changes neither the model nor its cost. The origin
 * stays inside. */
brg_status brg_trim_psf(brg_kernel *kernel, brg_arena *arena);

/* Refuses a kernel larger than a plane of the grid. */
brg_status brg_check_psf_fits(const brg_job *job, brg_kernel kernel, brg_grid grid);

#endif
