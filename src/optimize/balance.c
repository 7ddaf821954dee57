#include "optimize/balance.h"

#include "core/random.h"
#include "operators/vectors.h"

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

/* The square of the factor by which the prior's transform scales the image's contrast. */
static double prior_gain(const brg_splitting *s) {
    const brg_operator *transform = s->model->prior.transform;
    if (!transform->steps) {
        return typical_power(s, &s->terms[BRG_TERM_PRIOR]);
    }
    const size_t axes = brg_gradient_axes(transform->input);
    return brg_dot(s->pool, transform->steps, transform->steps, axes) / (double)axes;
}

/* The prior's slope over the size of its coefficients, where these are random and of this size. It
 * is 0 if J is infinite there. */
static brg_status find_stiffness(const brg_splitting *s, double size, double *stiffness) {
    const brg_model *model = s->model;
    const brg_term *term = &s->terms[BRG_TERM_PRIOR];
    *stiffness = model->lambda * model->prior.mean_weight / size;
    if (!s->shrunk) {
        return BRG_OK;
    }
    double *random = term->earlier_dual; /* which the first mark overwrites */
    double value;
    brg_random_normals((brg_random_key){.purpose = BRG_RANDOM_PROBE}, random, term->count);
    brg_scale(s->pool, size, random, s->shrunk, term->count);
    BRG_TRY(brg_prior_slope(&model->prior, s->pool, model->lambda, s->shrunk, &value));
    const double work = isfinite(value) ? brg_dot(s->pool, s->shrunk, random, term->count) : 0;
    *stiffness = work / (size * brg_dot(s->pool, random, random, term->count));
    return BRG_OK;
}

brg_status brg_choose_steps(brg_splitting *s, const brg_flat_start *start, double excess,
                            double *pull) {
    const brg_model *model = s->model;
    const double contrast = fmin(sqrt(2 * excess / start->curvature), model->upper - model->lower);
    const double n = (double)brg_grid_count(model->op->input);
    double gain = 1;
    double stiffness = 0;
    if (model->lambda > 0) {
        gain = prior_gain(s);
        BRG_TRY(find_stiffness(s, contrast * sqrt(gain), &stiffness));
    }
    const bool measured = stiffness > 0 && isfinite(stiffness);
    const double unit = measured ? stiffness * gain : excess / (n * contrast * contrast);
    *pull = measured ? unit * contrast : 0;
    brg_term *data = &s->terms[BRG_TERM_DATA];
    const double power = typical_power(s, data);
    data->rho = fmin(start->precision, data->dual ? FIRST_DATA_RHO * unit / power : INFINITY);
    s->terms[BRG_TERM_PRIOR].rho = unit / gain;
    s->terms[BRG_TERM_CONSTRAINT].rho = power > 0 ? fmin(unit, data->rho * power) : unit;
    for (brg_term *term = s->terms; term < s->terms + BRG_TERM_COUNT; term++) {
        term->rho_limits = (brg_box){term->rho / RHO_RANGE, term->rho * RHO_RANGE};
    }
    if (!model->noise.background) {
        data->rho_limits.upper = model->noise.precision; /* the term's own curvature */
    }
    brg_splitting_refresh(s);
    return BRG_OK;
}

void brg_keep_step_above(brg_splitting *s, brg_term_id id, double least) {
    brg_term *term = &s->terms[id];
    term->rho_limits = (brg_box){least, fmax(term->rho_limits.upper, least * RHO_RANGE)};
    term->rho = brg_clamp(term->rho, term->rho_limits);
    brg_splitting_refresh(s);
}

/* The square of the image's movement in a term's part of the metric. */
static double part_of_way(const brg_splitting *s, const brg_movement *moved, size_t id) {
    return s->terms[id].rho * moved[id].primal * moved[id].primal;
}

double brg_squared_way(const brg_splitting *s, const brg_movement moved[BRG_TERM_COUNT]) {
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
    const double negligible = NEGLIGIBLE_PART * brg_squared_way(s, moved);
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
    return unbraked > 0 ? unbraked / sqrt(brg_squared_way(s, moved)) : 0;
}
