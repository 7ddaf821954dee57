/* The split sampler with M diagonal in the prior's basis. A sweep then costs no more than the
 * transform, however long the wavelets are, and each scale moves at its own pace. */
#include "kernels/lane_wavelet.h"
#include "sample/lane_transform.h"
#include "sample/majoriser.h"
#include "sample/pull.h"
#include "sample/split.h"

#include <string.h>

/* Coefficients that share a random stream and a task. */
enum { PIECE = 1024 };

typedef struct basis_split {
    brg_gibbs gibbs;
    const brg_lane_transform *transform;
    brg_pull *pull;
    size_t count, pieces, leaps;
    double largest;                          /* entry of M */
    float *shares;                           /* of that, for each coefficient */
    float *coefficients, *residuals, *pulls; /* [bundle][coefficient][lane] */
    double *misfits, *sums;
    size_t bundle; /* in hand */
} basis_split;

bool brg_suits_basis_split(const brg_model *model) {
    const brg_prior *prior = &model->prior;
    return (prior->recipe.kind == BRG_PRIOR_WAVELET || prior->recipe.kind == BRG_PRIOR_BESOV) &&
           prior->recipe.levels > 0 && brg_prior_in_basis(prior) && prior->outer == 1 &&
           !brg_model_bounded(model);
}

static float *bundle_of(const basis_split *s, float *values, size_t bundle) {
    return values + bundle * s->count * s->gibbs.base.chains.width;
}

static brg_coefficient_run run_of(const basis_split *s, size_t piece) {
    return (brg_coefficient_run){bundle_of(s, s->coefficients, s->bundle),
                                 bundle_of(s, s->residuals, s->bundle),
                                 bundle_of(s, s->pulls, s->bundle),
                                 brg_chains_at(&s->gibbs.base.chains, s->bundle, 0),
                                 s->shares,
                                 (float)(2 / s->largest),
                                 piece * PIECE,
                                 brg_min(PIECE, s->count - piece * PIECE)};
}

static void keep_row(const void *context, size_t bundle, size_t line, const float *pull) {
    const basis_split *s = context;
    const size_t size = s->gibbs.base.chains.grid.cols * s->gibbs.base.chains.width;
    memcpy(bundle_of(s, s->pulls, bundle) + line * size, pull, size * sizeof *pull);
}

static brg_status find_pulls(basis_split *s, size_t bundle) {
    BRG_TRY(s->pull->run(s->pull, bundle, (brg_pull_sink){keep_row, s},
                         s->misfits + bundle * s->gibbs.base.chains.width));
    brg_lane_transform_run(s->transform, BRG_FORWARD, bundle_of(s, s->pulls, bundle));
    return BRG_OK;
}

/* From the chains alone. Each residual is then the true pull, which mirroring leaves as it is. */
static brg_status start_at_rest(basis_split *s) {
    const brg_chains *chains = &s->gibbs.base.chains;
    const size_t size = s->count * chains->width;
    memcpy(s->coefficients, chains->offsets, chains->bundles * size * sizeof(float));
    for (size_t bundle = 0; bundle < chains->bundles; bundle++) {
        brg_lane_transform_run(s->transform, BRG_FORWARD, bundle_of(s, s->coefficients, bundle));
        BRG_TRY(find_pulls(s, bundle));
        for (size_t i = 0, at = bundle * size; i < size; i++, at++) {
            s->residuals[at] = s->pulls[at] / ((float)s->largest * s->shares[i / chains->width]);
        }
    }
    return BRG_OK;
}

static void leap_piece(void *context, size_t piece, size_t index) {
    const basis_split *s = context;
    brg_gibbs_worker worker = {&s->gibbs, index};
    brg_lane_wavelet_kernels_for(s->gibbs.base.chains.isa)
        ->leap(&s->gibbs.field, brg_gibbs_pass(&worker, BRG_RANDOM_SWEEP, s->bundle, piece),
               run_of(s, piece));
    brg_run_interrupted(s->gibbs.run, index);
}

