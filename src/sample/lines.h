/* Sweeps that draw whole rows, and in turn whole columns.
 *
 * What a blur hides from the data is mostly hidden by one of its axes alone, and so lies within a
 * row or a column. There a line moves as far as the prior allows, however small the noise. */
#ifndef BRG_SAMPLE_LINES_H
#define BRG_SAMPLE_LINES_H

#include "sample/gibbs.h"
#include "sample/residuals.h"

typedef struct brg_line_sweeps brg_line_sweeps;

/* The residuals are padded both ways. */
brg_status brg_lines_new(brg_arena *arena, const brg_gibbs *gibbs, const brg_residuals *residuals,
                         brg_line_sweeps **lines);

/* Along the axis whose turn it is. */
void brg_lines_sweep(brg_line_sweeps *lines);

#endif
