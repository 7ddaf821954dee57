/* How slowly sweeps would forget, were the image periodic and the prior's links all alike. The
 * posterior is then Gaussian, and each frequency relaxes by itself. */
#ifndef BRG_SAMPLE_BLUR_MIXING_H
#define BRG_SAMPLE_BLUR_MIXING_H

#include "model/strengths.h"

/* A typical pixel's correlation time without over-relaxation, in sweeps, up to a common factor. */
typedef struct brg_blur_mixing {
    double by_pixels, by_lines;
} brg_blur_mixing;

/* For a circulant operator within planes, and a prior on pixels or their differences. */
brg_status brg_predict_mixing(const brg_model *model, const brg_strengths *strengths,
                              brg_blur_mixing *mixing);

#endif
