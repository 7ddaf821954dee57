/* Making a prior proper, so that it can be sampled, by a Gaussian on what it is blind to. That part
 * is then independent of the rest, and taking it away leaves a draw from the prior itself. */
#ifndef BRG_MODEL_PINNING_H
#define BRG_MODEL_PINNING_H

#include "core/arena.h"
#include "model/model.h"

/* Gives a model of denoising with zero data the operator and the noise that do so. *blind projects
 * onto the prior's null space. */
brg_status brg_pin_prior(brg_model *model, brg_arena *arena, brg_run *run,
                         const brg_operator **blind);

#endif
