/* Memory that is taken at set-up and freed all at once. */
#ifndef BRG_CORE_ARENA_H
#define BRG_CORE_ARENA_H

#include <bregma/bregma.h>

/* Start from {0}. Not thread-safe. */
typedef struct brg_arena {
    struct brg_arena_entry *latest;
    char *next; /* in the latest mapping */
    size_t room;
    double bytes;   /* taken so far */
    double refused; /* the size of the first request that failed */
} brg_arena;

/* Zeroed and aligned for any vector, or NULL. After a failure every later request fails too, so a
 * group of requests needs one check, by brg_arena_status or of the last pointer. */
void *brg_arena_take(brg_arena *arena, size_t count, size_t size);

#define BRG_NEW(arena, type, count) ((type *)brg_arena_take(arena, count, sizeof(type)))

/* Has brg_arena_free call release(resource), or calls it at once if the arena has failed. */
void brg_arena_defer(brg_arena *arena, void (*release)(void *), void *resource);

/* An arena that can be freed early, and otherwise goes with its parent. NULL if that has failed. */
brg_arena *brg_arena_within(brg_arena *parent);

/* Sets the error message for an arena that has failed. */
void brg_arena_explain(const brg_arena *arena);

#define BRG_OUT_OF_MEMORY(arena) (brg_arena_explain(arena), BRG_NO_MEMORY)

static inline brg_status brg_arena_status(const brg_arena *arena) {
    return arena->refused > 0 ? BRG_OUT_OF_MEMORY(arena) : BRG_OK;
}

/* Releases everything, the latest first, and leaves the arena ready for use. */
void brg_arena_free(brg_arena *arena);

#endif
