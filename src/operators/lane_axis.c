#include "operators/lane_axis.h"

#include <math.h>

/* Returns the cost of a transform, or infinity if the length has other factors. */
static double factorise(brg_lane_axis *axis, size_t length) {
    static const uint8_t radices[] = {7, 5, 3, 4, 2};
    static const double costs[] = {1.9, 1.4, 0.9, 1, 0.8};
    double cost = 3; /* for loading, multiplying and storing */
    size_t rest = axis->length = length;
    axis->passes = 0;
    for (size_t i = 0; i < sizeof radices; i++) {
        for (; rest % radices[i] == 0; rest /= radices[i]) {
            axis->radices[axis->passes++] = radices[i];
            cost += costs[i];
        }
    }
    return rest == 1 ? cost * (double)length : INFINITY;
}

bool brg_suits_lanes(size_t length) {
    return isfinite(factorise(&(brg_lane_axis){0}, length));
}

size_t brg_lane_length(size_t least) {
    size_t best = least;
    double best_cost = INFINITY;
    for (size_t length = least; isinf(best_cost) || length < least + least / 12; length++) {
        const double cost = factorise(&(brg_lane_axis){0}, length);
        best = cost < best_cost ? length : best;
        best_cost = fmin(best_cost, cost);
    }
    return best;
}

brg_lane_axis brg_lane_axis_new(brg_arena *arena, size_t length) {
    brg_lane_axis axis = {0};
    factorise(&axis, length);
    float *roots = BRG_NEW(arena, float, 2 * length);
    uint32_t *places = BRG_NEW(arena, uint32_t, length);
    for (size_t k = 0; places && k < length; k++) {
        roots[2 * k] = (float)cos(2 * M_PI * (double)k / (double)length);
        roots[2 * k + 1] = (float)-sin(2 * M_PI * (double)k / (double)length);
        for (size_t pass = 0, rest = k, span = length; pass < axis.passes; pass++) {
            span /= axis.radices[pass];
            places[k] += (uint32_t)(rest % axis.radices[pass] * span);
            rest /= axis.radices[pass];
        }
    }
    axis.roots = roots;
    axis.places = places;
    return axis;
}
