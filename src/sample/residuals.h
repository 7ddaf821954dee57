/* The data's side of the Gibbs sampler: each chain's residual, and the couplings within runs. */
#ifndef BRG_SAMPLE_RESIDUALS_H
#define BRG_SAMPLE_RESIDUALS_H

#include "kernels/gibbs_tile.h"
#include "model/model.h"
#include "sample/tiling.h"
#include "summarize/chains.h"

typedef struct brg_residuals brg_residuals;

/* For a model whose operator offers a convolution. The residuals are unset until refreshed.
 * `both_ways` pads them for runs along columns too. */
brg_status brg_residuals_new(brg_arena *arena, brg_run *run, const brg_model *model,
                             const brg_chains *chains, bool both_ways, brg_residuals **residuals);

const brg_blur_plan *brg_residuals_plan(const brg_residuals *residuals);
float *brg_residuals_of(const brg_residuals *residuals, size_t bundle);

/* Tiles of one colour share no datum. */
const brg_tiling *brg_residuals_tiling(const brg_residuals *residuals);

/* To the tile's top row. */
brg_blur_access brg_residuals_access(const brg_residuals *residuals, brg_tile tile, size_t bundle,
                                     size_t worker);
brg_bands brg_residuals_bands(const brg_residuals *residuals, brg_tile tile);

/* Row `line` of the data, counting through all planes, for a kernel of one tap. */
float *brg_residuals_row(const brg_residuals *residuals, size_t bundle, size_t line);

/* Recomputes them from the chains, which clears the rounding errors that updates have left. */
void brg_residuals_refresh(brg_residuals *residuals);

void brg_residuals_visit(const brg_residuals *residuals, brg_state *state);

/* Adds the weighted squared residuals of one of `parts` shares of the data, in the chains' units,
 * to each lane's total. */
void brg_residuals_add_misfit(const brg_residuals *residuals, size_t bundle, size_t part,
                              size_t parts, double *totals);

#endif
