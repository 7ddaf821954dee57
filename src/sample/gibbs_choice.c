/* The fixed rule that picks a form of Gibbs sampling. */
#include "sample/blur_mixing.h"
#include "sample/ripples.h"
#include "sample/split.h"

#include <math.h>

/* The prior's rate over the data's. Beyond it whole regions move as one, and coarse moves repay the
 * column sampler's higher cost; the two break even there for signals and images, blurred or not. */
static const double STIFFEST_FOR_TILES = 15;

/* Beyond this many entries in a blur's column, methods that use FFTs always win. */
static const double LONGEST_COLUMN = 4000;

const char *brg_gibbs_obstacle(const brg_model *model, brg_method method) {
    const brg_operator *op = model->op;
    if (model->prior.whole) {
        return "it needs a prior that is a sum over coefficients";
    }
    if (method == BRG_METHOD_SPLIT || (method == BRG_METHOD_AUTO && !op->column)) {
        return model->noise.background ? "it needs Gaussian noise" : NULL;
    }
    if (!op->column) {
        return "it needs the operator's columns";
    }
    if (method == BRG_METHOD_AUTO && model->noise.background && op->convolution &&
        (double)op->column_capacity > LONGEST_COLUMN) {
        return "the columns are too long";
    }
    return NULL;
}

/* How far a kernel of one plane is from its largest tap's column times that tap's row, over that
 * tap. */
static double irregularity(const brg_convolution *c) {
    const size_t cols = c->x.taps;
    size_t peak = 0;
    for (size_t i = 0; i < brg_tap_count(c); i++) {
        peak = fabs(c->kernel[i]) > fabs(c->kernel[peak]) ? i : peak;
    }
    double furthest = 0;
    for (size_t i = 0; i < brg_tap_count(c); i++) {
        const double product =
            c->kernel[i - i % cols + peak % cols] * c->kernel[peak - peak % cols + i % cols];
        furthest = fmax(furthest, fabs(c->kernel[i] - product / c->kernel[peak]));
    }
    return furthest / fabs(c->kernel[peak]);
}

/* Costs are per pixel and sweep, in units of a sweep of denoising, as bench/gibbs.py finds them. */
static double tile_cost(const brg_convolution *c, const brg_strengths *strengths) {
    return irregularity(c) <= 1e-7 ? 1 + (double)(c->y.taps + c->x.taps) / 60
                                   : fmax(1, strengths->entries / 45);
}

static double column_cost(const brg_strengths *strengths) {
    return 4 + strengths->entries / 40;
}

/* Groups of pixels have no lines, and their links vary too little to damp over-relaxed moves. If
 * the blurred data are far sharper than the prior, the variances would take thousands of sweeps. */
static bool has_loose_groups(const brg_model *model, const brg_strengths *strengths) {
    const brg_prior *prior = &model->prior;
    const double spread = sqrt((double)prior->group_size) / brg_prior_rate(model, strengths);
    return brg_prior_groups_pixels(prior) && prior->group_size > 1 && prior->outer == 1 &&
           brg_prior_has_precisions(prior) && !brg_model_bounded(model) && strengths->entries > 1 &&
           spread * brg_data_rate(model, strengths) > 10;
}

/* Under a prior on pixels the bright ones have weak links, and need twice the products. */
static bool splitting_pays(const brg_model *model, const brg_strengths *strengths, bool tiles) {
    /* A wavelet's blurred column is long, whatever the PSF. */
    if ((brg_suits_basis_split(model) || has_loose_groups(model, strengths)) &&
        !model->prior.knees && model->noise.observed > 0) {
        return true;
    }
    const double direct =
        tiles ? tile_cost(model->op->convolution, strengths) : column_cost(strengths);
    const bool quick = brg_prior_is_local(&model->prior) && model->prior.outer == 1;
    const double product = (quick ? 2 : 8) * (brg_prior_on_pixels(&model->prior) ? 2 : 1);
    return product * fmax(1, brg_split_leaps(model, strengths, 1) / 4) < direct;
}

/* Pixel sweeps give about twice the ESS of means in the course of reaching the same goal, since
 * they are over-relaxed in a fixed order. Under l1 on pixels they are not, and take twice as long.
 */
static double favour_for_pixels(const brg_prior *prior) {
    return brg_prior_on_pixels(prior) && prior->potential.power == 1 ? 0.5 : 2;
}

static double sweeps_needed(double correlation_time) {
    return 20 + 35 * correlation_time;
}

/* An unknown boundary hides patterns that the spectrum does not show. They are what is slow if the
 * PSF hides little itself, and if it is irregular they lie within no line. Sweeps then go as the
 * square of this ratio, and leaps as the ratio. Otherwise it is 0. */
static double stiffness_at_edge(const brg_model *model, const brg_strengths *strengths,
                                brg_blur_mixing mixing) {
    const brg_convolution *blur = model->op->convolution;
    const double ratio = brg_data_rate(model, strengths) / brg_prior_rate(model, strengths);
    return blur->boundary == BRG_BOUNDARY_UNKNOWN && irregularity(blur) > 0.25 &&
                   4 * sweeps_needed(mixing.by_pixels) < ratio * ratio
               ? ratio
               : 0;
}

