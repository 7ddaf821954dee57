#include "kernels/linear.h"

#include <string.h>

static double dot(const double *x, const double *y, size_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += x[i] * y[i];
    }
    return sum;
}

static double squared_distance(const double *x, const double *y, size_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += (x[i] - y[i]) * (x[i] - y[i]);
    }
    return sum;
}

static void combine(double a, const double *x, double b, const double *y, double *out,
                    size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = a * x[i] + b * y[i];
    }
}

static void multiply(const double *h, double sign, double *z, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double re = z[2 * i];
        const double im = z[2 * i + 1];
        z[2 * i] = h[2 * i] * re - sign * h[2 * i + 1] * im;
        z[2 * i + 1] = h[2 * i] * im + sign * h[2 * i + 1] * re;
    }
}

static void add_divergence(const double *restrict x, double *restrict out, size_t count) {
    if (count < 2) {
        return;
    }
    out[0] -= x[0];
    for (size_t i = 1; i < count - 1; i++) {
        out[i] += x[i - 1] - x[i];
    }
    out[count - 1] += x[count - 2];
}

static void transpose(const double *from, size_t from_stride, double *to, size_t to_stride,
                      size_t rows, size_t cols) {
    for (size_t col = 0; col < cols; col++) {
        for (size_t row = 0; row < rows; row++) {
            memcpy(to + 2 * (col * to_stride + row), from + 2 * (row * from_stride + col),
                   2 * sizeof *to);
        }
    }
}

BRG_DEFINE_KERNELS(brg_linear_kernels) = {dot,      squared_distance, combine,
                                          multiply, add_divergence,   transpose};
