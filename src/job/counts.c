#include "job/counts.h"

#include <math.h>

/* A value for each datum, where all views may share one row. */
typedef struct field {
    const double *values;
    size_t period;
} field;

static double field_at(field f, size_t index) {
    return f.values[f.period > 1 ? index % f.period : 0];
}

/* NaN where no row has a finite value. */
static void average_rows(const brg_array *stack, size_t bins, double *mean) {
    for (size_t bin = 0; bin < bins; bin++) {
        double sum = 0;
        double rows = 0;
        for (size_t i = bin; i < brg_array_count(stack); i += bins) {
            sum += isfinite(stack->values[i]) ? stack->values[i] : 0;
            rows += isfinite(stack->values[i]) != 0;
        }
        mean[bin] = rows > 0 ? sum / rows : NAN;
    }
}

static brg_status read_field(const brg_job *job, brg_option_id id, brg_grid grid, brg_arena *arena,
                             field *f) {
    const brg_value *value = &job->values[id];
    if (value->form != BRG_FORM_ARRAY) {
        *f = (field){&value->number, 1};
        return BRG_OK;
    }
    const brg_array array = brg_squeezed(&value->array);
    if (array.rank > 2 || (array.rank > 0 && array.shape[array.rank - 1] != grid.cols)) {
        return BRG_FAIL(BRG_INVALID, "%s has the shape %s, but needs one or more rows of %zu bins",
                        brg_job_label(job, id).text, brg_describe_shape(&value->array).text,
                        grid.cols);
    }
    *f = (field){array.values, brg_array_count(&value->array)};
    if (array.rank == 2 && array.shape[0] != grid.rows) {
        double *mean = BRG_NEW(arena, double, grid.cols);
        BRG_TRY(brg_arena_status(arena));
        average_rows(&array, grid.cols, mean);
        *f = (field){mean, grid.cols};
    }
    return BRG_OK;
}

static brg_status read_fields(const brg_job *job, brg_grid grid, brg_arena *arena, field *flat,
                              field *dark) {
    BRG_TRY(read_field(job, BRG_OPT_FLAT, grid, arena, flat));
    BRG_TRY(read_field(job, BRG_OPT_DARK, grid, arena, dark));
    size_t lit = 0;
    const size_t count = brg_max(flat->period, dark->period);
    for (size_t i = 0; i < count; i++) {
        lit += field_at(*flat, i) > field_at(*dark, i);
    }
    return 2 * lit > count ? BRG_OK
                           : BRG_FAIL(BRG_INVALID, "%s is mostly no brighter than --dark",
                                      brg_job_label(job, BRG_OPT_FLAT).text);
}

brg_status brg_read_counts(const brg_job *job, brg_arena *arena, brg_run *run,
                           brg_geometry *geometry) {
    const size_t count = brg_grid_count(geometry->data.grid);
    const double *raw = job->values[BRG_OPT_DATA].array.values;
    double *integrals = BRG_NEW(arena, double, count);
    double *scales = BRG_NEW(arena, double, count);
    field flat;
    field dark;
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(read_fields(job, geometry->data.grid, arena, &flat, &dark));
    size_t blind = 0;
    for (size_t i = 0; i < count; i++) {
        const double passed = raw[i] - field_at(dark, i);
        const double sent = field_at(flat, i) - field_at(dark, i);
        const bool usable = passed > 0 && sent > 0 && isfinite(passed) && isfinite(sent);
        integrals[i] = usable ? log(sent / passed) : isfinite(raw[i]) ? 0 : NAN;
        scales[i] = usable ? 1 / sqrt(passed) : INFINITY;
        blind += !usable && isfinite(raw[i]);
    }
    if (blind == count) {
        return BRG_FAIL(BRG_INVALID, "%s has no counts above --dark",
                        brg_job_label(job, BRG_OPT_DATA).text);
    }
    if (blind > 0) {
        brg_run_warn(run,
                     "%zu of the rays %s no counts above the dark level, in the data or the flat "
                     "field, and %s treated as unobserved",
                     blind, blind == 1 ? "has" : "have", blind == 1 ? "is" : "are");
    }
    geometry->observations = integrals;
    geometry->noise_scales = scales;
    return BRG_OK;
}

brg_status brg_expect_counts(const brg_job *job, brg_grid grid, brg_arena *arena, double *values,
                             double *sigmas) {
    field flat;
    field dark;
    BRG_TRY(read_fields(job, grid, arena, &flat, &dark));
    for (size_t i = 0; i < brg_grid_count(grid); i++) {
        const double passed = fmax(field_at(flat, i) - field_at(dark, i), 0) * exp(-values[i]);
        values[i] = field_at(dark, i) + passed;
        sigmas[i] = isinf(sigmas[i]) ? sigmas[i] : sigmas[i] * sqrt(passed);
    }
    return BRG_OK;
}
