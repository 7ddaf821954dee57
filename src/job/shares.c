#include "job/shares.h"

#include "core/spans.h"
#include "job/solution.h"
#include "state/objects.h"

#include <math.h>
#include <string.h>

typedef struct share {
    size_t first;
    brg_chains chains; /* with no offsets of their own, past the first share */
} share;

typedef struct shared_sampler {
    brg_sampler base;
    brg_sampler *own;
    brg_team *team;
    brg_run *run;
    size_t count;
    share *shares;
    brg_status adoption; /* which the next step reports */
} shared_sampler;

typedef struct transfer {
    const brg_chains *whole;
    share part;
    bool gathering;
} transfer;

static double transfer_span(const void *context, size_t start, size_t count, size_t worker) {
    const transfer *t = context;
    const brg_chains *whole = t->whole, *part = &t->part.chains;
    for (size_t chain = 0, run = 0; chain < part->count; chain += run) {
        const size_t place = t->part.first + chain;
        run = brg_min(part->count - chain, brg_min(part->width - chain % part->width,
                                                   whole->width - place % whole->width));
        float *there = brg_chains_at(whole, place / whole->width, start) + place % whole->width;
        float *here = brg_chains_at(part, chain / part->width, start) + chain % part->width;
        for (size_t i = 0; i < count; i++, there += whole->width, here += part->width) {
            memcpy(t->gathering ? there : here, t->gathering ? here : there, run * sizeof *here);
        }
    }
    (void)worker;
    return 0;
}

/* Between the whole and a share's offsets. */
static void move_chains(const shared_sampler *s, size_t rank, float *offsets, bool gathering) {
    transfer t = {&s->base.chains, s->shares[rank], gathering};
    t.part.chains.offsets = offsets;
    brg_run_spans(s->run->pool, brg_grid_count(t.whole->grid), t.part.chains.count, transfer_span,
                  &t);
}

static brg_status ask_all(const shared_sampler *s, brg_tag tag, void *request, size_t size) {
    for (size_t rank = 1; rank < s->count; rank++) {
        BRG_TRY(brg_team_send(s->team, rank, tag, (brg_bytes){request, size}));
    }
    return BRG_OK;
}

brg_status brg_step_as_asked(brg_sampler *sampler, brg_step_request request) {
    sampler->correlation_time = request.correlation_time;
    sampler->large_scales_lag = request.large_scales_lag;
    sampler->frozen = request.frozen;
    return sampler->step(sampler, request.pace);
}

static brg_status step(brg_sampler *self, brg_pace pace) {
    const shared_sampler *s = (const shared_sampler *)self;
    brg_step_request request = {self->correlation_time, pace, self->large_scales_lag, self->frozen};
    BRG_TRY(s->adoption);
    BRG_TRY(ask_all(s, BRG_ASK_STEP, &request, sizeof request));
    BRG_TRY(brg_step_as_asked(s->own, request));
    move_chains(s, 0, s->own->chains.offsets, true);
    for (size_t rank = 1; rank < s->count; rank++) {
        brg_bytes answer;
        BRG_TRY(brg_team_receive(s->team, rank, s->run, &answer));
        move_chains(s, rank, (float *)answer.data, true);
    }
    return BRG_OK;
}

static brg_status measure(brg_sampler *self, brg_energy *each_chain) {
    const shared_sampler *s = (const shared_sampler *)self;
    BRG_TRY(ask_all(s, BRG_ASK_MEASURE, NULL, 0));
    BRG_TRY(s->own->measure(s->own, each_chain));
    for (size_t rank = 1; rank < s->count; rank++) {
        brg_bytes answer;
        BRG_TRY(brg_team_receive(s->team, rank, s->run, &answer));
        memcpy(each_chain + s->shares[rank].first, answer.data, answer.size);
    }
    return BRG_OK;
}

static json_t *describe(const brg_sampler *self) {
    const brg_sampler *own = ((const shared_sampler *)self)->own;
    return own->describe(own);
}

/* Another rank's state is a section of bytes. */
static brg_status visit_share(const shared_sampler *s, size_t rank, brg_state *state) {
    uint32_t brief = state->brief;
    const brg_bytes request =
        state->loading ? brg_state_view(state, "state") : (brg_bytes){(char *)&brief, sizeof brief};
    brg_bytes answer;
    BRG_TRY(state->status);
    BRG_TRY(brg_team_send(s->team, rank, state->loading ? BRG_ASK_LOAD : BRG_ASK_SAVE, request));
    BRG_TRY(brg_team_receive(s->team, rank, NULL, &answer));
    BRG_VISIT(state, "state", answer.data, answer.size);
    return BRG_OK;
}

static void visit(brg_sampler *self, brg_state *state) {
    const shared_sampler *s = (const shared_sampler *)self;
    brg_visit_sampler(s->own, state, 0);
    for (size_t rank = 1; rank < s->count; rank++) {
        const size_t outer = brg_state_enter(state, "rank%zu", rank);
        brg_state_report(state, visit_share(s, rank, state));
        brg_state_leave(state, outer);
    }
}

void brg_visit_adoption(void *adoption, brg_state *state) {
    brg_adoption *a = adoption;
    BRG_VISIT(state, "salt", &a->salt, 1);
    brg_visit_lanes(state, "offsets",
                    brg_lanes_like(a->chains, a->chains->offsets, brg_grid_count(a->chains->grid)));
}

