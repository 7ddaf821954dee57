/* The projector that --scan describes. */
#include "job/scan_file.h"

brg_status brg_read_scan(const brg_job *job, brg_use use, brg_arena *arena, brg_run *run,
                         brg_geometry *geometry) {
    brg_scan scan;
    bool find_offset = false;
    BRG_TRY(brg_read_scan_file(job, use, arena, run, &scan, &find_offset));
    geometry->data = brg_layout_of_image(2, (size_t[]){scan.views, scan.bins});
    geometry->image = brg_layout_of_image(2, (size_t[]){scan.rows, scan.cols});
    return brg_projector_new(arena, run->pool, &scan, 0, &geometry->op);
}
