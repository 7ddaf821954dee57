#include "job/answers.h"

#include "job/guarantees.h"
#include "summarize/gamma.h"
#include "summarize/local.h"

#include <math.h>
#include <stdio.h>

/* The n-th root of the sublevel sets' volume is concave, which puts the rise below Gamma(n). */
double brg_credible_rise(const brg_model *model, double level) {
    return brg_gamma_quantile((double)brg_grid_count(model->op->input), level);
}

double brg_fitted_threshold(double mean, double variance, double rise, double level) {
    const double scale = variance / rise;
    const double shape = rise / scale;
    return scale > 0 && shape <= BRG_MAX_VALUES
               ? mean - rise + scale * brg_gamma_quantile(shape, level)
               : NAN;
}

/* Turns the prediction into residuals over their standard deviations. */
static void standardise(const brg_noise *noise, double *values, size_t count) {
    const double usual = sqrt(noise->precision);
    for (size_t i = 0; i < count; i++) {
        const double weight = noise->weights[i];
        double mean = values[i];
        double scale = usual;
        if (noise->background) {
            mean += noise->background[i];
            scale = mean > 0 ? usual / sqrt(mean) : 0;
        } else if (weight != 1) {
            scale *= sqrt(weight);
        }
        values[i] = weight > 0 ? scale * (noise->data[i] - mean) : NAN;
    }
}

static json_t *fit_of(const double *residual, brg_grid grid, size_t observed) {
    double squares = 0;
    double products = 0;
    double largest = 0;
    for (size_t start = 0; start < brg_grid_count(grid); start += grid.cols) {
        for (size_t i = start; i < start + grid.cols; i++) {
            const double r = residual[i];
            squares += isnan(r) ? 0 : r * r;
            products += i == start || isnan(r * residual[i - 1]) ? 0 : r * residual[i - 1];
            largest = fabs(r) > largest ? fabs(r) : largest;
        }
    }
    // clang-format off
    return json_pack("{s:I, s:o, s:o, s:o}",
        "observed", (json_int_t)observed,
        "mean_square", brg_json_number(squares / (double)observed),
        "correlation", brg_json_number(products / squares),
        "largest", brg_json_number(largest));
    // clang-format on
}

static brg_status add_residual(brg_call *call, const brg_problem *problem, const double *map) {
    const brg_model *model = &problem->model;
    const brg_geometry *geometry = &problem->geometry;
    const size_t count = brg_grid_count(model->op->output);
    double *output = BRG_NEW(&call->arena, double, count);
    double *residual = BRG_NEW(&call->arena, double, count);
    BRG_TRY(brg_arena_status(&call->arena));
    BRG_TRY(model->op->forward(model->op, map, output));
    standardise(&model->noise, output, count);
    brg_lattice_gather(geometry, output, residual);
    brg_call_summarise(
        call,
        json_pack("{s:o}", "fit", fit_of(residual, geometry->data.grid, model->noise.observed)));
    return brg_call_add_frame(call, "residual", &geometry->data, residual);
}

static brg_status add_local(brg_call *call, const brg_problem *problem, const double *map,
                            size_t side, double allowance) {
    const size_t pixels = brg_grid_count(problem->image.grid);
    double *limits = BRG_NEW(&call->arena, double, 2 * pixels);
    bool finished = false;
    BRG_TRY(brg_arena_status(&call->arena));
    BRG_TRY(brg_local_intervals(&problem->model, &call->run, map, side, allowance, limits,
                                limits + pixels, &finished));
    if (!finished) {
        brg_run_warn(&call->run, "the local intervals for blocks of side %zu were not finished",
                     side);
    }
    for (size_t upper = 0; finished && upper < 2; upper++) {
        char name[BRG_ARRAY_NAME_SIZE];
        snprintf(name, sizeof name, "local_%s_%zu", upper ? "upper" : "lower", side);
        BRG_TRY(brg_call_add_frame(call, name, &problem->image, limits + upper * pixels));
    }
    return BRG_OK;
}

brg_status brg_answer_from_map(brg_call *call, const brg_problem *problem, const double *map) {
    const brg_model *model = &problem->model;
    const json_t *objective = json_object_get(call->summary, "objective");
    const double rise = brg_credible_rise(model, brg_call_level(call));
    const bool holds = brg_model_is_log_concave(model) && json_is_number(objective);
    // clang-format off
    brg_call_summarise(call, json_pack("{s:f, s:o, s:o}",
        "level", brg_call_level(call),
        "hpd_bound", brg_json_number(holds ? json_number_value(objective) + rise : NAN),
        "guarantees", brg_guarantees(model)));
    // clang-format on
    BRG_TRY(add_residual(call, problem, map));
    const brg_block_sides local = brg_read_sides(&call->job->values[BRG_OPT_LOCAL]);
    for (size_t i = 0; i < local.count; i++) {
        BRG_TRY(add_local(call, problem, map, local.sides[i], rise));
    }
    return BRG_OK;
}

static json_t *per_unknown(const double losses[BRG_LOSS_KINDS], double unknowns) {
    // clang-format off
    return json_pack("{s:o, s:o, s:o, s:o}",
        "dual_map", brg_json_number(losses[BRG_DUAL_MAP] / unknowns),
        "dual_mean", brg_json_number(losses[BRG_DUAL_MEAN] / unknowns),
        "primal_map", brg_json_number(losses[BRG_PRIMAL_MAP] / unknowns),
        "primal_mean", brg_json_number(losses[BRG_PRIMAL_MEAN] / unknowns));
    // clang-format on
}

static json_t *with_errors(const brg_losses *losses, size_t function, double unknowns) {
    json_t *object = per_unknown(losses->values[function], unknowns);
    brg_json_set(&object, "errors", per_unknown(losses->errors[function], unknowns));
    return object;
}

void brg_summarise_losses(brg_call *call, const brg_model *model, const brg_losses *losses,
                          double threshold) {
    const double unknowns = (double)brg_grid_count(model->op->input);
    json_t *bregman = with_errors(losses, BRG_OF_PHI, unknowns);
    brg_json_set(&bregman, "prior", with_errors(losses, BRG_OF_PRIOR, unknowns));
    brg_json_set(&bregman, "bound", brg_json_number(brg_model_is_log_concave(model) ? 1 : NAN));
    brg_call_summarise(call, json_pack("{s:o, s:o, s:[]}", "bregman", bregman, "hpd_threshold",
                                       brg_json_number(threshold), "regions"));
}

brg_status brg_answer_from_integrals(brg_call *call, const brg_problem *problem,
                                     const brg_closed_form *e) {
    const brg_expectations_of expected[] = {{e->phi, e->phi - e->slope, e->lean},
                                            {e->prior, e->prior - e->prior_slope, e->prior_lean}};
    brg_probe probe;
    brg_losses losses;
    BRG_TRY(brg_probe_init(&probe, &call->arena, call->run.pool, &problem->model));
    BRG_TRY(brg_losses_exact(&probe, e->map, e->mean, expected, &losses));
    const double rise = losses.values[BRG_OF_PHI][BRG_DUAL_MAP];
    brg_summarise_losses(call, &problem->model, &losses,
                         brg_fitted_threshold(e->phi, e->phi_variance, rise, brg_call_level(call)));
    return BRG_OK;
}
