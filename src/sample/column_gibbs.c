#include "kernels/gibbs_coarse.h"
#include "kernels/moments.h"
#include "sample/column_store.h"
#include "sample/move_order.h"
#include "sample/prior_sums.h"
#include "sample/whitening.h"

#include <math.h>
#include <string.h>

/* Where every pixel may share data with every other, threads can only take different chains.
 * Half-width vectors give the default chains two threads, and keep a scan's residual in the cache.
 */
enum { WIDEST_VECTOR = 8 };

/* Passes in a row over one coarse grid keep the cancellation that over-relaxation relies on. */
enum { COARSE_PASSES = 8 };

/* Up to this many pixels, coarse moves cost too little to wait for a sign that they are needed. */
enum { SMALL_IMAGE = 4096 };

typedef struct column_gibbs {
    brg_gibbs gibbs;
    const brg_gibbs_move_kernels *kernels;
    brg_move_plan plan;
    bool in_patches; /* threads share those, and not just the bundles */
    brg_column_builder data_columns, prior_columns;
    brg_column_store *essential_columns, *other_columns;
    size_t data_count, coefficient_count;
    brg_whitening whitening;
    brg_prior_sums prior;
    float *residuals, *coefficients, *links; /* [bundle][element][lane]; links may be NULL */
    float *nodes;                            /* [bundle][node_values] */
    size_t node_values;
    double *image, *product, *sums;
} column_gibbs;

static brg_move_state state_of(const column_gibbs *c, size_t bundle) {
    const size_t lanes = bundle * c->gibbs.base.chains.width;
    brg_move_state state = {.field = brg_gibbs_field(&c->gibbs, bundle),
                            .per_count = c->whitening.per_count,
                            .residual = c->residuals + lanes * c->data_count,
                            .coefficients = c->coefficients + lanes * c->coefficient_count,
                            .links = c->links ? c->links + lanes * c->gibbs.field.groups : NULL};
    brg_prior_sums_describe(&c->prior, bundle, &state);
    return state;
}

static float *residual_row(const brg_gibbs *gibbs, size_t bundle, size_t line) {
    const brg_chains *chains = &gibbs->base.chains;
    return state_of((const column_gibbs *)gibbs, bundle).residual +
           line * chains->grid.cols * chains->width;
}

/* Recomputes a lane's residual and coefficients in double precision, and copies them to the `lanes`
 * from it on. Operators that offer columns cannot fail. */
static void refresh_lanes(const column_gibbs *c, size_t bundle, size_t lane, size_t lanes) {
    const brg_model *model = c->gibbs.model;
    const brg_chains *chains = &c->gibbs.base.chains;
    const size_t width = chains->width;
    const brg_move_state state = state_of(c, bundle);
    const size_t pixels = brg_grid_count(chains->grid);
    for (size_t i = 0; i < pixels; i++) {
        c->image[i] = state.field.offsets[i * width + lane];
    }
    model->prior.transform->forward(model->prior.transform, c->image, c->product);
    for (size_t i = 0; i < c->coefficient_count * lanes; i++) {
        state.coefficients[i / lanes * width + lane + i % lanes] = (float)c->product[i / lanes];
    }
    if (c->gibbs.borrowed && !c->gibbs.afresh) {
        return;
    }
    for (size_t i = 0; i < pixels; i++) {
        c->image[i] = chains->centre[i] + chains->scale * c->image[i];
    }
    model->op->forward(model->op, c->image, c->product);
    brg_whitened_residuals(&c->whitening, model, c->product);
    for (size_t i = 0; i < c->data_count * lanes; i++) {
        state.residual[i / lanes * width + lane + i % lanes] = (float)c->product[i / lanes];
    }
}

static void refresh(const column_gibbs *c) {
    const brg_chains *chains = &c->gibbs.base.chains;
    const size_t alike = c->gibbs.sweeps == 1 ? chains->width : 1; /* all begin at the centre */
    for (size_t lane = 0;
         lane < chains->bundles * chains->width && !brg_run_interrupted(c->gibbs.run, 0);
         lane += alike) {
        refresh_lanes(c, lane / chains->width, lane % chains->width, alike);
    }
}

static const brg_entry *expand(void *context, const brg_move *move) {
    const brg_gibbs_worker *worker = context;
    const column_gibbs *c = (const column_gibbs *)worker->gibbs;
    uint32_t count = 0;
    return brg_build_column(&c->data_columns, worker->index, &move->atom, &count);
}

static const brg_stage *end_of_stages(const column_gibbs *c) {
    return c->plan.stages + (c->gibbs.base.large_scales_lag ? c->plan.count : c->plan.essential);
}

