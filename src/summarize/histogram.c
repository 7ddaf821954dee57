#include "summarize/histogram.h"

#include <math.h>

/* From 0 to BRG_BINS. */
static double place_of(const brg_histogram *h, double value) {
    const double squeezed =
        isinf(value) ? copysign(1, value) : value / (fabs(value) + BRG_BIN_KNEE * h->deviation);
    return (squeezed + 1) * BRG_BINS / 2;
}

static double value_at(const brg_histogram *h, double place) {
    const double squeezed = 2 * place / BRG_BINS - 1;
    return BRG_BIN_KNEE * h->deviation * squeezed / (1 - fabs(squeezed) + 1e-9);
}

double brg_histogram_quantile(const brg_histogram *h, double probability) {
    double wanted = 0;
    for (int bin = 0; bin < BRG_BINS; bin++) {
        wanted += h->counts[bin];
    }
    wanted *= probability;
    int bin = 0;
    for (; bin < BRG_BINS - 1 && h->counts[bin] < wanted; bin++) {
        wanted -= h->counts[bin];
    }
    double fraction = wanted / h->counts[bin];
    const double first = place_of(h, h->lower);
    const double last = place_of(h, h->upper);
    if (first <= bin - 1 && bin + 2 <= last) {
        /* The density falls across a bin in a tail; taking it as flat would widen the interval. */
        const double slope = 0.5 * log((h->counts[bin + 1] + 0.1 * h->counts[bin]) /
                                       (h->counts[bin - 1] + 0.1 * h->counts[bin]));
        fraction = slope != 0 ? log1p(fraction * expm1(slope)) / slope : fraction;
    }
    const double start = fmax(bin, first);
    return value_at(h, start + fraction * (fmin(bin + 1, last) - start));
}
