/* Four sums run side by side, which hides the latency of each addition. */
#include "kernels/matrix.h"

#include <string.h>

static void sparse_dots(const brg_lines *lines, size_t first, size_t count, const double *x,
                        double *out) {
    const uint32_t *at = lines->indices;
    const double *values = lines->values;
    for (size_t line = 0; line < count; line++) {
        const size_t end = lines->starts[first + line + 1];
        size_t i = lines->starts[first + line];
        double a = 0, b = 0, c = 0, d = 0;
        for (; i + 4 <= end; i += 4) {
            a += values[i] * x[at[i]];
            b += values[i + 1] * x[at[i + 1]];
            c += values[i + 2] * x[at[i + 2]];
            d += values[i + 3] * x[at[i + 3]];
        }
        for (; i < end; i++) {
            a += values[i] * x[at[i]];
        }
        out[line] = (a + b) + (c + d);
    }
}

static void dense_dots(const double *lines, size_t length, size_t count, const double *x,
                       double *out) {
    const size_t part = length / 4;
    for (size_t line = 0; line < count; line++, lines += length) {
        double a = 0, b = 0, c = 0, d = 0;
#pragma omp simd reduction(+ : a, b, c, d)
        for (size_t i = 0; i < part; i++) {
            a += lines[i] * x[i];
            b += lines[part + i] * x[part + i];
            c += lines[2 * part + i] * x[2 * part + i];
            d += lines[3 * part + i] * x[3 * part + i];
        }
        for (size_t i = 4 * part; i < length; i++) {
            a += lines[i] * x[i];
        }
        out[line] = (a + b) + (c + d);
    }
}

static void dense_sums(const double *lines, size_t stride, size_t count, size_t length,
                       const double *x, double *out) {
    memset(out, 0, length * sizeof *out);
    size_t line = 0;
    for (; line + 4 <= count; line += 4) {
        const double *at = lines + line * stride;
        const double a = x[line], b = x[line + 1], c = x[line + 2], d = x[line + 3];
#pragma omp simd
        for (size_t i = 0; i < length; i++) {
            out[i] +=
                a * at[i] + b * at[stride + i] + c * at[2 * stride + i] + d * at[3 * stride + i];
        }
    }
    for (; line < count; line++) {
#pragma omp simd
        for (size_t i = 0; i < length; i++) {
            out[i] += x[line] * lines[line * stride + i];
        }
    }
}

BRG_DEFINE_KERNELS(brg_matrix_kernels) = {sparse_dots, dense_dots, dense_sums};
