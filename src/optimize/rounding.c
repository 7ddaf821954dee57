#include "optimize/rounding.h"

#include "operators/vectors.h"
#include "optimize/single.h"

#include <float.h>

/* The tolerance, or failing that the gap, must be this many times the error. */
static const double TOLERANCE_MARGIN = 8;
static const double GAP_MARGIN = 100;

/* The metric's inverse magnifies the forces' rounding by up to its spread. */
static const double WIDEST_SPREAD = 1e7;

brg_jitter brg_find_jitter(const brg_descent *d, const double *image, double epsilon) {
    const double n = (double)brg_descent_unknowns(d);
    const double size = sqrt(brg_dot(d->run->pool, image, image, (size_t)n) / n);
    const double in_operator = d->split.model->op->single_precision ? FLT_EPSILON : epsilon;
    return (brg_jitter){in_operator * size * sqrt(2 * d->curvature / n),
                        epsilon * size * d->pull * n};
}

/* The prior's jitter vanishes on a flat image. */
double brg_least_gap(const brg_descent *d) {
    const double scale = brg_descent_scale(d);
    return 16 * DBL_EPSILON * fmax(fabs(d->report->objective) / scale, 1) +
           d->jitter.data * sqrt(fabs(d->report->objective - d->floor)) / scale;
}

double brg_single_error(const brg_descent *d, const double *image, double phi) {
    const brg_jitter jitter = brg_find_jitter(d, image, FLT_EPSILON);
    const double excess = isfinite(phi) ? fabs(phi - d->floor) : brg_descent_scale(d);
    return 4 * FLT_EPSILON * excess + jitter.prior +
           jitter.data * (sqrt(excess) + jitter.data * (double)brg_descent_unknowns(d));
}

bool brg_single_resolves(const brg_descent *d, double error) {
    return TOLERANCE_MARGIN * error <= d->tolerance * brg_descent_scale(d);
}

bool brg_single_serves(const brg_descent *d, double error) {
    const bool stuck = d->report->iterations > 3 * d->milestone.iterations + 200;
    return !stuck && d->split.single->spread < WIDEST_SPREAD &&
           (brg_single_resolves(d, error) ||
            GAP_MARGIN * error <= d->report->gap * brg_descent_scale(d));
}
