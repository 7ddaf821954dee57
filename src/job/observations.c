#include "job/observations.h"

#include "calibrate/calibrate.h"
#include "core/select.h"
#include "job/correlated.h"
#include "job/photons.h"
#include "job/row_units.h"

#include <math.h>
#include <string.h>

/* Squares of such values, summed over an image, stay within double precision. */
static const double LARGEST_VALUE = 1e100;

/* A datum this much less precise than the best is beyond the sampler's float32. */
static const double WIDEST_SIGMA_RATIO = 1e10;

static brg_status refuse_given(const brg_job *job, brg_option_id id, const char *reason) {
    return job->values[id].given
               ? BRG_FAIL(BRG_INVALID, "--%s %s", brg_options[id].info.name, reason)
               : BRG_OK;
}

brg_status brg_check_noise_options(const brg_job *job) {
    if (brg_counts_photons(job)) {
        BRG_TRY(refuse_given(
            job, BRG_OPT_SIGMA,
            "cannot be combined with --noise poisson, whose size follows from --gain"));
        BRG_TRY(refuse_given(job, BRG_OPT_COVARIANCE, "cannot be combined with --noise poisson"));
        return refuse_given(
            job, BRG_OPT_FLAT,
            "cannot be combined with --noise poisson: it weights the rays by their counts itself");
    }
    BRG_TRY(refuse_given(job, BRG_OPT_BACKGROUND, "has no effect without --noise poisson"));
    BRG_TRY(refuse_given(job, BRG_OPT_GAIN, "has no effect without --noise poisson"));
    if (job->values[BRG_OPT_COVARIANCE].given) {
        BRG_TRY(refuse_given(job, BRG_OPT_SIGMA, "cannot be combined with --covariance"));
        BRG_TRY(refuse_given(job, BRG_OPT_FLAT, "cannot be combined with --covariance"));
    }
    return BRG_OK;
}

bool brg_sigma_is_automatic(const brg_job *job) {
    return job->values[BRG_OPT_SIGMA].form == BRG_FORM_WORD && !brg_counts_photons(job) &&
           !job->values[BRG_OPT_COVARIANCE].given;
}

brg_status brg_read_sigmas(const brg_job *job, const brg_layout *layout, brg_arena *arena,
                           const double *data, double **sigmas) {
    const brg_value *sigma = &job->values[BRG_OPT_SIGMA];
    const size_t count = brg_grid_count(layout->grid);
    double *each = *sigmas = BRG_NEW(arena, double, count);
    double *mask = job->values[BRG_OPT_MASK].given ? BRG_NEW(arena, double, count) : NULL;
    BRG_TRY(brg_arena_status(arena));
    if (mask) {
        BRG_TRY(brg_layout_read(layout, job, BRG_OPT_MASK, mask));
    }
    if (sigma->form == BRG_FORM_ARRAY) {
        BRG_TRY(brg_layout_read(layout, job, BRG_OPT_SIGMA, each));
    }
    for (size_t i = 0; i < count; i++) {
        if (mask && isnan(mask[i])) {
            return BRG_FAIL(BRG_INVALID, "%s has NaN at %s", brg_job_label(job, BRG_OPT_MASK).text,
                            brg_layout_describe(layout, i).text);
        }
        if ((mask && mask[i] == 0) || (data && !isfinite(data[i]))) {
            each[i] = INFINITY;
        } else if (sigma->form != BRG_FORM_ARRAY) {
            each[i] = sigma->form == BRG_FORM_NUMBER ? sigma->number : 1;
        } else if (!(each[i] >= (data ? BRG_SMALLEST_SIGMA : 0))) {
            return BRG_FAIL(BRG_INVALID, "%s has %g at %s, but sigma must be positive",
                            brg_job_label(job, BRG_OPT_SIGMA).text, each[i],
                            brg_layout_describe(layout, i).text);
        }
    }
    return BRG_OK;
}

static brg_status clean_data(const brg_job *job, const brg_layout *layout, brg_run *run,
                             double *data, const double *sigmas) {
    const brg_label label = brg_job_label(job, BRG_OPT_DATA);
    size_t missing = 0;
    for (size_t i = 0; i < brg_grid_count(layout->grid); i++) {
        missing += !isfinite(data[i]);
        if (isinf(sigmas[i])) {
            data[i] = 0;
        } else if (fabs(data[i]) > LARGEST_VALUE) {
            return BRG_FAIL(BRG_INVALID, "%s has %g at %s; the limit is %g", label.text, data[i],
                            brg_layout_describe(layout, i).text, LARGEST_VALUE);
        }
    }
    if (missing > 0) {
        brg_run_warn(run, "%zu %s NaN or infinite and treated as unobserved", missing,
                     missing == 1 ? "value of the data is" : "values of the data are");
    }
    return BRG_OK;
}

