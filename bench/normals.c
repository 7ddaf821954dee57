/* The kernels' inlined normals against the same method on the C library's vector functions. */
#define BRG_WIDTH 8
#include "kernels/vector_random.h"

#include <stdio.h>
#include <time.h>

enum { VECTORS = 64, ROUNDS = 200000 };

vec library_log(vec x) __asm__("_ZGVdN8v_logf");
vec library_sin(vec x) __asm__("_ZGVdN8v_sinf");
vec library_cos(vec x) __asm__("_ZGVdN8v_cosf");

static void library_normals(generator *stream, vec *values, size_t count) {
    generator g = *stream;
    for (size_t i = 0; i < count; i += 2) {
        const vec radius = vec_sqrt(-2 * library_log(random_uniform(&g)));
        const vec angle = 6.2831853F * random_uniform(&g);
        values[i] = radius * library_sin(angle);
        values[i + 1] = radius * library_cos(angle);
    }
    *stream = g;
}

static double nanoseconds_each(void (*fill)(generator *, vec *, size_t)) {
    static vec values[VECTORS];
    void (*volatile called)(generator *, vec *, size_t) = fill;
    generator g = generator_at((brg_random_key){0});
    const clock_t start = clock();
    for (int round = 0; round < ROUNDS; round++) {
        called(&g, values, VECTORS);
    }
    return (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / ROUNDS / VECTORS / BRG_WIDTH;
}

int main(void) {
    const double inlined = nanoseconds_each(random_normals);
    const double library = nanoseconds_each(library_normals);
    printf("a normal takes %.2f ns inlined and %.2f ns through libmvec: %.1f times\n", inlined,
           library, library / inlined);
    return 0;
}
