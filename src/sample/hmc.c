/* Hamiltonian Monte Carlo. Leaps follow a subgradient; the test at the end uses the true phi, so
 * kinks cost only acceptance. */
#include "operators/vectors.h"
#include "sample/mass.h"
#include "sample/tuner.h"

#include <math.h>
#include <string.h>

enum { MOST_LEAPS = 512 };

static const double ACCEPTANCE = 0.7;

/* A trajectory should cover this share of the squared distance between independent draws. */
static const double REACH = 0.85;

/* The running moments forget what is older than about this many trajectories. */
static const double MEMORY = 1000;

/* An energy error that no later leap will undo, for each unknown and 100 more. */
static const double DIVERGENCE = 10;

typedef struct hmc {
    brg_walkers walkers;
    brg_mass mass;
    brg_tuner tuner;
    double duration; /* of an average trajectory */
    double *position, *velocity, *gradient, *scratch;
    double *means, *variances, *squared_slopes; /* running, for each pixel */
    double learned, jumps, spreads;
} hmc;

/* Leaves the end in `position`, and the change in the total energy in *error. */
static brg_status fly(hmc *h, double size, size_t leaps, double phi, double *error) {
    brg_walkers *w = &h->walkers;
    const double start = phi;
    double kinetic = 0;
    *error = NAN;
    BRG_TRY(brg_mass_draw(&h->mass, h->velocity));
    for (size_t leap = 0; leap < leaps; leap++) {
        kinetic +=
            brg_mass_kick(&h->mass, h->gradient, leap ? size : size / 2, h->velocity, h->scratch);
        if (!isfinite(kinetic) || brg_run_interrupted(w->run, 0) ||
            !brg_mass_drift(&h->mass, size, h->position, h->velocity)) {
            return BRG_OK;
        }
        BRG_TRY(brg_evaluate(w->evaluator, h->position, &phi, h->gradient));
        if (!(phi - start < DIVERGENCE * (100 + (double)w->unknowns))) {
            return BRG_OK;
        }
    }
    kinetic += brg_mass_kick(&h->mass, h->gradient, size / 2, h->velocity, h->scratch);
    *error = phi - start + kinetic;
    return BRG_OK;
}

/* Takes in a chain's state, whose gradient is at hand. Returns its squared distance from the mean,
 * in standard deviations. */
static double learn_moments(hmc *h, const double *x) {
    const double weight = 1 / fmin(6 + h->learned++ / 3, MEMORY);
    double spread = 0;
    for (size_t i = 0; i < h->walkers.unknowns; i++) {
        const double offset = x[i] - h->means[i];
        h->means[i] += weight * offset;
        h->variances[i] += weight * (offset * offset - h->variances[i]);
        h->squared_slopes[i] += weight * (h->gradient[i] * h->gradient[i] - h->squared_slopes[i]);
        spread += offset * offset / h->variances[i];
    }
    return spread;
}

static double jump(const hmc *h, const double *x) {
    double sum = 0;
    for (size_t i = 0; i < h->walkers.unknowns; i++) {
        sum += (h->position[i] - x[i]) * (h->position[i] - x[i]) / h->variances[i];
    }
    return sum;
}

/* Both the size and the duration vary, so that no mode keeps returning to where it began, and a
 * chain in a stiff place gets out. */
static brg_status advance(brg_walkers *w, double *x) {
    hmc *h = (hmc *)w;
    const brg_random_bits bits = brg_random_at(brg_walkers_key(w));
    const double size = h->tuner.size * (bits.word[2] % 16 == 0 ? 0.3 : 1) *
                        (0.75 + 0.5 * brg_unit_interval(bits.word[0]));
    const double wanted = h->duration / h->tuner.size * (0.5 + brg_unit_interval(bits.word[1]));
    const size_t leaps = brg_run_should_stop(w->run) ? 1 : (size_t)ceil(fmin(wanted, MOST_LEAPS));
    double phi = 0;
    double error = 0;
    memcpy(h->position, x, w->unknowns * sizeof *x);
    BRG_TRY(brg_evaluate(w->evaluator, x, &phi, h->gradient));
    const double spread = w->base.frozen ? 0 : learn_moments(h, x);
    BRG_TRY(fly(h, size, leaps, phi, &error));
    const double chance = brg_chance(w, error, true);
    brg_tune(&h->tuner, w, chance);
    if (!w->base.frozen && chance > 0) {
        h->jumps += chance * jump(h, x);
        h->spreads += chance * 2 * spread;
    }
    if (brg_happens(w, chance)) {
        memcpy(x, h->position, w->unknowns * sizeof *x);
    }
    return BRG_OK;
}

