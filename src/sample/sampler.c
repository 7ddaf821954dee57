/* The fixed rule that picks a sampler. */
#include "sample/gibbs.h"

/* Of the prior's hold on a pixel to the data's. Beyond it whole regions move as one, and moves of
 * blocks repay the column sampler's higher cost. */
static const double STIFFEST_FOR_TILES = 1000;

bool brg_can_sample(const brg_model *model) {
    return model->op->column && model->prior.transform->column;
}

brg_status brg_sampler_new(brg_arena *arena, const brg_sampler_start *start,
                           brg_sampler **sampler) {
    const brg_model *model = start->model;
    brg_strengths strengths;
    BRG_TRY(brg_find_strengths(model, &strengths));
    const double from_data = model->noise.precision * strengths.diagonal;
    const bool stiff = !start->pixels_only && brg_prior_on_differences(&model->prior) &&
                       from_data > 0 &&
                       model->lambda * model->lambda > STIFFEST_FOR_TILES * from_data;
    const bool tiles = model->op->convolution && brg_prior_is_local(&model->prior) && !stiff;
    return (tiles ? brg_tile_gibbs_new : brg_column_gibbs_new)(arena, start, sampler);
}
