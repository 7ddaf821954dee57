#include "sample/moreau.h"

#include "operators/vectors.h"

#include <string.h>

/* The steps are small against the image's differences, so the first iteration is already close. */
enum { DUAL_ITERATIONS = 4 };

brg_status brg_moreau_init(brg_moreau *m, brg_arena *arena, const brg_walkers *w) {
    const brg_operator *transform = w->model->prior.transform;
    const size_t count = brg_grid_count(transform->output);
    *m = (brg_moreau){.walkers = w,
                      .iterations =
                          transform->atom && !brg_model_bounded(w->model) ? 1 : DUAL_ITERATIONS,
                      .dual = BRG_NEW(arena, double, count),
                      .coefficients = BRG_NEW(arena, double, count),
                      .shrunk = BRG_NEW(arena, double, count)};
    BRG_TRY(brg_arena_status(arena));
    return brg_squared_norm(transform, w->run, &m->transform_bound);
}

/* Proximal gradient steps on the dual problem, whose variable is kept in the coefficients' unit. */
brg_status brg_moreau_prox(brg_moreau *m, double step, const double *point, double *nearest) {
    const brg_walkers *w = m->walkers;
    const brg_operator *transform = w->model->prior.transform;
    const size_t count = brg_grid_count(transform->output);
    brg_pool *pool = w->run->pool;
    memcpy(nearest, point, w->unknowns * sizeof *point);
    brg_clamp_image(w->model, pool, nearest, nearest);
    for (size_t i = 0; i < m->iterations && w->model->lambda > 0; i++) {
        BRG_TRY(transform->forward(transform, nearest, m->coefficients));
        if (i > 0) {
            brg_combine(pool, 1, m->coefficients, 1, m->dual, m->coefficients, count);
        }
        memcpy(m->shrunk, m->coefficients, count * sizeof *m->shrunk);
        BRG_TRY(brg_evaluate_prox(w->evaluator, step * m->transform_bound, m->shrunk));
        brg_combine(pool, 1, m->coefficients, -1, m->shrunk, m->dual, count);
        BRG_TRY(transform->adjoint(transform, m->dual, nearest));
        brg_combine(pool, 1, point, -1 / m->transform_bound, nearest, nearest, w->unknowns);
        brg_clamp_image(w->model, pool, nearest, nearest);
    }
    return BRG_OK;
}
