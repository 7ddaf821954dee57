/* Worker threads. They live for one call of the library, so a forked child never inherits any. */
#ifndef BRG_CORE_POOL_H
#define BRG_CORE_POOL_H

#include <stddef.h>

typedef struct brg_pool brg_pool;

/* `worker` is below brg_pool_size and picks scratch space; worker 0 is the calling thread. */
typedef void (*brg_task)(void *context, size_t index, size_t worker);

/* `threads` 0 takes the CPUs this process may use. The calling thread runs `idle` now and then
 * while it waits for the others. NULL if memory ran out. */
brg_pool *brg_pool_new(size_t threads, void (*idle)(void *), void *idle_context);
void brg_pool_free(brg_pool *pool);
size_t brg_pool_size(const brg_pool *pool);

/* Runs task for every index below `count`, in any order, and returns when all are done. Tasks must
 * not call it. For results that ignore the thread count, split work by its size alone and add
 * partial sums in index order. */
void brg_pool_run(brg_pool *pool, size_t count, brg_task task, void *context);

#endif
