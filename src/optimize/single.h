/* The splitting's primal step in float32, and with it a total variation's dual step.
 *
 * An iteration then takes a fraction of the time. The state is copied in at the start, and back
 * out if rounding comes to matter. While `single` is set, these stand in for the splitting's own
 * spectrum, and for the prior's dual and product if it `holds_prior`. */
#ifndef BRG_OPTIMIZE_SINGLE_H
#define BRG_OPTIMIZE_SINGLE_H

#include "kernels/planes.h"
#include "optimize/splitting.h"
#include "optimize/variation.h"

/* Images are in units of `unit`, and forces in units of `force_unit`. Spectra are laid out as
 * brg_plane says, one for each volume unless they describe the metric. */
struct brg_single {
    const brg_plane_kernels *kernels;
    brg_plane plane;
    size_t width, spectrum_size, canvas_size; /* in complex values, and in floats */
    double unit, force_unit;
    float *canvases[BRG_CHANNELS]; /* the forces, and then the probe and its blur */
    float *spectra[BRG_CHANNELS];  /* on the way between those */
    float *image, *earlier_image, *inverse, *transfer, *root, *datum, *repeats;
    float *powers[BRG_TERM_COUNT];
    double peaks[BRG_TERM_COUNT]; /* by which they were divided */
    float *scratch;
    brg_block_sums *sums; /* for each block of each volume */
    double misfit;        /* of the latest probe, for a data term that is taken whole */
    double hidden_misfit; /* at frequencies that the operator does not pass; NaN until known */
    double spread;        /* the metric's largest eigenvalue over its least */
    bool shares_probe;    /* whether another term needs it in every step */

    bool holds_prior;
    const brg_variation_kernels *variation;
    float *duals, *earlier_duals;
    brg_tv_sums *row_sums;
};

/* Before the first step, with the image's typical size. Leaves `single` NULL if the model or its
 * grid do not suit. */
brg_status brg_single_enter(brg_splitting *s, brg_arena *arena, double unit);

/* Between a dual step and the next primal one. */
void brg_single_leave(brg_splitting *s);

/* For the splitting's own functions. */
void brg_single_refresh(const brg_splitting *s);
double brg_single_filter(const brg_splitting *s, const brg_filter *patches, double relaxation);
void brg_single_share_probe(const brg_splitting *s);
void brg_single_prior_step(const brg_splitting *s, double relaxation);
void brg_single_read_prior(const brg_splitting *s, double *value, double *minorant);
void brg_single_mark(const brg_splitting *s, brg_movement moved[BRG_TERM_COUNT]);
void brg_single_recall(const brg_splitting *s, double share);

/* `line` counts the window's rows through all volumes. */
static inline float *brg_canvas_row(const brg_single *n, size_t channel, brg_window window,
                                    size_t line) {
    return n->canvases[channel] + line / window.rows * n->canvas_size +
           (window.top + line % window.rows) * n->plane.stride + window.left;
}

static inline bool brg_single_holds(const brg_splitting *s, const brg_term *term) {
    return s->single && s->single->holds_prior && term == &s->terms[BRG_TERM_PRIOR];
}

#endif
