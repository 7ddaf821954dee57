#include "calibrate/restraint.h"

#include "optimize/map.h"

#include <math.h>

enum { MOST_STEPS = 8 };

/* On the prior's rate. */
static const double STEP = 0.6;

/* Of phi. The excess must be resolved to a small part of the dimensions that the data determine. */
static double tolerance_for(const brg_model *model, const brg_em_outcome *outcome) {
    return fmax(0.05 * outcome->weak_dimensions / (double)model->noise.observed, 1e-5);
}

static brg_status restrain(brg_model *model, brg_arena *arena, brg_run *run,
                           const brg_em_outcome *outcome) {
    double *image = BRG_NEW(arena, double, brg_grid_count(model->op->input));
    brg_evaluator *evaluator = NULL;
    BRG_TRY(brg_evaluator_new(arena, run->pool, model, &evaluator));
    const double factor = pow(STEP, brg_prior_degree(&model->prior));
    /* On pure noise, a flat MAP exceeds the draws' misfit by about their dimensions. */
    double allowed = outcome->weak_dimensions + 3 * sqrt(2 * outcome->weak_dimensions);
    double earlier = 0;
    for (size_t step = 0; step < MOST_STEPS && !brg_run_should_stop(run); step++) {
        brg_map_report report;
        double misfit = 0;
        BRG_TRY(brg_solve_map(model, run, "calibrating", tolerance_for(model, outcome), image,
                              &report));
        BRG_TRY(brg_evaluate_misfit(evaluator, image, &misfit, NULL));
        const double excess = model->noise.precision * (misfit - outcome->misfit);
        if (excess <= allowed) {
            model->lambda *= step > 0 ? pow(factor, excess / (earlier - excess)) : 1;
            break;
        }
        allowed = 0;
        earlier = excess;
        model->lambda *= factor;
    }
    return BRG_OK;
}

brg_status brg_restrain_lambda(brg_model *model, brg_run *run, const brg_em_outcome *outcome) {
    brg_arena arena = {0};
    const brg_status status = restrain(model, &arena, run, outcome);
    brg_arena_free(&arena);
    return status;
}
