#include "job/memory.h"
#include "job/shares.h"
#include "state/objects.h"

/* The job comes first, so that the work finds the rest behind its call's job. */
typedef struct server {
    brg_job job;
    brg_team *team;
    brg_bytes order;
    brg_sampler *sampler;
    brg_energy *energies;
    bool brief;
} server;

static void visit_sampler(void *context, brg_state *state) {
    const server *s = context;
    state->brief = s->brief;
    brg_visit_sampler(s->sampler, state, 0);
}

static brg_status answer(const server *s, void *data, size_t size) {
    return brg_team_send(s->team, 0, BRG_ANSWER_DONE, (brg_bytes){data, size});
}

static brg_status answer_request(server *s, brg_tag tag, brg_bytes request) {
    const brg_chains *chains = &s->sampler->chains;
    brg_adoption adoption = {chains, 0};
    switch (tag) {
    case BRG_ASK_STEP:
        BRG_TRY(brg_step_as_asked(s->sampler, *(const brg_step_request *)request.data));
        return answer(s, chains->offsets,
                      brg_grid_count(chains->grid) * chains->bundles * chains->width *
                          sizeof *chains->offsets);
    case BRG_ASK_MEASURE:
        BRG_TRY(s->sampler->measure(s->sampler, s->energies));
        return answer(s, s->energies, chains->count * sizeof *s->energies);
    case BRG_ASK_SAVE:
        s->brief = *(const uint32_t *)request.data;
        return brg_team_send_state(s->team, 0, BRG_ANSWER_DONE, visit_sampler, s);
    case BRG_ASK_LOAD:
        BRG_TRY(brg_state_load(request, visit_sampler, s));
        return answer(s, NULL, 0);
    case BRG_ASK_ADOPT:
        BRG_TRY(brg_state_load(request, brg_visit_adoption, &adoption));
        s->sampler->adopt(s->sampler, adoption.salt);
        return answer(s, NULL, 0);
    default:
        return BRG_OK; /* a stop that came too late */
    }
}

static brg_status start_chains(brg_call *call, server *s, brg_problem *problem) {
    BRG_TRY(brg_problem_init(problem, call->job, &call->arena, &call->run));
    brg_share_order order = {
        problem,
        call,
        {.model = &problem->model,
         .centre = BRG_NEW(&call->arena, double, brg_grid_count(problem->model.op->input)),
         .run = &call->run,
         .spare_bytes = brg_spare_memory(call, problem)}};
    BRG_TRY(brg_arena_status(&call->arena));
    BRG_TRY(brg_state_load(s->order, brg_visit_share_order, &order));
    s->energies = BRG_NEW(&call->arena, brg_energy, order.start.chains);
    BRG_TRY(brg_sampler_new(&call->arena, &order.start, &s->sampler));
    const brg_chains *chains = &s->sampler->chains;
    brg_share_layout layout = {chains->width, chains->bundles, chains->scale};
    return answer(s, &layout, sizeof layout);
}

static brg_status serve(brg_call *call) {
    server *s = (server *)call->job;
    brg_problem problem;
    BRG_TRY(start_chains(call, s, &problem));
    for (brg_tag tag; (tag = brg_team_peek(s->team, 0)) >= BRG_ASK_STEP;) {
        brg_bytes request;
        BRG_TRY(brg_team_receive(s->team, 0, NULL, &request));
        BRG_TRY(answer_request(s, tag, request));
    }
    return BRG_OK;
}

brg_status brg_serve_chains(brg_team *team, brg_bytes request) {
    brg_job *job = NULL;
    brg_result *result = NULL;
    brg_status status = brg_job_from_state(request, &job);
    if (status == BRG_OK) {
        server s = {.job = *job, .team = team, .order = request};
        brg_job_set_progress(&s.job, brg_team_heed, team);
        status = brg_call_run(&s.job, BRG_SAMPLE, serve, &result);
    }
    brg_result_free(result);
    brg_job_free(job);
    return status;
}
