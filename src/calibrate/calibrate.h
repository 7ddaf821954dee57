/* Automatic sigma and lambda. */
#ifndef BRG_CALIBRATE_CALIBRATE_H
#define BRG_CALIBRATE_CALIBRATE_H

#include "model/model.h"

/* Given or automatic. Far below it, the precision overflows. */
#define BRG_SMALLEST_SIGMA 1e-100

typedef struct brg_unknown_settings {
    bool sigma, lambda;
} brg_unknown_settings;

/* Gives the unknown settings rough values, good enough to check the model with. */
brg_status brg_guess_settings(brg_model *model, brg_run *run, brg_unknown_settings unknown);

/* Moves the guesses to where the data are most probable, by stochastic EM. The outcome depends on
 * the model alone. *finished is false if the run stopped it. */
brg_status brg_calibrate(brg_model *model, brg_run *run, brg_unknown_settings unknown,
                         bool *finished);

/* Warns if an automatic lambda has erased the image. */
brg_status brg_review_lambda(const brg_model *model, brg_run *run, const double *map);

#endif
