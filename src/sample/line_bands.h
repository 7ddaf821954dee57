/* How the data couple the pixels within each row of a blurred image. */
#ifndef BRG_SAMPLE_LINE_BANDS_H
#define BRG_SAMPLE_LINE_BANDS_H

#include "core/run.h"
#include "kernels/gibbs_line.h"
#include "operators/operator.h"

typedef struct brg_line_view {
    brg_blur_plan plan;
    brg_convolution blur;
    size_t planes;
    size_t reach; /* at least that of the kernel */
} brg_line_view;

/* For each row through all planes, as brg_line_job takes them. They come from the plan's own
 * rounded taps, and so fit its residual to double precision. */
brg_status brg_find_line_bands(const brg_line_view *view, brg_arena *arena, brg_run *run,
                               const double *const **bands);

#endif
