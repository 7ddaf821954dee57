/* The columns that are kept from sweep to sweep. */
#ifndef BRG_SAMPLE_COLUMN_STORE_H
#define BRG_SAMPLE_COLUMN_STORE_H

#include "sample/columns.h"

/* Room for the columns of some stages. */
typedef struct brg_column_store brg_column_store;

/* Keeps as many of the data's columns as the start has memory for. Which it keeps has no effect on
 * the draws. The stages and the builders must outlive it. */
brg_status brg_column_store_new(brg_arena *arena, const brg_stage *stages, size_t count,
                                const brg_column_builder *data, const brg_column_builder *prior,
                                const brg_sampler_start *start, brg_column_store **store);

/* Completes the stages' moves, unless it already has. */
void brg_column_store_fill(brg_column_store *store, brg_run *run);

#endif
