#include "kernels/variation.h"

#include "core/array.h"
#include "kernels/vector.h"

#include <math.h>

/* Float32 sums of more would lose digits. */
enum { PIECE = 512 };

static void find_slopes(const double *row, const double *below, const double scales[2],
                        size_t count, float *along_x, float *along_y) {
#pragma omp simd
    for (size_t i = 0; i < count - 1; i++) {
        along_x[i] = (float)(scales[0] * (row[i + 1] - row[i]));
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        along_y[i] = (float)(scales[1] * (below[i] - row[i]));
    }
}

/* Calls a function with the row's two choices as constants. */
#define BY_KIND(function, row, ...)                                                                \
    ((row)->isotropic   ? (row)->slopes[0] ? function(*(row), true, true, __VA_ARGS__)             \
                                           : function(*(row), true, false, __VA_ARGS__)            \
       : (row)->slopes[0] ? function(*(row), false, true, __VA_ARGS__)                             \
                        : function(*(row), false, false, __VA_ARGS__))

INLINE float difference(const brg_tv_row *r, bool sloped, int axis, size_t i, float rise) {
    return sloped ? r->slopes[axis][i] + r->steps[axis] * rise : r->steps[axis] * rise;
}

INLINE float at_least_one(float x) {
    return x > 1 ? x : 1;
}

INLINE void move_duals(brg_tv_row r, bool isotropic, bool sloped, float step, float relaxation,
                       const float *image, const float *below) {
#pragma omp simd
    for (size_t i = 0; i < r.count; i++) {
        const float x =
            r.duals[0][i] + step * difference(&r, sloped, 0, i, image[i + 1] - image[i]);
        const float y = r.duals[1][i] + step * difference(&r, sloped, 1, i, below[i] - image[i]);
        const float length = sqrtf(x * x + y * y);
        const float for_x = relaxation / at_least_one(isotropic ? length : fabsf(x));
        const float for_y = relaxation / at_least_one(isotropic ? length : fabsf(y));
        r.duals[0][i] = (1 - relaxation) * r.duals[0][i] + for_x * x;
        r.duals[1][i] = (1 - relaxation) * r.duals[1][i] + for_y * y;
    }
}

static void dual_step(const brg_tv_row *row, float step, float relaxation, float *image,
                      const float *below) {
    image[row->count] = image[row->count - 1];
    BY_KIND(move_duals, row, step, relaxation, image, below);
}

INLINE float force_at(const brg_tv_row *r, size_t i) {
    return r->steps[0] * ((r->duals[0] - 1)[i] - r->duals[0][i]) +
           r->steps[1] * ((r->duals[1] - r->count)[i] - r->duals[1][i]);
}

static void add_force(const brg_tv_row *row, float scale, float *force) {
    const brg_tv_row r = *row;
#pragma omp simd
    for (size_t i = 0; i < r.count; i++) {
        force[i] += scale * force_at(&r, i);
    }
}

/* Gaps are summed from their own terms, none negative, and so are no differences of large sums. */
INLINE brg_tv_sums sum_lengths(brg_tv_row r, bool isotropic, bool sloped, size_t start, size_t end,
                               const float *image, const float *right, const float *below) {
    float value = 0;
    float gap = 0;
#pragma omp simd reduction(+ : value, gap)
    for (size_t i = start; i < end; i++) {
        const float x = difference(&r, sloped, 0, i, right[i] - image[i]);
        const float y = difference(&r, sloped, 1, i, below[i] - image[i]);
        const float length = isotropic ? sqrtf(x * x + y * y) : fabsf(x) + fabsf(y);
        value += length;
        gap += length - r.duals[0][i] * x - r.duals[1][i] * y;
    }
    return (brg_tv_sums){value, gap};
}

static brg_tv_sums lengths(const brg_tv_row *row, const float *image, const float *below) {
    const size_t last = row->count - 1;
    brg_tv_sums sums = {0, 0};
    for (size_t start = 0, end; start <= last; start = end) {
        end = start < last ? brg_min(start + PIECE, last) : last + 1;
        const brg_tv_sums part =
            BY_KIND(sum_lengths, row, start, end, image, image + (start < last), below);
        sums = (brg_tv_sums){sums.value + part.value, sums.gap + part.gap};
    }
    return sums;
}

static void denoising_step(const brg_tv_row *row, float step, float momentum, float *image,
                           float *probe) {
    const brg_tv_row r = *row;
    const float share = step / (1 + step);
#pragma omp simd
    for (size_t i = 0; i < r.count; i++) {
        const float move = -share * (image[i] + force_at(&r, i));
        image[i] += move;
        probe[i] = image[i] + momentum * move;
    }
}

static brg_tv_sums squares(const brg_tv_row *row, const float *image) {
    const brg_tv_row r = *row;
    brg_tv_sums sums = {0, 0};
    for (size_t start = 0; start < r.count; start += PIECE) {
        const size_t end = brg_min(start + PIECE, r.count);
        float value = 0;
        float gap = 0;
#pragma omp simd reduction(+ : value, gap)
        for (size_t i = start; i < end; i++) {
            const float defect = image[i] + force_at(&r, i);
            value += image[i] * image[i];
            gap += defect * defect;
        }
        sums = (brg_tv_sums){sums.value + value / 2, sums.gap + gap / 2};
    }
    return sums;
}

BRG_DEFINE_KERNELS(brg_variation_kernels) = {find_slopes, dual_step,      add_force,
                                             lengths,     denoising_step, squares};
