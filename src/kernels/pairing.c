#include "kernels/pairing.h"

typedef double complex_value __attribute__((vector_size(16), aligned(8), may_alias));

static void add_rows(const double *first, const double *second, double *pair, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        pair[2 * i] += first[i];
        pair[2 * i + 1] += second[i];
    }
}

static void take_rows(const double *pair, double *first, double *second, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        first[i] = pair[2 * i];
        second[i] = pair[2 * i + 1];
    }
}

/* Each frequency lies in a page of its own, where the processor sees no pattern to follow. */
static inline void fetch_ahead(brg_paired_spectra s, size_t k) {
    enum { FREQUENCIES_AHEAD = 12, PAIRS_IN_CACHE_LINE = 2 };
    if (k + FREQUENCIES_AHEAD <= s.length / 2) {
        const double *rows = s.apart + 2 * (k + FREQUENCIES_AHEAD) * s.apart_stride;
        for (size_t pair = 0; pair < s.pairs; pair += PAIRS_IN_CACHE_LINE) {
            __builtin_prefetch(rows + 4 * pair);
        }
    }
}

static inline complex_value swapped(complex_value z) {
    return (complex_value){z[1], z[0]};
}

/* With Z = A + iB for real rows, A[k] = (Z[k] + conj Z[-k]) / 2 and B[k] = (Z[k] - conj Z[-k]) /
 * 2i. */
static void separate(brg_paired_spectra s) {
    const complex_value half_conjugate = {0.5, -0.5};
    for (size_t k = 0; k <= s.length / 2; k++) {
        const size_t mirror = k > 0 ? s.length - k : 0;
        fetch_ahead(s, k);
        complex_value *rows = (complex_value *)s.apart + k * s.apart_stride;
        for (size_t pair = 0; pair < s.pairs; pair++) {
            const complex_value *z = (const complex_value *)s.joint + pair * s.joint_stride;
            const complex_value here = z[k];
            const complex_value there = z[mirror];
            rows[2 * pair] = 0.5 * here + half_conjugate * there;
            rows[2 * pair + 1] = half_conjugate * swapped(here) + 0.5 * swapped(there);
        }
    }
}

static void join(brg_paired_spectra s) {
    const complex_value conjugate = {1, -1};
    for (size_t k = 0; k <= s.length / 2; k++) {
        const size_t mirror = k > 0 ? s.length - k : 0;
        fetch_ahead(s, k);
        const complex_value *rows = (const complex_value *)s.apart + k * s.apart_stride;
        for (size_t pair = 0; pair < s.pairs; pair++) {
            complex_value *z = (complex_value *)s.joint + pair * s.joint_stride;
            const complex_value a = rows[2 * pair];
            const complex_value b = rows[2 * pair + 1];
            if (mirror == k) { /* imaginary parts are rounding here, and would leak across rows */
                z[k] = (complex_value){a[0], b[0]};
            } else {
                z[k] = a - conjugate * swapped(b);
                z[mirror] = conjugate * a + swapped(b);
            }
        }
    }
}

BRG_DEFINE_KERNELS(brg_pairing_kernels) = {add_rows, take_rows, separate, join};
