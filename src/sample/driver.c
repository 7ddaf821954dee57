#include "sample/driver.h"

#include "core/select.h"
#include "sample/stopping.h"
#include "state/keeper.h"

#include <math.h>
#include <string.h>

enum { STEPS_PER_PHI = 4, SELF_CHECK_RETRIES = 2 };

/* The histograms count in 32 bits. */
static const double MOST_DRAWS = 4e9;

/* A run this long whose slowest part has not yet given one effective draw per chain would need
 * millions of steps more. */
static const size_t STALLED_STEPS = 1 << 15;

/* Of the time left, so that a deadline still leaves some for sampling. */
static const double WARM_UP_SHARE = 0.5;

/* A step that ends this soon after a stop is finished, so that the checkpoint can hold it. */
static const double PATIENCE_SECONDS = 0.25;

static size_t chain_count(const brg_driver *d) {
    return d->sampler->chains.count;
}

static brg_status record_phi(brg_driver *d) {
    BRG_TRY(d->sampler->measure(d->sampler, d->energies));
    for (size_t chain = 0; chain < chain_count(d); chain++) {
        d->each_prior[chain] = d->model->lambda * d->energies[chain].prior;
        d->each_lane[chain] =
            brg_model_phi(d->model, d->energies[chain].misfit, d->energies[chain].prior);
        if (!isfinite(d->each_lane[chain])) {
            return BRG_FAIL(BRG_FAILED, "the sampler overflowed: sigma, lambda and the bounds are "
                                        "too far from the scale of the data");
        }
    }
    brg_series_add(&d->phi, d->each_lane);
    return BRG_OK;
}

/* Leaves each chain's squared distance from the centre in each_lane. */
static void measure_spread(brg_driver *d) {
    const brg_chains *chains = &d->sampler->chains;
    memset(d->each_lane, 0, chains->bundles * chains->width * sizeof *d->each_lane);
    brg_monitor_add_spread(&d->monitor, d->each_lane);
}

/* What is left of the start may bias the variances by a small part of their Monte Carlo error. On a
 * large image, sums over all pixels would show even that. */
static double allowed_bias(const brg_driver *d) {
    return 0.05 / sqrt(d->goal.ess);
}

/* Waits for phi, which follows the fast small scales, and for the distance from the centre, which
 * follows the slow large ones. Then it waits as long again, for the drift too slight to see. */
static brg_status warm_up(brg_driver *d) {
    const double now = brg_run_seconds(d->run);
    const double deadline = now + WARM_UP_SHARE * (d->run->deadline - now);
    brg_run_report(d->run, "warming up", NAN, NAN);
    for (bool stop = false; !stop && d->warm_up < brg_min(d->warm_up_end, STALLED_STEPS);) {
        const bool level = d->warm_up_end != SIZE_MAX;
        d->sampler->correlation_time = (double)d->warm_up / 4;
        d->sampler->large_scales_lag |= 2 * d->warm_up >= BRG_SETTLING_STEPS && !level;
        BRG_TRY(d->sampler->step(d->sampler, d->warm_up < BRG_SETTLING_STEPS ? BRG_PACE_SETTLE
                                                                             : BRG_PACE_SAMPLE));
        if (++d->warm_up % 2 == 0 && !level && !d->run->interrupted) {
            BRG_TRY(record_phi(d));
            measure_spread(d);
            brg_series_add(&d->spread, d->each_lane);
            if (brg_series_level(&d->phi, 0) && brg_series_level(&d->spread, allowed_bias(d))) {
                d->warm_up_end = 2 * d->warm_up;
            }
        }
        stop = brg_keep_or_stop(d->run, deadline);
    }
    d->stage = BRG_PILOTING;
    return BRG_OK;
}

/* Lets a sampler that has adopted the chains tune itself. Nothing is recorded meanwhile. */
static brg_status settle(brg_driver *d) {
    for (bool stop = false; !stop && d->unsettled > 0;) {
        d->sampler->frozen = false;
        BRG_TRY(d->sampler->step(d->sampler, BRG_PACE_SAMPLE));
        d->unsettled--;
        stop = brg_keep_or_stop(d->run, d->run->deadline);
    }
    d->sampler->frozen = true;
    return BRG_OK;
}

/* On a large image a few gradients are precise enough, and each costs half a step. */
static size_t steps_per_check(const brg_driver *d) {
    const size_t unknowns = brg_grid_count(d->sampler->chains.grid);
    return brg_max(2, brg_min(unknowns / 256, 16) * chain_count(d));
}

