#include "job/correlated.h"

#include "core/covariance.h"
#include "core/random.h"
#include "core/select.h"
#include "job/given_matrix.h"
#include "job/observations.h"
#include "operators/matrix.h"
#include "operators/vectors.h"

#include <math.h>
#include <string.h>

/* The stated limits: on the data, and on the entries of the whitened operator. */
enum { MOST_DATA = 8192, MOST_ENTRIES = 1 << 27 };

typedef struct observed {
    size_t count;
    uint32_t *places; /* on the data's grid */
    brg_covariance covariance;
} observed;

static brg_status check_shape(const brg_job *job, size_t data) {
    const brg_array *given = &job->values[BRG_OPT_COVARIANCE].array;
    const brg_label label = brg_job_label(job, BRG_OPT_COVARIANCE);
    if (data > MOST_DATA) {
        return BRG_FAIL(BRG_INVALID,
                        "%s: there are %zu data, and the limit with a covariance is %d", label.text,
                        data, MOST_DATA);
    }
    return brg_same_but_for_ones(given, &(brg_array){2, {data, data}, NULL})
               ? BRG_OK
               : BRG_FAIL(
                     BRG_INVALID,
                     "%s has the shape %s, but needs a row and a column for each of the %zu data",
                     label.text, brg_describe_shape(given).text, data);
}

/* The covariance unrolls the data as a matrix's rows do. Gives its row for each of their values. */
static void number_data(const brg_job *job, const brg_layout *layout, uint32_t *rows) {
    const brg_array shape = brg_layout_shape(layout);
    const bool by_columns =
        job->values[BRG_OPT_MATRIX].given && brg_unrolls_by_columns(job, BRG_OPT_MATRIX);
    for (size_t row = 0; row < brg_grid_count(layout->grid); row++) {
        rows[by_columns ? brg_from_fortran(&shape, row) : row] = (uint32_t)row;
    }
}

/* For the data whose value in `marks` is positive and finite. */
static brg_status read_covariance(const brg_job *job, const brg_layout *layout, brg_arena *arena,
                                  const double *marks, observed *o) {
    const brg_array *given = &job->values[BRG_OPT_COVARIANCE].array;
    const brg_label label = brg_job_label(job, BRG_OPT_COVARIANCE);
    const size_t data = brg_grid_count(layout->grid);
    BRG_TRY(check_shape(job, data));
    *o = (observed){.places = BRG_NEW(arena, uint32_t, data)};
    uint32_t *numbers = BRG_NEW(arena, uint32_t, data);
    uint32_t *rows = BRG_NEW(arena, uint32_t, data);
    double *matrix = BRG_NEW(arena, double, (data * data));
    BRG_TRY(brg_arena_status(arena));
    number_data(job, layout, numbers);
    for (size_t i = 0; i < data; i++) {
        o->places[o->count] = (uint32_t)i;
        rows[o->count] = numbers[brg_layout_place(layout, i)];
        o->count += marks[i] > 0 && isfinite(marks[i]);
    }
    for (size_t i = 0; i < o->count * o->count; i++) {
        const size_t at = rows[i / o->count] * data + rows[i % o->count];
        matrix[i] = given->values[at];
        if (!isfinite(matrix[i])) {
            return BRG_FAIL(BRG_INVALID, "%s has %g at %s", label.text, matrix[i],
                            brg_describe_place(given, at).text);
        }
    }
    const brg_status status = brg_covariance_init(&o->covariance, arena, o->count, matrix);
    return status == BRG_INVALID ? BRG_FAIL(status, "%s %s", label.text, brg_last_error()) : status;
}

/* Row k of the whitened operator is the adjoint of row k of the whitener. */
static brg_status multiply(const brg_geometry *geometry, const observed *o, const double *whitener,
                           double scale, brg_arena *scratch, const brg_noise *noise, double *matrix,
                           double *white_data) {
    const brg_operator *op = geometry->op;
    double *row = BRG_NEW(scratch, double, brg_grid_count(geometry->data.grid));
    double *output = BRG_NEW(scratch, double, brg_grid_count(op->output));
    BRG_TRY(brg_arena_status(scratch));
    for (size_t k = 0; k < o->covariance.rank; k++) {
        for (size_t i = 0; i < o->count; i++) {
            row[o->places[i]] = scale * whitener[k * o->count + i];
            white_data[k] += row[o->places[i]] * noise->data[o->places[i]];
        }
        brg_lattice_spread(geometry, row, output);
        BRG_TRY(op->adjoint(op, output, matrix + k * brg_grid_count(op->input)));
    }
    return BRG_OK;
}

static brg_status whiten(const brg_job *job, brg_geometry *geometry, brg_arena *arena,
                         brg_arena *scratch, brg_run *run, brg_noise *noise) {
    const brg_operator *op = geometry->op;
    const size_t pixels = brg_grid_count(op->input);
    if (noise->observed <= MOST_DATA && noise->observed * pixels > MOST_ENTRIES) {
        return BRG_FAIL(BRG_INVALID, "%s: %zu data times %zu unknowns pass the limit of %d",
                        brg_job_label(job, BRG_OPT_COVARIANCE).text, noise->observed, pixels,
                        MOST_ENTRIES);
    }
    observed o;
    const double *whitener = NULL;
    BRG_TRY(read_covariance(job, &geometry->data, scratch, noise->weights, &o));
    BRG_TRY(brg_covariance_whitener(&o.covariance, scratch, &whitener));
    const size_t rank = o.covariance.rank;
    const double sigma = brg_percentile(o.covariance.scales, o.count, 0.5);
    double *matrix = BRG_NEW(scratch, double, (rank * pixels));
    double *data = BRG_NEW(arena, double, 2 * rank);
    BRG_TRY(brg_arena_status(scratch));
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(multiply(geometry, &o, whitener, sigma, scratch, noise, matrix, data));
    brg_fill(data + rank, rank, 1);
    *noise = (brg_noise){data, data + rank, 1 / (sigma * sigma), rank, NULL};
    geometry->data = brg_layout_of_image(1, &rank);
    geometry->lattice = BRG_DENSE_LATTICE;
    BRG_TRY(brg_dense_operator_new(arena, run->pool, matrix, (brg_matrix_side){op->input, NULL},
                                   (brg_matrix_side){geometry->data.grid, NULL}, &geometry->op));
    ((brg_operator *)geometry->op)->frame = op->frame;
    return brg_geometry_summarise(geometry, arena,
                                  json_pack("{s:I}", "covariance_rank", (json_int_t)rank));
}

brg_status brg_whiten(const brg_job *job, brg_geometry *geometry, brg_arena *arena, brg_run *run,
                      brg_noise *noise) {
    brg_arena scratch = {0};
    const brg_status status = whiten(job, geometry, arena, &scratch, run, noise);
    brg_arena_free(&scratch);
    return status;
}

brg_status brg_draw_correlated(const brg_job *job, const brg_layout *layout, brg_arena *arena,
                               const double *sigmas, double *values) {
    observed o;
    BRG_TRY(read_covariance(job, layout, arena, sigmas, &o));
    double *normals = BRG_NEW(arena, double, 2 * o.count);
    BRG_TRY(brg_arena_status(arena));
    const brg_random_key key = brg_noise_key(job);
    brg_random_normals(key, normals, o.covariance.rank);
    brg_covariance_colour(&o.covariance, normals, normals + o.count);
    for (size_t i = 0; i < o.count; i++) {
        values[o.places[i]] += normals[o.count + i];
    }
    return BRG_OK;
}
