/* A chain's state is its sources' powers. A step moves them in patches, draws all currents at once
 * given them, and draws each power given its currents. */
#include "sample/source_gibbs.h"

#include "hierarchy/handover.h"
#include "kernels/normals.h"

#include <math.h>

enum { SEEKS = 3, MOST_PLANTED = 3 };

typedef struct workspace {
    brg_system system;
    brg_patch patch;
    double *normals; /* for the currents, then the noise, then the silent axes */
    double *image;
} workspace;

typedef struct source_gibbs {
    brg_sampler base;
    brg_run *run;
    brg_sensors sensors;
    brg_neighbours neighbours;
    brg_evaluator *evaluator;
    workspace *workspaces; /* one for each thread */
    double *powers;        /* [chain][source] */
    brg_system_fit *fits;  /* [chain] */
    atomic_bool failed;
    uint64_t seed, steps;
} source_gibbs;

static size_t normal_count(const brg_sensors *s) {
    return s->times * (s->sources * s->components + s->count);
}

/* Corrects a draw from the prior by what its simulated data miss of the real ones. */
static brg_status draw_currents(workspace *w, const double *powers) {
    brg_system *system = &w->system;
    const brg_sensors *s = system->sensors;
    const size_t currents = s->times * s->columns, data = s->times * s->count;
    for (size_t source = 0; source < s->sources; source++) {
        const double spread = sqrt(powers[source]);
        for (size_t row = 0; row < currents; row += s->columns) {
            for (size_t j = s->first[source]; j < s->first[source + 1]; j++) {
                w->normals[row + j] *= spread;
            }
        }
    }
    BRG_TRY(brg_dense_product((brg_factor){w->normals, s->times, s->columns, false},
                              (brg_factor){s->field, s->columns, s->count, false},
                              system->residuals));
    s->linear->combine(-1, system->residuals, 1, s->data, system->residuals, data);
    s->linear->combine(1, system->residuals, 1, w->normals + currents, system->residuals, data);
    BRG_TRY(brg_system_solve(system, powers, system->residuals, s->times));
    s->linear->combine(1, system->currents, 1, w->normals, system->currents, currents);
    return BRG_OK;
}

/* The silent axes stay out of each power's draw, which they would only hold back, and follow it. */
static void draw_powers(workspace *w, double *powers, brg_stream *stream) {
    const brg_sensors *s = w->system.sensors;
    double *silent = w->normals + s->times * (s->columns + s->count);
    for (size_t source = 0; source < s->sources; source++) {
        const size_t rank = brg_sensors_rank(s, source);
        const size_t unheard = (s->components - rank) * s->times;
        const double size = brg_sensors_size(s, source, w->system.currents, s->times);
        const double gamma = brg_stream_gamma(stream, s->alpha + (double)(rank * s->times) / 2);
        powers[source] = fmin((s->betas[source] + size) / gamma, BRG_MOST_POWER);
        s->linear->combine(sqrt(powers[source]), silent, 0, silent, silent, unheard);
        brg_sensors_place(s, source, w->system.currents, silent, w->image);
        silent += unheard;
    }
}

/* The more times share a power, the more tightly its currents hold it, and the more it needs the
 * moves that integrate them out. */
static brg_status advance(source_gibbs *g, workspace *w, size_t chain, size_t worker) {
    const brg_sensors *s = &g->sensors;
    const brg_chains *chains = &g->base.chains;
    double *powers = g->powers + chain * s->sources;
    brg_random_key key = {g->seed, BRG_RANDOM_ORDER, (uint32_t)chain, g->steps, 0};
    brg_mover mover = {&w->patch, &g->neighbours, powers, {.key = key}};
    const size_t visits = brg_min(s->times, g->neighbours.patches);
    BRG_TRY(brg_system_set(&w->system, powers));
    for (size_t i = 0; i < visits && !brg_run_interrupted(g->run, worker); i++) {
        BRG_TRY(brg_move_in_turn(&mover, (g->steps + chain) * visits + i));
    }
    for (size_t i = 0; i < brg_min(SEEKS, g->neighbours.patches); i++) {
        BRG_TRY(brg_move_strong(&mover));
        BRG_TRY(brg_move_two_strong(&mover));
    }
    key.purpose = BRG_RANDOM_SWEEP;
    key.chain *= BRG_NORMAL_STREAMS;
    brg_normal_kernels_for(brg_isa_best())->fill(key, w->normals, normal_count(s));
    BRG_TRY(draw_currents(w, powers));
    draw_powers(w, powers, &mover.stream);
    float *offsets = brg_chains_lane(chains, chain);
    for (size_t i = 0; i < brg_grid_count(chains->grid); i++) {
        offsets[i * chains->width] = (float)((w->image[i] - chains->centre[i]) / chains->scale);
    }
    return BRG_OK;
}

static void step_chain(void *context, size_t chain, size_t worker) {
    source_gibbs *g = context;
    if (!brg_run_interrupted(g->run, worker) &&
        advance(g, &g->workspaces[worker], chain, worker) != BRG_OK) {
        g->failed = true;
    }
}

static brg_status step(brg_sampler *self, brg_pace pace) {
    source_gibbs *g = (source_gibbs *)self;
    (void)pace;
    BRG_TRY(brg_sensors_follow(&g->sensors));
    brg_pool_run(g->run->pool, self->chains.count, step_chain, g);
    g->steps++;
    return g->failed ? brg_system_failure() : BRG_OK;
}

static void visit(brg_sampler *self, brg_state *state) {
    source_gibbs *g = (source_gibbs *)self;
    BRG_VISIT(state, "seed", &g->seed, 1);
    BRG_VISIT(state, "steps", &g->steps, 1);
    BRG_VISIT(state, "powers", g->powers, self->chains.count * g->sensors.sources);
}

