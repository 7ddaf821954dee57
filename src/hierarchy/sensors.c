#include "hierarchy/sensors.h"

#include "core/dense.h"

#include <math.h>
#include <string.h>

/* A draw costs the square of the sensors times the columns. */
enum { MOST_SENSORS = 640, MOST_ENTRIES = 1 << 26 };

/* Of a source's strongest axis, in squares: above what a lead field in float32 leaves of zero. */
static const double SILENCE = 1e-12;

/* For a gamma that is the values' variance. */
static double beta_of(const brg_model *model, size_t source) {
    return model->prior.knees[source] / 2;
}

bool brg_has_few_sensors(const brg_model *model) {
    const size_t times = brg_times_of(model->op);
    const size_t count = model->noise.observed / times;
    const brg_prior *prior = &model->prior;
    return prior->knees && brg_prior_groups_pixels(prior) && prior->potential.power == 2 &&
           prior->potential.smoothing == 0 && !model->noise.background &&
           !brg_model_bounded(model) && !brg_is_identity(model->op) && count <= MOST_SENSORS &&
           prior->group_size / times <= BRG_MOST_COMPONENTS &&
           count * (brg_grid_count(model->op->input) / times) <= MOST_ENTRIES;
}

/* The prior's transform only reorders, so it can be asked where each pixel goes. */
static brg_status find_pixels(brg_sensors *s, brg_arena *scratch) {
    const brg_operator *transform = s->model->prior.transform;
    const size_t count = brg_grid_count(transform->input);
    const size_t size = s->components * s->times;
    double *indices = BRG_NEW(scratch, double, 2 * count);
    BRG_TRY(brg_arena_status(scratch));
    for (size_t i = 0; i < count; i++) {
        indices[i] = (double)i;
    }
    BRG_TRY(transform->forward(transform, indices, indices + count));
    for (size_t i = 0; i < count; i++) {
        s->pixels[i] = (uint32_t)indices[count + i % size * s->sources + i / size];
    }
    return BRG_OK;
}

/* Fills the field with every component's weighted column, and the data at precision 1. */
static brg_status read_rows(brg_sensors *s, brg_arena *scratch) {
    const brg_noise *noise = &s->model->noise;
    const brg_operator *op = brg_instant_of(s->model->op);
    double *unit = BRG_NEW(scratch, double, brg_grid_count(op->output));
    double *row = BRG_NEW(scratch, double, brg_grid_count(op->input));
    BRG_TRY(brg_arena_status(scratch));
    for (size_t i = 0, sensor = 0; sensor < s->count; i++) {
        unit[i] = sqrt(noise->weights[i * s->times]);
        if (unit[i] == 0) {
            continue;
        }
        BRG_TRY(op->adjoint(op, unit, row));
        for (size_t j = 0; j < s->sources * s->components; j++) {
            s->field[j * s->count + sensor] = row[s->pixels[j * s->times] / s->times];
        }
        for (size_t t = 0; t < s->times; t++) {
            s->data[t * s->count + sensor] = unit[i] * noise->data[i * s->times + t];
        }
        unit[i] = 0;
        sensor++;
    }
    return BRG_OK;
}

/* From 1 to 2, and in no pattern that a symmetry of the head could share. */
static double uneven(size_t index) {
    const double turns = M_SQRT2 * (double)((index + 1) * (index + 1));
    return 1 + turns - floor(turns);
}

/* Settles the signs of a square matrix's rows. */
static void point_toward(const brg_sensors *s, const double *direction, size_t size, double *rows) {
    for (double *row = rows; row < rows + size * size; row += size) {
        s->linear->combine(copysign(1, s->linear->dot(row, direction, size)), row, 0, row, row,
                           size);
    }
}

