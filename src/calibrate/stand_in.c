#include "calibrate/stand_in.h"

#include "calibrate/em.h"
#include "model/strengths.h"
#include "optimize/map.h"

#include <math.h>

/* Of one count, or of the mean count if that is less. No mean is known to be lower than this. */
static const double LEAST_MEAN = 0.25;

/* The fit is smoother than the first guess, so that a datum hardly sets its own variance. */
static const double SMOOTHER = 2;

static brg_status fit_means(const brg_model *model, brg_arena *arena, brg_run *run, double *means) {
    double *image = BRG_NEW(arena, double, brg_grid_count(model->op->input));
    BRG_TRY(brg_arena_status(arena));
    brg_model smoother = *model;
    brg_map_report report;
    smoother.lambda *= pow(SMOOTHER, brg_prior_degree(&model->prior));
    BRG_TRY(brg_solve_map(&smoother, run, "calibrating", BRG_ROUGH_TOLERANCE / 10, image, &report));
    return model->op->forward(model->op, image, means);
}

brg_status brg_unbounded_stand_in(const brg_model *model, brg_arena *arena, brg_run *run,
                                  brg_model *stand_in) {
    const brg_noise *counts = &model->noise;
    const size_t count = brg_grid_count(model->op->output);
    *stand_in = *model;
    stand_in->lower = -INFINITY;
    stand_in->upper = INFINITY;
    if (!counts->background) {
        return BRG_OK;
    }
    double *data = BRG_NEW(arena, double, count);
    double *means = BRG_NEW(arena, double, count);
    brg_strengths strengths;
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(fit_means(model, arena, run, means));
    BRG_TRY(brg_find_strengths(model, &strengths));
    const double floor = LEAST_MEAN * fmin(1 / counts->precision, 1 / strengths.data_weight);
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        means[i] =
            counts->weights[i] > 0 ? fmax(means[i] + counts->background[i], floor) : INFINITY;
        least = fmin(least, means[i]);
    }
    double *weights = means;
    for (size_t i = 0; i < count; i++) {
        data[i] = counts->weights[i] > 0 ? counts->data[i] - counts->background[i] : 0;
        weights[i] = least / means[i];
    }
    stand_in->noise = (brg_noise){data, weights, counts->precision / least, counts->observed, NULL};
    return BRG_OK;
}
