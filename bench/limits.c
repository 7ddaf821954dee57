/* One core's nanoseconds to operate on 64 bytes, and to move them from each cache. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Twice the chains must fit the registers. */
#ifdef __AVX512F__
enum { VECTOR_BYTES = 64, CHAINS = 8 };
#else
enum { VECTOR_BYTES = 32, CHAINS = 7 };
#endif

typedef float vec __attribute__((vector_size(VECTOR_BYTES)));

enum { TRIALS = 40 };

static volatile float opaque = 0.5F;

static double nanoseconds_since(clock_t start) {
    return (double)(clock() - start) / CLOCKS_PER_SEC * 1e9;
}

/* Multiplications and additions have units of their own, so both are kept busy. */
static double time_operations(void) {
    enum { ROUNDS = 1000000 };
    const vec half = opaque - (vec){0};
    vec products[CHAINS];
    vec sums[CHAINS];
    for (int i = 0; i < CHAINS; i++) {
        products[i] = sums[i] = (float)i * half;
    }
    const clock_t start = clock();
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < CHAINS; i++) {
            products[i] = products[i] * half + half;
            sums[i] += half;
        }
    }
    const double each = nanoseconds_since(start) / (2.0 * CHAINS * ROUNDS);
    for (int i = 0; i < CHAINS; i++) {
        opaque += 0 * (products[i][0] + sums[i][0]);
    }
    return each;
}

/* Each vector is read and written, which counts as two moves. */
static double time_moves(vec *values, size_t bytes) {
    const size_t count = bytes / sizeof *values;
    const size_t rounds = ((size_t)1 << 28) / bytes;
    const clock_t start = clock();
    for (size_t round = 0; round < rounds; round++) {
        const vec half = opaque - (vec){0};
        for (size_t i = 0; i < count; i++) {
            values[i] += half;
        }
        __asm__ volatile("" : : "r"(values) : "memory");
    }
    return nanoseconds_since(start) / (2.0 * (double)(rounds * count));
}

int main(void) {
    const size_t sizes[] = {384 << 10, 8 << 20};
    vec *values = aligned_alloc(sizeof(vec), sizes[1]);
    if (!values) {
        return 1;
    }
    memset(values, 0, sizes[1]);
    for (size_t kind = 0; kind < 3; kind++) {
        double least = 1e9;
        for (int trial = 0; trial < TRIALS; trial++) {
            const double took = kind == 0 ? time_operations() : time_moves(values, sizes[kind - 1]);
            least = took < least ? took : least;
        }
        printf("%.4f\n", least * 64 / VECTOR_BYTES);
    }
    free(values);
    return 0;
}
