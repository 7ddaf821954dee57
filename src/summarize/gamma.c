#include "summarize/gamma.h"

#include <math.h>

/* The series' first term, which is also x times the density over the shape. */
static double first_term(double shape, double x) {
    int sign = 0;
    return exp(shape * log(x) - x - lgamma_r(shape + 1, &sign));
}

/* By its power series, which takes a few times the root of the shape in terms. */
static double probability_below(double shape, double x) {
    double sum = 1;
    double term = 1;
    for (long k = 1; term > 1e-17 * sum; k++) {
        term *= x / (shape + (double)k);
        sum += term;
    }
    return sum * first_term(shape, x);
}

/* Newton's method, with halving wherever that would leave the bracket. */
double brg_gamma_quantile(double shape, double probability) {
    double low = 0;
    double high = shape + 6 * sqrt(shape) + 16;
    double x = shape;
    for (int round = 0; round < 60; round++) {
        const double excess = probability_below(shape, x) - probability;
        const double next = x - excess * x / (shape * first_term(shape, x));
        if (fabs(next - x) <= 1e-6 * fmin(x, sqrt(shape))) {
            return next;
        }
        *(excess < 0 ? &low : &high) = x;
        x = next > low && next < high ? next : (low + high) / 2;
    }
    return x;
}
