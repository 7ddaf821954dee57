/* The total variation's term, on the float32 probe. */
#include "core/spans.h"
#include "optimize/single.h"

typedef struct task {
    const brg_splitting *s;
    double relaxation;
} task;

typedef struct prior_row {
    brg_tv_row row;
    float *probe;
    const float *below;
} prior_row;

static prior_row prior_row_at(const brg_splitting *s, size_t line) {
    const brg_single *n = s->single;
    float *probe = brg_canvas_row(n, 0, s->pixels, line);
    return (prior_row){brg_variation_row(s->model, n->duals, line), probe,
                       probe +
                           (brg_has_row_below(s->model->op->input, line) ? n->plane.stride : 0)};
}

static double for_prior_rows(const task *t, brg_span_task rows) {
    return brg_run_spans(t->s->pool, t->s->volumes * t->s->pixels.rows, t->s->pixels.cols, rows, t);
}

static double step_prior_rows(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const brg_splitting *s = t->s;
    const double step = s->terms[BRG_TERM_PRIOR].rho * s->single->unit / s->model->lambda;
    for (size_t line = start; line < start + count; line++) {
        const prior_row r = prior_row_at(s, line);
        s->single->variation->dual_step(&r.row, (float)step, (float)t->relaxation, r.probe,
                                        r.below);
    }
    return 0;
}

void brg_single_prior_step(const brg_splitting *s, double relaxation) {
    for_prior_rows(&(task){.s = s, .relaxation = relaxation}, step_prior_rows);
}

static double read_prior_rows(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    for (size_t line = start; line < start + count; line++) {
        const prior_row r = prior_row_at(t->s, line);
        t->s->single->row_sums[line] = t->s->single->variation->lengths(&r.row, r.probe, r.below);
    }
    return 0;
}

void brg_single_read_prior(const brg_splitting *s, double *value, double *minorant) {
    for_prior_rows(&(task){.s = s}, read_prior_rows);
    const brg_tv_sums total = brg_variation_total(s->single->row_sums, s->volumes * s->pixels.rows);
    *value = s->single->unit * total.value;
    *minorant = s->model->lambda * s->single->unit * (total.value - total.gap);
}
