#include "integrate/marginal.h"

#include "core/random.h"

#include <stdlib.h>

typedef struct brg_panel panel;

/* Gauss's rule of 7 points within Kronrod's of 15, on [-1, 1]. */
enum { NODES = 15, DEEPEST = 40, SPARE_PANELS = 400, WIDTH_TRIES = 2200, NEWTON_STEPS = 60 };
static const double PLACES[] = {
    0.991455371120812639, 0.949107912342758525, 0.864864423359769073, 0.741531185599394440,
    0.586087235467691130, 0.405845151377397167, 0.207784955007898468, 0};
static const double KRONROD[] = {0.022935322010529225, 0.063092092629978553, 0.104790010322250184,
                                 0.140653259715525919, 0.169004726639267903, 0.190350578064785410,
                                 0.204432940075298892, 0.209482141084727828};
static const double GAUSS[] = {0, 0.129484966168869693, 0, 0.279705391489276668,
                               0, 0.381830050505118945, 0, 0.417959183673469388};

/* Shares of the whole: between the two rules in a panel, and of a tail that is left out. */
static const double TOLERANCE = 1e-7;
static const double NEGLIGIBLE = 1e-11;

static size_t rule_index(size_t node) {
    return node <= NODES / 2 ? node : NODES - 1 - node;
}

static double node_at(double left, double right, size_t node) {
    return (left + right +
            (node < NODES / 2 ? left - right : right - left) * PLACES[rule_index(node)]) /
           2;
}

/* f - f(mode), and the prior's term alone. */
static double rise_at(const brg_quadrature *m, double offset, double *prior) {
    *prior = brg_line_prior(&m->model, m->mode + offset);
    return brg_line_data_rise(&m->model, m->mode, offset) + (*prior - m->prior_at_mode);
}

static double rise(const brg_quadrature *m, double offset) {
    double prior = 0;
    return rise_at(m, offset, &prior);
}

/* Integrals under the density. Offsets u are in a unit that keeps their powers in range. */
typedef struct sums {
    brg_quadrature *marginal;
    double unit, pivot;
    double powers[5], rise, squared_rise, prior, data_slope, data_virial, check;
} sums;

static void add_node(sums *s, double offset, double weight, double height, double prior) {
    const brg_line_model *line = &s->marginal->model;
    const double t = s->marginal->mode + offset;
    const double slope = brg_line_data_slope(line, t);
    double term = weight;
    for (size_t k = 0; k < 5; k++) {
        s->powers[k] += term;
        term *= offset / s->unit;
    }
    s->rise += weight * height;
    s->squared_rise += weight * height * height;
    s->prior += weight * prior;
    s->data_slope += weight * slope;
    s->data_virial += weight * slope * offset;
    s->check += weight * (slope + brg_line_prior_slope(line, t, prior)) * (offset - s->pivot);
}

/* Adds nothing, and says so, if the two rules differ by more than that. */
static bool try_panel(sums *s, double left, double right, double tolerance) {
    brg_quadrature *m = s->marginal;
    double heights[NODES];
    double priors[NODES];
    double weights[NODES];
    double mass = 0;
    double rough = 0;
    for (size_t i = 0; i < NODES; i++) {
        heights[i] = rise_at(m, node_at(left, right, i), &priors[i]);
        const double density = exp(-heights[i]) * (right - left) / 2;
        weights[i] = KRONROD[rule_index(i)] * density;
        mass += weights[i];
        rough += GAUSS[rule_index(i)] * density;
    }
    if (fabs(mass - rough) > tolerance) {
        return false;
    }
    if (mass > 0 && m->count < BRG_MOST_PANELS) {
        m->panels[m->count++] = (panel){left, right, 0, mass, fmin(rise(m, left), rise(m, right))};
        for (size_t i = 0; i < NODES; i++) {
            if (weights[i] > 0) {
                add_node(s, node_at(left, right, i), weights[i], heights[i], priors[i]);
            }
        }
    }
    return true;
}

/* Halves the stretch, from the left, until each part passes. */
static void add_panels(sums *s, double left, double right, double scale) {
    double ends[DEEPEST] = {right};
    for (size_t open = 1; open > 0;) {
        const double end = ends[open - 1];
        const bool last = open == DEEPEST || s->marginal->count + SPARE_PANELS >= BRG_MOST_PANELS;
        if (try_panel(s, left, end, last ? INFINITY : TOLERANCE * fmax(scale, s->powers[0]))) {
            left = end;
            open--;
        } else {
            ends[open++] = (left + end) / 2;
        }
    }
}