static void tune_duration(hmc *h) {
    const brg_walkers *w = &h->walkers;
    if (h->spreads > 0) {
        /* Few chains of few pixels give a noisy reach. */
        const double noise = 1 / sqrt((double)(w->base.chains.count * w->unknowns));
        const double gain = 1 / (1 + noise * (5 + sqrt(h->learned)));
        const double change = gain * (REACH - fmin(h->jumps / h->spreads, 3));
        h->duration =
            fmin(fmax(h->duration * exp(change), h->tuner.size / 2), MOST_LEAPS * h->tuner.size);
    }
    h->jumps = h->spreads = 0;
}

/* A pixel's variance is the geometric mean of how far it goes and how far one leap may take it. */
static void tune_diagonal(hmc *h) {
    for (size_t i = 0; i < h->walkers.unknowns; i++) {
        const double variance = fmin(sqrt(h->variances[i] / h->squared_slopes[i]), h->variances[i]);
        h->mass.variances[i] = variance > 0 ? variance : h->mass.variances[i];
    }
}

static brg_status prepare(brg_walkers *w) {
    hmc *h = (hmc *)w;
    if (w->base.frozen) {
        return BRG_OK;
    }
    tune_duration(h);
    if (h->mass.form == BRG_MASS_DIAGONAL) {
        tune_diagonal(h);
    }
    return brg_mass_follow(&h->mass);
}

/* The other forms of the mass follow from the model. */
static void visit(brg_walkers *w, brg_state *state) {
    hmc *h = (hmc *)w;
    brg_tuner_visit(&h->tuner, state);
    BRG_VISIT(state, "duration", &h->duration, 1);
    BRG_VISIT(state, "diagonal", h->mass.variances, w->unknowns);
    BRG_VISIT(state, "means", h->means, w->unknowns);
    BRG_VISIT(state, "variances", h->variances, w->unknowns);
    BRG_VISIT(state, "squared_slopes", h->squared_slopes, w->unknowns);
    BRG_VISIT(state, "learned", &h->learned, 1);
    BRG_VISIT(state, "jumps", &h->jumps, 1);
    BRG_VISIT(state, "spreads", &h->spreads, 1);
}

static json_t *describe(const brg_sampler *self) {
    static const char *const forms[] = {"diagonal", "circulant", "dense"};
    const hmc *h = (const hmc *)self;
    return json_pack("{s:f, s:f, s:f, s:s}", "step_size", h->tuner.size, "acceptance",
                     brg_acceptance(&h->tuner), "leaps",
                     fmin(h->duration / h->tuner.size, MOST_LEAPS), "mass", forms[h->mass.form]);
}

brg_status brg_hmc_new(brg_arena *arena, const brg_sampler_start *start, brg_sampler **sampler) {
    const size_t n = brg_grid_count(start->model->op->input);
    double *vectors = BRG_NEW(arena, double, 7 * n);
    hmc *h = BRG_NEW(arena, hmc, 1);
    if (!vectors || !h) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    *h = (hmc){.tuner = {.target = ACCEPTANCE, .size = 0.3},
               .duration = M_PI / 2,
               .position = vectors,
               .velocity = vectors + n,
               .gradient = vectors + 2 * n,
               .scratch = vectors + 3 * n,
               .means = vectors + 4 * n,
               .variances = vectors + 5 * n,
               .squared_slopes = vectors + 6 * n};
    brg_walkers *w = &h->walkers;
    BRG_TRY(brg_walkers_init(w, arena, start));
    BRG_TRY(brg_mass_init(&h->mass, arena, w));
    BRG_TRY(brg_mass_fit(&h->mass, arena));
    for (size_t i = 0; i < n; i++) {
        h->means[i] = start->centre[i];
        h->variances[i] = h->mass.variances[i];
        h->squared_slopes[i] = 1 / h->mass.variances[i];
    }
    w->base.name = "hmc";
    w->base.exact = true;
    w->base.describe = describe;
    w->advance = advance;
    w->visit = visit;
    snprintf(w->base.state_name, sizeof w->base.state_name, "hmc1");
    w->prepare = prepare;
    *sampler = &w->base;
    return BRG_OK;
}
