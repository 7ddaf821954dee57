/* The forward model on its own: brg_apply, its adjoint, and brg_simulate. */
#include "core/random.h"
#include "job/call.h"
#include "job/observations.h"
#include "job/psf.h"

#include <math.h>
#include <string.h>

typedef struct image {
    brg_layout layout;
    double *values; /* on the layout's grid */
} image;

static brg_status check_finite(const brg_job *job) {
    const brg_array *data = &job->values[BRG_OPT_DATA].array;
    for (size_t i = 0; i < brg_array_count(data); i++) {
        if (!isfinite(data->values[i])) {
            return BRG_FAIL(BRG_INVALID, "%s has %g at %s, which a blur would spread",
                            brg_job_label(job, BRG_OPT_DATA).text, data->values[i],
                            brg_describe_place(data, i).text);
        }
    }
    return BRG_OK;
}

/* With no blur the axes need no meaning, so any array passes. */
static brg_status read_input(brg_call *call, image *input) {
    const brg_job *job = call->job;
    const brg_array *data = &job->values[BRG_OPT_DATA].array;
    if (job->custom.forward) {
        return BRG_FAIL(BRG_INVALID, "call your own operator directly to apply it");
    }
    const brg_status status = brg_layout_of_data(job, &input->layout);
    if (status != BRG_OK) {
        if (job->values[BRG_OPT_PSF].given || job->values[BRG_OPT_AXES].given) {
            return status;
        }
        input->layout = brg_layout_flat(data);
    }
    input->values = BRG_NEW(&call->arena, double, brg_array_count(data));
    BRG_TRY(brg_arena_status(&call->arena));
    brg_layout_to_grid(&input->layout, data->values, input->values);
    return BRG_OK;
}

static brg_status apply_blur(brg_call *call, bool adjoint, image *output) {
    const brg_job *job = call->job;
    const brg_boundary boundary = (brg_boundary)job->values[BRG_OPT_BOUNDARY].word;
    brg_kernel kernel;
    image input;
    BRG_TRY(read_input(call, &input));
    BRG_TRY(brg_read_psf(job, &input.layout, &call->arena, &call->run, &kernel));
    if (!job->values[BRG_OPT_PSF].given) {
        *output = input;
        return BRG_OK;
    }
    BRG_TRY(check_finite(job));
    brg_grid data = input.layout.grid;
    if (boundary != BRG_BOUNDARY_UNKNOWN || !adjoint) {
        BRG_TRY(brg_check_psf_fits(job, kernel, data));
    }
    if (boundary == BRG_BOUNDARY_UNKNOWN && !adjoint) {
        data.rows -= kernel.rows - 1;
        data.cols -= kernel.cols - 1;
    }
    const brg_operator *op = NULL;
    BRG_TRY(brg_blur_new(&call->arena, call->run.pool, data, kernel, boundary, &op));
    const brg_grid grid = adjoint ? op->input : op->output;
    output->layout = brg_layout_resized(&input.layout, grid.rows, grid.cols);
    output->values = BRG_NEW(&call->arena, double, brg_grid_count(grid));
    BRG_TRY(brg_arena_status(&call->arena));
    return (adjoint ? op->adjoint : op->forward)(op, input.values, output->values);
}

static brg_status add_output(brg_call *call, const image *output) {
    const brg_grid grid = output->layout.grid;
    brg_call_summarise(call, json_pack("{s:s}", "axes", output->layout.axes));
    return brg_call_add_image(call, "data", &output->layout, grid, brg_whole_plane(grid),
                              output->values);
}

static brg_status simulate(brg_call *call) {
    const brg_job *job = call->job;
    if (job->values[BRG_OPT_SIGMA].form == BRG_FORM_WORD) {
        return BRG_FAIL(BRG_INVALID, "simulate needs a value for --sigma; give 0 for no noise");
    }
    image output;
    double *sigmas = NULL;
    BRG_TRY(apply_blur(call, false, &output));
    BRG_TRY(brg_read_sigmas(job, &output.layout, &call->arena, NULL, &sigmas));
    const size_t count = brg_grid_count(output.layout.grid);
    double *normals = BRG_NEW(&call->arena, double, count);
    BRG_TRY(brg_arena_status(&call->arena));
    const brg_random_key key = {.seed = (uint64_t)job->values[BRG_OPT_SEED].number,
                                .purpose = BRG_RANDOM_NOISE};
    brg_random_normals(key, normals, count);
    for (size_t i = 0; i < count; i++) {
        output.values[i] = isinf(sigmas[i]) ? NAN : output.values[i] + sigmas[i] * normals[i];
    }
    return add_output(call, &output);
}

brg_status brg_simulate(const brg_job *job, brg_result **result) {
    return brg_call_run(job, BRG_SIMULATE, simulate, result);
}

static brg_status forward(brg_call *call) {
    image output;
    BRG_TRY(apply_blur(call, false, &output));
    return add_output(call, &output);
}

static brg_status adjoint(brg_call *call) {
    image output;
    BRG_TRY(apply_blur(call, true, &output));
    return add_output(call, &output);
}

/* Any job will do, so that one can be applied and then solved. */
static brg_status apply(const brg_job *job, brg_status (*work)(brg_call *), brg_array *output) {
    brg_result *result = NULL;
    *output = (brg_array){0};
    BRG_TRY(brg_call_run(job, BRG_SAMPLE, work, &result));
    *output = result->arrays[--result->array_count];
    brg_result_free(result);
    return BRG_OK;
}

brg_status brg_apply(const brg_job *job, brg_array *output) {
    return apply(job, forward, output);
}

brg_status brg_apply_adjoint(const brg_job *job, brg_array *output) {
    return apply(job, adjoint, output);
}
