#include "operators/white_noise.h"

#include "core/spans.h"
#include "kernels/normals.h"

typedef struct task {
    brg_random_key key;
    double *values;
} task;

static double fill_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const task *t = context;
    brg_random_key key = t->key;
    key.site = (uint32_t)start;
    if (count < BRG_NORMAL_STREAMS) { /* too few to repay starting the streams */
        brg_random_normals(key, t->values + start, count);
    } else {
        brg_normal_kernels_for(brg_isa_best())->fill(key, t->values + start, count);
    }
    return 0;
}

void brg_white_noise(brg_pool *pool, brg_random_key key, double *values, size_t count) {
    key.chain *= BRG_NORMAL_STREAMS;
    brg_run_spans(pool, count, 1, fill_span, &(task){key, values});
}