/* Of the finite ones; there must be some. */
static double median_of(const double *sigmas, size_t count, double *scratch) {
    size_t finite = 0;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(sigmas[i])) {
            scratch[finite++] = sigmas[i];
        }
    }
    return brg_percentile(scratch, finite, 0.5);
}

/* Independent Gaussian noise, on the data's grid. */
static brg_status read_independent(const brg_job *job, brg_geometry *geometry, brg_arena *arena,
                                   brg_run *run, brg_noise *noise, double *sigma_ratio) {
    const brg_value *sigma = &job->values[BRG_OPT_SIGMA];
    if (sigma->form == BRG_FORM_NUMBER && sigma->number < BRG_SMALLEST_SIGMA) {
        return BRG_FAIL(BRG_INVALID, "--sigma must be positive; only simulate accepts 0");
    }
    const brg_layout *layout = &geometry->data;
    const double *scales = geometry->noise_scales;
    const size_t count = brg_grid_count(layout->grid);
    double *data = BRG_NEW(arena, double, count);
    double *weights = BRG_NEW(arena, double, count);
    double *sigmas = NULL;
    BRG_TRY(brg_arena_status(arena));
    if (geometry->observations) {
        memcpy(data, geometry->observations, count * sizeof *data);
    } else {
        brg_layout_to_grid(layout, job->values[BRG_OPT_DATA].array.values, data);
    }
    BRG_TRY(brg_read_sigmas(job, layout, arena, data, &sigmas));
    BRG_TRY(clean_data(job, layout, run, data, sigmas));
    BRG_TRY(brg_even_out_rows(job, arena, geometry, data, sigmas));

    double smallest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double own = sigmas[i] * (scales ? scales[i] : 1);
        smallest = own < smallest ? own : smallest;
    }
    if (isinf(smallest)) {
        return BRG_FAIL(BRG_INVALID, "%s: nothing is observed, since every value is NaN or masked",
                        brg_job_label(job, BRG_OPT_DATA).text);
    }
    const double given = sigma->form == BRG_FORM_NUMBER ? sigma->number : 1;
    *sigma_ratio =
        (sigma->form == BRG_FORM_ARRAY ? median_of(sigmas, count, weights) : given) / smallest;
    if (!scales && *sigma_ratio > WIDEST_SIGMA_RATIO * 1e-3) {
        return BRG_FAIL(
            BRG_INVALID, "%s: its smallest value, %g, is over %g times below its median",
            brg_job_label(job, BRG_OPT_SIGMA).text, smallest, WIDEST_SIGMA_RATIO * 1e-3);
    }
    size_t observed = 0;
    for (size_t i = 0; i < count; i++) {
        const double own = sigmas[i] * (scales ? scales[i] : 1);
        const double ratio = own == smallest ? 1 : smallest / own;
        weights[i] = ratio > 1 / WIDEST_SIGMA_RATIO ? ratio * ratio : 0;
        observed += weights[i] > 0;
    }
    *noise = (brg_noise){data, weights, 1 / (smallest * smallest), observed, NULL};
    return BRG_OK;
}

/* Moves values, if there are any, from the data's grid to the operator's output. */
static brg_status spread(const brg_geometry *geometry, brg_arena *arena, const double **values) {
    if (*values && !brg_data_are_dense(geometry)) {
        double *output = BRG_NEW(arena, double, brg_grid_count(geometry->op->output));
        BRG_TRY(brg_arena_status(arena));
        brg_lattice_spread(geometry, *values, output);
        *values = output;
    }
    return BRG_OK;
}

brg_status brg_read_noise(const brg_job *job, brg_geometry *geometry, brg_arena *arena,
                          brg_run *run, brg_noise *noise, double *sigma_ratio) {
    BRG_TRY(brg_check_noise_options(job));
    BRG_TRY(read_independent(job, geometry, arena, run, noise, sigma_ratio));
    if (job->values[BRG_OPT_COVARIANCE].given) {
        return brg_whiten(job, geometry, arena, run, noise);
    }
    if (brg_counts_photons(job)) {
        BRG_TRY(brg_read_photons(job, geometry, arena, noise));
        BRG_TRY(brg_geometry_summarise(
            geometry, arena,
            json_pack("{s:s, s:f}", "noise", "poisson", "gain", job->values[BRG_OPT_GAIN].number)));
    }
    BRG_TRY(spread(geometry, arena, &noise->data));
    BRG_TRY(spread(geometry, arena, &noise->weights));
    BRG_TRY(spread(geometry, arena, &noise->background));
    return brg_normal_bind(geometry->op, arena, run, noise->data, noise->weights);
}
