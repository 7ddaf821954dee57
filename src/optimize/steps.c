/* One iteration. */
#include "core/spans.h"
#include "operators/vectors.h"
#include "optimize/normal_term.h"
#include "optimize/single.h"

#include <math.h>
#include <string.h>

typedef struct step {
    const brg_splitting *s;
    double relaxation;
} step;

static double invert_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const brg_splitting *s = context;
    double *inverse = s->inverse + start;
    memset(inverse, 0, count * sizeof *inverse);
    for (const brg_term *term = s->terms; term < s->terms + BRG_TERM_COUNT; term++) {
        if (term->power) {
            s->linear->combine(term->rho, term->power + start, 1, inverse, inverse, count);
        }
    }
    for (size_t i = 0; i < count; i++) {
        inverse[i] = inverse[i] > 0 ? 1 / inverse[i] : 0;
    }
    return 0;
}

void brg_splitting_refresh(brg_splitting *s) {
    if (s->single) {
        brg_single_refresh(s);
    } else {
        brg_run_spans(s->pool, s->frequencies, 1, invert_span, s);
    }
}

static double move_band(const void *context, const brg_band *band) {
    const step *t = context;
    const brg_splitting *s = t->s;
    const brg_term *data = &s->terms[BRG_TERM_DATA];
    const size_t at = 2 * (band->volume * s->frequencies + band->start);
    const double *transfer =
        data->channel == 1 ? s->model->op->circulant->transfer + 2 * band->start : NULL;
    double *force = band->channel[0];
    double *blurred = band->channel[1];
    if (transfer) {
        s->linear->multiply(transfer, -1, blurred, band->count);
        s->linear->combine(s->period, blurred, 1, force, force, 2 * band->count);
    } else if (s->target) {
        s->proximal->add_pull(data->rho, data->power + band->start, s->image + at, s->target + at,
                              force, band->count);
    }
    if (s->tilt) {
        s->linear->combine(-1, s->tilt_spectrum + at, 1, force, force, 2 * band->count);
    }
    const double square = s->proximal->primal_step((brg_primal_step){
        s->image + at, force, s->inverse + band->start, t->relaxation, 1 / s->period, band->count});
    if (transfer) {
        s->linear->combine(s->period, force, 0, force, blurred, 2 * band->count);
        s->linear->multiply(transfer, 1, blurred, band->count);
    }
    return square;
}

brg_status brg_primal_step_run(brg_splitting *s, double relaxation, double *defect) {
    const step t = {s, relaxation};
    brg_filter filter = {.volumes = s->volumes,
                         .outputs = {{s->probe, s->pixels, 0}},
                         .apply = move_band,
                         .context = &t};
    size_t inputs = 0;
    size_t outputs = 1;
    for (const brg_term *term = s->terms; term < s->terms + BRG_TERM_COUNT; term++) {
        if (brg_single_holds(s, term)) {
            continue;
        }
        if (term->op) {
            BRG_TRY(term->op->adjoint(term->op, term->dual, term->force));
        } else if (term->dual && term->product != s->probe) {
            filter.outputs[outputs++] =
                (brg_output_patch){term->product, term->window, term->channel};
        }
        if (term->dual) {
            filter.inputs[inputs++] = (brg_input_patch){term->force, term->window, term->channel};
        }
    }
    *defect = sqrt(s->single ? brg_single_filter(s, &filter, relaxation)
                             : brg_fourier_filter(s->fourier, &filter) / s->period);
    for (const brg_term *term = s->terms; term < s->terms + BRG_TERM_COUNT; term++) {
        if (term->op && !brg_single_holds(s, term)) {
            BRG_TRY(term->op->forward(term->op, s->probe, term->product));
        }
    }
    return BRG_OK;
}

static brg_dual_step dual_step(const step *t, brg_term_id id, size_t start) {
    const brg_term *term = &t->s->terms[id];
    return (brg_dual_step){term->rho, t->relaxation, term->product + start, term->dual + start};
}

static double data_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const step *t = context;
    t->s->proximal->data_step(brg_model_data_run(t->s->model, start, count),
                              dual_step(t, BRG_TERM_DATA, start));
    return 0;
}

static double prior_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const step *t = context;
    t->s->proximal->norms_step(brg_penalty_run(&t->s->penalty, t->s->model->lambda, start, count),
                               dual_step(t, BRG_TERM_PRIOR, start));
    return 0;
}

static double follow_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const step *t = context;
    t->s->proximal->follow_step(dual_step(t, BRG_TERM_PRIOR, start), t->s->shrunk + start, count);
    return 0;
}

brg_status brg_splitting_shrink(const brg_splitting *s, double *coefficients) {
    const brg_term *term = &s->terms[BRG_TERM_PRIOR];
    brg_combine(s->pool, 1, term->product, 1 / term->rho, term->dual, coefficients, term->count);
    return brg_prior_prox(&s->model->prior, s->pool, s->model->lambda / term->rho, coefficients,
                          s->memory);
}

static double box_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const step *t = context;
    t->s->proximal->box_step(brg_model_box(t->s->model), dual_step(t, BRG_TERM_CONSTRAINT, start),
                             t->s->point + start, count);
    return 0;
}

static double average_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const brg_splitting *s = context;
    const brg_box box = brg_model_box(s->model);
    for (size_t i = start; i < start + count; i++) {
        s->tied[i] = brg_clamp(s->tied[i] * s->shares[i], box);
    }
    return 0;
}

/* The nearest extended image gives each pixel the mean of the cells that repeat it. */
static void tie_cells(const brg_splitting *s, double relaxation) {
    const brg_term *term = &s->terms[BRG_TERM_CONSTRAINT];
    const brg_operator *op = s->model->op;
    brg_combine(s->pool, 1, term->product, 1 / term->rho, term->dual, s->point, term->count);
    brg_fold(s->pool, op->convolution, op->input.planes, s->point, s->tied);
    brg_run_spans(s->pool, brg_grid_count(op->input), 1, average_span, s);
    brg_extend(s->pool, op->convolution, op->input.planes, s->tied, s->point);
    brg_combine(s->pool, 1, term->product, -1, s->point, term->product, term->count);
    brg_combine(s->pool, relaxation * term->rho, term->product, 1, term->dual, term->dual,
                term->count);
}

brg_status brg_dual_step_run(brg_splitting *s, double relaxation) {
    const step t = {s, relaxation};
    if (s->terms[BRG_TERM_DATA].dual && s->normal) {
        brg_normal_term_step(s, relaxation);
    } else if (s->terms[BRG_TERM_DATA].dual) {
        brg_run_spans(s->pool, s->terms[BRG_TERM_DATA].count, 1, data_span, &t);
    }
    if (brg_single_holds(s, &s->terms[BRG_TERM_PRIOR])) {
        brg_single_prior_step(s, relaxation);
    } else if (s->shrunk && !s->prior_follows) {
        BRG_TRY(brg_splitting_shrink(s, s->shrunk));
        brg_run_spans(s->pool, s->terms[BRG_TERM_PRIOR].count, 1, follow_span, &t);
    } else if (s->terms[BRG_TERM_PRIOR].dual && !s->shrunk) {
        brg_run_spans(s->pool, brg_prior_groups(&s->model->prior), 1, prior_span, &t);
    }
    if (s->extended) {
        tie_cells(s, relaxation);
    } else if (s->terms[BRG_TERM_CONSTRAINT].dual) {
        brg_run_spans(s->pool, s->terms[BRG_TERM_CONSTRAINT].count, 1, box_span, &t);
    }
    return BRG_OK;
}
