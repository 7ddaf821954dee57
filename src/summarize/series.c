#include "summarize/series.h"

#include "core/array.h"

#include <math.h>

typedef struct brg_series_slot slot;

brg_status brg_series_init(brg_series *series, brg_arena *arena, size_t chains) {
    *series = (brg_series){
        .chains = chains, .stride = 1, .slots = BRG_NEW(arena, slot, (chains * BRG_SERIES_SLOTS))};
    return brg_arena_status(arena);
}

void brg_series_clear(brg_series *series) {
    series->count = 0;
    series->stride = 1;
}

static void merge_pairs(brg_series *series) {
    for (size_t chain = 0; chain < series->chains; chain++) {
        slot *slots = series->slots + chain * BRG_SERIES_SLOTS;
        for (size_t i = 0; i < BRG_SERIES_SLOTS / 2; i++) {
            const slot *pair = slots + 2 * i;
            slots[i] =
                (slot){pair[0].first, pair[0].sum + pair[1].sum, pair[0].squares + pair[1].squares};
        }
    }
    series->stride *= 2;
}

void brg_series_add(brg_series *series, const double *each_chain) {
    if (series->count == 0) {
        series->origin = each_chain[0];
    } else if (brg_series_length(series) == BRG_SERIES_SLOTS) {
        merge_pairs(series);
    }
    for (size_t chain = 0; chain < series->chains; chain++) {
        slot *open = series->slots + chain * BRG_SERIES_SLOTS + brg_series_length(series);
        const double value = each_chain[chain] - series->origin;
        if (series->count % series->stride == 0) {
            *open = (slot){.first = each_chain[chain]};
        }
        open->sum += value;
        open->squares += value * value;
    }
    series->count++;
}

size_t brg_series_length(const brg_series *series) {
    return series->count / series->stride;
}

brg_average brg_series_average(const brg_series *series, size_t first, size_t end, size_t groups) {
    const size_t length = end - first;
    const size_t parts = brg_min(brg_divide_up(groups, series->chains), length);
    double sum = 0;
    double squares = 0;
    double group_squares = 0;
    for (size_t group = 0; group < series->chains * parts; group++) {
        const slot *slots = series->slots + group / parts * BRG_SERIES_SLOTS + first;
        const size_t from = length * (group % parts) / parts;
        const size_t to = length * (group % parts + 1) / parts;
        double group_sum = 0;
        for (size_t i = from; i < to; i++) {
            group_sum += slots[i].sum;
            squares += slots[i].squares;
        }
        sum += group_sum;
        group_squares += group_sum * group_sum / (double)((to - from) * series->stride);
    }
    const double count = (double)(series->chains * length * series->stride);
    const double freedom = (double)(series->chains * parts) - 1;
    const double mean = sum / count;
    const double between = fmax(group_squares / count - mean * mean, 0);
    return (brg_average){.mean = series->origin + mean,
                         .variance = fmax(squares / count - mean * mean, 0),
                         .error = freedom > 0 ? sqrt(between / freedom) : INFINITY};
}

bool brg_series_has_stuck_chain(const brg_series *series) {
    const size_t length = brg_series_length(series);
    for (size_t chain = 0; length > 1 && chain < series->chains; chain++) {
        const slot *slots = series->slots + chain * BRG_SERIES_SLOTS;
        size_t same = 1;
        while (same < length && slots[same].first == slots[0].first) {
            same++;
        }
        if (same == length) {
            return true;
        }
    }
    return false;
}

bool brg_series_level(const brg_series *series, double share) {
    const size_t end = brg_series_length(series);
    const size_t window = end / 6;
    if (window < 1 || window * series->chains < 8) {
        return false;
    }
    const brg_average latest = brg_series_average(series, end - window, end, 1);
    const brg_average before = brg_series_average(series, end - 2 * window, end - window, 1);
    return fabs(latest.mean - before.mean) <=
           fmax(0.5 * sqrt(latest.variance), share * latest.mean);
}

void brg_series_visit(brg_series *series, const char *name, brg_state *state) {
    const size_t outer = brg_state_enter(state, "%s", name);
    BRG_VISIT(state, "count", &series->count, 1);
    BRG_VISIT(state, "stride", &series->stride, 1);
    BRG_VISIT(state, "origin", &series->origin, 1);
    BRG_VISIT_DOUBLES(state, "slots", series->slots, series->chains * BRG_SERIES_SLOTS);
    brg_state_leave(state, outer);
}
