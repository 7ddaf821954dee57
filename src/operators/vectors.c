#include "operators/vectors.h"

#include "core/spans.h"
#include "kernels/linear.h"

typedef struct reduction {
    double (*kernel)(const double *, const double *, size_t);
    const double *x, *y;
} reduction;

static double reduce_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const reduction *r = context;
    return r->kernel(r->x + start, r->y + start, count);
}

double brg_dot(brg_pool *pool, const double *x, const double *y, size_t count) {
    const reduction r = {brg_linear_kernels_for(brg_isa_best())->dot, x, y};
    return brg_run_spans(pool, count, 1, reduce_span, &r);
}

double brg_squared_distance(brg_pool *pool, const double *x, const double *y, size_t count) {
    const reduction r = {brg_linear_kernels_for(brg_isa_best())->squared_distance, x, y};
    return brg_run_spans(pool, count, 1, reduce_span, &r);
}

typedef struct combination {
    const brg_linear_kernels *kernels;
    double a, b;
    const double *x, *y;
    double *out;
} combination;

static double combine_span(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const combination *c = context;
    c->kernels->combine(c->a, c->x + start, c->b, c->y + start, c->out + start, count);
    return 0;
}

void brg_combine(brg_pool *pool, double a, const double *x, double b, const double *y, double *out,
                 size_t count) {
    const combination c = {brg_linear_kernels_for(brg_isa_best()), a, b, x, y, out};
    brg_run_spans(pool, count, 1, combine_span, &c);
}