/* A signed step from a minimum, at most to `end`, over which f rises by about 1. */
static double first_width(const brg_quadrature *m, double from, double end) {
    const brg_line_model *line = &m->model;
    const double base = rise(m, from);
    const double guess = line->precision > 0 ? 2 / sqrt(line->precision) : 1;
    double width = copysign(fmin(guess, fabs(end - from)), end - from);
    for (int i = 0;
         i < WIDTH_TRIES && rise(m, from + width) - base < 1 && fabs(2 * width) < fabs(end - from);
         i++) {
        width *= 2;
    }
    for (int i = 0; i < WIDTH_TRIES && !(rise(m, from + width) - base < 4); i++) {
        width /= 2;
    }
    return width;
}

/* Goes from a minimum towards the end of its basin, in panels that double and stop at the kink. */
static void add_slope(sums *s, double from, double end, double width) {
    const brg_quadrature *m = s->marginal;
    const double kink = -m->mode;
    const double scale = fabs(width) * exp(-rise(m, from));
    for (double near = from; near != end && m->count < BRG_MOST_PANELS;) {
        double far = fabs(width) < fabs(end - near) ? near + width : end;
        const bool crosses = m->model.strength > 0 && (near < kink) != (far < kink) && near != kink;
        far = crosses ? kink : far;
        add_panels(s, fmin(near, far), fmax(near, far), scale);
        const double tail = exp(-rise(m, far)) * fabs(far - from);
        if (!(tail > NEGLIGIBLE * s->powers[0] ||
              tail * pow(far / s->unit, 2) > NEGLIGIBLE * s->powers[2]) ||
            far == near) {
            return;
        }
        width = fabs(far - from) > fabs(width) ? far - from : width;
        near = far;
    }
}

static int compare_panels(const void *a, const void *b) {
    const double first = ((const panel *)a)->left;
    const double second = ((const panel *)b)->left;
    return (first > second) - (first < second);
}

static double at_bound(const brg_quadrature *m, double bound, double mass) {
    return isfinite(bound) ? exp(-rise(m, bound - m->mode)) / mass : 0;
}

/* Over both bounds, the density times the distance from an offset. */
static double bound_moment(const brg_quadrature *m, double mass, double offset) {
    const double below = at_bound(m, m->model.lower, mass);
    const double above = at_bound(m, m->model.upper, mass);
    return (below > 0 ? below * (m->model.lower - m->mode - offset) : 0) -
           (above > 0 ? above * (m->model.upper - m->mode - offset) : 0);
}

/* Those of f' come from integrating by parts, which is exact even where f' is not bounded. */
static void fill_moments(brg_quadrature *m, const sums *s) {
    const double mass = s->powers[0];
    const double u = s->powers[1] / mass;
    const double u2 = s->powers[2] / mass;
    const double u3 = s->powers[3] / mass;
    const double variance = u2 - u * u;
    const double fourth = s->powers[4] / mass - 4 * u * u3 + 6 * u * u * u2 - 3 * u * u * u * u;
    const double shift = u * s->unit;
    double *out = m->moments;
    out[BRG_MOMENT_MEAN] = m->mode + shift;
    out[BRG_MOMENT_STD] = s->unit * sqrt(variance);
    out[BRG_MOMENT_SKEW] = (u3 - 3 * u * u2 + 2 * u * u * u) / (variance * sqrt(variance));
    out[BRG_MOMENT_KURTOSIS] = fourth / (variance * variance) - 3;
    out[BRG_MOMENT_PHI] = brg_line_energy(&m->model, m->mode) + s->rise / mass;
    out[BRG_MOMENT_PHI_VARIANCE] = s->squared_rise / mass - pow(s->rise / mass, 2);
    out[BRG_MOMENT_PRIOR] = s->prior / mass;
    out[BRG_MOMENT_SLOPE] = at_bound(m, m->model.lower, mass) - at_bound(m, m->model.upper, mass);
    out[BRG_MOMENT_VIRIAL] = 1 + bound_moment(m, mass, shift);
    out[BRG_MOMENT_DATA_SLOPE] = s->data_slope / mass;
    out[BRG_MOMENT_DATA_VIRIAL] = (s->data_virial - shift * s->data_slope) / mass;
    out[BRG_MOMENT_CHECK] = s->check / mass - bound_moment(m, mass, s->pivot);
}

