#include "kernels/planes.h"

#include "kernels/lane_fft.h"

enum { W = BRG_WIDTH };

#define EACH_LANE _Pragma("GCC unroll 16") for (size_t i = 0; i < W; i++)

#define ZIP_1(first) (first)
#define ZIP_2(first) (first), (first) + W
#define ZIP_4(first) ZIP_2(first), ZIP_2((first) + 1)
#define ZIP_8(first) ZIP_4(first), ZIP_4((first) + 2)
#define ZIP_16(first) ZIP_8(first), ZIP_8((first) + 4)
#define ZIP_OF_WIDTH(width) BRG_JOIN_EXPANDED(ZIP, width)
#ifdef __clang__
#define ZIP(a, b, first) __builtin_shufflevector(a, b, ZIP_OF_WIDTH(BRG_WIDTH)(first))
#else
#define ZIP(a, b, first) __builtin_shuffle(a, b, (ivec){ZIP_OF_WIDTH(BRG_WIDTH)(first)})
#endif

/* Of a square of W vectors, which lie two apart, like the real parts of complex ones. */
INLINE void transpose(const vec *from, vec *to) {
    vec rows[W];
    EACH_LANE {
        rows[i] = from[2 * i];
    }
#pragma GCC unroll 4
    for (size_t round = 1; round < W; round *= 2) {
        vec zipped[W];
        EACH_LANE {
            const vec a = rows[i / 2];
            const vec b = rows[i / 2 + W / 2];
            zipped[i] = i % 2 ? ZIP(a, b, W / 2) : ZIP(a, b, 0);
        }
        EACH_LANE {
            rows[i] = zipped[i];
        }
    }
    EACH_LANE {
        to[2 * i] = rows[i];
    }
}

/* Both halves of a strip's share of a block. */
static void turn(const cvec *from, cvec *to) {
    for (size_t part = 0; part < 4; part++) {
        const size_t first = part / 2 * 2 * W + part % 2;
        transpose((const vec *)from + first, (vec *)to + first);
    }
}

INLINE size_t lanes_in(const brg_plane *plane, size_t block) {
    const size_t left = plane->y.length / 2 + 1 - block * W;
    return left < W ? left : W;
}

INLINE uint32_t mirror_place(const brg_lane_axis *axis, size_t k) {
    return axis->places[k > 0 ? axis->length - k : 0];
}

static void analyse(const brg_plane *plane, const float *pixels, size_t strip, float *spectrum,
                    float *scratch) {
    cvec *values = (cvec *)scratch;
    for (size_t row = 0; row < plane->y.length; row++) {
        values[row] = ((const cvec *)(pixels + row * plane->stride))[strip];
    }
    forward_fft(&plane->y, values);
    for (size_t block = 0; block < plane->blocks; block++) {
        cvec apart[2 * W];
        for (size_t i = 0; i < lanes_in(plane, block); i++) {
            const cvec here = values[plane->y.places[block * W + i]];
            const cvec there = values[mirror_place(&plane->y, block * W + i)];
            apart[i] = (cvec){0.5F * (here.re + there.re), 0.5F * (here.im - there.im)};
            apart[W + i] = (cvec){0.5F * (here.im + there.im), 0.5F * (there.re - here.re)};
        }
        for (size_t i = lanes_in(plane, block); i < W; i++) {
            apart[i] = apart[W + i] = (cvec){0};
        }
        turn(apart, (cvec *)spectrum + block * plane->block_size + strip * 2 * W);
    }
}

static void synthesise(const brg_plane *plane, const float *spectrum, size_t strip, float *pixels,
                       float *scratch) {
    cvec *values = (cvec *)scratch;
    for (size_t block = 0; block < plane->blocks; block++) {
        cvec apart[2 * W];
        turn((const cvec *)spectrum + block * plane->block_size + strip * 2 * W, apart);
        for (size_t i = 0; i < lanes_in(plane, block); i++) {
            const cvec a = apart[i];
            const cvec b = apart[W + i];
            cvec *here = values + plane->y.places[block * W + i];
            cvec *there = values + mirror_place(&plane->y, block * W + i);
            *there = (cvec){a.re + b.im, b.re - a.im};
            *here = here == there ? (cvec){a.re, b.re} : (cvec){a.re - b.im, a.im + b.re};
        }
    }
    inverse_fft(&plane->y, values);
    for (size_t row = 0; row < plane->y.length; row++) {
        ((cvec *)(pixels + row * plane->stride))[strip] = values[row];
    }
}

