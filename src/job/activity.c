#include "job/activity.h"

#include "hierarchy/activity.h"
#include "hierarchy/sensors.h"
#include "job/modes.h"
#include "job/positions.h"

#include <math.h>
#include <string.h>

/* A look at every chain costs several sweeps of the samplers for images. */
enum { SWEEPS_PER_LOOK = 8 };

typedef struct watch {
    const brg_job *job;
    brg_activity activity; /* its model is NULL unless the prior is hierarchical */
    double *peak_counts;   /* NULL without positions */
    double *image;
    size_t steps, stride;
} watch;

static void restart(void *context) {
    watch *w = context;
    w->steps = 0;
    if (w->activity.model) {
        brg_activity_restart(&w->activity);
    }
    if (w->peak_counts) {
        memset(w->peak_counts, 0, brg_source_count(w->job) * sizeof *w->peak_counts);
    }
}

static brg_status record(void *context, const brg_chains *chains) {
    watch *w = context;
    if (w->steps++ % w->stride != 0) {
        return BRG_OK;
    }
    const size_t unknowns = brg_grid_count(chains->grid);
    for (size_t chain = 0; chain < chains->count; chain++) {
        brg_chains_image(chains, chain, 0, unknowns, w->image);
        BRG_TRY(w->activity.model ? brg_activity_add(&w->activity, chain, w->image) : BRG_OK);
        if (w->peak_counts) {
            w->peak_counts[brg_peak_source(w->job, w->image, unknowns)]++;
        }
    }
    w->activity.rounds++;
    return BRG_OK;
}

static double reached(void *context) {
    const watch *w = context;
    return w->activity.model ? brg_activity_reached(&w->activity) : INFINITY;
}

static void visit(void *context, brg_state *state) {
    watch *w = context;
    BRG_VISIT(state, "activity/steps", &w->steps, 1);
    BRG_VISIT(state, "activity/rounds", &w->activity.rounds, 1);
    BRG_VISIT(state, "activity/counts", w->activity.counts,
              w->activity.groups * w->activity.chains);
    BRG_VISIT(state, "activity/peaks", w->peak_counts,
              w->peak_counts ? brg_source_count(w->job) : 0);
}

brg_status brg_watch_activity(brg_call *call, const brg_problem *problem, const brg_chains *chains,
                              brg_watcher *watcher) {
    const brg_model *model = &problem->model;
    const bool placed = call->job->values[BRG_OPT_POSITIONS].given;
    if (!model->prior.knees && !placed) {
        return BRG_OK;
    }
    watch *w = BRG_NEW(&call->arena, watch, 1);
    if (!w) {
        return BRG_OUT_OF_MEMORY(&call->arena);
    }
    w->job = call->job;
    w->stride = placed || brg_has_few_sensors(model) ? 1 : SWEEPS_PER_LOOK;
    w->image = BRG_NEW(&call->arena, double, brg_grid_count(chains->grid));
    w->peak_counts = placed ? BRG_NEW(&call->arena, double, brg_source_count(call->job)) : NULL;
    *watcher = (brg_watcher){w, restart, record, reached, visit};
    return model->prior.knees ? brg_activity_init(&w->activity, &call->arena, model, chains->count)
                              : brg_arena_status(&call->arena);
}

brg_status brg_report_activity(brg_call *call, const brg_problem *problem,
                               const brg_watcher *watcher) {
    const watch *w = watcher->context;
    if (w && w->activity.model) {
        const brg_activity *activity = &w->activity;
        brg_call_summarise(call, json_pack("{s:o}", "ess_activity",
                                           brg_json_number(brg_activity_reached(activity))));
        for (size_t group = 0; group < activity->groups; group++) {
            activity->scratch[group] = brg_activity_probability(activity, group);
        }
        BRG_TRY(brg_add_group_values(call, "active", problem, activity->scratch));
    }
    return w && w->peak_counts ? brg_locate_draws(call, w->peak_counts) : BRG_OK;
}
