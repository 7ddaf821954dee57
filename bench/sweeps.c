/* Samplers without the command around them, on the model of a config.json. `coarse` finds what the
 * coarse moves gain, `cost` the nanoseconds of one update on one thread, and `statistics` those of
 * recording it. */
#include "core/select.h"
#include "job/problem.h"
#include "optimize/map.h"
#include "sample/driver.h"

#include <bregma/io.h>
#include <stdio.h>
#include <string.h>

/* Of the slowest 8 x 8 averages, by the spread of whole chains, set-up and warm-up included. */
static brg_status ess_per_second(const brg_sampler_start *start, double ess, double *rate) {
    brg_arena arena = {0};
    brg_sampler *sampler = NULL;
    brg_driver driver;
    const double began = brg_run_seconds(start->run);
    brg_status status = brg_sampler_new(&arena, start, &sampler);
    if (status == BRG_OK) {
        status = brg_drive(&driver, &arena, start->run, sampler, start->model,
                           (brg_sampling_goal){.ess = ess});
    }
    if (status == BRG_OK) {
        const double seconds = brg_run_seconds(start->run) - began;
        const double reached = driver.mixing.blocks.of_mean.from_chains;
        *rate = reached / seconds;
        printf("%s: %zu + %.0f sweeps, %.1f s, ESS %.0f\n",
               start->moves == BRG_MOVES_FINE ? "pixels only" : "coarse moves", driver.warm_up,
               driver.monitor.batches.length, seconds, reached);
    }
    brg_arena_free(&arena);
    return status;
}

static brg_status compare(brg_sampler_start start, double ess) {
    double with = 0;
    double without = 0;
    BRG_TRY(ess_per_second(&start, ess, &with));
    start.moves = BRG_MOVES_FINE;
    BRG_TRY(ess_per_second(&start, ess, &without));
    printf("the coarse moves give %.1f times the ESS per second\n", with / without);
    return BRG_OK;
}

/* The median of some sweeps after the chains have spread out. */
static brg_status time_updates(const brg_sampler_start *start, brg_arena *arena, bool recording) {
    enum { SETTLING = 20, TIMED = 15 };
    double seconds[SETTLING + TIMED];
    brg_sampler *sampler = NULL;
    BRG_TRY(brg_sampler_new(arena, start, &sampler));
    brg_monitor monitor;
    BRG_TRY(brg_monitor_init(&monitor, arena, start->run, &sampler->chains));
    for (size_t i = 0; i < SETTLING + TIMED; i++) {
        double began = brg_run_seconds(start->run);
        BRG_TRY(sampler->step(sampler, i < SETTLING ? BRG_PACE_SETTLE : BRG_PACE_SAMPLE));
        if (recording) {
            began = brg_run_seconds(start->run);
            brg_monitor_record(&monitor, i >= SETTLING);
        }
        seconds[i] = brg_run_seconds(start->run) - began;
        if (recording && i + 1 == SETTLING) {
            brg_monitor_restart(&monitor);
        }
    }
    const double updates = (double)(start->chains * brg_grid_count(sampler->chains.grid));
    printf("%.3f\n", 1e9 * brg_percentile(seconds + SETTLING, TIMED, 0.5) / updates);
    return BRG_OK;
}

static brg_status measure(brg_job *job, const char *mode, const char *config, brg_arena *arena,
                          brg_run *run) {
    const bool cost = strcmp(mode, "coarse") != 0;
    brg_problem problem;
    brg_map_report report;
    BRG_TRY(brg_job_load_config(job, config, BRG_SAMPLE));
    BRG_TRY(brg_run_start(run, cost ? 1 : 0));
    BRG_TRY(brg_problem_init(&problem, job, arena, run));
    double *map = BRG_NEW(arena, double, brg_grid_count(problem.model.op->input));
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(brg_solve_map(&problem.model, run, "optimising", job->values[BRG_OPT_TOL].number, map,
                          &report));
    const brg_sampler_start start = {
        .model = &problem.model, .centre = map, .chains = 16, .run = run};
    return cost ? time_updates(&start, arena, strcmp(mode, "statistics") == 0)
                : compare(start, job->values[BRG_OPT_ESS].number);
}

int main(int count, char **arguments) {
    brg_job *job = brg_job_new();
    brg_arena arena = {0};
    brg_run run = {0};
    const brg_status status =
        job && count == 3
            ? measure(job, arguments[1], arguments[2], &arena, &run)
            : BRG_FAIL(BRG_INVALID, "usage: bench_sweeps cost|statistics|coarse CONFIG.json");
    if (status != BRG_OK) {
        fprintf(stderr, "%s\n", brg_last_error());
    }
    brg_arena_free(&arena);
    brg_run_finish(&run);
    brg_job_free(job);
    return status != BRG_OK;
}