static void sweep_bundle(void *context, size_t bundle, size_t index) {
    const column_gibbs *c = context;
    const brg_gibbs_coarse_kernels *coarse = brg_gibbs_coarse_kernels_for(c->gibbs.base.chains.isa);
    brg_gibbs_worker worker = {&c->gibbs, index};
    brg_move_job job = {.state = state_of(c, bundle),
                        .pass = brg_gibbs_pass(&worker, BRG_RANDOM_SWEEP, bundle, 0),
                        .expand = expand};
    if (c->links) {
        c->kernels->draw_links(&job.state, job.pass.key);
    }
    for (const brg_stage *stage = c->plan.stages; stage < end_of_stages(c); stage++) {
        job.moves = stage->moves;
        job.count = stage->count;
        job.pass.key.site++;
        if (stage->spacing == 0) {
            c->kernels->run(&job);
        } else {
            coarse->correct(&job, stage->spacing, COARSE_PASSES,
                            c->nodes + bundle * c->node_values);
            if (stage[1].spacing == 0) {
                coarse->differentiate(&job.state);
            }
        }
        if (stage->steps) {
            c->kernels->integrate(&job.state);
        }
    }
}

typedef struct wave {
    const column_gibbs *c;
    const brg_stage *stage;
    size_t first; /* of its patches in the stage */
    size_t site;  /* of the stage's first patch, among the random streams */
} wave;

static void link_bundle(void *context, size_t bundle, size_t index) {
    const column_gibbs *c = context;
    brg_gibbs_worker worker = {&c->gibbs, index};
    const brg_move_state state = state_of(c, bundle);
    c->kernels->draw_links(&state, brg_gibbs_pass(&worker, BRG_RANDOM_SWEEP, bundle, 0).key);
}

static void sweep_patch(void *context, size_t task, size_t index) {
    const wave *w = context;
    const size_t bundle = task % w->c->gibbs.base.chains.bundles;
    const size_t patch = w->first + task / w->c->gibbs.base.chains.bundles;
    const size_t start = patch > 0 ? w->stage->patches[patch - 1].end : 0;
    brg_gibbs_worker worker = {&w->c->gibbs, index};
    const brg_move_job job = {
        .state = state_of(w->c, bundle),
        .pass = brg_gibbs_pass(&worker, BRG_RANDOM_SWEEP, bundle, w->site + patch),
        .moves = w->stage->moves + start,
        .count = w->stage->patches[patch].end - start,
        .expand = expand};
    w->c->kernels->run(&job);
}

static void sweep_in_waves(column_gibbs *c) {
    brg_pool *pool = c->gibbs.run->pool;
    const size_t bundles = c->gibbs.base.chains.bundles;
    brg_pool_run(pool, c->links ? bundles : 0, link_bundle, c);
    for (wave w = {c, c->plan.stages, 0, 1}; w.stage < end_of_stages(c);
         w.site += w.stage++->patch_count) {
        const brg_move_patch *patches = w.stage->patches;
        w.first = 0;
        for (size_t end = 1; end <= w.stage->patch_count; end++) {
            if (end == w.stage->patch_count || patches[end].wave != patches[w.first].wave) {
                brg_pool_run(pool, (end - w.first) * bundles, sweep_patch, &w);
                w.first = end;
            }
        }
    }
}

static void measure_prior(void *context, size_t bundle, size_t worker) {
    const column_gibbs *c = context;
    const brg_move_state state = state_of(c, bundle);
    brg_prior_sums_measure(&c->prior, bundle, &state);
    brg_run_interrupted(c->gibbs.run, worker);
}

/* The first sweep, with draws of its own for each chain, is what sets them apart. */
static brg_status step(brg_sampler *sampler, brg_pace pace) {
    column_gibbs *c = (column_gibbs *)sampler;
    brg_column_store_fill(c->essential_columns, c->gibbs.run);
    if (sampler->large_scales_lag) {
        brg_column_store_fill(c->other_columns, c->gibbs.run);
    }
    if (brg_gibbs_begin_sweep(&c->gibbs, pace)) {
        refresh(c);
    }
    if (c->prior.excess) {
        brg_pool_run(c->gibbs.run->pool, sampler->chains.bundles, measure_prior, c);
        brg_prior_sums_prepare(&c->prior, !sampler->frozen);
    }
    if (c->in_patches && !c->gibbs.run->interrupted) {
        sweep_in_waves(c);
    } else if (!c->gibbs.run->interrupted) {
        brg_pool_run(c->gibbs.run->pool, sampler->chains.bundles, sweep_bundle, c);
    }
    return BRG_OK;
}

static void measure_bundle(void *context, size_t bundle, size_t worker) {
    const column_gibbs *c = context;
    const brg_chains *chains = &c->gibbs.base.chains;
    const brg_move_state state = state_of(c, bundle);
    double *misfits = c->sums + bundle * chains->width;
    if (state.per_count) {
        c->kernels->add_deviance(&state, c->data_count, misfits);
        brg_add_zero_deviance(&c->whitening, chains, bundle, misfits);
    }
    for (size_t at = 0; !state.per_count && at < c->data_count; at += BRG_FLOAT_SUM_LENGTH) {
        brg_moment_kernels_for(chains->isa)
            ->add_squares(state.residual + at * chains->width,
                          brg_min(BRG_FLOAT_SUM_LENGTH, c->data_count - at), misfits);
    }
    measure_prior(context, bundle, worker);
    brg_prior_sums_add(&c->prior, bundle, misfits + chains->bundles * chains->width);
}

