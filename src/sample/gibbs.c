#include "sample/gibbs.h"

#include <float.h>
#include <math.h>

/* Float32 residuals drift by about 1e-4 sigma in this many sweeps. */
enum { SWEEPS_PER_REFRESH = 1024 };

/* While the chains settle: for a single sweep, and the steps in which several forget their
 * momentum. */
static const float SETTLING_ALPHA = -0.4F;
static const double SETTLING_MEMORY = 1.5;

/* Over-relaxation can be strong, because redrawing the prior's precisions keeps phi mixing. Slow
 * problems want it stronger still; what it costs the variances, about 1 / (1 + alpha) sweeps, then
 * stays within twice the correlation time of the means. */
float brg_shared_alpha(const brg_sampler *sampler, brg_pace pace, size_t sweeps) {
    const double memory =
        pace == BRG_PACE_SETTLE ? SETTLING_MEMORY : fmin(fmax(sampler->correlation_time, 5), 500);
    return (float)(0.5 / (memory * (double)sweeps) - 1);
}

static void follow_model(brg_gibbs *g) {
    const double power = g->model->prior.potential.power;
    g->lambda = brg_linear_lambda(g->model);
    const double weight = g->model->prior.knees ? 1 / g->strengths.knee : power * g->lambda;
    g->field.potential.rate = (float)(pow(weight, 1 / power) * g->base.chains.scale);
    g->field.precision = (float)(g->model->noise.precision * g->data_unit * g->data_unit);
}

bool brg_gibbs_begin_sweep(brg_gibbs *g, brg_pace pace) {
    follow_model(g);
    if (!g->borrowed) {
        g->alpha = pace == BRG_PACE_SETTLE ? SETTLING_ALPHA : brg_shared_alpha(&g->base, pace, 1);
    }
    g->afresh = g->stale || g->sweeps == 0;
    g->stale = false;
    return g->sweeps++ % SWEEPS_PER_REFRESH == 0 || g->afresh;
}

bool brg_gibbs_visit(brg_gibbs *g, brg_state *state) {
    g->stale |= state->brief && !g->borrowed;
    BRG_VISIT(state, "seed", &g->seed, 1);
    BRG_VISIT(state, "common_seed", &g->common_seed, 1);
    BRG_VISIT(state, "sweeps", &g->sweeps, 1);
    BRG_VISIT(state, "stale", &g->stale, 1);
    return !g->stale;
}

void brg_gibbs_adopt(brg_sampler *sampler, uint64_t salt) {
    brg_gibbs *g = (brg_gibbs *)sampler;
    g->seed ^= salt;
    g->common_seed ^= salt;
    g->sweeps = 1; /* the chains have left the centre */
    g->stale = true;
}

brg_field brg_gibbs_field(const brg_gibbs *g, size_t bundle) {
    brg_field field = g->field;
    field.offsets = brg_chains_at(&g->base.chains, bundle, 0);
    return field;
}

static bool interrupted(void *context) {
    const brg_gibbs_worker *worker = context;
    return brg_run_interrupted(worker->gibbs->run, worker->index);
}

brg_pass brg_gibbs_pass(brg_gibbs_worker *worker, brg_purpose purpose, size_t bundle, size_t site) {
    const brg_gibbs *g = worker->gibbs;
    const uint32_t chain = (uint32_t)(g->first_chain + bundle * g->base.chains.width);
    return (brg_pass){.key = {g->common_seed, purpose, chain, g->sweeps, (uint32_t)site},
                      .alpha = g->alpha,
                      .interrupted = interrupted,
                      .context = worker};
}

void brg_gibbs_collect(const brg_gibbs *g, const double *sums, size_t parts,
                       brg_energy *each_chain) {
    const brg_chains *chains = &g->base.chains;
    const size_t lanes = chains->bundles * chains->width;
    for (size_t chain = 0; chain < chains->count; chain++) {
        brg_energy sum = {0, 0};
        for (size_t part = 0; part < parts; part++) {
            sum.misfit += sums[2 * part * lanes + chain];
            sum.prior += sums[(2 * part + 1) * lanes + chain];
        }
        each_chain[chain] = (brg_energy){sum.misfit * g->data_unit * g->data_unit,
                                         g->lambda > 0 ? sum.prior / g->lambda : 0};
    }
}

static brg_status describe_bounds(brg_gibbs *g, brg_arena *arena) {
    const brg_chains *chains = &g->base.chains;
    const size_t count = brg_grid_count(chains->grid);
    float *lower = BRG_NEW(arena, float, count);
    float *upper = BRG_NEW(arena, float, count);
    BRG_TRY(brg_arena_status(arena));
    for (size_t i = 0; i < count; i++) {
        lower[i] = (float)fmax((chains->lower - chains->centre[i]) / chains->scale, -FLT_MAX);
        upper[i] = (float)fmin((chains->upper - chains->centre[i]) / chains->scale, FLT_MAX);
    }
    g->field.lower = lower;
    g->field.upper = upper;
    return BRG_OK;
}