static brg_status hand_over(const shared_sampler *s, size_t rank, brg_arena *arena, uint64_t salt) {
    brg_chains chains = s->shares[rank].chains;
    chains.offsets =
        BRG_NEW(arena, float, brg_grid_count(chains.grid) * chains.bundles * chains.width);
    BRG_TRY(brg_arena_status(arena));
    move_chains(s, rank, chains.offsets, false);
    BRG_TRY(brg_team_send_state(s->team, rank, BRG_ASK_ADOPT, brg_visit_adoption,
                                &(brg_adoption){&chains, salt}));
    return brg_team_receive(s->team, rank, NULL, &(brg_bytes){0});
}

static void adopt(brg_sampler *self, uint64_t salt) {
    shared_sampler *s = (shared_sampler *)self;
    move_chains(s, 0, s->own->chains.offsets, false);
    s->own->adopt(s->own, salt);
    for (size_t rank = 1; rank < s->count && s->adoption == BRG_OK; rank++) {
        brg_arena arena = {0};
        s->adoption = hand_over(s, rank, &arena, salt);
        brg_arena_free(&arena);
    }
}

void brg_visit_share_order(void *order, brg_state *state) {
    brg_share_order *o = order;
    size_t method = o->start.method;
    brg_visit_settings(state, o->problem, o->call);
    const brg_prior *prior = &o->problem->model.prior;
    if (prior->knees) {
        BRG_VISIT(state, "knees", (double *)prior->knees, brg_prior_groups(prior));
    }
    BRG_VISIT(state, "centre", (double *)o->start.centre,
              brg_grid_count(o->problem->model.op->input));
    BRG_VISIT(state, "chains", &o->start.chains, 1);
    BRG_VISIT(state, "first_chain", &o->start.first_chain, 1);
    BRG_VISIT(state, "seed", &o->start.seed, 1);
    BRG_VISIT(state, "common_seed", &o->start.common_seed, 1);
    BRG_VISIT(state, "scale", &o->start.scale, 1);
    BRG_VISIT(state, "method", &method, 1);
    o->start.method = (brg_method)method;
}

static void save_order(void *order, brg_state *state) {
    brg_visit_job((brg_job *)((brg_share_order *)order)->call->job, state);
    brg_visit_share_order(order, state);
}

/* Whole vectors where there are enough, since their chains then draw as they would on one rank. */
static void divide(shared_sampler *s, size_t chains) {
    size_t unit = 16;
    while (unit > 1 && brg_divide_up(chains, unit) < s->count) {
        unit /= 2;
    }
    const size_t units = brg_divide_up(chains, unit);
    for (size_t rank = s->count, end = chains; rank-- > 0; end = s->shares[rank].first) {
        s->shares[rank].first = unit * (units * rank / s->count);
        s->shares[rank].chains.count = end - s->shares[rank].first;
    }
}

static brg_status start_others(shared_sampler *s, brg_share_order order) {
    order.start.scale = s->own->chains.scale;
    order.start.common_seed = order.start.seed;
    for (size_t rank = 1; rank < s->count; rank++) {
        order.start.chains = s->shares[rank].chains.count;
        order.start.first_chain = s->shares[rank].first;
        order.start.seed = brg_hash(order.start.common_seed, &rank, sizeof rank);
        BRG_TRY(brg_team_send_state(s->team, rank, BRG_ASK_CHAINS, save_order, &order));
    }
    for (size_t rank = 1; rank < s->count; rank++) {
        brg_bytes answer;
        BRG_TRY(brg_team_receive(s->team, rank, s->run, &answer));
        const brg_share_layout *layout = (const brg_share_layout *)answer.data;
        if (fabs(layout->scale / order.start.scale - 1) > BRG_SCALE_ROUNDING) {
            return BRG_FAIL(BRG_FAILED, "rank %zu scales its chains otherwise than rank 0", rank);
        }
        s->shares[rank].chains.grid = s->own->chains.grid;
        s->shares[rank].chains.width = layout->width;
        s->shares[rank].chains.bundles = layout->bundles;
    }
    return BRG_OK;
}

brg_status brg_shared_sampler_new(brg_call *call, const brg_problem *problem,
                                  brg_sampler_start start, brg_sampler **sampler) {
    const size_t chains = start.chains;
    const size_t count = call->team ? brg_min(call->team->size, chains) : 1;
    if (count == 1) {
        return brg_sampler_new(&call->arena, &start, sampler);
    }
    share *shares = BRG_NEW(&call->arena, share, count);
    shared_sampler *s = BRG_NEW(&call->arena, shared_sampler, 1);
    if (!shares || !s) {
        return BRG_OUT_OF_MEMORY(&call->arena);
    }
    *s = (shared_sampler){.team = call->team, .run = start.run, .count = count, .shares = shares};
    divide(s, chains);
    start.chains = shares[0].chains.count;
    BRG_TRY(brg_sampler_new(&call->arena, &start, &s->own));
    shares[0].chains = s->own->chains;
    BRG_TRY(start_others(s, (brg_share_order){(brg_problem *)problem, call, start}));
    s->base = *s->own;
    s->base.chains.count = chains;
    s->base.step = step;
    s->base.measure = measure;
    s->base.describe = s->own->describe ? describe : NULL;
    s->base.visit = s->own->visit ? visit : NULL;
    s->base.adopt = adopt;
    snprintf(s->base.state_name, sizeof s->base.state_name, "%.16s_x%u", s->own->state_name,
             (unsigned)(uint16_t)count);
    *sampler = &s->base;
    return brg_chains_allocate(&s->base.chains, &call->arena);
}
