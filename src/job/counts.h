/* A scan's raw counts, with --flat and --dark. Their noise is sigma * sqrt(counts - dark). */
#ifndef BRG_JOB_COUNTS_H
#define BRG_JOB_COUNTS_H

#include "job/geometry.h"

/* Gives the geometry its line integrals and their noise scales. */
brg_status brg_read_counts(const brg_job *job, brg_arena *arena, brg_run *run,
                           brg_geometry *geometry);

/* Turns line integrals into expected counts, and scales the sigmas to match. */
brg_status brg_expect_counts(const brg_job *job, brg_grid grid, brg_arena *arena, double *values,
                             double *sigmas);

#endif