static brg_status step(brg_sampler *sampler, brg_pace pace) {
    basis_split *s = (basis_split *)sampler;
    brg_gibbs *g = &s->gibbs;
    if (!sampler->frozen || s->leaps == 0) {
        s->leaps =
            brg_leaps_per_step(g->model, &g->strengths, s->largest * s->shares[s->count - 1]);
    }
    BRG_TRY(g->stale ? start_at_rest(s) : BRG_OK);
    g->alpha = brg_shared_alpha(sampler, pace, s->leaps);
    for (size_t leap = 0; leap < s->leaps && !g->run->interrupted; leap++) {
        brg_gibbs_begin_sweep(g, pace);
        for (s->bundle = 0; s->bundle < sampler->chains.bundles; s->bundle++) {
            brg_pool_run(g->run->pool, s->pieces, leap_piece, s);
            brg_lane_transform_run(s->transform, BRG_INVERSE,
                                   brg_chains_at(&sampler->chains, s->bundle, 0));
            BRG_TRY(find_pulls(s, s->bundle));
        }
    }
    return BRG_OK;
}

static void measure_piece(void *context, size_t piece, size_t worker) {
    (void)worker;
    const basis_split *s = context;
    const brg_chains *chains = &s->gibbs.base.chains;
    brg_lane_wavelet_kernels_for(chains->isa)
        ->add_prior(&s->gibbs.field, run_of(s, piece),
                    s->sums + ((2 * piece + 1) * chains->bundles + s->bundle) * chains->width);
}

static brg_status measure(brg_sampler *sampler, brg_energy *each_chain) {
    basis_split *s = (basis_split *)sampler;
    const size_t lanes = sampler->chains.bundles * sampler->chains.width;
    memset(s->sums, 0, 2 * s->pieces * lanes * sizeof *s->sums);
    for (size_t lane = 0; lane < lanes; lane++) {
        s->sums[lane] = s->misfits[lane] / s->largest;
    }
    for (s->bundle = 0; s->bundle < sampler->chains.bundles; s->bundle++) {
        brg_pool_run(s->gibbs.run->pool, s->pieces, measure_piece, s);
    }
    brg_gibbs_collect(&s->gibbs, s->sums, s->pieces, each_chain);
    return BRG_OK;
}

static json_t *describe(const brg_sampler *sampler) {
    return json_pack("{s:I}", "products_per_sweep",
                     (json_int_t)((const basis_split *)sampler)->leaps);
}

static void visit(brg_sampler *sampler, brg_state *state) {
    basis_split *s = (basis_split *)sampler;
    const brg_chains *chains = &sampler->chains;
    BRG_VISIT(state, "leaps", &s->leaps, 1);
    if (brg_gibbs_visit(&s->gibbs, state)) {
        brg_visit_lanes(state, "coefficients", brg_lanes_like(chains, s->coefficients, s->count));
        brg_visit_lanes(state, "residuals", brg_lanes_like(chains, s->residuals, s->count));
        brg_visit_lanes(state, "pulls", brg_lanes_like(chains, s->pulls, s->count));
    }
}

brg_status brg_basis_split_new(brg_arena *arena, const brg_sampler_start *start,
                               brg_sampler **sampler) {
    basis_split *s = BRG_NEW(arena, basis_split, 1);
    BRG_TRY(brg_arena_status(arena));
    brg_gibbs *g = &s->gibbs;
    BRG_TRY(brg_gibbs_init(g, arena, start, 0));
    *sampler = &g->base;
    g->base.name = "split";
    g->base.step = step;
    g->base.measure = measure;
    g->base.describe = describe;
    g->base.visit = visit;
    snprintf(g->base.state_name, sizeof g->base.state_name, "basis1");
    g->stale = g->borrowed = true;
    g->field.keeps_momentum = true;
    const brg_chains *chains = &g->base.chains;
    const size_t lanes = chains->bundles * chains->width;
    s->count = brg_grid_count(chains->grid);
    s->pieces = brg_divide_up(s->count, PIECE);
    s->shares = BRG_NEW(arena, float, s->count);
    s->coefficients = BRG_NEW(arena, float, (s->count * lanes));
    s->residuals = BRG_NEW(arena, float, (s->count * lanes));
    s->pulls = BRG_NEW(arena, float, (s->count * lanes));
    s->misfits = BRG_NEW(arena, double, lanes);
    s->sums = BRG_NEW(arena, double, 2 * s->pieces * lanes);
    float *rates = BRG_NEW(arena, float, s->count);
    BRG_TRY(brg_arena_status(arena));
    brg_gibbs_fill_rates(g, NULL, rates);
    g->field.rates = rates;
    BRG_TRY(brg_find_basis_majoriser(g->model, g->run, s->shares, &s->largest));
    g->data_unit = chains->scale * sqrt(s->largest);
    BRG_TRY(brg_lane_transform_new(arena, g->run->pool, &g->model->prior.recipe, chains,
                                   &s->transform));
    return brg_pull_new(arena, g->run, g->model, chains, &s->pull);
}