/* Turns everything so far into warm-up. */
static void restart(brg_driver *d) {
    brg_monitor *m = &d->monitor;
    d->warm_up += brg_steps_recorded(d);
    brg_monitor_restart(m);
    for (size_t i = 0; i < m->pixels; i++) {
        d->scratch[i] = m->deviations[i];
    }
    brg_self_check_restart(&d->check,
                           m->chains->scale * brg_percentile(d->scratch, m->pixels, 0.5));
    brg_series_clear(&d->phi);
    brg_draws_restart(&d->draws);
    brg_scalars_restart(&d->phi_draws);
    brg_loss_sums_restart(&d->losses);
    brg_survey_restart(&d->survey);
    brg_clipped_restart(&d->clipped);
    if (d->goal.watcher.context) {
        d->goal.watcher.restart(d->goal.watcher.context);
    }
    d->next_histogram = 0;
    d->next_check = steps_per_check(d) / 2;
    d->reached = 0;
    d->batch_length = BRG_LEAST_BATCH;
    d->sampling_began = brg_run_seconds(d->run);
    d->steps_by_then = 0;
}

/* A few more steps, to learn the range that each pixel's histogram should resolve. */
static brg_status pilot(brg_driver *d) {
    const size_t steps = brg_divide_up(brg_max(BRG_LEAST_GROUPS, d->warm_up / 2), chain_count(d));
    for (bool stop = false; !stop && d->monitor.open_length < brg_min(steps, BRG_LONGEST_BATCH);) {
        BRG_TRY(d->sampler->step(d->sampler, BRG_PACE_SAMPLE));
        brg_monitor_record(&d->monitor, 0);
        stop = brg_keep_or_stop(d->run, d->run->deadline);
    }
    restart(d);
    d->stage = BRG_SAMPLING;
    return BRG_OK;
}

/* Of every chain's present state, unless the run is interrupted. */
static brg_status record_gradients(brg_driver *d) {
    brg_loss_sums_begin_gradients(&d->losses);
    for (size_t chain = 0; chain < chain_count(d) && !brg_run_interrupted(d->run, 0); chain++) {
        BRG_TRY(brg_probe_chain(&d->probe, &d->sampler->chains, chain));
        brg_self_check_add(&d->check, chain, &d->probe);
        brg_loss_sums_add_gradient(&d->losses, chain, &d->probe);
    }
    return BRG_OK;
}

/* The costlier statistics skip more steps as the run grows, since a long run is a correlated one.
 */
static brg_status record(brg_driver *d) {
    const size_t step = brg_steps_recorded(d);
    uint32_t weight = 0;
    if (step >= d->next_histogram) {
        weight = 1 + (uint32_t)(brg_steps_per_draw(d) / 2);
        d->next_histogram = step + weight;
    }
    brg_monitor_record(&d->monitor, weight);
    brg_clipped_record(&d->clipped);
    brg_draws_record(&d->draws);
    if (d->goal.watcher.context) {
        BRG_TRY(d->goal.watcher.record(d->goal.watcher.context, &d->sampler->chains));
    }
    BRG_TRY(brg_survey_record(&d->survey, weight));
    if (step % STEPS_PER_PHI == 0) {
        BRG_TRY(record_phi(d));
        memcpy(d->phi_draws.latest, d->each_lane, chain_count(d) * sizeof *d->each_lane);
        brg_scalars_record(&d->phi_draws);
        brg_loss_sums_add_values(&d->losses, d->each_lane, d->each_prior);
    }
    /* A mean gradient needs as many draws as a mean does. */
    if (step >= d->next_check || (d->goal.questions.mean_gradient && weight > 0)) {
        d->next_check = step + steps_per_check(d);
        BRG_TRY(record_gradients(d));
    }
    return BRG_OK;
}

static void report_progress(const brg_driver *d) {
    const double total = d->monitor.batches.length * d->goal.ess / d->reached;
    const double steps = (double)brg_steps_recorded(d);
    const double fraction = fmin(steps / total, 0.99);
    const double seconds =
        (brg_run_seconds(d->run) - d->sampling_began) * steps / (steps - d->steps_by_then);
    if (isfinite(total)) {
        brg_run_report(d->run, "sampling", fraction, seconds * (1 - fraction) / fraction);
    } else {
        brg_run_report(d->run, "sampling", NAN, NAN);
    }
}

/* Results need two batches, whatever the deadline says. */
static brg_status run_batch(brg_driver *d) {
    for (bool stop = false; !stop && d->monitor.open_length < d->batch_length;) {
        BRG_TRY(d->sampler->step(d->sampler, BRG_PACE_SAMPLE));
        if (d->run->interrupted) {
            return BRG_OK;
        }
        BRG_TRY(record(d));
        d->sampler->correlation_time = fmax(d->sampler->correlation_time, brg_steps_per_draw(d));
        report_progress(d);
        stop = brg_keep_or_stop(d->run, d->run->deadline);
    }
    return BRG_OK;
}

