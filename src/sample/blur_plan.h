/* Prepares a convolution for the Gibbs kernels. */
#ifndef BRG_SAMPLE_BLUR_PLAN_H
#define BRG_SAMPLE_BLUR_PLAN_H

#include "kernels/gibbs_blur.h"
#include "model/model.h"

/* `both_ways` pads the residual's columns too. */
brg_status brg_blur_plan_init(brg_blur_plan *plan, brg_arena *arena, const brg_model *model,
                              bool both_ways);

/* Exchanges the rows and columns of such a plan and of its convolution. The residual is the same.
 */
brg_status brg_blur_plan_turn(brg_blur_plan *plan, brg_convolution *blur, brg_arena *arena);

/* Where datum `index` lies in the padded residual. */
size_t brg_blur_plan_place(const brg_blur_plan *plan, const brg_convolution *blur, size_t index);

/* Of the pixels from `first` on, counted from there. */
brg_appearances brg_appearances_of(const brg_convolution_axis *axis, size_t first, size_t count);

#endif