static brg_status transform_centre(brg_gibbs *g, brg_arena *arena) {
    const brg_operator *transform = g->model->prior.transform;
    const size_t count = brg_grid_count(transform->output);
    float *coefficients = BRG_NEW(arena, float, count);
    BRG_TRY(brg_arena_status(arena));
    brg_arena scratch = {0};
    double *exact = BRG_NEW(&scratch, double, count);
    const brg_status status = exact ? transform->forward(transform, g->base.chains.centre, exact)
                                    : BRG_OUT_OF_MEMORY(&scratch);
    for (size_t i = 0; status == BRG_OK && i < count; i++) {
        coefficients[i] = (float)(exact[i] / g->base.chains.scale);
    }
    brg_arena_free(&scratch);
    g->field.centre_coefficients = coefficients;
    return status;
}

bool brg_prior_has_precisions(const brg_prior *prior) {
    return prior->potential.power == 1 || prior->potential.power == 2;
}

bool brg_needs_no_links(const brg_sampler_start *start) {
    const brg_prior *prior = &start->model->prior;
    return start->model->lower >= 0 && brg_prior_on_pixels(prior) && !prior->knees &&
           prior->potential.power == 1 && prior->potential.smoothing == 0 &&
           start->method != BRG_METHOD_SLICE;
}

static void describe_prior(brg_gibbs *g, const brg_sampler_start *start) {
    const brg_prior *prior = &g->model->prior;
    const bool sliced = start->method == BRG_METHOD_SLICE || !brg_prior_has_precisions(prior);
    g->base.name = sliced ? "slice" : "gibbs";
    g->field.linear = brg_needs_no_links(start);
    g->field.potential =
        (brg_lane_potential){.linkage = sliced                        ? BRG_LINK_SLICE
                                        : prior->potential.power == 1 ? BRG_LINK_LAPLACE
                                                                      : BRG_LINK_GAUSSIAN,
                             .power = (float)prior->potential.power,
                             .shape = prior->knees ? (float)g->model->lambda : 0,
                             .squared_smoothing = (float)fmin(
                                 pow(prior->potential.smoothing / g->base.chains.scale, 2), 1e30)};
    for (size_t axis = 0; axis < brg_gradient_axes(g->field.grid); axis++) {
        g->field.steps[axis] = prior->transform->steps ? (float)prior->transform->steps[axis] : 1;
    }
    follow_model(g);
}

void brg_gibbs_fill_rates(const brg_gibbs *g, const double *slopes, float *rates) {
    const brg_prior *prior = &g->model->prior;
    double weight = 1;
    double rate = 1;
    for (size_t group = 0; group < g->field.groups; group++) {
        const double next = brg_prior_weight(prior, group) *
                            (prior->knees ? g->strengths.knee / prior->knees[group] : 1) *
                            (slopes ? slopes[brg_prior_sum_of(prior, group)] : 1);
        rate = next == weight ? rate : pow(next, 1 / prior->potential.power);
        weight = next;
        rates[group] = (float)rate;
    }
}

brg_status brg_gibbs_init(brg_gibbs *g, brg_arena *arena, const brg_sampler_start *start,
                          size_t widest) {
    const brg_model *model = start->model;
    const brg_noise *noise = &model->noise;
    brg_strengths strengths;
    BRG_TRY(brg_find_strengths(model, &strengths));
    /* The smallest length that the model sets, so that no precision overflows in float32. */
    const double data_rate = noise->background ? brg_data_rate(model, &strengths)
                                               : sqrt(noise->precision) * strengths.gain;
    const double scale = start->scale > 0
                             ? start->scale
                             : fmin(1 / (data_rate + brg_prior_rate(model, &strengths)),
                                    model->upper - model->lower);
    *g = (brg_gibbs){
        .base = {.exact = true, .chains = brg_chains_for(start, scale), .adopt = brg_gibbs_adopt},
        .model = model,
        .run = start->run,
        .strengths = strengths,
        .seed = start->seed,
        .common_seed = start->first_chain > 0 ? start->common_seed : start->seed,
        .first_chain = start->first_chain,
        .field = {.grid = model->op->input,
                  .groups = brg_prior_groups(&model->prior),
                  .group_size = model->prior.group_size},
        .data_unit = noise->background ? 1 / sqrt(noise->precision) : scale * strengths.gain};
    g->base.chains.widest = widest;
    describe_prior(g, start);
    BRG_TRY(brg_chains_allocate(&g->base.chains, arena));
    if (brg_model_bounded(model)) {
        BRG_TRY(describe_bounds(g, arena));
    }
    return transform_centre(g, arena);
}
