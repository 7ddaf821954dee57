/* What a sinogram says about its own geometry. */
#ifndef BRG_JOB_SINOGRAM_H
#define BRG_JOB_SINOGRAM_H

#include "operators/scan.h"

typedef struct brg_sinogram {
    brg_scan scan;        /* of the views that have data */
    const double *values; /* with their gaps bridged */
    double threshold;     /* above this a ray has met more than air and noise */
    double end_threshold; /* the same at the detector's ends, where all views are evidence */
    double air;           /* the typical value at the detector's ends */
    bool cut;             /* whether the object's shadow passes an end */
    bool inverted;        /* whether the ends are the brightest part, as in raw counts */
} brg_sinogram;

/* A datum counts if its weight is above 0, and at least one must. */
brg_status brg_sinogram_init(brg_sinogram *sinogram, brg_arena *arena, const brg_scan *scan,
                             const double *data, const double *weights);

/* The radius that a grid must span to hold the object, or 0 if the scan's own does. */
double brg_needed_radius(const brg_sinogram *sinogram);

/* Sets the scan's detector_offset, or refuses if the data do not determine it. */
brg_status brg_find_offset(brg_sinogram *sinogram, brg_arena *arena);

#endif