/* Moves the source's columns up to first[source], over those already dealt with. */
static brg_status turn_source(brg_sensors *s, size_t source, double *turned) {
    const size_t d = s->components;
    const brg_factor columns = {s->field + source * d * s->count, d, s->count, false};
    double gram[BRG_MOST_COMPONENTS * BRG_MOST_COMPONENTS];
    double squares[BRG_MOST_COMPONENTS];
    double *axes = s->axes + source * d * d;
    BRG_TRY(brg_dense_product(columns, (brg_factor){columns.values, d, s->count, true}, gram));
    BRG_TRY(brg_dense_eigen(d, gram, squares));
    size_t rank = 0;
    double gain = 0, direction[BRG_MOST_COMPONENTS];
    for (size_t k = 0; k < d; k++) {
        memcpy(axes + k * d, gram + (d - 1 - k) * d, d * sizeof *axes);
        rank += squares[k] > SILENCE * squares[d - 1];
        gain += squares[k];
        direction[k] = uneven(k);
    }
    point_toward(s, direction, d, axes);
    BRG_TRY(brg_dense_product((brg_factor){axes, d, d, false}, columns, turned));
    for (size_t i = 0; i < rank * s->count; i++) {
        s->field[s->first[source] * s->count + i] = turned[i] / sqrt(gain);
    }
    /* A source that nothing hears takes the units in which its beta is 1. */
    s->gains[source] =
        rank > 0 ? gain : 1 / (s->model->noise.precision * beta_of(s->model, source));
    s->first[source + 1] = s->columns = s->first[source] + rank;
    return BRG_OK;
}

/* Random draws are made along the sensors' axes, and a whitener picks those by chance. These, the
 * principal axes of unevenly weighted columns, owe nothing to the units or the EEG's reference. */
static brg_status turn_sensors(brg_sensors *s, brg_arena *scratch) {
    const size_t m = s->count;
    double *copy = BRG_NEW(scratch, double, (brg_max(s->columns, s->times) * m));
    double *axes = BRG_NEW(scratch, double, (m * m));
    double *squares = BRG_NEW(scratch, double, m);
    double *sum = BRG_NEW(scratch, double, m);
    BRG_TRY(brg_arena_status(scratch));
    for (size_t i = 0; i < s->columns * m; i++) {
        copy[i] = uneven(i / m) * s->field[i];
        sum[i % m] += copy[i];
    }
    BRG_TRY(brg_dense_product((brg_factor){copy, s->columns, m, true},
                              (brg_factor){copy, s->columns, m, false}, axes));
    BRG_TRY(brg_dense_eigen(m, axes, squares));
    point_toward(s, sum, m, axes);
    const brg_factor turn = {axes, m, m, true};
    memcpy(copy, s->field, s->columns * m * sizeof *copy);
    BRG_TRY(brg_dense_product((brg_factor){copy, s->columns, m, false}, turn, s->field));
    memcpy(copy, s->data, s->times * m * sizeof *copy);
    return brg_dense_product((brg_factor){copy, s->times, m, false}, turn, s->data);
}

static brg_status find_patterns(brg_sensors *s, brg_arena *scratch) {
    if (s->times <= s->count) {
        memcpy(s->patterns, s->data, s->times * s->count * sizeof *s->data);
        return BRG_OK;
    }
    double *squares = BRG_NEW(scratch, double, s->count);
    BRG_TRY(brg_arena_status(scratch));
    BRG_TRY(brg_dense_product((brg_factor){s->data, s->times, s->count, true},
                              (brg_factor){s->data, s->times, s->count, false}, s->patterns));
    BRG_TRY(brg_dense_eigen(s->count, s->patterns, squares));
    for (size_t i = 0; i < s->count * s->count; i++) {
        s->patterns[i] *= sqrt(fmax(squares[i / s->count], 0));
    }
    return BRG_OK;
}

static brg_status fill(brg_sensors *s, brg_arena *scratch) {
    double *turned = BRG_NEW(scratch, double, (s->components * s->count));
    BRG_TRY(find_pixels(s, scratch));
    BRG_TRY(read_rows(s, scratch));
    for (size_t source = 0; source < s->sources; source++) {
        BRG_TRY(turn_source(s, source, turned));
    }
    BRG_TRY(s->columns > 0 ? turn_sensors(s, scratch) : BRG_OK);
    return find_patterns(s, scratch);
}