INLINE cvec scaled(vec factor, cvec a) {
    return (cvec){factor * a.re, factor * a.im};
}

INLINE cvec product(cvec a, cvec b) {
    return (cvec){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE vec inner(cvec a, cvec b) {
    return a.re * b.re + a.im * b.im;
}

INLINE double whole_sum(vec sums, const float *repeats) {
    double total = 0;
    EACH_LANE {
        total += sums[i] * repeats[i];
    }
    return total;
}

INLINE brg_block_sums move_block(brg_block_step b, size_t count, bool blurred, bool whole) {
    vec defect = {0};
    vec misfit = {0};
    for (size_t k = 0; k < count; k++) {
        const cvec image = ((const cvec *)b.image)[k];
        const cvec transfer = blurred ? ((const cvec *)b.transfer)[k] : (cvec){0};
        const cvec datum = whole ? ((const cvec *)b.datum)[k] : (cvec){0};
        const vec root = whole ? ((const vec *)b.root)[k] : splat(0);
        cvec force = ((const cvec *)b.force)[k];
        if (blurred) {
            force = plus(force, product((cvec){transfer.re, -transfer.im}, ((cvec *)b.blurred)[k]));
        } else if (whole) {
            force = plus(force, scaled(b.pull * root, minus(scaled(root, image), datum)));
        }
        const cvec move = scaled(((const vec *)b.inverse)[k], force);
        const cvec probe = ((cvec *)b.force)[k] = plus_times(image, -2, move);
        ((cvec *)b.image)[k] = plus_times(image, -b.relaxation, move);
        defect += inner(move, force);
        if (blurred) {
            ((cvec *)b.blurred)[k] = product(transfer, probe);
        } else if (whole) {
            const cvec residual = minus(scaled(root, probe), datum);
            misfit += inner(residual, residual);
        }
    }
    return (brg_block_sums){whole_sum(defect, b.repeats), whole_sum(misfit, b.repeats)};
}

static brg_block_sums step(const brg_plane *plane, const brg_block_step *block) {
    cvec *channels[] = {(cvec *)block->force, (cvec *)block->blurred};
    const size_t count = plane->x.length;
    for (size_t c = 0; c < 2 && channels[c]; c++) {
        forward_fft(&plane->x, channels[c]);
    }
    const brg_block_sums sums = block->blurred ? move_block(*block, count, true, false)
                                : block->datum ? move_block(*block, count, false, true)
                                               : move_block(*block, count, false, false);
    for (size_t c = 0; c < 2 && channels[c]; c++) {
        inverse_fft(&plane->x, channels[c]);
    }
    return sums;
}

static double weighted_distance(const brg_plane *plane, const float *repeats, const float *power,
                                const float *a, const float *b) {
    vec sum = {0};
    for (size_t k = 0; k < plane->x.length; k++) {
        const cvec difference = minus(((const cvec *)a)[k], ((const cvec *)b)[k]);
        sum += ((const vec *)power)[k] * inner(difference, difference);
    }
    return whole_sum(sum, repeats);
}

static void add_narrowed(double scale, const double *from, float *to, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        to[i] += (float)(scale * from[i]);
    }
}

static void widen(double scale, const float *from, double *to, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        to[i] = scale * from[i];
    }
}

static void add_scaled(float scale, const float *from, float *to, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        to[i] += scale * from[i];
    }
}

static float invert(float scale, float *values, size_t count) {
    float largest = 0;
    float largest_inverse = 0;
#pragma omp simd reduction(max : largest, largest_inverse)
    for (size_t i = 0; i < count; i++) {
        const float value = values[i];
        const float inverse = value > 0 ? 1 / value : 0;
        largest = value > largest ? value : largest;
        largest_inverse = inverse > largest_inverse ? inverse : largest_inverse;
        values[i] = scale * inverse;
    }
    return largest * largest_inverse;
}

static double approach(float *values, const float *others, float share, size_t count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += (others[i] - values[i]) * (others[i] - values[i]);
        values[i] = others[i] - (1 - share) * (others[i] - values[i]);
    }
    return sum;
}

BRG_DEFINE_KERNELS(brg_plane_kernels) = {analyse,           synthesise,   step,
                                         weighted_distance, add_narrowed, widen,
                                         add_scaled,        invert,       approach};