/* Between pixels, lines and splitting: by the cost of a whole run, in the same units. Bounds rule
 * out lines, and take about half of splitting's gain. */
static brg_gibbs_form *choose_by_mixing(const brg_sampler_start *start,
                                        const brg_strengths *strengths, brg_blur_mixing mixing) {
    const brg_model *model = start->model;
    const brg_convolution *blur = model->op->convolution;
    const double sweep = tile_cost(blur, strengths);
    const double factoring = (pow((double)blur->x.taps, 2) + pow((double)blur->y.taps, 2)) / 200;
    const double lines = (1.3 * sweep + factoring) * sweeps_needed(mixing.by_lines);
    const double pixels = sweep * sweeps_needed(mixing.by_pixels);
    const bool bounded = brg_model_bounded(model);
    const double product =
        start->method != BRG_METHOD_AUTO
            ? INFINITY
            : 1.4 * (brg_prior_on_pixels(&model->prior) ? 2 : 1) * (bounded ? 2 : 1);
    const double leaps = 35 * brg_split_leaps(model, strengths, 1) * sqrt(mixing.by_pixels);
    const double edge = stiffness_at_edge(model, strengths, mixing);
    if (!bounded && edge == 0 &&
        lines < fmin(pixels / favour_for_pixels(&model->prior), product * leaps)) {
        return brg_line_gibbs_new;
    }
    return product * fmax(leaps, 65 * edge) < fmax(pixels, sweep * edge * edge)
               ? brg_split_gibbs_new
               : brg_tile_gibbs_new;
}

static bool is_stiff(const brg_sampler_start *start, const brg_strengths *strengths) {
    const brg_model *model = start->model;
    const double stiffness = brg_prior_rate(model, strengths) / brg_data_rate(model, strengths);
    return start->moves == BRG_MOVES_ALL && brg_prior_on_differences(&model->prior) &&
           stiffness > STIFFEST_FOR_TILES && strengths->entries <= LONGEST_COLUMN;
}

static brg_gibbs_form *choose_by_sweep(const brg_sampler_start *start,
                                       const brg_strengths *strengths, bool stiff) {
    const brg_model *model = start->model;
    const bool tiles = brg_suits_tiles(model) && !stiff;
    if (start->method == BRG_METHOD_SPLIT || !model->op->column ||
        (start->method == BRG_METHOD_AUTO && model->op->normal) ||
        (start->method == BRG_METHOD_AUTO && model->op->convolution && !model->noise.background &&
         !stiff && splitting_pays(model, strengths, tiles))) {
        return brg_suits_basis_split(model) ? brg_basis_split_new : brg_split_gibbs_new;
    }
    return tiles ? brg_tile_gibbs_new : brg_column_gibbs_new;
}

/* Against sweeps by tiles, in which fine patterns cross their room by diffusion. A PSF with a
 * single order of ripples hides patterns that they miss, such as a box's. */
static brg_status ripples_pay(const brg_sampler_start *start, const brg_strengths *strengths,
                              bool *pay) {
    brg_arena scratch = {0};
    brg_ripples ripples;
    const brg_status status = brg_find_ripples(&scratch, start, strengths, &ripples);
    brg_arena_free(&scratch);
    const double moves = 1 + (double)ripples.count / (double)brg_grid_count(ripples.grid);
    const double sweeps = 100 + 40 * ripples.stretch * ripples.stretch;
    *pay = ripples.count > 0 && brg_max(ripples.orders[0], ripples.orders[1]) > 1 &&
           70 * moves * column_cost(strengths) <
               sweeps * tile_cost(start->model->op->convolution, strengths);
    return status;
}

static brg_status choose(const brg_sampler_start *start, brg_gibbs_form **form) {
    const brg_model *model = start->model;
    brg_strengths strengths;
    BRG_TRY(brg_find_strengths(model, &strengths));
    const bool stiff = is_stiff(start, &strengths);
    const bool lines = !stiff && brg_suits_lines(model, start->method);
    *form = choose_by_sweep(start, &strengths, stiff);
    const bool tiles = *form == brg_tile_gibbs_new;
    bool ripples = false;
    BRG_TRY(tiles && !lines ? ripples_pay(start, &strengths, &ripples) : BRG_OK);
    const bool predictable =
        lines || (tiles && brg_model_bounded(model) && brg_prior_has_precisions(&model->prior));
    if (ripples) {
        *form = brg_column_gibbs_new;
    } else if (predictable && model->op->circulant && model->lambda > 0) {
        brg_blur_mixing mixing;
        BRG_TRY(brg_predict_mixing(model, &strengths, &mixing));
        *form = choose_by_mixing(start, &strengths, mixing);
    }
    return BRG_OK;
}

brg_status brg_gibbs_new(brg_arena *arena, const brg_sampler_start *start, brg_sampler **sampler) {
    brg_gibbs_form *form = NULL;
    BRG_TRY(choose(start, &form));
    return form(arena, start, sampler);
}
