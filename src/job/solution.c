#include "job/solution.h"

#include "job/memory.h"
#include "state/keeper.h"
#include "state/objects.h"

brg_status brg_solution_init(brg_solution *s, brg_call *call, brg_command work) {
    *s = (brg_solution){.call = call};
    BRG_TRY(brg_check_memory(brg_memory_by_options(call->job, work)));
    BRG_TRY(brg_problem_init(&s->problem, call->job, &call->arena, &call->run));
    BRG_TRY(brg_check_memory(brg_memory_needed(call, &s->problem, work)));
    s->map = BRG_NEW(&call->arena, double, brg_grid_count(s->problem.model.op->input));
    return brg_arena_status(&call->arena);
}

void brg_visit_settings(brg_state *state, brg_problem *problem, brg_call *call) {
    BRG_VISIT(state, "lambda", &problem->model.lambda, 1);
    BRG_VISIT(state, "precision", &problem->model.noise.precision, 1);
    if (state->loading && state->status == BRG_OK) {
        state->status = brg_problem_follow(problem, call->job, &call->run);
    }
}

static void visit(void *context, brg_state *state) {
    brg_solution *s = context;
    BRG_VISIT(state, "has_settings", &s->has_settings, 1);
    BRG_VISIT(state, "has_map", &s->has_map, 1);
    if (s->has_settings && !s->call->summary) {
        brg_state_report(state, BRG_FAIL(BRG_NO_MEMORY, "out of memory for the summary"));
    }
    if (s->has_settings) {
        BRG_VISIT(state, "calibrated", &s->calibrated, 1);
        brg_visit_settings(state, &s->problem, s->call);
        brg_call_visit(s->call, state);
        const json_t *beta = json_object_get(s->call->summary, "beta");
        if (state->loading && json_is_number(beta)) {
            brg_problem_keep_beta(&s->problem, json_number_value(beta));
        }
    }
    if (s->has_map) {
        BRG_VISIT(state, "converged", &s->converged, 1);
        BRG_VISIT(state, "map", s->map, brg_grid_count(s->problem.model.op->input));
    }
}

brg_status brg_solution_recall(brg_solution *s) {
    BRG_TRY(brg_keeper_enter(&s->call->run, (brg_kept_part){"solution", visit, s}));
    brg_keep(&s->call->run, BRG_KEEP_START);
    return BRG_OK;
}
