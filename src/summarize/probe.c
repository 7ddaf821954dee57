#include "summarize/probe.h"

#include "core/spans.h"

brg_status brg_probe_init(brg_probe *probe, brg_arena *arena, brg_pool *pool,
                          const brg_model *model) {
    *probe =
        (brg_probe){.model = model, .pool = pool, .unknowns = brg_grid_count(model->op->input)};
    probe->image = BRG_NEW(arena, double, probe->unknowns);
    probe->data_gradient = BRG_NEW(arena, double, probe->unknowns);
    probe->prior_gradient = BRG_NEW(arena, double, probe->unknowns);
    return brg_evaluator_new(arena, pool, model, &probe->evaluator);
}

brg_status brg_probe_at(brg_probe *probe, const double *image, bool gradients) {
    BRG_TRY(brg_evaluate_misfit(probe->evaluator, image, &probe->data,
                                gradients ? probe->data_gradient : NULL));
    BRG_TRY(brg_evaluate_prior(probe->evaluator, image, &probe->prior,
                               gradients ? probe->prior_gradient : NULL));
    probe->data *= probe->model->noise.precision / 2;
    probe->prior *= probe->model->lambda;
    return BRG_OK;
}

typedef struct extraction {
    const brg_chains *chains;
    size_t chain;
    double *image;
} extraction;

static double extract_span(const void *context, size_t start, size_t count, size_t worker) {
    const extraction *e = context;
    brg_chains_image(e->chains, e->chain, start, count, e->image + start);
    (void)worker;
    return 0;
}

brg_status brg_probe_chain(brg_probe *probe, const brg_chains *chains, size_t chain) {
    const extraction e = {chains, chain, probe->image};
    brg_run_spans(probe->pool, probe->unknowns, 1, extract_span, &e);
    return brg_probe_at(probe, probe->image, true);
}
