#include "kernels/moments.h"

#include "core/array.h"
#include "kernels/vector.h"

static void add_moments(const float *values, const float *middles, size_t count, float *sums) {
    vec *sum = (vec *)sums;
    for (size_t i = 0; i < count; i++) {
        const vec x = ((const vec *)values)[i] - middles[i];
        sum[2 * i] += x;
        sum[2 * i + 1] += x * x;
    }
}

static void add_groups(const float *values, size_t count, size_t group, float *totals) {
    vec *total = (vec *)totals;
    for (size_t start = 0; start < count; start += group) {
        vec sum = {0};
        for (size_t i = start; i < brg_min(start + group, count); i++) {
            sum += ((const vec *)values)[i];
        }
        *total++ += sum;
    }
}

INLINE ivec bins_of(vec x, float deviation) {
    const vec place = x / (vec_abs(x) + BRG_BIN_KNEE * deviation);
    const vec bin = vec_clamp((place + 1) * (BRG_BINS * 0.5F), splat(0), splat(BRG_BINS - 1));
    return __builtin_convertvector(bin, ivec);
}

typedef union byte_counts {
    uvec parts[64 / sizeof(uvec)]; /* no count is large enough to carry into the next */
    uint8_t bins[64];
} byte_counts;

/* Each lane adds a row of the identity, since single increments of one bin wait for each other. */
INLINE byte_counts count_lanes(const byte_counts *identity, const ivec *offsets, size_t lanes) {
    byte_counts sum = {0};
#pragma GCC unroll 4
    for (size_t lane = 0; lane < lanes; lane++) {
        const byte_counts *row = (const byte_counts *)((const char *)identity + (*offsets)[lane]);
        for (size_t k = 0; k < sizeof sum / sizeof(uvec); k++) {
            sum.parts[k] += row->parts[k];
        }
    }
    return sum;
}

static void add_counts(const float *values, const float *middles, const float *deviations,
                       size_t count, size_t lanes, uint32_t weight, uint32_t *counts) {
    enum { GROUP = 16 };
    byte_counts identity[BRG_BINS] = {0};
    for (size_t bin = 0; bin < BRG_BINS; bin++) {
        identity[bin].bins[bin] = 1;
    }
    for (size_t start = 0; start < count; start += GROUP) {
        const size_t sites = brg_min(GROUP, count - start);
        ivec offsets[GROUP];
        byte_counts sums[GROUP];
        for (size_t i = 0; i < sites; i++) {
            const vec x = ((const vec *)values)[start + i] - middles[start + i];
            offsets[i] = bins_of(x, deviations[start + i]) * (int32_t)sizeof *identity;
        }
        for (size_t i = 0; i < sites; i++) {
            prefetch_vectors(
                (const vec *)(counts + brg_min(start + GROUP + i, count - 1) * BRG_BINS),
                BRG_BINS / BRG_WIDTH);
            sums[i] = count_lanes(identity, &offsets[i], lanes);
        }
        for (size_t i = 0; i < sites; i++) {
#pragma omp simd simdlen(BRG_WIDTH)
            for (size_t bin = 0; bin < BRG_BINS; bin++) {
                counts[(start + i) * BRG_BINS + bin] += weight * sums[i].bins[bin];
            }
        }
    }
}

static void add_squares(const float *values, size_t count, double *totals) {
    vec sum = {0};
    for (size_t i = 0; i < count; i++) {
        sum += ((const vec *)values)[i] * ((const vec *)values)[i];
    }
    add_lanes(totals, sum);
}

static void blend(const float *values, size_t count, float share, float *means) {
    vec *mean = (vec *)means;
    for (size_t i = 0; i < count; i++) {
        mean[i] += share * (((const vec *)values)[i] - mean[i]);
    }
}

BRG_DEFINE_KERNELS(brg_moment_kernels) = {add_moments, add_groups, add_counts, add_squares, blend};
