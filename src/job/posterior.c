#include "job/posterior.h"

#include "core/select.h"
#include "job/activity.h"
#include "job/findings.h"
#include "job/measuring.h"
#include "job/memory.h"
#include "job/shares.h"

#include <math.h>

static brg_status add_marginals(brg_call *call, const brg_layout *layout, const brg_driver *driver,
                                double *median_ess) {
    static const char *const names[] = {"mean", "std", "lower", "upper", "ess"};
    enum { COUNT = sizeof names / sizeof *names };
    const size_t pixels = driver->monitor.pixels;
    double *all = BRG_NEW(&call->arena, double, (COUNT * pixels));
    BRG_TRY(brg_arena_status(&call->arena));
    const brg_marginals marginals = {all, all + pixels, all + 2 * pixels, all + 3 * pixels,
                                     all + 4 * pixels};
    brg_fill_marginals(&driver->monitor, &driver->mixing, brg_call_level(call), &marginals);
    for (size_t i = 0; i < COUNT; i++) {
        BRG_TRY(brg_call_add_frame(call, names[i], layout, all + i * pixels));
    }
    *median_ess = brg_percentile(marginals.ess, pixels, 0.5);
    return BRG_OK;
}

static brg_status add_trace(brg_call *call, const brg_series *phi) {
    const size_t length = brg_series_length(phi);
    brg_array trace;
    BRG_TRY(brg_array_new(&trace, 2, (size_t[]){phi->chains, length}));
    for (size_t i = 0; i < phi->chains * length; i++) {
        trace.values[i] = phi->slots[i / length * BRG_SERIES_SLOTS + i % length].first;
    }
    brg_result_adopt(call->result, "trace", &trace);
    return BRG_OK;
}

static brg_status add_draws(brg_call *call, const brg_layout *layout, const brg_draws *draws) {
    const size_t pixels = brg_grid_count(layout->grid);
    const size_t count = brg_draws_count(draws);
    if (count == 0) {
        return BRG_OK;
    }
    const brg_array each = brg_layout_shape(layout);
    double *image = BRG_NEW(&call->arena, double, pixels);
    brg_array array;
    BRG_TRY(brg_arena_status(&call->arena));
    BRG_TRY(brg_array_list_new(&array, count, &each));
    for (size_t i = 0; i < count; i++) {
        brg_draws_get(draws, i, image);
        brg_layout_from_grid(layout, layout->grid, brg_whole_volume(layout->grid), image,
                             array.values + i * pixels);
    }
    brg_result_adopt(call->result, "draws", &array);
    return BRG_OK;
}

static void explain_shortfall(brg_run *run, const brg_driver *driver) {
    const brg_verdict verdict = driver->verdict;
    if (driver->self_check_failed) {
        brg_run_warn(run,
                     "the self-check gave %.4f +- %.4f where the posterior gives 1: do not trust "
                     "the error bars",
                     verdict.value, verdict.error);
    } else if (driver->stalled) {
        brg_run_warn(run,
                     "the chains hardly move, so the error bars are too small: sigma or lambda is "
                     "extreme for these data, perhaps because of an outlier that should be masked");
    } else if (!driver->converged) {
        brg_run_warn(run,
                     "sampling stopped early: what mixes slowest has an effective sample size of "
                     "%.0f, not %.0f",
                     driver->reached, driver->goal.ess);
    }
}

static brg_status add_posterior(brg_call *call, const brg_layout *layout,
                                const brg_driver *driver) {
    const brg_batches *batches = &driver->monitor.batches;
    const brg_mixing *mixing = &driver->mixing;
    double median_ess = 0;
    BRG_TRY(add_marginals(call, layout, driver, &median_ess));
    BRG_TRY(add_trace(call, &driver->phi));
    BRG_TRY(add_draws(call, layout, &driver->draws));
    explain_shortfall(&call->run, driver);
    // clang-format off
    brg_call_summarise(call, json_pack(
        "{s:s, s:b, s:I, s:I, s:I, s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:{s:o, s:o, s:b}}",
        "sampler", driver->sampler->name,
        "exact", driver->sampler->exact,
        "seed", (json_int_t)call->job->values[BRG_OPT_SEED].number,
        "chains", (json_int_t)batches->chains,
        "warm_up_sweeps", (json_int_t)driver->warm_up,
        "sweeps", (json_int_t)batches->length,
        "ess_median", brg_json_number(median_ess),
        "ess_p05", brg_json_number(mixing->pixels.of_mean.best),
        "ess_variance_p05", brg_json_number(mixing->pixels.of_variance.best),
        "ess_blocks_p05", brg_json_number(mixing->blocks.of_mean.best),
        "ess_brightest", brg_json_number(mixing->brightest_ess),
        "ess_objective", brg_json_number(driver->phi_ess),
        "rhat_p95", brg_json_number(brg_rhat(batches, mixing->pixels.of_mean.from_chains)),
        "self_check",
            "value", brg_json_number(driver->verdict.value),
            "error", brg_json_number(driver->verdict.error),
            "passed", driver->verdict.passed));
    // clang-format on
    brg_call_summarise(call, json_pack("{s:f}", "requested_ess", driver->goal.ess));
    if (driver->sampler->describe) {
        brg_call_summarise(call, driver->sampler->describe(driver->sampler));
    }
    return BRG_OK;
}

brg_status brg_sample_posterior(brg_call *call, const brg_problem *problem, const double *map,
                                bool *converged) {
    const brg_value *options = call->job->values;
    BRG_TRY(brg_prepare_measure(call, problem, map));
    brg_sampling_goal goal = {.ess = options[BRG_OPT_ESS].number,
                              .keep = (size_t)options[BRG_OPT_KEEP].number,
                              .questions = call->questions};
    brg_sampler_start start = {.model = &problem->model,
                               .centre = map,
                               .chains = (size_t)options[BRG_OPT_CHAINS].number,
                               .seed = (uint64_t)options[BRG_OPT_SEED].number,
                               .run = &call->run,
                               .spare_bytes = brg_spare_memory(call, problem),
                               .method = (brg_method)options[BRG_OPT_SAMPLER].word};
    brg_sampler *sampler = NULL;
    brg_driver driver;
    brg_run_report(&call->run, "warming up", NAN, NAN);
    BRG_TRY(brg_recall_scale(&call->run, &start.scale));
    BRG_TRY(brg_shared_sampler_new(call, problem, start, &sampler));
    BRG_TRY(brg_watch_activity(call, problem, &sampler->chains, &goal.watcher));
    BRG_TRY(brg_drive(&driver, &call->arena, &call->run, sampler, start.model, goal));
    *converged = driver.converged;
    if (!driver.has_results) {
        return BRG_OK;
    }
    BRG_TRY(add_posterior(call, &problem->image, &driver));
    BRG_TRY(brg_report_activity(call, problem, &goal.watcher));
    return brg_answer_from_draws(call, problem, &driver);
}
