#include "job/restore.h"

#include <math.h>

brg_status brg_problem_restore(brg_problem *problem, const brg_job *job, const brg_result *earlier,
                               brg_arena *arena, brg_run *run) {
    brg_model *model = &problem->model;
    BRG_TRY(brg_problem_init(problem, job, arena, run));
    bool settled = false;
    /* A hierarchical prior's scales follow sigma, which only settling brings about. */
    if (!earlier || model->prior.knees) {
        BRG_TRY(brg_problem_settle(problem, job, run, &settled));
        brg_problem_keep_beta(problem, earlier ? brg_result_number(earlier, "beta") : NAN);
        return BRG_OK;
    }
    if (problem->automatic.lambda) {
        model->lambda = brg_result_number(earlier, "lambda");
    }
    if (problem->automatic.sigma) {
        model->noise.precision = pow(problem->sigma_ratio / brg_result_number(earlier, "sigma"), 2);
    }
    if (brg_result_number(earlier, "unknowns") != (double)brg_grid_count(model->op->input) ||
        !isfinite(model->lambda) || !isfinite(model->noise.precision)) {
        return BRG_FAIL(BRG_INVALID, "the results are of another model than these data and options "
                                     "give; run map or sample again");
    }
    problem->automatic = (brg_unknown_settings){0};
    return brg_problem_settle(problem, job, run, &settled);
}
