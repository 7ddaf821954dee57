#include "sample/walkers.h"

#include "core/spans.h"

#include <math.h>

enum { SCALE_TRIES = 60, START_TRIES = 60 };

brg_random_key brg_walkers_key(brg_walkers *w) {
    return (brg_random_key){.seed = w->seed, .purpose = BRG_RANDOM_SWEEP, .sweep = w->draws++};
}

bool brg_mirror(const brg_model *model, double *value) {
    const double lower = model->lower;
    const double upper = model->upper;
    if (!(*value < lower || *value > upper)) {
        return false;
    }
    const bool below = *value < lower;
    const double width = upper - lower;
    const double past = fmod(below ? lower - *value : *value - upper, 2 * width);
    const bool turned = past <= width;
    const double inside = turned ? past : past - width;
    *value = fmin(fmax(below == turned ? lower + inside : upper - inside, lower), upper);
    return turned;
}

static double publish_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const brg_walkers *w = context;
    const brg_chains *chains = &w->base.chains;
    const double inverse = 1 / chains->scale;
    for (size_t chain = 0; chain < chains->count; chain++) {
        const double *x = w->states + chain * w->unknowns;
        float *lane = brg_chains_lane(chains, chain);
        for (size_t i = start; i < start + count; i++) {
            const double above = x[i] < chains->lower ? chains->lower : x[i];
            const double within = above > chains->upper ? chains->upper : above;
            lane[i * chains->width] = (float)((within - chains->centre[i]) * inverse);
        }
    }
    return 0;
}

static void publish(brg_walkers *w) {
    brg_run_spans(w->run->pool, w->unknowns, w->base.chains.count, publish_span, w);
}

static brg_status step(brg_sampler *self, brg_pace pace) {
    (void)pace;
    brg_walkers *w = (brg_walkers *)self;
    BRG_TRY(w->prepare ? w->prepare(w) : BRG_OK);
    for (size_t chain = 0; chain < self->chains.count && !brg_run_interrupted(w->run, 0); chain++) {
        BRG_TRY(w->advance(w, w->states + chain * w->unknowns));
    }
    w->steps++;
    publish(w);
    return BRG_OK;
}

static brg_status measure(brg_sampler *self, brg_energy *each_chain) {
    brg_walkers *w = (brg_walkers *)self;
    for (size_t chain = 0; chain < self->chains.count; chain++) {
        BRG_TRY(brg_evaluate_parts(w->evaluator, w->states + chain * w->unknowns,
                                   &each_chain[chain].misfit, &each_chain[chain].prior, NULL));
    }
    return BRG_OK;
}

static void visit(brg_sampler *self, brg_state *state) {
    brg_walkers *w = (brg_walkers *)self;
    BRG_VISIT(state, "seed", &w->seed, 1);
    BRG_VISIT(state, "draws", &w->draws, 1);
    BRG_VISIT(state, "steps", &w->steps, 1);
    BRG_VISIT(state, "states", w->states, self->chains.count * w->unknowns);
    w->visit(w, state);
}

static void adopt(brg_sampler *self, uint64_t salt) {
    brg_walkers *w = (brg_walkers *)self;
    const brg_chains *chains = &self->chains;
    for (size_t chain = 0; chain < chains->count; chain++) {
        brg_chains_image(chains, chain, 0, w->unknowns, w->states + chain * w->unknowns);
    }
    w->seed ^= salt;
}

/* Puts x at the centre plus a chain's own white noise of that size, which may be negative. */
static brg_status displace(brg_walkers *w, size_t chain, double size, double *x, double *phi) {
    const brg_random_key key = {w->seed, BRG_RANDOM_START, (uint32_t)chain, 0, 0};
    brg_white_noise(w->run->pool, key, x, w->unknowns);
    for (size_t i = 0; i < w->unknowns; i++) {
        x[i] = w->base.chains.centre[i] + size * x[i];
        brg_mirror(w->model, x + i);
    }
    return brg_evaluate(w->evaluator, x, phi, NULL);
}

/* Goes out by factors that grow, and then bisects. Both signs of the noise are tried, so that the
 * slope at a centre that is not the MAP cancels. */
static brg_status find_scale(brg_walkers *w, double *scale) {
    const brg_model *model = w->model;
    const double widest = model->upper - model->lower;
    double at_centre = 0;
    BRG_TRY(displace(w, 0, 0, w->states, &at_centre));
    double low = 0;
    double high = INFINITY;
    double stride = 2;
    *scale = fmin(model->noise.precision > 0 ? 1 / sqrt(model->noise.precision) : 1, widest);
    for (int i = 0;
         i < SCALE_TRIES && high > 1.5 * low && low < widest && !brg_run_interrupted(w->run, 0);
         i++) {
        double up = 0;
        double down = 0;
        BRG_TRY(displace(w, 0, *scale, w->states, &up));
        BRG_TRY(displace(w, 0, -*scale, w->states, &down));
        const double rise = fabs(up + down - 2 * at_centre);
        if (!isfinite(at_centre) && isfinite(up + down)) {
            return BRG_OK; /* there is no rise to go by, and tuning will have to do */
        }
        *(rise < (double)w->unknowns ? &low : &high) = *scale;
        *scale = low == 0      ? high / stride
                 : isinf(high) ? fmin(low * stride, widest)
                               : sqrt(low) * sqrt(high);
        stride = fmin(2 * stride, 1e4);
    }
    return BRG_OK;
}

static brg_status start_chain(brg_walkers *w, size_t chain) {
    for (int halvings = 0; halvings < START_TRIES; halvings++) {
        double phi = 0;
        BRG_TRY(displace(w, chain, ldexp(w->base.chains.scale, -halvings),
                         w->states + chain * w->unknowns, &phi));
        if (isfinite(phi) || brg_run_interrupted(w->run, 0)) {
            return BRG_OK;
        }
    }
    return BRG_FAIL(BRG_FAILED, "the chains cannot start: the objective is not finite anywhere "
                                "near the MAP estimate");
}

brg_status brg_walkers_init(brg_walkers *w, brg_arena *arena, const brg_sampler_start *start) {
    const brg_model *model = start->model;
    const size_t unknowns = brg_grid_count(model->op->input);
    *w = (brg_walkers){.base = {.chains = brg_chains_for(start, start->scale),
                                .step = step,
                                .measure = measure,
                                .visit = visit,
                                .adopt = adopt},
                       .model = model,
                       .run = start->run,
                       .unknowns = unknowns,
                       .states = BRG_NEW(arena, double, (start->chains * unknowns)),
                       .seed = start->seed};
    BRG_TRY(brg_chains_allocate(&w->base.chains, arena));
    BRG_TRY(brg_evaluator_new(arena, w->run->pool, model, &w->evaluator));
    BRG_TRY(start->scale > 0 ? BRG_OK : find_scale(w, &w->base.chains.scale));
    for (size_t chain = 0; chain < start->chains && !w->run->interrupted; chain++) {
        BRG_TRY(start_chain(w, chain));
    }
    publish(w);
    return BRG_OK;
}
