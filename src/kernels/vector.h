/* Vectors of BRG_WIDTH floats, one chain to a lane. For kernel sources only. */
#ifndef BRG_KERNELS_VECTOR_H
#define BRG_KERNELS_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

typedef float vec __attribute__((vector_size(4 * BRG_WIDTH)));
typedef int32_t ivec __attribute__((vector_size(4 * BRG_WIDTH))); /* also comparisons' results */
typedef uint32_t uvec __attribute__((vector_size(4 * BRG_WIDTH)));

#if defined(__x86_64__) && BRG_WIDTH > 1
#include <immintrin.h>
#if BRG_WIDTH == 16
#define X86(operation) _mm512_##operation##_ps
#elif BRG_WIDTH == 8
#define X86(operation) _mm256_##operation##_ps
#else
#define X86(operation) _mm_##operation##_ps
#endif
#endif

INLINE vec splat(float value) {
    return value - (vec){0};
}

/* Keeps gcc from folding an address into the indices that follow, at three instructions for each.
 */
INLINE void *opaque(const void *address) {
    __asm__("" : "+r"(address));
    return (void *)address;
}

/* Into the second-level cache. */
INLINE void prefetch_vectors(const vec *first, size_t count) {
    for (size_t i = 0; i < count; i += 64 / sizeof *first) {
        __builtin_prefetch(first + i, 0, 2);
    }
}

INLINE vec choose(ivec condition, vec yes, vec no) {
    return (vec)((condition & (ivec)yes) | (~condition & (ivec)no));
}

INLINE vec vec_abs(vec x) {
    return (vec)((ivec)x & INT32_MAX);
}

INLINE vec to_float(ivec x) {
    return __builtin_convertvector(x, vec);
}

#ifdef X86
#define vec_min X86(min)
#define vec_max X86(max)
#define vec_sqrt X86(sqrt)

INLINE bool any(ivec condition) {
#if BRG_WIDTH == 16
    return _mm512_movepi32_mask((__m512i)condition) != 0;
#else
    return X86(movemask)((vec)condition) != 0;
#endif
}
#else
INLINE vec vec_min(vec a, vec b) {
    return choose(a < b, a, b);
}

INLINE vec vec_max(vec a, vec b) {
    return choose(a > b, a, b);
}

INLINE vec vec_sqrt(vec x) {
    for (int lane = 0; lane < BRG_WIDTH; lane++) {
        x[lane] = __builtin_sqrtf(x[lane]);
    }
    return x;
}

INLINE bool any(ivec condition) {
    int32_t bits = 0;
    for (int lane = 0; lane < BRG_WIDTH; lane++) {
        bits |= condition[lane];
    }
    return bits != 0;
}
#endif

INLINE vec vec_clamp(vec x, vec lower, vec upper) {
    return vec_min(vec_max(x, lower), upper);
}

INLINE void add_lanes(double *totals, vec x) {
    for (int lane = 0; lane < BRG_WIDTH; lane++) {
        totals[lane] += x[lane];
    }
}

#endif