static brg_status measure(brg_sampler *sampler, brg_energy *each_chain) {
    column_gibbs *c = (column_gibbs *)sampler;
    memset(c->sums, 0, 2 * sampler->chains.bundles * sampler->chains.width * sizeof *c->sums);
    brg_pool_run(c->gibbs.run->pool, sampler->chains.bundles, measure_bundle, c);
    brg_gibbs_collect(&c->gibbs, c->sums, 1, each_chain);
    return BRG_OK;
}

static void visit(brg_sampler *sampler, brg_state *state) {
    column_gibbs *c = (column_gibbs *)sampler;
    const brg_chains *chains = &sampler->chains;
    brg_prior_sums_visit(&c->prior, state);
    if (brg_gibbs_visit(&c->gibbs, state)) {
        brg_visit_lanes(state, "residuals", brg_lanes_like(chains, c->residuals, c->data_count));
        brg_visit_lanes(state, "coefficients",
                        brg_lanes_like(chains, c->coefficients, c->coefficient_count));
    }
}

static brg_status prepare_moves(column_gibbs *c, brg_arena *arena, const brg_sampler_start *start) {
    const brg_model *model = start->model;
    const brg_field *field = &c->gibbs.field;
    BRG_TRY(brg_whitening_init(&c->whitening, arena, &c->gibbs));
    BRG_TRY(brg_prior_sums_init(&c->prior, arena, &c->gibbs));
    BRG_TRY(brg_column_builder_init(&c->data_columns, arena, start->run, model->op,
                                    c->whitening.column_factors));
    BRG_TRY(brg_column_builder_init(&c->prior_columns, arena, start->run, model->prior.transform,
                                    NULL));
    c->data_columns.slopes = c->whitening.slopes;
    if (field->group_size > 1 && (field->potential.linkage == BRG_LINK_SLICE || c->prior.excess)) {
        c->prior_columns.groups = field->groups;
    }
    BRG_TRY(brg_plan_moves(&c->plan, arena, &c->gibbs, start));
    const brg_move_plan *plan = &c->plan;
    BRG_TRY(brg_column_store_new(arena, plan->stages, plan->essential, &c->data_columns,
                                 &c->prior_columns, start, &c->essential_columns));
    return brg_column_store_new(arena, plan->stages + plan->essential,
                                plan->count - plan->essential, &c->data_columns, &c->prior_columns,
                                start, &c->other_columns);
}

brg_status brg_column_gibbs_new(brg_arena *arena, const brg_sampler_start *start,
                                brg_sampler **sampler) {
    const brg_model *model = start->model;
    column_gibbs *c = BRG_NEW(arena, column_gibbs, 1);
    BRG_TRY(brg_arena_status(arena));
    c->in_patches = brg_patches_are_independent(model, start->method);
    BRG_TRY(brg_gibbs_init(&c->gibbs, arena, start, c->in_patches ? 0 : WIDEST_VECTOR));
    *sampler = &c->gibbs.base;
    (*sampler)->step = step;
    (*sampler)->measure = measure;
    (*sampler)->visit = visit;
    snprintf((*sampler)->state_name, sizeof(*sampler)->state_name,
             model->noise.background ? "counts1" : "whitened1");
    c->gibbs.residual_row = residual_row;
    c->gibbs.whitened = true;
    const brg_chains *chains = &c->gibbs.base.chains;
    const size_t lanes = chains->bundles * chains->width;
    c->kernels = brg_gibbs_move_kernels_for(chains->isa);
    c->data_count = brg_grid_count(model->op->output);
    c->coefficient_count = brg_grid_count(model->prior.transform->output);
    BRG_TRY(prepare_moves(c, arena, start));
    (*sampler)->large_scales_lag = brg_grid_count(chains->grid) <= SMALL_IMAGE;
    c->residuals = BRG_NEW(arena, float, (c->data_count * lanes));
    c->coefficients = BRG_NEW(arena, float, (c->coefficient_count * lanes));
    if (!c->plan.stages[0].moves[0].alone && !c->gibbs.field.linear) {
        c->links = BRG_NEW(arena, float, (c->gibbs.field.groups * lanes));
    }
    for (size_t i = 0; i < c->plan.count && c->node_values == 0; i++) {
        const size_t spacing = c->plan.stages[i].spacing;
        c->node_values = spacing ? brg_grid_count(brg_node_grid(chains->grid, spacing)) *
                                       BRG_VECTORS_PER_NODE * chains->width
                                 : 0;
    }
    c->nodes = BRG_NEW(arena, float, (chains->bundles * c->node_values));
    c->image = BRG_NEW(arena, double, brg_grid_count(chains->grid));
    c->product = BRG_NEW(arena, double, brg_max(c->data_count, c->coefficient_count));
    c->sums = BRG_NEW(arena, double, 2 * lanes);
    return brg_arena_status(arena);
}
