/* The columns of moves: what an operator makes of their atoms. */
#ifndef BRG_SAMPLE_COLUMNS_H
#define BRG_SAMPLE_COLUMNS_H

#include "sample/moves.h"

/* Computes columns on any worker. */
typedef struct brg_column_builder {
    const brg_operator *op;
    const float *factors; /* for each output, or NULL; those with 0 are left out */
    struct brg_column_scratch *scratch;
} brg_column_builder;

brg_status brg_column_builder_init(brg_column_builder *builder, brg_arena *arena, brg_run *run,
                                   const brg_operator *op, const float *factors);

/* The entries last until the worker's next call. */
const brg_entry *brg_build_column(const brg_column_builder *builder, size_t worker,
                                  const brg_atom *atom, uint32_t *count);

/* Completes the moves. The data's columns are stored up to a budget, those that cost most to
 * rebuild first; which of them are has no effect on the draws. */
brg_status brg_fill_columns(brg_move_plan *plan, brg_arena *arena, const brg_sampler_start *start,
                            const brg_column_builder *data, const brg_column_builder *prior);

#endif
