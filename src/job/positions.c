#include "job/positions.h"

#include "core/json.h"
#include "job/views.h"

#include <math.h>
#include <stdio.h>

static const brg_array *positions_of(const brg_job *job) {
    return &job->values[BRG_OPT_POSITIONS].array;
}

static brg_status check_values(const brg_job *job) {
    const brg_array *positions = positions_of(job);
    const brg_label label = brg_job_label(job, BRG_OPT_POSITIONS);
    if (positions->rank != 2 || positions->shape[1] < 2 || positions->shape[1] > 3) {
        return BRG_FAIL(BRG_INVALID,
                        "%s has the shape %s, but needs a row of 2 or 3 coordinates for each "
                        "source%s",
                        label.text, brg_describe_shape(positions).text,
                        positions->shape[0] <= 3 ? "; is it transposed?" : "");
    }
    for (size_t i = 0; i < brg_array_count(positions); i++) {
        if (!(fabs(positions->values[i]) < 1e100)) {
            return BRG_FAIL(BRG_INVALID, "%s has %g at %s", label.text, positions->values[i],
                            brg_describe_place(positions, i).text);
        }
    }
    return BRG_OK;
}

brg_status brg_check_positions(const brg_job *job, const brg_problem *problem) {
    if (!job->values[BRG_OPT_POSITIONS].given) {
        return BRG_OK;
    }
    if (!job->values[BRG_OPT_MATRIX].given || job->values[BRG_OPT_SHAPE].given) {
        return BRG_FAIL(BRG_INVALID, "--positions needs a lead field: --matrix without --shape");
    }
    BRG_TRY(check_values(job));
    const brg_operator *op = problem->model.op;
    const size_t columns = brg_grid_count(brg_instant_of(op)->input);
    const size_t sources = brg_source_count(job);
    const brg_label label = brg_job_label(job, BRG_OPT_POSITIONS);
    if (columns % sources != 0) {
        return BRG_FAIL(BRG_INVALID, "%s has %zu sources, which cannot share the %zu columns of %s",
                        label.text, sources, columns, brg_job_label(job, BRG_OPT_MATRIX).text);
    }
    const brg_prior *prior = &problem->model.prior;
    const bool grouped = prior->knees || job->values[BRG_OPT_GROUP].given;
    if (grouped && !job->values[BRG_OPT_TRANSFORM].given && brg_prior_groups(prior) != sources) {
        return BRG_FAIL(BRG_INVALID, "%s has %zu sources for %zu columns, so it needs --group %zu",
                        label.text, sources, columns, columns / sources);
    }
    return BRG_OK;
}

static double length_of(const double *image, size_t source, size_t size) {
    double squares = 0;
    for (size_t i = source * size; i < (source + 1) * size; i++) {
        squares += image[i] * image[i];
    }
    return sqrt(squares);
}

size_t brg_peak_source(const brg_job *job, const double *image, size_t count) {
    const size_t sources = brg_source_count(job);
    size_t peak = 0;
    double longest = 0;
    for (size_t source = 0; source < sources; source++) {
        const double length = length_of(image, source, count / sources);
        peak = length > longest ? source : peak;
        longest = fmax(length, longest);
    }
    return peak;
}

static brg_status add_views(brg_call *call, const char *of) {
    const brg_array *array = brg_result_array(call->result, of);
    const size_t sources = brg_source_count(call->job);
    if (!array || brg_array_count(array) % sources != 0) {
        return BRG_OK;
    }
    double *lengths = BRG_NEW(&call->arena, double, sources);
    BRG_TRY(brg_arena_status(&call->arena));
    for (size_t source = 0; source < sources; source++) {
        lengths[source] = length_of(array->values, source, brg_array_count(array) / sources);
    }
    brg_array views;
    char name[BRG_ARRAY_NAME_SIZE];
    (void)snprintf(name, sizeof name, "views_%s", of);
    BRG_TRY(brg_draw_views(positions_of(call->job), lengths, &views));
    brg_result_adopt(call->result, name, &views);
    return BRG_OK;
}

brg_status brg_locate_map(brg_call *call, const brg_problem *problem, const double *map) {
    const brg_array *positions = positions_of(call->job);
    const size_t peak = brg_peak_source(call->job, map, brg_grid_count(problem->model.op->input));
    json_t *place = json_array();
    for (size_t k = 0; k < positions->shape[1]; k++) {
        brg_json_append(&place, json_real(positions->values[peak * positions->shape[1] + k]));
    }
    brg_call_summarise(
        call, json_pack("{s:{s:I, s:o}}", "peak", "source", (json_int_t)peak, "position", place));
    return add_views(call, "map");
}

/* The least distance from the peak within which the share `level` of the counts lies. */
static double credible_radius(const brg_array *positions, size_t peak, const double *counts,
                              double level) {
    const size_t sources = positions->shape[0];
    double radius = INFINITY;
    for (size_t edge = 0; edge < sources; edge++) {
        const double distance = brg_distance(positions, peak, edge);
        if (counts[edge] == 0 || distance >= radius) {
            continue;
        }
        double within = 0, total = 0;
        for (size_t source = 0; source < sources; source++) {
            within += brg_distance(positions, peak, source) <= distance ? counts[source] : 0;
            total += counts[source];
        }
        radius = within >= level * total ? distance : radius;
    }
    return radius;
}

brg_status brg_locate_draws(brg_call *call, const double *peak_counts) {
    json_t *peak = json_object_get(call->summary, "peak");
    const size_t source = (size_t)json_integer_value(json_object_get(peak, "source"));
    const double radius =
        credible_radius(positions_of(call->job), source, peak_counts, brg_call_level(call));
    if (json_object_set_new(peak, "radius", brg_json_number(radius)) != 0) {
        return BRG_NO_ROOM();
    }
    BRG_TRY(add_views(call, "mean"));
    BRG_TRY(add_views(call, "std"));
    return add_views(call, "active");
}
