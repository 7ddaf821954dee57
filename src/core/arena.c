#include "core/arena.h"

#include "core/array.h"
#include "core/error.h"
#include "core/grants.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20 };

/* Page faults dominate short runs, so arrays from this size on share mappings of huge pages. A
 * sanitizer sees overruns only in blocks of their own. */
#ifdef __SANITIZE_ADDRESS__
static const size_t LEAST_MAPPED = SIZE_MAX;
#else
static const size_t LEAST_MAPPED = 96 << 10;
#endif
static const size_t LEAST_MAPPING = 14 << 20;

/* Between arrays, which would otherwise often meet in the same sets of the cache. */
enum { STAGGER = 5 * ALIGNMENT };

typedef struct brg_arena_entry {
    struct brg_arena_entry *earlier;
    void (*release)(void *);
    void *resource;
    size_t mapped; /* bytes at `resource` */
} entry;

static char *align_up(char *address, size_t alignment) {
    return address + (alignment - (uintptr_t)address % alignment) % alignment;
}

static char *take_block(brg_arena *arena, size_t bytes) {
    entry *block = calloc(1, sizeof *block + ALIGNMENT + bytes);
    if (!block) {
        return NULL;
    }
    block->earlier = arena->latest;
    arena->latest = block;
    return align_up((char *)(block + 1), ALIGNMENT);
}

static bool map_room(brg_arena *arena, size_t bytes) {
    const size_t size = brg_max(bytes, LEAST_MAPPING) + HUGE_PAGE;
    char *start = take_block(arena, 0)
                      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                      : MAP_FAILED;
    if (start == MAP_FAILED) {
        return false;
    }
    madvise(start, size, MADV_HUGEPAGE);
    arena->latest->resource = start;
    arena->latest->mapped = size;
    arena->next = align_up(start, HUGE_PAGE);
    arena->room = size - (size_t)(arena->next - start);
    return true;
}

static char *take_mapped(brg_arena *arena, size_t bytes) {
    const size_t size = brg_divide_up(bytes, ALIGNMENT) * ALIGNMENT + STAGGER;
    if (size > arena->room && !map_room(arena, size)) {
        return NULL;
    }
    arena->room -= size;
    arena->next += size;
    return arena->next - size;
}

void *brg_arena_take(brg_arena *arena, size_t count, size_t size) {
    if (arena->refused > 0) {
        return NULL;
    }
    const double wanted = (double)count * (double)size;
    char *start = NULL;
    /* Linux grants more than it has and kills the process on first touch; refusing is kinder. */
    if (wanted < HUGE_PAGE || arena->bytes + wanted < brg_granted_memory().bytes) {
        start = (count * size < LEAST_MAPPED ? take_block : take_mapped)(arena, count * size);
    }
    if (start) {
        arena->bytes += wanted;
    } else {
        arena->refused = wanted + 1;
    }
    return start;
}

void brg_arena_defer(brg_arena *arena, void (*release)(void *), void *resource) {
    if (brg_arena_take(arena, 0, 1)) {
        arena->latest->release = release;
        arena->latest->resource = resource;
    } else {
        release(resource);
    }
}

static void free_inner(void *arena) {
    brg_arena_free(arena);
}

brg_arena *brg_arena_within(brg_arena *parent) {
    brg_arena *inner = BRG_NEW(parent, brg_arena, 1);
    if (inner) {
        inner->bytes = parent->bytes;
        brg_arena_defer(parent, free_inner, inner);
    }
    return parent->refused > 0 ? NULL : inner;
}

void brg_arena_explain(const brg_arena *arena) {
    brg_set_error("out of memory: this job needs more than %.3g GB",
                  (arena->bytes + arena->refused) / 1e9);
}

void brg_arena_free(brg_arena *arena) {
    while (arena->latest) {
        entry *block = arena->latest;
        arena->latest = block->earlier;
        if (block->release) {
            block->release(block->resource);
        } else if (block->mapped > 0) {
            munmap(block->resource, block->mapped);
        }
        free(block);
    }
    *arena = (brg_arena){0};
}
