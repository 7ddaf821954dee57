/* The MAP solver's loop on a convex model: where it starts, and when it stops. */
#ifndef BRG_OPTIMIZE_DESCENT_H
#define BRG_OPTIMIZE_DESCENT_H

#include "optimize/map.h"
#include "optimize/splitting.h"
#include "optimize/start.h"

/* Rounding the pixels changes phi by about data * sqrt(phi) + prior. */
typedef struct brg_jitter {
    double data, prior;
} brg_jitter;

typedef struct brg_descent {
    /* Set by the caller. */
    brg_run *run;
    const char *stage;
    brg_map_report *report;
    double *best;  /* the image with the least cost so far; at first the start */
    bool warm;     /* whether that is given, or else flat */
    bool flattens; /* whether to try images whose differences have exact zeros */

    brg_splitting split;
    brg_evaluator *evaluator;
    double *candidate; /* the probe, brought within the bounds */
    uint32_t *regions; /* scratch space for flattening */
    double floor;      /* of lambda J */
    double cost;       /* at the best image: phi, less any tilt */
    double tolerance, started, fraction;
    double curvature, pull; /* of the data term along the level, and of the prior on a pixel */
    double size;            /* of a typical pixel, at a guess */
    brg_jitter jitter;
    double single_error; /* in phi at the latest check, while the splitting is in float32 */
    size_t resumed_at, checked_at;
    /* When the gap last halved, or the cost last fell by the tolerance. */
    struct {
        double gap, cost;
        size_t iterations;
    } milestone;
} brg_descent;

brg_status brg_descent_init(brg_descent *d, brg_arena *arena, const brg_model *model,
                            const double *tilt, const brg_flat_start *start);

/* Takes stock of the best image, after a change to the weights of the model's prior. */
brg_status brg_descent_review(brg_descent *d);

/* Iterates until the gap is within the tolerance, or cannot get there. It may be called again. */
brg_status brg_descend(brg_descent *d, double tolerance);

/* The same from the start, in float32 as far as that will do. It may not be called again. */
brg_status brg_descend_quickly(brg_descent *d, brg_arena *arena, double tolerance);

static inline size_t brg_descent_unknowns(const brg_descent *d) {
    return brg_grid_count(d->split.model->op->input);
}

/* What the gap is relative to. */
static inline double brg_descent_scale(const brg_descent *d) {
    return fmax(d->report->objective - d->floor, 1);
}

brg_status brg_map_not_finite(void);

#endif
