/* What linear maps cannot see. */
#ifndef BRG_MODEL_NULL_SPACE_H
#define BRG_MODEL_NULL_SPACE_H

#include "operators/eigenvalues.h"
#include "operators/operator.h"

/* How long to try to recover an image, and the share of the usual squared gain that ends the try.
 */
typedef struct brg_patience {
    int steps;
    double least_gain;
} brg_patience;

/* Takes from an image of values near 1 all that B sees, by conjugate gradients on |Bx|^2, where the
 * map is B'B. It is `recovered` if nothing is left, or if the run is told to stop. */
brg_status brg_remove_seen(brg_symmetric_map map, brg_run *run, brg_patience limit, double *image,
                           bool *recovered);

/* From the singular values of a small matrix. For a large one, from what it misses of a few random
 * images, which is an estimate if it misses many directions. */
brg_status brg_find_rank(const brg_operator *op, brg_run *run, size_t *rank);

#endif
