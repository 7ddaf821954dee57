/* Streaming statistics of the reported pixels and of their averages over blocks of side 8. */
#ifndef BRG_SUMMARIZE_MONITOR_H
#define BRG_SUMMARIZE_MONITOR_H

#include "core/run.h"
#include "summarize/chains.h"
#include "summarize/tally.h"

#include <stdint.h>

/* Read the fields, but change them only through the functions below. Quantities are the frame's
 * pixels, then the blocks; all values are in the chains' units and measured from `middles`. */
typedef struct brg_monitor {
    const brg_chains *chains;
    brg_run *run;
    size_t pixels, quantities;
    brg_batches batches;
    size_t open_length; /* of the batch in progress */
    float *middles, *deviations;
    uint32_t *histograms;    /* [pixel][bin] */
    brg_estimate *estimates; /* as of the latest finished batch */

    brg_arena *sums; /* holds the next three */
    brg_tally *tallies;
    float *open_sums;    /* [bundle][quantity][x or x^2][lane] */
    float *chain_totals; /* [quantity][chain][x or x^2] */
    brg_grid blocks;
    size_t strip_cols;
    uint32_t histogram_weight;
} brg_monitor;

/* Float32 sums lose accuracy in longer batches. */
enum { BRG_LONGEST_BATCH = 1 << 15 };

brg_status brg_monitor_init(brg_monitor *monitor, brg_arena *arena, brg_run *run,
                            const brg_chains *chains);

/* Adds the chains' present state to the open batch, and with this weight to the histograms. */
void brg_monitor_record(brg_monitor *monitor, uint32_t histogram_weight);

/* Closes the open batch, if it has any draws, and updates the estimates. */
void brg_monitor_close_batch(brg_monitor *monitor);

/* Forgets all draws, but first fits the middles and the histograms' ranges to them. */
void brg_monitor_restart(brg_monitor *monitor);

/* Frees what only further draws would need, to make room for the results. */
void brg_monitor_finish(brg_monitor *monitor);

/* Adds each chain's sum of squared offsets over the frame to totals[chain], which has room for the
 * spare lanes too. */
void brg_monitor_add_spread(const brg_monitor *monitor, double *totals);

void brg_monitor_visit(brg_monitor *monitor, const char *name, brg_state *state);

#endif
