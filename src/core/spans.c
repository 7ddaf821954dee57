#include "core/spans.h"

#include "core/array.h"

enum { SPAN_VALUES = 2048, MAX_SPANS = 256, LEAST_SHARED_VALUES = 12000 };

typedef struct loop {
    brg_span_task task;
    const void *context;
    size_t count, length;
    double *sums;
} loop;

static void run_span(void *context, size_t index, size_t worker) {
    const loop *l = context;
    const size_t start = index * l->length;
    l->sums[index] = l->task(l->context, start, brg_min(l->length, l->count - start), worker);
}

double brg_run_spans(brg_pool *pool, size_t count, size_t size, brg_span_task task,
                     const void *context) {
    if (count * size < LEAST_SHARED_VALUES) {
        return task(context, 0, count, 0);
    }
    double sums[MAX_SPANS];
    const size_t unit = brg_divide_up(SPAN_VALUES, size);
    loop l = {task, context, count, unit * brg_divide_up(count, unit * MAX_SPANS), sums};
    const size_t spans = brg_divide_up(count, l.length);
    brg_pool_run(pool, spans, run_span, &l);
    double total = 0;
    for (size_t i = 0; i < spans; i++) {
        total += sums[i];
    }
    return total;
}
