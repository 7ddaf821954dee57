/* Long loops, cut into spans by their length alone, so that sums ignore the thread count. */
#ifndef BRG_CORE_SPANS_H
#define BRG_CORE_SPANS_H

#include "core/pool.h"

/* Handles `count` items from `start` on, and returns their share of a sum, or 0. */
typedef double (*brg_span_task)(const void *context, size_t start, size_t count, size_t worker);

/* Runs the task over `count` items of `size` values each, and adds what it returns. Short loops
 * stay on the calling thread. */
double brg_run_spans(brg_pool *pool, size_t count, size_t size, brg_span_task task,
                     const void *context);

#endif
