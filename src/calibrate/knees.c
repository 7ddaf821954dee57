#include "calibrate/knees.h"

#include "core/select.h"
#include "model/strengths.h"
#include "operators/vectors.h"

#include <math.h>

/* Edges and wavelets want a sharper peak than sources do. */
static const double LENGTH_ELSEWHERE = 0.5;

/* Of the median group's squared columns: a group that the data hardly see counts as seen so well.
 */
static const double FAINTEST = 1e-2;

/* Adds the weighted square of each pixel's column to its group's. */
static brg_status measure_groups(const brg_model *model, brg_arena *scratch, double *squares) {
    const brg_operator *op = model->op;
    const brg_operator *transform = model->prior.transform;
    const size_t groups = brg_prior_groups(&model->prior);
    brg_entry *entries = BRG_NEW(scratch, brg_entry, op->column_capacity);
    double *sorted = BRG_NEW(scratch, double, groups);
    if (!sorted) {
        return BRG_OUT_OF_MEMORY(scratch);
    }
    brg_fill(squares, groups, 0);
    for (size_t pixel = 0; pixel < brg_grid_count(op->input); pixel++) {
        brg_entry place;
        transform->column(transform, pixel, &place);
        for (size_t k = op->column(op, pixel, entries); k-- > 0;) {
            squares[place.index % groups] +=
                model->noise.weights[entries[k].index] * entries[k].value * entries[k].value;
        }
    }
    size_t seen = 0;
    for (size_t i = 0; i < groups; i++) {
        sorted[seen] = squares[i];
        seen += squares[i] > 0;
    }
    const double least = seen > 0 ? FAINTEST * brg_percentile(sorted, seen, 0.5) : 1;
    for (size_t i = 0; i < groups; i++) {
        squares[i] = fmax(squares[i], least);
    }
    return BRG_OK;
}

/* beta is the p-th power of the length at which a group shows in the data as much as their noise.
 * Under a matrix that differs from group to group, which keeps deep sources in the running. */
brg_status brg_choose_knees(brg_model *model) {
    const brg_prior *prior = &model->prior;
    const brg_operator *op = model->op;
    const size_t groups = brg_prior_groups(prior);
    double *knees = (double *)prior->knees;
    brg_strengths strengths;
    BRG_TRY(brg_find_strengths(model, &strengths));
    double precision = model->noise.precision;
    if (op->column && !op->convolution && brg_prior_groups_pixels(prior)) {
        brg_arena scratch = {0};
        const brg_status status = measure_groups(model, &scratch, knees);
        brg_arena_free(&scratch);
        BRG_TRY(status);
        precision *= model->noise.background ? strengths.data_weight : 1;
        if (op->instant) { /* the same beta / alpha at any length */
            precision /= (double)op->input.cols * prior->recipe.alpha / BRG_ALPHA_ON_PIXELS;
        }
    } else {
        const double seen =
            brg_prior_groups_pixels(prior)
                ? (double)prior->group_size * strengths.square
                : pow(strengths.gain / (LENGTH_ELSEWHERE * strengths.prior_gain), 2);
        brg_fill(knees, groups, seen * strengths.data_weight);
    }
    for (size_t i = 0; i < groups; i++) {
        knees[i] = prior->recipe.divisor * pow(precision * knees[i], -prior->potential.power / 2);
    }
    return BRG_OK;
}
