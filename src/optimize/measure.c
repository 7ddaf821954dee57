/* What the state says about the distance to the minimum. */
#include "core/spans.h"
#include "operators/vectors.h"
#include "optimize/normal_term.h"
#include "optimize/single.h"

#include <math.h>

typedef struct weighing {
    const brg_splitting *s;
    const double *power;
} weighing;

static double weigh_band(const void *context, const brg_band *band) {
    const weighing *w = context;
    const size_t at = 2 * (band->volume * w->s->frequencies + band->start);
    return w->s->proximal->weighted_distance(w->power + band->start, w->s->image + at,
                                             w->s->earlier_image + at, band->count);
}

void brg_splitting_mark(brg_splitting *s, brg_movement moved[BRG_TERM_COUNT]) {
    for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
        const brg_term *term = &s->terms[id];
        moved[id] = (brg_movement){0};
        if (term->power && !s->single) {
            const weighing w = {s, term->power};
            const brg_filter filter = {.volumes = s->volumes, .apply = weigh_band, .context = &w};
            moved[id].primal = sqrt(brg_fourier_filter(s->fourier, &filter) / s->period);
        }
        if (term->dual && !brg_single_holds(s, term)) {
            moved[id].dual = id == BRG_TERM_DATA && s->normal
                                 ? brg_normal_term_movement(s)
                                 : sqrt(brg_squared_distance(s->pool, term->dual,
                                                             term->earlier_dual, term->count));
            brg_scale(s->pool, 1, term->dual, term->earlier_dual, term->count);
        }
    }
    if (s->single) {
        brg_single_mark(s, moved);
    } else {
        brg_scale(s->pool, 1, s->image, s->earlier_image, 2 * s->volumes * s->frequencies);
    }
}

void brg_splitting_recall(brg_splitting *s, double share) {
    for (const brg_term *term = s->terms; term < s->terms + BRG_TERM_COUNT; term++) {
        if (term->dual && !brg_single_holds(s, term)) {
            brg_combine(s->pool, 1 - share, term->dual, share, term->earlier_dual, term->dual,
                        term->count);
        }
    }
    if (s->single) {
        brg_single_recall(s, share);
    } else {
        brg_combine(s->pool, 1 - share, s->image, share, s->earlier_image, s->image,
                    2 * s->volumes * s->frequencies);
    }
}

/* <dual, product> - f*(dual). For a sum of lengths the conjugate is 0. */
static brg_status prior_minorant(const brg_splitting *s, double *minorant) {
    const brg_term *term = &s->terms[BRG_TERM_PRIOR];
    *minorant = brg_dot(s->pool, term->dual, term->product, term->count);
    if (s->shrunk) {
        double value;
        BRG_TRY(brg_prior_value(&s->model->prior, s->pool, s->shrunk, &value));
        *minorant +=
            s->model->lambda * value - brg_dot(s->pool, term->dual, s->shrunk, term->count);
    }
    return BRG_OK;
}

static double data_value_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const brg_splitting *s = context;
    return s->energy->data(brg_model_data_run(s->model, start, count),
                           s->terms[BRG_TERM_DATA].product + start, false);
}

static double data_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const brg_splitting *s = context;
    const brg_term *term = &s->terms[BRG_TERM_DATA];
    return s->proximal->data_minorant(brg_model_data_run(s->model, start, count),
                                      term->product + start, term->dual + start);
}

static double constraint_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const brg_splitting *s = context;
    const brg_term *term = &s->terms[BRG_TERM_CONSTRAINT];
    double sum = 0;
    for (size_t i = start; i < start + count; i++) {
        sum += term->dual[i] * (term->product[i] - s->point[i]);
    }
    return sum;
}

static brg_status read_data(const brg_splitting *s, brg_reading *reading) {
    const brg_operator *op = s->model->op;
    const brg_term *data = &s->terms[BRG_TERM_DATA];
    const size_t count = brg_grid_count(op->output);
    if (!data->dual && s->single && !isnan(s->single->hidden_misfit)) {
        reading->phi = reading->lagrangian = s->single->misfit + s->single->hidden_misfit;
        return BRG_OK;
    }
    if (!data->dual) {
        BRG_TRY(op->forward(op, s->probe, data->product));
    } else if (s->normal) {
        brg_normal_term_read(s, reading);
        return BRG_OK;
    }
    reading->phi = brg_run_spans(s->pool, count, 1, data_value_span, s);
    if (!data->dual && s->single) {
        s->single->hidden_misfit = reading->phi - s->single->misfit;
    }
    reading->lagrangian =
        data->dual ? brg_run_spans(s->pool, count, 1, data_span, s) : reading->phi;
    return BRG_OK;
}

static brg_status read_prior(const brg_splitting *s, double *value, double *minorant) {
    const brg_term *term = &s->terms[BRG_TERM_PRIOR];
    if (brg_single_holds(s, term)) {
        brg_single_read_prior(s, value, minorant);
        return BRG_OK;
    }
    BRG_TRY(brg_prior_value(&s->model->prior, s->pool, term->product, value));
    return prior_minorant(s, minorant);
}

brg_status brg_splitting_read(brg_splitting *s, brg_reading *reading) {
    const brg_term *constraint = &s->terms[BRG_TERM_CONSTRAINT];
    if (s->single && !s->single->shares_probe) {
        brg_single_share_probe(s);
    }
    BRG_TRY(read_data(s, reading));
    reading->prior_minorant = 0;
    if (s->terms[BRG_TERM_PRIOR].dual) {
        double value;
        BRG_TRY(read_prior(s, &value, &reading->prior_minorant));
        reading->phi += s->model->lambda * value;
        reading->lagrangian += reading->prior_minorant;
    }
    if (constraint->dual) {
        reading->lagrangian += brg_run_spans(s->pool, constraint->count, 1, constraint_span, s);
    }
    return BRG_OK;
}

bool brg_splitting_has_bound(const brg_splitting *s) {
    const brg_operator *op = s->model->op;
    const brg_term *data = &s->terms[BRG_TERM_DATA];
    return !op->circulant && !s->normal && !data->op && s->terms[BRG_TERM_PRIOR].dual && !s->tilt &&
           !s->model->noise.background && s->model->noise.observed == brg_grid_count(op->output);
}

static double floor_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const brg_splitting *s = context;
    return s->proximal->gaussian_floor(brg_model_data_run(s->model, start, count),
                                       brg_model_box(s->model), s->probe + start,
                                       s->terms[BRG_TERM_PRIOR].force + start);
}

double brg_splitting_bound(brg_splitting *s, const brg_reading *reading) {
    return reading->prior_minorant +
           brg_run_spans(s->pool, brg_grid_count(s->model->op->input), 1, floor_span, s);
}
