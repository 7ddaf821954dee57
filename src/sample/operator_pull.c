#include "sample/pull.h"

typedef struct operator_pull {
    brg_pull base;
    brg_run *run;
    const brg_model *model;
    const brg_chains *chains;
    double *image, *data;
    float *lanes;
} operator_pull;

static brg_status pull_lane(const operator_pull *p, size_t bundle, size_t lane, double *misfit) {
    const brg_operator *op = p->model->op;
    const brg_noise *noise = &p->model->noise;
    const brg_chains chains = *p->chains;
    const size_t pixels = brg_grid_count(chains.grid);
    const float *offsets = brg_chains_at(&chains, bundle, 0) + lane;
    for (size_t i = 0; i < pixels; i++) {
        p->image[i] = chains.centre[i] + chains.scale * offsets[i * chains.width];
    }
    BRG_TRY(op->forward(op, p->image, p->data));
    double sum = 0;
    for (size_t i = 0; i < brg_grid_count(op->output); i++) {
        const double residual = (noise->data[i] - p->data[i]) * (1 / chains.scale);
        p->data[i] = noise->weights[i] * residual;
        sum += p->data[i] * residual;
    }
    *misfit = sum;
    BRG_TRY(op->adjoint(op, p->data, p->image));
    for (size_t i = 0; i < pixels; i++) {
        p->lanes[i * chains.width + lane] = (float)p->image[i];
    }
    return BRG_OK;
}

/* Spare lanes would cost as much as chains, so they feel no pull. */
static brg_status run(brg_pull *self, size_t bundle, brg_pull_sink sink, double *misfits) {
    const operator_pull *p = (const operator_pull *)self;
    const brg_chains *chains = p->chains;
    const size_t lanes = brg_chains_lanes(chains, bundle);
    for (size_t lane = 0; lane < lanes && !brg_run_interrupted(p->run, 0); lane++) {
        BRG_TRY(pull_lane(p, bundle, lane, misfits + lane));
    }
    for (size_t line = 0; line < chains->grid.planes * chains->grid.rows; line++) {
        sink.take(sink.context, bundle, line, p->lanes + line * chains->grid.cols * chains->width);
    }
    return BRG_OK;
}

brg_status brg_operator_pull_new(brg_arena *arena, brg_run *run_state, const brg_model *model,
                                 const brg_chains *chains, brg_pull **pull) {
    const size_t pixels = brg_grid_count(chains->grid);
    operator_pull *p = BRG_NEW(arena, operator_pull, 1);
    BRG_TRY(brg_arena_status(arena));
    *p = (operator_pull){.base = {run},
                         .run = run_state,
                         .model = model,
                         .chains = chains,
                         .image = BRG_NEW(arena, double, pixels),
                         .data = BRG_NEW(arena, double, brg_grid_count(model->op->output)),
                         .lanes = BRG_NEW(arena, float, (pixels * chains->width))};
    *pull = &p->base;
    return brg_arena_status(arena);
}
