#include "optimize/balance.h"

#include <math.h>

/* In units of lambda over the image's contrast. Steps that start small let the large scales and
 * the unobserved pixels settle first. */
static const double FIRST_DATA_RHO = 3;

/* Each log rho moves this far towards balance, within limits on the move and on the result. */
static const double SMOOTHING = 0.8;
static const double MAX_CHANGE = 10;
static const double RHO_RANGE = 1e9;

/* A term with less of the metric brakes nothing: a lower rho would only freeze its dual. */
static const double NEGLIGIBLE_PART = 0.02;

static const double MAX_BRAKING = 1000;

/* A projector's power peaks so sharply at 0 that a rho chosen there would suit no other frequency.
 */
static double typical_power(const brg_splitting *s, const brg_term *term) {
    double sum = 0;
    for (size_t i = 0; term->op && i < s->frequencies; i++) {
        sum += term->power[i];
    }
    return term->op ? sum / (double)s->frequencies : term->power[0];
}

void brg_choose_steps(brg_splitting *s, double misfit, double curvature) {
    const brg_model *model = s->model;
    const double contrast = fmin(sqrt(2 * misfit / curvature), model->upper - model->lower);
    const double n = (double)brg_grid_count(model->op->input);
    const double pull = model->lambda * model->prior.mean_weight;
    const double unit = (pull > 0 ? pull : misfit / (n * contrast)) / contrast;
    brg_term *data = &s->terms[BRG_TERM_DATA];
    const double power = typical_power(s, data);
    data->rho = fmin(model->noise.precision, data->dual ? FIRST_DATA_RHO * unit / power : INFINITY);
    s->terms[BRG_TERM_PRIOR].rho = unit;
    s->terms[BRG_TERM_CONSTRAINT].rho = power > 0 ? fmin(unit, data->rho * power) : unit;
    for (brg_term *term = s->terms; term < s->terms + BRG_TERM_COUNT; term++) {
        term->rho_limits = (brg_box){term->rho / RHO_RANGE, term->rho * RHO_RANGE};
    }
    data->rho_limits.upper = model->noise.precision; /* the term's own curvature */
    brg_splitting_refresh(s);
}

/* The square of the image's movement in a term's part of the metric. */
static double part_of_way(const brg_splitting *s, const brg_movement *moved, size_t id) {
    return s->terms[id].rho * moved[id].primal * moved[id].primal;
}

static double whole_way(const brg_splitting *s, const brg_movement *moved) {
    double square = 0;
    for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
        square += part_of_way(s, moved, id);
    }
    return square;
}

/* The method's error bound is the sum of rho |dx|^2 + |dy|^2 / rho over the way that is left, and
 * the latest movement stands in for that way. This is the best rho over the present one. */
static double imbalance(const brg_term *term, brg_movement moved) {
    return term->dual && moved.primal > 0 ? moved.dual / (term->rho * moved.primal) : 1;
}

void brg_balance_steps(brg_splitting *s, const brg_movement moved[BRG_TERM_COUNT]) {
    const double negligible = NEGLIGIBLE_PART * whole_way(s, moved);
    for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
        brg_term *term = &s->terms[id];
        const brg_box limits = {part_of_way(s, moved, id) > negligible ? 1 / MAX_CHANGE : 1,
                                MAX_CHANGE};
        const double change = brg_clamp(pow(imbalance(term, moved[id]), SMOOTHING), limits);
        term->rho = brg_clamp(term->rho * change, term->rho_limits);
    }
    brg_splitting_refresh(s);
}

double brg_unbraked_distance(const brg_splitting *s, const brg_movement moved[BRG_TERM_COUNT]) {
    double unbraked = 0;
    for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
        const double braking = pow(imbalance(&s->terms[id], moved[id]), -2);
        unbraked += part_of_way(s, moved, id) * brg_clamp(braking, (brg_box){1, MAX_BRAKING});
    }
    return unbraked > 0 ? unbraked / sqrt(whole_way(s, moved)) : 0;
}
