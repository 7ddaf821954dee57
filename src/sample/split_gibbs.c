/* Gibbs sampling that needs only products with the operator.
 *
 * With G = A' weights A below a diagonal M, add a variable u ~ N((M - G) x, M - G), all times the
 * precision. Given u, the posterior of x is that of a problem of denoising, for which there are
 * sweeps. Given x, u is Gaussian, so mirroring it in its mean is an exact move, and one that needs
 * no draw. The denoising problem's residual r is then replaced by twice the data's true pull, less
 * r. Over-relaxed sweeps between such mirrorings act like the leapfrog steps of Hamiltonian
 * dynamics, but have no error to reject, at any size. */
#include "kernels/split.h"
#include "sample/majoriser.h"
#include "sample/pull.h"
#include "sample/split.h"

#include <math.h>

enum { MOST_LEAPS = 256 };

typedef struct split_gibbs {
    brg_sampler base;
    const brg_model *model;
    brg_model denoising;
    brg_gibbs *inner;
    brg_pull *pull;
    brg_strengths strengths;
    double largest; /* entry of M */
    float *factors; /* from the pull to twice the inner sampler's residual */
    double *misfits;
    size_t leaps; /* in a step */
} split_gibbs;

double brg_split_leaps(const brg_model *model, const brg_strengths *strengths, double largest) {
    const double precision = model->noise.precision * strengths->data_weight;
    const double diagonal =
        precision * strengths->square + 5 * pow(brg_prior_rate(model, strengths), 2);
    return sqrt(1 + precision * largest / diagonal);
}

/* A step is about one sweep of single-component Gibbs sampling, and is damped like one. */
size_t brg_leaps_per_step(const brg_model *model, const brg_strengths *strengths, double largest) {
    const double unweighted = brg_model_normal(model) ? largest / strengths->data_weight : largest;
    return (size_t)fmin(ceil(brg_split_leaps(model, strengths, unweighted) / 2), MOST_LEAPS);
}

static void reflect_row(const void *context, size_t bundle, size_t line, const float *pull) {
    const split_gibbs *s = context;
    const size_t cols = s->base.chains.grid.cols;
    brg_split_kernels_for(s->base.chains.isa)
        ->reflect(pull, s->factors + line * cols, s->inner->residual_row(s->inner, bundle, line),
                  cols);
}

static brg_status step(brg_sampler *sampler, brg_pace pace) {
    split_gibbs *s = (split_gibbs *)sampler;
    brg_sampler *inner = &s->inner->base;
    if (!sampler->frozen || s->leaps == 0) {
        s->leaps = brg_leaps_per_step(s->model, &s->strengths, s->largest);
    }
    s->inner->alpha = brg_shared_alpha(sampler, pace, s->leaps);
    s->denoising.noise.precision = s->model->noise.precision * s->largest;
    s->denoising.lambda = s->model->lambda;
    inner->frozen = sampler->frozen;
    for (size_t leap = 0; leap < s->leaps && !s->inner->run->interrupted; leap++) {
        BRG_TRY(inner->step(inner, BRG_PACE_SAMPLE));
        for (size_t bundle = 0; bundle < sampler->chains.bundles; bundle++) {
            BRG_TRY(s->pull->run(s->pull, bundle, (brg_pull_sink){reflect_row, s},
                                 s->misfits + bundle * sampler->chains.width));
        }
    }
    return BRG_OK;
}

static brg_status measure(brg_sampler *sampler, brg_energy *each_chain) {
    const split_gibbs *s = (const split_gibbs *)sampler;
    BRG_TRY(s->inner->base.measure(&s->inner->base, each_chain));
    for (size_t chain = 0; chain < sampler->chains.count; chain++) {
        each_chain[chain].misfit =
            s->misfits[chain] * sampler->chains.scale * sampler->chains.scale;
    }
    return BRG_OK;
}

static json_t *describe(const brg_sampler *sampler) {
    return json_pack("{s:I}", "products_per_sweep",
                     (json_int_t)((const split_gibbs *)sampler)->leaps);
}

static void visit(brg_sampler *sampler, brg_state *state) {
    split_gibbs *s = (split_gibbs *)sampler;
    BRG_VISIT(state, "leaps", &s->leaps, 1);
    s->inner->base.visit(&s->inner->base, state);
}

static void adopt(brg_sampler *sampler, uint64_t salt) {
    brg_gibbs_adopt(&((split_gibbs *)sampler)->inner->base, salt);
}

/* Its data make the residual at the centre equal to the true pull there: the chains start at rest.
 */
static brg_status pose_denoising(split_gibbs *s, brg_arena *arena, const brg_sampler_start *start) {
    const brg_model *model = start->model;
    const size_t pixels = brg_grid_count(model->op->input);
    double *shares = BRG_NEW(arena, double, pixels);
    double *data = BRG_NEW(arena, double, pixels);
    double *residual = BRG_NEW(arena, double, brg_grid_count(model->op->output));
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(brg_find_majoriser(model, start->run, shares, &s->largest));
    BRG_TRY(model->op->forward(model->op, start->centre, residual));
    for (size_t i = 0; i < brg_grid_count(model->op->output); i++) {
        residual[i] = model->noise.weights[i] * (model->noise.data[i] - residual[i]);
    }
    BRG_TRY(model->op->adjoint(model->op, residual, data));
    for (size_t i = 0; i < pixels; i++) {
        data[i] = start->centre[i] + data[i] / (s->largest * shares[i]);
    }
    s->denoising = *model;
    s->denoising.noise =
        (brg_noise){data, shares, model->noise.precision * s->largest, pixels, NULL};
    return brg_identity_new(arena, start->run->pool, model->op->input, &s->denoising.op);
}

brg_status brg_split_gibbs_new(brg_arena *arena, const brg_sampler_start *start,
                               brg_sampler **sampler) {
    const brg_model *model = start->model;
    split_gibbs *s = BRG_NEW(arena, split_gibbs, 1);
    BRG_TRY(brg_arena_status(arena));
    s->model = model;
    BRG_TRY(brg_find_strengths(model, &s->strengths));
    BRG_TRY(pose_denoising(s, arena, start));
    brg_sampler_start inner_start = *start;
    inner_start.model = &s->denoising;
    inner_start.moves = BRG_MOVES_ONCE;
    BRG_TRY((brg_suits_tiles(&s->denoising) ? brg_tile_gibbs_new
                                            : brg_column_gibbs_new)(arena, &inner_start, sampler));
    s->inner = (brg_gibbs *)*sampler;
    s->inner->borrowed = true;
    s->inner->field.keeps_momentum = true;
    s->base = (brg_sampler){.name = "split",
                            .exact = true,
                            .chains = s->inner->base.chains,
                            .step = step,
                            .measure = measure,
                            .describe = describe,
                            .visit = visit,
                            .adopt = adopt};
    snprintf(s->base.state_name, sizeof s->base.state_name, "split1_%.8s",
             s->inner->base.state_name);
    const brg_chains *chains = &s->base.chains;
    s->base.chains.frame = model->op->frame;
    *sampler = &s->base;
    s->factors = BRG_NEW(arena, float, brg_grid_count(chains->grid));
    s->misfits = BRG_NEW(arena, double, (chains->bundles * chains->width));
    BRG_TRY(brg_arena_status(arena));
    for (size_t i = 0; i < brg_grid_count(chains->grid); i++) {
        const double share = s->denoising.noise.weights[i];
        s->factors[i] = (float)(2 / s->largest / (s->inner->whitened ? sqrt(share) : 1));
    }
    return brg_pull_new(arena, start->run, model, chains, &s->pull);
}
