#include "kernels/energy.h"

#include <math.h>

static double gaussian(brg_gaussian_run run, double *values) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < run.count; i++) {
        const double residual = values[i] - run.data[i];
        values[i] = run.precision * run.weights[i] * residual;
        sum += values[i] * residual;
    }
    return sum / 2;
}

__attribute__((always_inline)) static inline double sized_norms(brg_group_run run, size_t size,
                                                                double *values) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < run.count; i++) {
        double square = 0;
        for (size_t k = 0; k < size; k++) {
            square += values[i + k * run.stride] * values[i + k * run.stride];
        }
        const double norm = sqrt(square);
        const double scale = run.lambda / (norm > 0 ? norm : 1);
        for (size_t k = 0; k < size; k++) {
            values[i + k * run.stride] *= scale;
        }
        sum += norm;
    }
    return run.lambda * sum;
}

static double norms(brg_group_run run, double *values) {
    return BRG_BY_GROUP_SIZE(sized_norms, run, values);
}

BRG_DEFINE_KERNELS(brg_energy_kernels) = {gaussian, norms};