static brg_status judge(brg_driver *d, bool ending) {
    if (ending && !brg_self_check_verdict(&d->check, 0).judged) {
        BRG_TRY(record_gradients(d));
    }
    d->verdict = brg_self_check_verdict(&d->check, allowed_bias(d));
    return BRG_OK;
}

static brg_status sample(brg_driver *d) {
    for (;;) {
        BRG_TRY(run_batch(d));
        if (brg_steps_recorded(d) == 0) {
            return BRG_OK;
        }
        brg_assess_run(d);
        d->has_results = d->monitor.batches.count >= 2;
        const bool enough = brg_has_enough_draws(d);
        d->stalled = brg_steps_recorded(d) >= STALLED_STEPS &&
                     d->reached < fmin((double)chain_count(d), d->goal.ess);
        const bool stopped =
            d->stalled || d->run->interrupted ||
            (d->has_results && brg_run_departed(d->run) && brg_run_should_stop(d->run)) ||
            (double)brg_draws_recorded(d) > MOST_DRAWS;
        BRG_TRY(judge(d, enough || stopped));
        /* An approximate sampler's bias is reported, and no longer run would cure it. */
        d->converged = enough && (d->verdict.passed || (!d->sampler->exact && d->verdict.judged));
        d->self_check_failed = !d->converged && enough && d->verdict.judged && !d->verdict.passed;
        /* A retry should at least double the warm-up, however few draws the goal needs. */
        const bool retry = d->self_check_failed && brg_steps_recorded(d) >= d->warm_up;
        if (d->converged || stopped || (retry && d->retries == SELF_CHECK_RETRIES)) {
            d->batch_length = 0; /* a resumed run comes straight back to this judgement */
            brg_keep(d->run, BRG_KEEP_END);
            return BRG_OK;
        }
        d->retries += retry;
        d->batch_length = brg_next_batch_length(d);
        if (retry || (d->has_results && brg_warm_up_was_short(d))) {
            restart(d);
            d->has_results = false;
        }
    }
}

static brg_status run_stages(brg_driver *d) {
    BRG_TRY(brg_driver_recall(d));
    d->sampling_began = brg_run_seconds(d->run);
    d->steps_by_then = (double)brg_steps_recorded(d);
    d->run->patience = d->run->keeper && !brg_run_departed(d->run) ? PATIENCE_SECONDS : 0;
    BRG_TRY(d->stage == BRG_WARMING_UP ? warm_up(d) : BRG_OK);
    if (d->stage == BRG_PILOTING && d->run->interrupted) {
        return BRG_OK;
    }
    BRG_TRY(settle(d));
    BRG_TRY(d->stage == BRG_PILOTING ? pilot(d) : BRG_OK);
    return sample(d);
}

brg_status brg_drive(brg_driver *d, brg_arena *arena, brg_run *run, brg_sampler *sampler,
                     const brg_model *model, brg_sampling_goal goal) {
    const brg_chains *chains = &sampler->chains;
    *d = (brg_driver){
        .sampler = sampler, .model = model, .run = run, .goal = goal, .warm_up_end = SIZE_MAX};
    d->goal.ess = fmax(goal.ess, (double)goal.keep);
    d->energies = BRG_NEW(arena, brg_energy, chains->count);
    d->each_lane = BRG_NEW(arena, double, (chains->bundles * chains->width));
    d->each_prior = BRG_NEW(arena, double, chains->count);
    d->scratch = BRG_NEW(arena, double, brg_chains_frame_count(chains));
    BRG_TRY(brg_monitor_init(&d->monitor, arena, run, chains));
    BRG_TRY(model->prior.knees ? brg_clipped_init(&d->clipped, arena, &d->monitor) : BRG_OK);
    BRG_TRY(brg_series_init(&d->phi, arena, chains->count));
    BRG_TRY(brg_draws_init(&d->draws, arena, chains, goal.keep));
    BRG_TRY(brg_self_check_init(&d->check, arena, run, model, chains));
    BRG_TRY(brg_probe_init(&d->probe, arena, run->pool, model));
    BRG_TRY(brg_scalars_init(&d->phi_draws, arena, 1, chains->count));
    BRG_TRY(brg_loss_sums_init(&d->losses, arena, run->pool, chains, goal.questions.mean_gradient));
    BRG_TRY(brg_survey_init(&d->survey, arena, run, chains, &goal.questions,
                            model->prior.transform->steps));
    BRG_TRY(brg_series_init(&d->spread, arena, chains->count));
    const brg_status status = run_stages(d);
    run->patience = 0;
    brg_keeper_leave(run);
    brg_monitor_finish(&d->monitor);
    return status;
}
