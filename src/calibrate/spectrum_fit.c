/* Whittle's likelihood with heavy tails, maximised by Fisher scoring. */
#include "calibrate/spectrum_fit.h"

#include "core/dense.h"
#include "operators/vectors.h"

#include <math.h>
#include <string.h>

/* The parameters are logs: of R at the knots of a polar grid, of s^2, and of e^2. */
enum { RINGS = 10, RAYS = 8, KNOTS = RINGS * RAYS, NOISE = KNOTS, ERROR, PARAMETERS };
enum { CORNERS = 4, MOST_STEPS = 60, MOST_HALVINGS = 10 };

/* Real spectra have ridges and peaks, so the power follows Lomax's distribution of this shape
 * rather than the exponential. Its scale then settles at a fixed share of an exponential's mean. */
static const double TAIL = 6, SCALE_OF_MEAN = 0.8719;

/* Ties neighbouring knots, which matters only where the data do not show the image. */
static const double STIFFNESS = 3;

static const double DAMPING = 1e-2, LONGEST_STEP = 2, LEAST_GAIN = 0.05, FIRST_ERROR = 1e-3;

typedef struct point {
    double power, gain; /* the gain multiplies R */
    int knots[CORNERS];
    double shares[CORNERS];
} point;

typedef struct problem {
    const point *points;
    size_t count;
    double *curvature; /* PARAMETERS x PARAMETERS */
} problem;

typedef struct state {
    double logs[PARAMETERS];
    double slope[PARAMETERS]; /* of minus the cost */
    double cost, mean_error;
} state;

/* The rings are even in the root of the frequency, and so lie closer where R falls fastest. */
static point point_at(const brg_frequency *f, double innermost) {
    const double outermost = sqrt(M_SQRT1_2) * (1 + 1e-9);
    const double ring =
        (RINGS - 1) * (sqrt(hypot(f->down, f->across)) - innermost) / (outermost - innermost);
    const double ray = RAYS * (atan2(f->down, f->across) / M_PI + 1);
    const double laplacian = 4 * (pow(sin(M_PI * f->down), 2) + pow(sin(M_PI * f->across), 2));
    point p = {.power = f->power, .gain = f->transfer / laplacian};
    for (int i = 0; i < CORNERS; i++) {
        const double out = ring - floor(ring), round = ray - floor(ray);
        p.knots[i] = ((int)ring + i / 2) * RAYS + ((int)ray + i % 2) % RAYS;
        p.shares[i] = (i / 2 ? out : 1 - out) * (i % 2 ? round : 1 - round);
    }
    return p;
}

static void add_point(const problem *p, const point *at, double noise, double error, state *s) {
    double log_image = 0;
    for (int i = 0; i < CORNERS; i++) {
        log_image += at->shares[i] * s->logs[at->knots[i]];
    }
    const double image = exp(log_image);
    const double mean = image * (at->gain + error) + noise;
    const double ratio = at->power / (SCALE_OF_MEAN * mean);
    s->cost += log(mean) + (TAIL + 1) * log(1 + ratio / TAIL);
    s->mean_error += error * image / (double)p->count;

    /* How the log of the mean moves with each parameter that it depends on. */
    int which[CORNERS + 2] = {[CORNERS] = NOISE, ERROR};
    double rates[CORNERS + 2] = {[CORNERS] = noise / mean, error * image / mean};
    for (int i = 0; i < CORNERS; i++) {
        which[i] = at->knots[i];
        rates[i] = at->shares[i] * (1 - noise / mean);
    }
    const double pull = (TAIL + 1) * ratio / (TAIL + ratio) - 1;
    for (int i = 0; i < CORNERS + 2; i++) {
        s->slope[which[i]] += pull * rates[i];
        for (int j = 0; j < CORNERS + 2; j++) {
            p->curvature[which[i] * PARAMETERS + which[j]] +=
                TAIL / (TAIL + 2) * rates[i] * rates[j];
        }
    }
}

