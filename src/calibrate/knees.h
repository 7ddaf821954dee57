/* The default beta of a hierarchical prior. */
#ifndef BRG_CALIBRATE_KNEES_H
#define BRG_CALIBRATE_KNEES_H

#include "model/model.h"

/* The default alpha, at one time. */
#define BRG_ALPHA_ON_PIXELS 2.0

/* The default knees, under the model's precision as it is now. */
brg_status brg_choose_knees(brg_model *model);

#endif
