/* The start of a tile, and its update under a prior on the pixels themselves. */
#include "kernels/coefficient.h"
#include "kernels/tile_run.h"

#include <string.h>

static void scatter(const brg_tile_job *job) {
    /* A pixel's four links average about 5 rate^2 together. A start wider than its conditional
     * makes phi overshoot, and its peak would pass for the end of the warm-up. */
    const float width = 0.8F;
    const brg_field *field = &job->field;
    const float steepest =
        __builtin_fmaxf(__builtin_fmaxf(field->steps[0], field->steps[1]), field->steps[2]);
    const float rate = field->potential.rate * steepest;
    const float from_prior = 5 * rate * rate + BRG_LEAST_PRECISION;
    vec *normals = (vec *)job->scratch;
    generator g = generator_at(job->pass.key);
    for (size_t i = 0; i < job->rows; i++) {
        brg_pixel_run run = job->blur.run;
        run.row += i;
        const size_t first = first_pixel(field, run);
        random_normals(&g, normals, run.count);
        for (size_t j = 0; j < run.count; j++) {
            const float from_data = brg_band_diagonal(job->bands, i, j);
            vec x =
                normals[j] * (width / __builtin_sqrtf(field->precision * from_data + from_prior));
            if (field->lower) {
                const vec lower = splat(field->lower[first + j]);
                const vec upper = splat(field->upper[first + j]);
                const vec inside = vec_clamp(x, lower, upper);
                x = choose(x == inside, x, random_uniform(&g) * vec_clamp(-x, lower, upper));
            }
            ((vec *)field->offsets)[first + j] = x;
        }
    }
}

static void update(const brg_tile_job *job) {
    const brg_field field = job->field;
    const size_t count = job->blur.run.count;
    const bool bounded = field.lower != NULL;
    const relaxation relax = relaxation_for(job->pass.alpha);
    vec *force = (vec *)job->scratch;
    vec *change = force + count;
    vec *normals = change + count;
    generator g = generator_at(job->pass.key);
    for (size_t turn = 0; turn < job->rows && !job->pass.interrupted(job->pass.context); turn++) {
        const size_t tile_row = job->row_order[turn];
        const run_bands bands = bands_of(job, tile_row);
        brg_blur_access access = job->blur;
        access.run.row += tile_row;
        const size_t first = first_pixel(&field, access.run);
        BLUR.correlate(&access, (float *)force);
        random_normals(&g, normals, 2 * count);
        memset(change, 0, count * sizeof *change);
        for (size_t k = 0; k < count; k++) {
            const size_t j = bands.order.places[k];
            const coefficient c = {
                .value =
                    ((const vec *)field.offsets)[first + j] + field.centre_coefficients[first + j],
                .force = field.precision * (force[j] - band_sum(&bands, k, change)),
                .precision = field.precision * brg_band_diagonal(job->bands, tile_row, j),
                .prior = potential_of(&field, first + j)};
            const vec move = coefficient_move(c, &field, pixel_limits(&field, first + j, bounded),
                                              relax, normals + 2 * j, &g);
            change[j] = move_pixel(&field, first + j, move, bounded);
        }
        BLUR.subtract(&access, (const float *)change);
    }
}

static void add_prior(const brg_field *field, brg_pixel_run run, double *totals) {
    const size_t first = first_pixel(field, run);
    vec sum = {0};
    for (size_t i = first; i < first + run.count; i++) {
        const vec value = ((const vec *)field->offsets)[i] + field->centre_coefficients[i];
        sum += group_energy(potential_of(field, i), value * value);
    }
    add_lanes(totals, sum);
}

static const brg_tile_prior on_pixels = {update, add_prior};

BRG_DEFINE_KERNELS(brg_gibbs_tile_kernels) = {scatter, &on_pixels, &ON_DIFFERENCES};