void brg_marginal_integrate(brg_quadrature *m, const brg_line_model *model) {
    const brg_basins basins = brg_line_basins(model);
    size_t best = 0;
    for (size_t i = 1; i < basins.count; i++) {
        const bool lower =
            brg_line_energy(model, basins.modes[i]) < brg_line_energy(model, basins.modes[best]);
        best = lower ? i : best;
    }
    m->model = *model;
    m->mode = basins.modes[best];
    m->prior_at_mode = brg_line_prior(model, m->mode);
    m->count = 0;
    double widths[2 * BRG_MOST_MODES] = {0};
    sums s = {.marginal = m};
    for (size_t i = 0; i < 2 * basins.count; i++) {
        widths[i] =
            first_width(m, basins.modes[i / 2] - m->mode, basins.ends[(i + 1) / 2] - m->mode);
        s.unit = fmax(s.unit, fabs(widths[i]));
    }
    /* Only the distance from a cusp tames its slope. */
    const bool cusp = model->potential.power < 1 && m->mode != 0 && exp(-rise(m, -m->mode)) > 0;
    s.pivot = cusp ? brg_line_origin(model) - m->mode : 0;
    for (size_t i = 0; i < 2 * basins.count; i++) {
        add_slope(&s, basins.modes[i / 2] - m->mode, basins.ends[(i + 1) / 2] - m->mode, widths[i]);
    }
    qsort(m->panels, m->count, sizeof *m->panels, compare_panels);
    for (size_t i = 1; i < m->count; i++) {
        m->panels[i].mass_below = m->panels[i - 1].mass_below + m->panels[i - 1].mass;
    }
    fill_moments(m, &s);
}

/* Leaves in *mass what of the probability's mass lies within the panel. */
static const panel *panel_at(const brg_quadrature *m, double probability, double *mass) {
    const panel *last = m->panels + m->count - 1;
    const panel *found = m->panels;
    *mass = probability * (last->mass_below + last->mass);
    while (found < last && found[1].mass_below <= *mass) {
        found++;
    }
    *mass -= found->mass_below;
    return found;
}

static double within_bounds(const brg_quadrature *m, double offset) {
    return fmin(fmax(m->mode + offset, m->model.lower), m->model.upper);
}

/* Newton's method from the panel's denser end, from where it cannot overshoot. */
double brg_marginal_quantile(const brg_quadrature *m, double probability) {
    if (m->count == 0) {
        return m->mode;
    }
    double wanted = 0;
    const panel *p = panel_at(m, probability, &wanted);
    const bool from_left = rise(m, p->left) < rise(m, p->right);
    double place = from_left ? p->left : p->right;
    double missing = from_left ? wanted : wanted - p->mass;
    for (int step = 0; step < NEWTON_STEPS && fabs(missing) > TOLERANCE * p->mass; step++) {
        const double next = fmin(fmax(place + missing * exp(rise(m, place)), p->left), p->right);
        for (size_t i = 1; i < NODES; i += 2) {
            missing -=
                GAUSS[rule_index(i)] * exp(-rise(m, node_at(place, next, i))) * (next - place) / 2;
        }
        missing = next == place ? 0 : missing;
        place = next;
    }
    return within_bounds(m, place);
}

/* Picks a panel by its mass, and a point in it by rejection. */
double brg_marginal_draw(const brg_quadrature *m, brg_random_key key) {
    if (m->count == 0) {
        return m->mode;
    }
    double mass = 0;
    brg_random_bits bits = brg_random_at(key);
    const panel *p = panel_at(m, brg_unit_interval(bits.word[3]), &mass);
    for (;; key.chain++, bits = brg_random_at(key)) {
        const double place = brg_unit_interval(bits.word[0]) + bits.word[1] * 0x1p-64 - 0x1p-33;
        const double offset = p->left + (p->right - p->left) * place;
        if (!(brg_unit_interval(bits.word[2]) > exp(p->least - rise(m, offset)))) {
            return within_bounds(m, offset);
        }
    }
}
