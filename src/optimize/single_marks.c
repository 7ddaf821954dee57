/* The float32 state against its last mark. */
#include "core/spans.h"
#include "optimize/single.h"

typedef struct task {
    const brg_splitting *s;
    const float *power;
} task;

static double weigh_blocks(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    const brg_single *n = t->s->single;
    const size_t size = n->plane.block_size * n->width;
    double sum = 0;
    for (size_t index = start; index < start + count; index++) {
        const size_t block = index % n->plane.blocks;
        sum += n->kernels->weighted_distance(&n->plane, n->repeats + block * n->width,
                                             t->power + block * size, n->image + 2 * index * size,
                                             n->earlier_image + 2 * index * size);
    }
    return sum;
}

typedef struct approach {
    const brg_plane_kernels *kernels;
    float *values;
    const float *others;
    float share;
} approach;

static double approach_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const approach *a = context;
    return a->kernels->approach(a->values + start, a->others + start, a->share, count);
}

static double approach_duals(const brg_splitting *s, float *values, const float *others,
                             double share) {
    const size_t count = s->single->holds_prior ? 2 * brg_variation_size(s->model->op->input) : 0;
    return brg_run_spans(s->pool, count, 1, approach_span,
                         &(approach){s->single->kernels, values, others, (float)share});
}

static void approach_image(const brg_splitting *s, float *values, const float *others,
                           double share) {
    brg_run_spans(s->pool, 2 * s->volumes * s->single->spectrum_size, 1, approach_span,
                  &(approach){s->single->kernels, values, others, (float)share});
}

void brg_single_mark(const brg_splitting *s, brg_movement moved[BRG_TERM_COUNT]) {
    const brg_single *n = s->single;
    for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
        if (n->powers[id]) {
            const double sum =
                brg_run_spans(s->pool, s->volumes * n->plane.blocks, n->width * n->plane.x.length,
                              weigh_blocks, &(task){.s = s, .power = n->powers[id]});
            moved[id].primal = n->unit * sqrt(n->peaks[id] * s->period * sum);
        }
    }
    approach_image(s, n->earlier_image, n->image, 1);
    if (n->holds_prior) {
        moved[BRG_TERM_PRIOR].dual =
            s->model->lambda * sqrt(approach_duals(s, n->earlier_duals, n->duals, 1));
    }
}

void brg_single_recall(const brg_splitting *s, double share) {
    approach_image(s, s->single->image, s->single->earlier_image, share);
    approach_duals(s, s->single->duals, s->single->earlier_duals, share);
}
