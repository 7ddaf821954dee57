#include "kernels/filter_bank.h"

#include "kernels/energy.h"

/* Takes `taps` columns from `from` on, and adds to the outputs unless these are the first. */
BRG_SPECIALISED void mix_some(const brg_filter_pair *filters, const double *const *inputs,
                              size_t from, size_t taps, double *restrict first,
                              double *restrict second, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        double a = from > 0 ? first[i] : 0;
        double b = from > 0 ? second[i] : 0;
#pragma GCC unroll 4
        for (size_t j = 0; j < taps; j++) {
            a += filters->rows[0][from + j] * inputs[from + j][i];
            b += filters->rows[1][from + j] * inputs[from + j][i];
        }
        first[i] = a;
        second[i] = b;
    }
}

static void mix(const brg_filter_pair *filters, const double *const *inputs, double *first,
                double *second, size_t count) {
    const size_t head = filters->taps % 4 ? 2 : 4;
    if (head == 2) {
        mix_some(filters, inputs, 0, 2, first, second, count);
    } else {
        mix_some(filters, inputs, 0, 4, first, second, count);
    }
    for (size_t from = head; from < filters->taps; from += 4) {
        mix_some(filters, inputs, from, 4, first, second, count);
    }
}

BRG_DEFINE_KERNELS(brg_filter_bank_kernels) = {mix};
