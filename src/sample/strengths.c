#include "sample/strengths.h"

#include <math.h>

enum { PROBES = 256 };

static double typical_data_weight(const brg_model *model) {
    double sum = 0;
    for (size_t i = 0; i < brg_grid_count(model->op->output); i++) {
        const double weight = model->noise.weights[i];
        sum += weight > 0 && weight < 1 ? log(weight) : 0;
    }
    return sum < 0 ? exp(sum / (double)model->noise.observed) : 1;
}

brg_status brg_find_strengths(const brg_model *model, brg_strengths *strengths) {
    const brg_operator *op = model->op;
    const size_t pixels = brg_grid_count(op->input);
    brg_arena arena = {0};
    brg_entry *entries = BRG_NEW(&arena, brg_entry, op->column_capacity);
    BRG_TRY(brg_arena_status(&arena));
    brg_strengths sums = {0};
    double found = 0;
    /* A prime stride visits every pixel in the end, should nearly all columns be empty. */
    for (size_t probe = 0; probe < pixels && (probe < PROBES || found == 0); probe++) {
        const size_t count = op->column(op, probe * 2147483647U % pixels, entries);
        for (size_t k = 0; k < count; k++) {
            sums.gain += fabsf(entries[k].value);
        }
        sums.entries += (double)count;
        found += count > 0;
    }
    brg_arena_free(&arena);
    found = fmax(found, 1);
    *strengths = (brg_strengths){.gain = op->convolution || sums.gain == 0 ? 1 : sums.gain / found,
                                 .entries = sums.entries / found,
                                 .data_weight = typical_data_weight(model)};
    return BRG_OK;
}

double brg_lambda_unit(const brg_model *model, const brg_strengths *strengths) {
    return sqrt(model->noise.precision * strengths->data_weight) * strengths->gain /
           model->prior.mean_weight;
}
