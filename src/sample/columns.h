/* The columns of moves: what an operator makes of their atoms. */
#ifndef BRG_SAMPLE_COLUMNS_H
#define BRG_SAMPLE_COLUMNS_H

#include "sample/moves.h"

/* Computes columns on any worker. */
typedef struct brg_column_builder {
    const brg_operator *op;
    const float *factors; /* for each output, or NULL; those with 0 are left out */
    struct brg_column_scratch *scratch;
    /* Optional, and set afterwards. */
    const double *slopes; /* for each pixel, of which a move's data_slope is made */
    size_t groups; /* if not 0, entries whose indices differ by multiples of it lie together */
} brg_column_builder;

brg_status brg_column_builder_init(brg_column_builder *builder, brg_arena *arena, brg_run *run,
                                   const brg_operator *op, const float *factors);

/* The entries last until the worker's next call. */
const brg_entry *brg_build_column(const brg_column_builder *builder, size_t worker,
                                  const brg_atom *atom, uint32_t *count);

#endif
