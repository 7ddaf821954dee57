/* What rounding hides of phi during a descent, and how long float32 will therefore do. */
#ifndef BRG_OPTIMIZE_ROUNDING_H
#define BRG_OPTIMIZE_ROUNDING_H

#include "optimize/descent.h"

/* Of pixels as large as the image's, which are rounded by this share. */
brg_jitter brg_find_jitter(const brg_descent *d, const double *image, double epsilon);

/* No gap below this can be told from zero. */
double brg_least_gap(const brg_descent *d);

/* How far from `phi` the true value at the image may lie, if float32 found it. */
double brg_single_error(const brg_descent *d, const double *image, double phi);

/* Whether an error that large leaves the tolerance to be judged. */
bool brg_single_resolves(const brg_descent *d, double error);

/* Whether it at least leaves the iterations gaining as they would in double precision. */
bool brg_single_serves(const brg_descent *d, double error);

#endif
