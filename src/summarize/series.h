/* One number per chain over time, in a fixed amount of memory. */
#ifndef BRG_SUMMARIZE_SERIES_H
#define BRG_SUMMARIZE_SERIES_H

#include "core/arena.h"
#include "state/state.h"

#include <stdbool.h>

enum { BRG_SERIES_SLOTS = 512 };

/* Each slot covers `stride` consecutive values; when the slots run out, pairs of them merge. */
typedef struct brg_series {
    size_t chains, count, stride;
    double origin; /* the first value, which the sums are measured from */
    struct brg_series_slot {
        double first, sum, squares;
    } * slots; /* [chain][slot] */
} brg_series;

brg_status brg_series_init(brg_series *series, brg_arena *arena, size_t chains);
void brg_series_clear(brg_series *series);
void brg_series_add(brg_series *series, const double *each_chain);

/* The slots that are full. Their `first` values are an evenly thinned trace. */
size_t brg_series_length(const brg_series *series);

typedef struct brg_average {
    double mean, variance;
    double error; /* of the mean; infinite if too few values are in */
} brg_average;

/* Over the slots from `first` to before `end`. The error comes from the spread between chains,
 * which are cut into parts until there are at least `groups`. */
brg_average brg_series_average(const brg_series *series, size_t first, size_t end, size_t groups);

/* Whether some chain has given the same value in every full slot, of which there are several. */
bool brg_series_has_stuck_chain(const brg_series *series);

/* Whether the latest values have stopped drifting, to within half of their standard deviation or
 * this share of their mean. */
bool brg_series_level(const brg_series *series, double share);

void brg_series_visit(brg_series *series, const char *name, brg_state *state);

#endif
