/* Random-walk Metropolis and Px-MALA. Each proposal is one Hamiltonian leap, under no force or
 * under that of a proximal gradient step. Seen so, it can bounce off the bounds and stay exact. */
#include "operators/vectors.h"
#include "sample/mass.h"
#include "sample/moreau.h"
#include "sample/tuner.h"

#include <math.h>
#include <string.h>

static const double WALK_ACCEPTANCE = 0.25;
static const double LANGEVIN_ACCEPTANCE = 0.55;

typedef struct point {
    double *x, *slope; /* the latter stays 0 for the random walk */
    double phi;
} point;

typedef struct metropolis {
    brg_walkers walkers;
    brg_mass mass;
    brg_moreau moreau;
    brg_tuner tuner;
    bool proximal;
    size_t iterations; /* in a step */
    point here, there;
    double *velocity, *scratch;
} metropolis;

/* The slope leads to the prox of a gradient step, with half of the proposal's variance. */
static brg_status examine(metropolis *m, double size, point *p) {
    brg_walkers *w = &m->walkers;
    if (!m->proximal) {
        return brg_evaluate(w->evaluator, p->x, &p->phi, NULL);
    }
    const double step = pow(size * w->base.chains.scale, 2) / 2;
    double misfit = 0;
    double prior = 0;
    BRG_TRY(brg_evaluate_misfit(w->evaluator, p->x, &misfit, m->scratch));
    BRG_TRY(brg_evaluate_prior(w->evaluator, p->x, &prior, NULL));
    p->phi = brg_model_phi(w->model, misfit, prior);
    if (isfinite(p->phi)) {
        brg_combine(w->run->pool, 1, p->x, -step, m->scratch, m->scratch, w->unknowns);
        BRG_TRY(brg_moreau_prox(&m->moreau, step, m->scratch, p->slope));
        brg_combine(w->run->pool, 1, p->x, -1, p->slope, p->slope, w->unknowns);
        brg_scale(w->run->pool, 1 / step, p->slope, p->slope, w->unknowns);
    }
    return BRG_OK;
}

static double kick(metropolis *m, const point *p, double size) {
    return m->proximal ? brg_mass_kick(&m->mass, p->slope, size / 2, m->velocity, m->scratch) : 0;
}

static brg_status propose(metropolis *m, double size, double *error) {
    memcpy(m->there.x, m->here.x, m->walkers.unknowns * sizeof(double));
    BRG_TRY(brg_mass_draw(&m->mass, m->velocity));
    *error = kick(m, &m->here, size);
    brg_mass_drift(&m->mass, size, m->there.x, m->velocity);
    BRG_TRY(examine(m, size, &m->there));
    *error += m->there.phi - m->here.phi + kick(m, &m->there, size);
    return BRG_OK;
}

/* The slope depends on the size, which therefore holds for a whole step. */
static brg_status advance(brg_walkers *w, double *x) {
    metropolis *m = (metropolis *)w;
    const double jitter = brg_unit_interval(brg_random_at(brg_walkers_key(w)).word[0]);
    const double size = m->tuner.size * (0.7 + 0.6 * jitter);
    memcpy(m->here.x, x, w->unknowns * sizeof *x);
    BRG_TRY(examine(m, size, &m->here));
    double chances = 0;
    size_t done = 0;
    do {
        double error = 0;
        BRG_TRY(propose(m, size, &error));
        const double chance = brg_chance(w, error, m->proximal);
        chances += chance;
        if (brg_happens(w, chance)) {
            const point before = m->here;
            m->here = m->there;
            m->there = before;
        }
    } while (++done < m->iterations && !brg_run_should_stop(w->run));
    brg_tune(&m->tuner, w, chances / (double)done);
    memcpy(x, m->here.x, w->unknowns * sizeof *x);
    return BRG_OK;
}

static void visit(brg_walkers *w, brg_state *state) {
    brg_tuner_visit(&((metropolis *)w)->tuner, state);
}

static json_t *describe(const brg_sampler *self) {
    const metropolis *m = (const metropolis *)self;
    return json_pack("{s:f, s:f, s:I}", "step_size", m->tuner.size * self->chains.scale,
                     "acceptance", brg_acceptance(&m->tuner), "iterations_per_sweep",
                     (json_int_t)m->iterations);
}

brg_status brg_metropolis_new(brg_arena *arena, const brg_sampler_start *start,
                              brg_sampler **sampler) {
    const size_t n = brg_grid_count(start->model->op->input);
    const bool proximal = start->method == BRG_METHOD_PXMALA;
    double *vectors = BRG_NEW(arena, double, 6 * n);
    metropolis *m = BRG_NEW(arena, metropolis, 1);
    if (!vectors || !m) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    *m = (metropolis){.tuner = {.target = proximal ? LANGEVIN_ACCEPTANCE : WALK_ACCEPTANCE,
                                .size = proximal ? 0.3 : 2 / sqrt((double)n)},
                      .proximal = proximal,
                      .iterations = brg_iterations_per_step(n),
                      .here = {vectors, vectors + n, 0},
                      .there = {vectors + 2 * n, vectors + 3 * n, 0},
                      .velocity = vectors + 4 * n,
                      .scratch = vectors + 5 * n};
    brg_walkers *w = &m->walkers;
    BRG_TRY(brg_walkers_init(w, arena, start));
    BRG_TRY(brg_mass_init(&m->mass, arena, w));
    BRG_TRY(proximal ? brg_moreau_init(&m->moreau, arena, w) : BRG_OK);
    w->base.name = proximal ? "pxmala" : "mh";
    w->base.exact = true;
    w->base.describe = describe;
    w->advance = advance;
    w->visit = visit;
    snprintf(w->base.state_name, sizeof w->base.state_name, "metropolis1");
    *sampler = &w->base;
    return BRG_OK;
}