brg_status brg_sensors_init(brg_sensors *s, brg_arena *arena, const brg_model *model) {
    const size_t times = brg_times_of(model->op);
    *s = (brg_sensors){.model = model,
                       .linear = brg_linear_kernels_for(brg_isa_best()),
                       .count = model->noise.observed / times,
                       .sources = brg_prior_groups(&model->prior),
                       .components = model->prior.group_size / times,
                       .times = times,
                       .alpha = model->prior.recipe.alpha,
                       .precision = 1};
    const size_t columns = s->sources * s->components;
    s->pattern_count = brg_min(times, s->count);
    s->first = BRG_NEW(arena, size_t, s->sources + 1);
    s->field = BRG_NEW(arena, double, (columns * s->count));
    s->axes = BRG_NEW(arena, double, (columns * s->components));
    s->gains = BRG_NEW(arena, double, s->sources);
    s->pixels = BRG_NEW(arena, uint32_t, (columns * times));
    s->betas = BRG_NEW(arena, double, s->sources);
    s->data = BRG_NEW(arena, double, (times * s->count));
    s->patterns = BRG_NEW(arena, double, (s->pattern_count * s->count));
    BRG_TRY(brg_arena_status(arena));
    brg_arena scratch = {0};
    const brg_status status = fill(s, &scratch);
    brg_arena_free(&scratch);
    return status == BRG_OK ? brg_sensors_follow(s) : status;
}

brg_status brg_sensors_follow(brg_sensors *s) {
    const double factor = sqrt(s->model->noise.precision / s->precision);
    s->precision = s->model->noise.precision;
    s->loudness = 0;
    for (size_t i = 0; i < s->times * s->count; i++) {
        s->data[i] *= factor;
        s->loudness += s->data[i] * s->data[i] / (double)s->times;
    }
    for (size_t i = 0; i < s->pattern_count * s->count; i++) {
        s->patterns[i] *= factor;
    }
    double widest = 0;
    for (size_t source = 0; source < s->sources; source++) {
        s->betas[source] = s->precision * s->gains[source] * beta_of(s->model, source);
        widest += s->betas[source] / s->alpha;
    }
    const double background = fmax(widest / (double)s->sources, 0.5);
    s->strong_power = fmax(fmin(BRG_FAR_OUT * background, s->loudness / 4), 1);
    if (!(fmax(s->loudness, widest) <= BRG_MOST_POWER / 10)) {
        return BRG_FAIL(BRG_INVALID,
                        "%s %.1g times the noise, and the limit is %.1g: are sigma and beta in the "
                        "units of the data?",
                        s->loudness > widest ? "the data are" : "beta allows a signal of",
                        sqrt(fmax(s->loudness, widest)), sqrt(BRG_MOST_POWER / 10));
    }
    return BRG_OK;
}

double brg_sensors_size(const brg_sensors *s, size_t source, const double *currents, size_t rows) {
    double squares = 0;
    for (size_t row = 0; row < rows; row++) {
        for (size_t j = s->first[source]; j < s->first[source + 1]; j++) {
            squares += currents[row * s->columns + j] * currents[row * s->columns + j];
        }
    }
    return squares / 2;
}

double brg_sensors_best_power(const brg_sensors *s, size_t source, double size) {
    const double values = (double)(s->components * s->times);
    return fmin((s->betas[source] + size) / (s->alpha + 1 + values / 2), BRG_MOST_POWER);
}

void brg_sensors_powers_of(const brg_sensors *s, const double *image, double *powers) {
    const size_t values = s->components * s->times;
    for (size_t source = 0; source < s->sources; source++) {
        double squares = 0;
        for (size_t i = source * values; i < (source + 1) * values; i++) {
            squares += image[s->pixels[i]] * image[s->pixels[i]];
        }
        powers[source] =
            brg_sensors_best_power(s, source, s->precision * s->gains[source] * squares / 2);
    }
}

void brg_sensors_place(const brg_sensors *s, size_t source, const double *currents,
                       const double *silent, double *image) {
    const size_t d = s->components;
    const size_t rank = brg_sensors_rank(s, source);
    const double *axes = s->axes + source * d * d;
    const double unit = 1 / sqrt(s->precision * s->gains[source]);
    for (size_t t = 0; t < s->times; t++) {
        const double *heard = currents + t * s->columns + s->first[source];
        for (size_t component = 0; component < d; component++) {
            double sum = 0;
            for (size_t k = 0; k < (silent ? d : rank); k++) {
                sum += axes[k * d + component] *
                       (k < rank ? heard[k] : silent[t * (d - rank) + k - rank]);
            }
            image[s->pixels[(source * d + component) * s->times + t]] = unit * sum;
        }
    }
}