static void tie(const problem *p, int a, int b, state *s) {
    const double difference = s->logs[a] - s->logs[b];
    s->cost += STIFFNESS * difference * difference / 2;
    s->slope[a] -= STIFFNESS * difference;
    s->slope[b] += STIFFNESS * difference;
    p->curvature[a * PARAMETERS + a] += STIFFNESS;
    p->curvature[b * PARAMETERS + b] += STIFFNESS;
    p->curvature[a * PARAMETERS + b] -= STIFFNESS;
    p->curvature[b * PARAMETERS + a] -= STIFFNESS;
}

/* Completes a state from its logs, and leaves its curvature in the problem. */
static void evaluate(const problem *p, state *s) {
    s->cost = s->mean_error = 0;
    memset(s->slope, 0, sizeof s->slope);
    for (int i = 0; i < PARAMETERS * PARAMETERS; i++) {
        p->curvature[i] = i % (PARAMETERS + 1) == 0 ? DAMPING : 0;
    }
    const double noise = exp(s->logs[NOISE]), error = exp(s->logs[ERROR]);
    for (size_t i = 0; i < p->count; i++) {
        add_point(p, &p->points[i], noise, error, s);
    }
    for (int knot = 0; knot < KNOTS; knot++) {
        tie(p, knot, knot - knot % RAYS + (knot + 1) % RAYS, s);
        if (knot >= RAYS) {
            tie(p, knot, knot - RAYS, s);
        }
    }
}

static brg_status find_step(const problem *p, const state *s, double *step) {
    memcpy(step, s->slope, sizeof s->slope);
    BRG_TRY(brg_dense_cholesky(PARAMETERS, p->curvature));
    BRG_TRY(brg_dense_solve_twice(PARAMETERS, p->curvature, 1, step));
    double longest = LONGEST_STEP;
    for (int i = 0; i < PARAMETERS; i++) {
        longest = fmax(longest, fabs(step[i]));
    }
    for (int i = 0; i < PARAMETERS; i++) {
        step[i] *= LONGEST_STEP / longest;
    }
    return BRG_OK;
}

static brg_status descend(const problem *p, state *s) {
    evaluate(p, s);
    double gain = INFINITY;
    for (int round = 0; round < MOST_STEPS && gain > LEAST_GAIN; round++) {
        double step[PARAMETERS];
        BRG_TRY(find_step(p, s, step));
        gain = 0;
        for (int halvings = 0; halvings < MOST_HALVINGS && !(gain > 0); halvings++) {
            state next = *s;
            for (int i = 0; i < PARAMETERS; i++) {
                next.logs[i] += ldexp(step[i], -halvings);
            }
            evaluate(p, &next);
            gain = s->cost - next.cost;
            *s = gain > 0 ? next : *s;
        }
    }
    return BRG_OK;
}

/* One level for all of R: the geometric mean of what the data show, weighted by the gain. */
static double first_level(const problem *p) {
    double sum = 0;
    double weight = 0;
    for (const point *at = p->points; at < p->points + p->count; at++) {
        sum += at->gain > 0 ? at->gain * log((at->power + 1) / at->gain) : 0;
        weight += at->gain;
    }
    return sum / weight;
}

brg_status brg_fit_spectrum(brg_arena *scratch, const brg_frequency *frequencies, size_t count,
                            brg_spectrum_fit *fit) {
    point *points = BRG_NEW(scratch, point, count);
    const problem p = {points, count, BRG_NEW(scratch, double, (size_t)PARAMETERS *PARAMETERS)};
    BRG_TRY(brg_arena_status(scratch));
    double innermost = INFINITY;
    for (size_t i = 0; i < count; i++) {
        innermost = fmin(innermost, sqrt(hypot(frequencies[i].down, frequencies[i].across)));
    }
    for (size_t i = 0; i < count; i++) {
        points[i] = point_at(&frequencies[i], innermost);
    }
    state exact = {.logs[ERROR] = -INFINITY};
    brg_fill(exact.logs, KNOTS, first_level(&p));
    BRG_TRY(descend(&p, &exact));
    state wrong = exact;
    wrong.logs[ERROR] = log(FIRST_ERROR);
    BRG_TRY(descend(&p, &wrong));
    *fit = (brg_spectrum_fit){exp(wrong.logs[NOISE]), wrong.mean_error, exp(exact.logs[NOISE]),
                              exact.cost - wrong.cost};
    return BRG_OK;
}
