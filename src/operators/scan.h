/* Tomography in parallel and fan beams. */
#ifndef BRG_OPERATORS_SCAN_H
#define BRG_OPERATORS_SCAN_H

#include "kernels/projection.h"

/* The stated limits. The last is on the rows and the columns. */
enum { BRG_MAX_VIEWS = 1 << 20, BRG_MAX_BINS = 1 << 16, BRG_MAX_SIDE = 1 << 15 };

/* Lengths share one unit. Image x points right and y up, and the axis is the image's centre. At
 * angle b the source is at source_to_axis * (sin b, -cos b), and the flat detector runs along
 * (cos b, sin b), with bin j centred at (j - (bins - 1) / 2) * bin_size + detector_offset. */
typedef struct brg_scan {
    size_t views, bins, rows, cols;
    const double *angles; /* in radians */
    double bin_size, detector_offset, pixel_size;
    double source_to_axis, source_to_detector; /* 0 for a parallel beam */
} brg_scan;

static inline bool brg_scan_is_fan(const brg_scan *scan) {
    return scan->source_to_axis > 0;
}

static inline double brg_scan_magnification(const brg_scan *scan) {
    return brg_scan_is_fan(scan) ? scan->source_to_detector / scan->source_to_axis : 1;
}

/* The detector coordinate of a place counted in bins, where bin j runs from j to j + 1. */
static inline double brg_scan_place(const brg_scan *scan, double ray) {
    return (ray - (double)scan->bins / 2) * scan->bin_size + scan->detector_offset;
}

/* A view as the kernels take it: only the bins that the image can shade, perhaps in reverse. */
typedef struct brg_aimed_view {
    brg_view view;
    bool by_columns;
    ptrdiff_t first, step; /* its bin k is datum first + k * step */
} brg_aimed_view;

typedef struct brg_rays {
    brg_aimed_view *views;
    brg_view_table table;
    float *lengths;     /* for each datum, of its middle ray within a line */
    size_t footprint;   /* the most bins that a pixel can shade in one view */
    double least_range; /* from a source to the nearest line, in pixels; infinite if parallel */
} brg_rays;

/* The source must lie outside the circle round the image. Lengths come out in pixels. */
brg_status brg_rays_init(brg_rays *rays, brg_arena *arena, const brg_scan *scan);

/* The map from attenuation per unit length to line integrals, on the grid {1, views, bins}. It
 * computes in float32. Its frame leaves out `margin` pixels on every side. Copies the scan. */
brg_status brg_projector_new(brg_arena *arena, brg_pool *pool, const brg_scan *scan, size_t margin,
                             const brg_operator **op);

#endif
