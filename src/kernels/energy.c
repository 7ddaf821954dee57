#include "kernels/energy.h"

#include <math.h>

BRG_SPECIALISED double sum_gaussian(brg_gaussian_run run, double *values, bool differentiate) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < run.count; i++) {
        const double residual = values[i] - run.data[i];
        const double slope = run.precision * run.weights[i] * residual;
        if (differentiate) {
            values[i] = slope;
        }
        sum += slope * residual;
    }
    return sum / 2;
}

static double gaussian(brg_gaussian_run run, double *values, bool differentiate) {
    return differentiate ? sum_gaussian(run, values, true) : sum_gaussian(run, values, false);
}

BRG_SPECIALISED double sum_norms(brg_group_run run, size_t size, bool weighted, double *values,
                                 bool differentiate) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < run.count; i++) {
        double square = 0;
        for (size_t k = 0; k < size; k++) {
            square += values[i + k * run.stride] * values[i + k * run.stride];
        }
        const double norm = size > 1 ? sqrt(square) : fabs(values[i]);
        const double weight = weighted ? run.weights[i] : 1;
        const double scale = run.lambda * weight / (norm > 0 ? norm : 1);
        for (size_t k = 0; differentiate && k < size; k++) {
            values[i + k * run.stride] *= scale;
        }
        sum += weight * norm;
    }
    return run.lambda * sum;
}

static double norms(brg_group_run run, double *values, bool differentiate) {
    return differentiate ? BRG_BY_GROUP_KIND(sum_norms, run, values, true)
                         : BRG_BY_GROUP_KIND(sum_norms, run, values, false);
}

BRG_DEFINE_KERNELS(brg_energy_kernels) = {gaussian, norms};
