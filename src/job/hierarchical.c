#include "job/hierarchical.h"

#include "calibrate/knees.h"
#include "core/select.h"
#include "job/observations.h"
#include "job/transform.h"
#include "operators/vectors.h"

#include <math.h>

/* Edges and wavelets want heavier tails than sources do. */
static const double ALPHA_ELSEWHERE = 0.5;

/* Of a standard normal value. */
static const double MEDIAN_SQUARE = 0.455;

static brg_status read_betas(const brg_job *job, const brg_layout *unknowns, brg_arena *arena,
                             const brg_prior *prior, double *knees) {
    const brg_array *given = &job->values[BRG_OPT_BETA].array;
    const brg_label label = brg_job_label(job, BRG_OPT_BETA);
    const size_t groups = brg_prior_groups(prior);
    const brg_array shape = brg_layout_shape(unknowns);
    const brg_array image = brg_squeezed(&shape);
    const brg_array squeezed = brg_squeezed(given);
    const bool per_pixel = !prior->recipe.transform && groups == brg_grid_count(unknowns->grid);
    if (brg_array_count(given) != groups ||
        (per_pixel && squeezed.rank > 1 && !brg_array_same_shape(&squeezed, &image))) {
        return BRG_FAIL(BRG_INVALID,
                        "%s has the shape %s, but needs a value for each of the %zu %s%s",
                        label.text, brg_describe_shape(given).text, groups,
                        per_pixel ? "unknowns, whose shape is " : "groups",
                        per_pixel ? brg_describe_shape(&shape).text : "");
    }
    const uint32_t *places = per_pixel ? brg_flatten(unknowns, false, arena) : NULL;
    BRG_TRY(brg_arena_status(arena));
    const brg_option *option = &brg_options[BRG_OPT_BETA];
    for (size_t i = 0; i < groups; i++) {
        if (!(given->values[i] >= option->least && given->values[i] <= option->most)) {
            return BRG_FAIL(BRG_INVALID, "%s has %g at %s, but must be from %g to %g", label.text,
                            given->values[i], brg_describe_place(given, i).text, option->least,
                            option->most);
        }
        knees[places ? places[i] : i] = prior->recipe.divisor * given->values[i];
    }
    return BRG_OK;
}

/* For how many times a series' clutter lasts, judged by how little the data change. Filtered data
 * say the same so many times, and would outvote the hyperprior to turn clutter into sources. */
static brg_status count_repeats(const brg_job *job, const brg_model *model, brg_arena *arena,
                                double *repeats) {
    const brg_noise *noise = &model->noise;
    const size_t times = model->op->input.cols;
    double *steps = BRG_NEW(arena, double, noise->observed);
    BRG_TRY(brg_arena_status(arena));
    size_t count = 0;
    for (size_t i = 0; i < brg_grid_count(model->op->output); i++) {
        if (i % times > 0 && noise->weights[i] > 0) {
            steps[count++] = noise->weights[i] * pow(noise->data[i] - noise->data[i - 1], 2) / 2;
        }
    }
    /* One less the correlation of successive times. */
    const double change =
        brg_sigma_is_automatic(job)
            ? 0
            : noise->precision * brg_percentile(steps, count, 0.5) / MEDIAN_SQUARE;
    /* The noise's correlation time, squared: on measured MEG the clutter lasted far longer. */
    *repeats = round(fmin(pow(fmax(2 / change - 1, 1), 2), (double)times));
    return BRG_OK;
}

brg_status brg_read_hyperprior(const brg_job *job, const brg_layout *unknowns, brg_arena *arena,
                               brg_model *model) {
    const brg_value *alpha = &job->values[BRG_OPT_ALPHA];
    const brg_value *beta = &job->values[BRG_OPT_BETA];
    brg_prior *prior = &model->prior;
    double *knees = BRG_NEW(arena, double, brg_prior_groups(prior));
    if (!knees) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    double repeats = 1;
    BRG_TRY(model->op->instant ? count_repeats(job, model, arena, &repeats) : BRG_OK);
    prior->knees = knees;
    prior->recipe.alpha = alpha->given                     ? alpha->number
                          : brg_prior_groups_pixels(prior) ? BRG_ALPHA_ON_PIXELS * repeats
                                                           : ALPHA_ELSEWHERE;
    prior->recipe.divisor = job->values[BRG_OPT_P].given ? 1 : 2;
    model->lambda = prior->recipe.alpha + (double)prior->group_size / prior->potential.power;
    if (beta->form == BRG_FORM_ARRAY) {
        return read_betas(job, unknowns, arena, prior, knees);
    }
    brg_fill(knees, brg_prior_groups(prior),
             beta->given ? prior->recipe.divisor * beta->number : 1);
    return BRG_OK;
}
