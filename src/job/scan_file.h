/* The keys of --scan. */
#ifndef BRG_JOB_SCAN_FILE_H
#define BRG_JOB_SCAN_FILE_H

#include "job/geometry.h"
#include "operators/scan.h"

/* Completes the keys from the shape of the job's data. A detector_offset of "auto" comes out as 0,
 * with *find_offset set. */
brg_status brg_read_scan_file(const brg_job *job, brg_use use, brg_arena *arena, brg_run *run,
                              brg_scan *scan, bool *find_offset);

/* The most pixels that fit on every side of the grid before it reaches the source. */
size_t brg_scan_room(const brg_scan *scan);

#endif
