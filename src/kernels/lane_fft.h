/* Transforms in place, each lane by itself. Neither is normalised. For kernel sources only. */
#ifndef BRG_KERNELS_LANE_FFT_H
#define BRG_KERNELS_LANE_FFT_H

#include "kernels/lane_blur.h"
#include "kernels/vector.h"

typedef struct cvec {
    vec re, im;
} cvec;

INLINE cvec plus(cvec a, cvec b) {
    return (cvec){a.re + b.re, a.im + b.im};
}

INLINE cvec minus(cvec a, cvec b) {
    return (cvec){a.re - b.re, a.im - b.im};
}

/* a + factor b */
INLINE cvec plus_times(cvec a, float factor, cvec b) {
    return (cvec){a.re + factor * b.re, a.im + factor * b.im};
}

/* Times -i, or i for the inverse. */
INLINE cvec turned(cvec a, bool inverse) {
    return inverse ? (cvec){-a.im, a.re} : (cvec){a.im, -a.re};
}

INLINE cvec times(cvec a, const float factor[2], bool conjugate) {
    const float im = conjugate ? -factor[1] : factor[1];
    return (cvec){a.re * factor[0] - a.im * im, a.im * factor[0] + a.re * im};
}

INLINE void transform_five(cvec v[5], bool inverse) {
    const cvec sums[2] = {plus(v[1], v[4]), plus(v[2], v[3])};
    const cvec turns[2] = {turned(minus(v[1], v[4]), inverse), turned(minus(v[2], v[3]), inverse)};
    const cvec near = plus_times(plus_times(v[0], 0.309016994F, sums[0]), -0.809016994F, sums[1]);
    const cvec far = plus_times(plus_times(v[0], -0.809016994F, sums[0]), 0.309016994F, sums[1]);
    const cvec near_odd = plus_times(turns[0], 0.618033989F, turns[1]);
    const cvec far_odd = plus_times(turns[1], -0.618033989F, turns[0]);
    v[0] = plus(v[0], plus(sums[0], sums[1]));
    v[1] = plus_times(near, 0.951056516F, near_odd);
    v[4] = plus_times(near, -0.951056516F, near_odd);
    v[2] = plus_times(far, -0.951056516F, far_odd);
    v[3] = plus_times(far, 0.951056516F, far_odd);
}

INLINE void transform_seven(cvec v[7], bool inverse) {
    const float cosines[7] = {
        1, 0.623489802F, -0.222520934F, -0.900968868F, -0.900968868F, -0.222520934F, 0.623489802F};
    const float sines[7] = {
        0, 0.781831482F, 0.974927912F, 0.433883739F, -0.433883739F, -0.974927912F, -0.781831482F};
    const cvec first = v[0];
    const cvec sums[3] = {plus(v[1], v[6]), plus(v[2], v[5]), plus(v[3], v[4])};
    const cvec turns[3] = {turned(minus(v[1], v[6]), inverse), turned(minus(v[2], v[5]), inverse),
                           turned(minus(v[3], v[4]), inverse)};
    v[0] = plus(plus(first, sums[0]), plus(sums[1], sums[2]));
#pragma GCC unroll 3
    for (size_t k = 1; k <= 3; k++) {
        cvec even = plus_times(first, cosines[k], sums[0]);
        cvec odd = turns[0];
#pragma GCC unroll 2
        for (size_t j = 2; j <= 3; j++) {
            even = plus_times(even, cosines[j * k % 7], sums[j - 1]);
            odd = plus_times(odd, sines[j * k % 7] / sines[k], turns[j - 1]);
        }
        v[k] = plus_times(even, sines[k], odd);
        v[7 - k] = plus_times(even, -sines[k], odd);
    }
}

INLINE void transform_few(cvec v[7], size_t radix, bool inverse) {
    if (radix == 2) {
        const cvec difference = minus(v[0], v[1]);
        v[0] = plus(v[0], v[1]);
        v[1] = difference;
    } else if (radix == 3) {
        const cvec sum = plus(v[1], v[2]);
        const cvec turn = turned(minus(v[1], v[2]), inverse);
        const cvec middle = plus_times(v[0], -0.5F, sum);
        v[0] = plus(v[0], sum);
        v[1] = plus_times(middle, 0.866025404F, turn);
        v[2] = plus_times(middle, -0.866025404F, turn);
    } else if (radix == 4) {
        const cvec even[2] = {plus(v[0], v[2]), minus(v[0], v[2])};
        const cvec odd[2] = {plus(v[1], v[3]), turned(minus(v[1], v[3]), inverse)};
        v[0] = plus(even[0], odd[0]);
        v[1] = plus(even[1], odd[1]);
        v[2] = minus(even[0], odd[0]);
        v[3] = minus(even[1], odd[1]);
    } else if (radix == 5) {
        transform_five(v, inverse);
    } else {
        transform_seven(v, inverse);
    }
}

/* The roots for the values after the first lie `turn` apart, and are all 1 unless `twisted`. */
INLINE void butterfly(cvec *values, size_t gap, size_t radix, bool inverse, bool twisted,
                      const float *roots, size_t turn) {
    cvec v[7];
#pragma GCC unroll 7
    for (size_t k = 0; k < radix; k++) {
        v[k] = inverse && twisted && k > 0 ? times(values[k * gap], roots + 2 * k * turn, true)
                                           : values[k * gap];
    }
    transform_few(v, radix, inverse);
#pragma GCC unroll 7
    for (size_t k = 0; k < radix; k++) {
        values[k * gap] =
            !inverse && twisted && k > 0 ? times(v[k], roots + 2 * k * turn, false) : v[k];
    }
}

INLINE void pass_of_radix(const brg_lane_axis *axis, cvec *values, size_t span, size_t radix,
                          bool inverse) {
    const size_t gap = span / radix;
    const size_t blocks = axis->length / span;
    const float *roots = axis->roots;
    for (cvec *block = values, *end = values + axis->length; block < end; block += span) {
        butterfly(block, gap, radix, inverse, false, roots, 0);
        for (size_t j = 1; j < gap; j++) {
            butterfly(block + j, gap, radix, inverse, true, roots, j * blocks);
        }
    }
}

INLINE void run_pass(const brg_lane_axis *axis, cvec *values, size_t span, size_t radix,
                     bool inverse) {
    switch (radix) {
    case 2:
        pass_of_radix(axis, values, span, 2, inverse);
        break;
    case 3:
        pass_of_radix(axis, values, span, 3, inverse);
        break;
    case 4:
        pass_of_radix(axis, values, span, 4, inverse);
        break;
    case 5:
        pass_of_radix(axis, values, span, 5, inverse);
        break;
    default:
        pass_of_radix(axis, values, span, 7, inverse);
    }
}

static inline void forward_fft(const brg_lane_axis *axis, cvec *values) {
    for (size_t pass = 0, span = axis->length; pass < axis->passes; span /= axis->radices[pass++]) {
        run_pass(axis, values, span, axis->radices[pass], false);
    }
}

static inline void inverse_fft(const brg_lane_axis *axis, cvec *values) {
    for (size_t pass = axis->passes, span = 1; pass-- > 0;) {
        span *= axis->radices[pass];
        run_pass(axis, values, span, axis->radices[pass], true);
    }
}

#endif
