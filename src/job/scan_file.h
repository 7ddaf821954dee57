/* The keys of --scan. */
#ifndef BRG_JOB_SCAN_FILE_H
#define BRG_JOB_SCAN_FILE_H

#include "job/geometry.h"
#include "operators/scan.h"

typedef struct brg_scan_file {
    brg_scan scan; /* with no rows or columns yet if the shape is left to the detector */
    size_t margin;
    bool find_offset, find_margin; /* where the key is "auto", and the value still 0 */
} brg_scan_file;

/* Completes the keys from the shape of the job's data. */
brg_status brg_read_scan_file(const brg_job *job, brg_use use, brg_arena *arena, brg_run *run,
                              brg_scan_file *file);

/* Gives a scan without a shape the circle that its detector sweeps, and checks any shape. */
brg_status brg_choose_shape(const brg_job *job, brg_scan *scan);

/* The most pixels that fit on every side of the grid before it nears the source. */
size_t brg_scan_room(const brg_scan *scan);

#endif