static void adopt(brg_sampler *self, uint64_t salt) {
    source_gibbs *g = (source_gibbs *)self;
    for (size_t chain = 0; chain < self->chains.count; chain++) {
        brg_chains_image(&self->chains, chain, 0, brg_grid_count(self->chains.grid),
                         g->workspaces->image);
        brg_sensors_powers_of(&g->sensors, g->workspaces->image,
                              g->powers + chain * g->sensors.sources);
    }
    g->seed ^= salt;
}

static brg_status measure(brg_sampler *self, brg_energy *each_chain) {
    const source_gibbs *g = (source_gibbs *)self;
    const brg_chains *chains = &self->chains;
    double *image = g->workspaces->image;
    for (size_t chain = 0; chain < chains->count; chain++) {
        brg_chains_image(chains, chain, 0, brg_grid_count(chains->grid), image);
        BRG_TRY(brg_evaluate_parts(g->evaluator, image, &each_chain[chain].misfit,
                                   &each_chain[chain].prior, NULL));
    }
    return BRG_OK;
}

static void weigh_chain(void *context, size_t chain, size_t worker) {
    source_gibbs *g = context;
    if (brg_system_weigh(&g->workspaces[worker].system, g->powers + chain * g->sensors.sources,
                         &g->fits[chain]) != BRG_OK) {
        g->failed = true;
    }
}

brg_status brg_source_gibbs_weigh(brg_sampler *sampler, brg_source_evidence *e) {
    source_gibbs *g = (source_gibbs *)sampler;
    const brg_sensors *s = &g->sensors;
    brg_pool_run(g->run->pool, sampler->chains.count, weigh_chain, g);
    *e = (brg_source_evidence){.loudness = s->loudness};
    for (const brg_system_fit *fit = g->fits; fit < g->fits + sampler->chains.count; fit++) {
        e->signal += fmax(fit->whole - fit->residual, 0);
        e->expected_signal += (double)s->times * ((double)s->count - fit->freedom);
        e->noise += fit->residual;
        e->expected_noise += (double)s->times * fit->freedom;
    }
    for (size_t source = 0; source < s->sources; source++) {
        e->level += s->betas[source] / s->alpha / (double)s->count;
        for (size_t chain = 0; chain < sampler->chains.count; chain++) {
            e->strong +=
                g->powers[chain * s->sources + source] > BRG_FAR_OUT * s->betas[source] / s->alpha;
        }
    }
    return g->failed ? brg_system_failure() : BRG_OK;
}

/* Every fourth chain starts at the centre. The others know nothing of it, and start with strong
 * sources at random places, so that they agree only if they can find each other. */
static void start_apart(source_gibbs *g, size_t chain) {
    const brg_sensors *s = &g->sensors;
    double *powers = g->powers + chain * s->sources;
    if (chain % (MOST_PLANTED + 1) == 0) {
        brg_sensors_powers_of(s, g->base.chains.centre, powers);
        return;
    }
    brg_stream stream = {.key = {g->seed, BRG_RANDOM_START, (uint32_t)chain, 0, 0}};
    for (size_t source = 0; source < s->sources; source++) {
        powers[source] = brg_sensors_best_power(s, source, 0);
    }
    for (size_t i = 0; i < chain % (MOST_PLANTED + 1); i++) {
        powers[brg_stream_below(&stream, s->sources)] += s->loudness;
    }
}

static double typical_spread(const brg_sensors *s) {
    double logs = 0;
    for (size_t source = 0; source < s->sources; source++) {
        logs += log(s->model->prior.knees[source] / s->alpha);
    }
    return exp(logs / 2 / (double)s->sources);
}

static brg_status add_workspace(source_gibbs *g, brg_arena *arena, workspace *w) {
    w->normals = BRG_NEW(arena, double, normal_count(&g->sensors));
    w->image = BRG_NEW(arena, double, brg_grid_count(g->base.chains.grid));
    BRG_TRY(brg_system_init(&w->system, arena, &g->sensors));
    return brg_patch_init(&w->patch, arena, &w->system);
}

brg_status brg_source_gibbs_new(brg_arena *arena, const brg_sampler_start *start,
                                brg_sampler **sampler) {
    const brg_model *model = start->model;
    const size_t threads = brg_pool_size(start->run->pool);
    source_gibbs *g = BRG_NEW(arena, source_gibbs, 1);
    if (!g) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    g->run = start->run;
    g->seed = start->seed;
    BRG_TRY(brg_sensors_init(&g->sensors, arena, model));
    BRG_TRY(brg_neighbours_init(&g->neighbours, arena, start->run, &g->sensors));
    BRG_TRY(brg_evaluator_new(arena, start->run->pool, model, &g->evaluator));
    g->base =
        (brg_sampler){.name = "collapsed",
                      .exact = true,
                      .chains = brg_chains_for(
                          start, start->scale > 0 ? start->scale : typical_spread(&g->sensors)),
                      .step = step,
                      .measure = measure,
                      .state_name = "collapsed1",
                      .visit = visit,
                      .adopt = adopt};
    g->workspaces = BRG_NEW(arena, workspace, threads);
    g->powers = BRG_NEW(arena, double, (start->chains * g->sensors.sources));
    g->fits = BRG_NEW(arena, brg_system_fit, start->chains);
    BRG_TRY(brg_chains_allocate(&g->base.chains, arena));
    for (size_t worker = 0; worker < threads; worker++) {
        BRG_TRY(add_workspace(g, arena, &g->workspaces[worker]));
    }
    for (size_t chain = 0; chain < start->chains; chain++) {
        start_apart(g, chain);
    }
    *sampler = &g->base;
    return BRG_OK;
}
