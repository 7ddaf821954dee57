/* Denoising with a prior in a basis: each coefficient has a posterior of its own. */
#include "integrate/closed_form.h"
#include "integrate/marginal.h"
#include "integrate/sums.h"

#include <string.h>

enum { CHUNK = 256, MOST_TABLES = 64, NODES_PER_SIGMA = 16 };
enum { LOWER = BRG_MOMENT_COUNT, UPPER, COLUMNS };

/* What the quadrature may leave of the self-check. */
static const double CHECK_ERROR = 1e-4;

/* Under Gaussian noise every moment is as smooth in the datum as the noise's density is. So the
 * coefficients that share a strength can share a table. */
typedef struct table {
    double strength, first, last;
    size_t users, nodes;
    double (*rows)[COLUMNS];
} table;

typedef struct totals {
    double phi, phi_variance, prior, slope, data_slope, lean, data_lean, check;
} totals;

typedef struct separable {
    const brg_model *model;
    brg_run *run;
    size_t count;
    bool on_pixels;
    double *data, *map; /* as coefficients */
    double spacing;
    table tables[MOST_TABLES];
    size_t table_count;
    const table *filling;
    brg_closed_form *posterior;
    brg_shapes shapes;
    totals *totals; /* of each chunk */
    brg_direct_draws draws;
} separable;

bool brg_is_separable(const brg_model *model) {
    const brg_prior *prior = &model->prior;
    const bool plain_noise = model->noise.precision == 0 ||
                             (!model->noise.background && brg_model_evenly_observed(model));
    return brg_is_identity(model->op) && brg_prior_in_basis(prior) && prior->outer == 1 &&
           !prior->knees &&
           (brg_prior_on_pixels(prior) || (plain_noise && !brg_model_bounded(model)));
}

bool brg_can_integrate(const brg_model *model) {
    return brg_is_separable(model) &&
           (brg_prior_on_pixels(&model->prior) || brg_model_is_log_concave(model));
}

static brg_line_model line_of(const separable *s, size_t index) {
    const brg_model *model = s->model;
    const brg_noise *noise = &model->noise;
    const double precision = noise->precision * noise->weights[index];
    const bool counts = noise->background && precision > 0;
    return (brg_line_model){.datum = s->data[index],
                            .precision = precision,
                            .background = counts ? noise->background[index] : 0,
                            .counts = counts,
                            .strength = model->lambda * brg_prior_weight(&model->prior, index),
                            .potential = model->prior.potential,
                            .lower = model->lower,
                            .upper = model->upper};
}

/* Neighbours often have the same model, and then its panels serve again. */
static bool renew(brg_quadrature *marginal, const brg_line_model *line, bool first) {
    const brg_line_model *held = &marginal->model;
    if (!first && held->datum == line->datum && held->precision == line->precision &&
        held->background == line->background && held->strength == line->strength) {
        return false;
    }
    brg_marginal_integrate(marginal, line);
    return true;
}

static void fill_row(const separable *s, const brg_quadrature *marginal, double *row) {
    const double tail = (1 - s->posterior->level) / 2;
    memcpy(row, marginal->moments, sizeof marginal->moments);
    row[LOWER] = s->on_pixels ? brg_marginal_quantile(marginal, tail) : 0;
    row[UPPER] = s->on_pixels ? brg_marginal_quantile(marginal, 1 - tail) : 0;
}

/* The table's place in the list, which is `table_count` if there is none yet. */
static size_t table_for(const separable *s, const brg_line_model *line) {
    if (line->counts || line->precision != s->model->noise.precision ||
        !brg_model_is_log_concave(s->model)) {
        return MOST_TABLES;
    }
    size_t place = 0;
    while (place < s->table_count && s->tables[place].strength != line->strength) {
        place++;
    }
    return place;
}

static void fill_node(void *context, size_t node, size_t worker) {
    const separable *s = context;
    const brg_line_model line = {.datum = s->filling->first + ((double)node - 1) * s->spacing,
                                 .precision = s->model->noise.precision,
                                 .strength = s->filling->strength,
                                 .potential = s->model->prior.potential,
                                 .lower = s->model->lower,
                                 .upper = s->model->upper};
    if (!brg_run_interrupted(s->run, worker)) {
        brg_quadrature marginal;
        brg_marginal_integrate(&marginal, &line);
        fill_row(s, &marginal, s->filling->rows[node]);
    }
}

static brg_status make_tables(separable *s, brg_arena *arena) {
    s->spacing = 1 / (sqrt(s->model->noise.precision) * NODES_PER_SIGMA);
    for (size_t i = 0; i < s->count; i++) {
        const brg_line_model line = line_of(s, i);
        const size_t place = table_for(s, &line);
        if (place < MOST_TABLES) {
            table *t = &s->tables[place];
            if (place == s->table_count) {
                s->tables[s->table_count++] =
                    (table){line.strength, line.datum, line.datum, 0, 0, NULL};
            }
            t->first = fmin(t->first, line.datum);
            t->last = fmax(t->last, line.datum);
            t->users++;
        }
    }
    for (table *t = s->tables; t < s->tables + s->table_count; t++) {
        const double nodes = (t->last - t->first) / s->spacing + 5;
        if (nodes < (double)t->users / 2) {
            t->nodes = (size_t)nodes;
            t->rows = brg_arena_take(arena, t->nodes, sizeof *t->rows);
            BRG_TRY(brg_arena_status(arena));
            s->filling = t;
            brg_pool_run(s->run->pool, t->nodes, fill_node, s);
        }
    }
    return BRG_OK;
}

/* By the cubic through the four nearest nodes. */
static void look_up(const separable *s, const table *t, double datum, double *row) {
    const double place = (datum - t->first) / s->spacing;
    const size_t node = (size_t)place;
    const double u = place - (double)node;
    const double weights[4] = {-u * (u - 1) * (u - 2) / 6, (u + 1) * (u - 1) * (u - 2) / 2,
                               -(u + 1) * u * (u - 2) / 2, (u + 1) * u * (u - 1) / 6};
    for (size_t column = 0; column < COLUMNS; column++) {
        row[column] = 0;
        for (size_t k = 0; k < 4; k++) {
            row[column] += weights[k] * t->rows[node + k][column];
        }
    }
}

static void take_row(const separable *s, size_t index, const double *row, totals *sum) {
    const double apart = row[BRG_MOMENT_MEAN] - s->map[index];
    s->shapes.mean[index] = row[BRG_MOMENT_MEAN];
    s->shapes.std[index] = row[BRG_MOMENT_STD];
    if (s->on_pixels) {
        s->posterior->lower[index] = fmax(row[LOWER], s->model->lower);
        s->posterior->upper[index] = fmin(row[UPPER], s->model->upper);
    } else {
        s->shapes.skew[index] = row[BRG_MOMENT_SKEW];
        s->shapes.kurtosis[index] = row[BRG_MOMENT_KURTOSIS];
    }
    sum->phi += row[BRG_MOMENT_PHI];
    sum->phi_variance += row[BRG_MOMENT_PHI_VARIANCE];
    sum->prior += row[BRG_MOMENT_PRIOR];
    sum->lean += row[BRG_MOMENT_SLOPE] * apart;
    sum->slope += row[BRG_MOMENT_SLOPE] * apart + row[BRG_MOMENT_VIRIAL];
    sum->data_lean += row[BRG_MOMENT_DATA_SLOPE] * apart;
    sum->data_slope += row[BRG_MOMENT_DATA_SLOPE] * apart + row[BRG_MOMENT_DATA_VIRIAL];
    sum->check += row[BRG_MOMENT_CHECK];
}

static void integrate_chunk(void *context, size_t chunk, size_t worker) {
    const separable *s = context;
    brg_quadrature marginal;
    double integrated[COLUMNS] = {0};
    bool first = true;
    const size_t end = brg_run_interrupted(s->run, worker) ? 0 : (chunk + 1) * CHUNK;
    for (size_t i = chunk * CHUNK; i < brg_min(end, s->count); i++) {
        const brg_line_model line = line_of(s, i);
        const size_t place = table_for(s, &line);
        double tabulated[COLUMNS];
        const bool has_table = place < s->table_count && s->tables[place].rows;
        if (has_table) {
            look_up(s, &s->tables[place], line.datum, tabulated);
        } else if (renew(&marginal, &line, first)) {
            fill_row(s, &marginal, integrated);
            first = false;
        }
        take_row(s, i, has_table ? tabulated : integrated, &s->totals[chunk]);
    }
}

static void add_up(const separable *s, size_t chunks, brg_closed_form *p) {
    for (const totals *t = s->totals; t < s->totals + chunks; t++) {
        p->phi += t->phi;
        p->phi_variance += t->phi_variance;
        p->prior += t->prior;
        p->slope += t->slope;
        p->prior_slope += t->slope - t->data_slope;
        p->lean += t->lean;
        p->prior_lean += t->lean - t->data_lean;
        p->check += t->check / (double)s->count;
    }
    p->check_error = CHECK_ERROR;
}

static brg_status set_up(separable *s, const brg_model *model, brg_arena *arena, brg_run *run) {
    const brg_operator *transform = model->prior.transform;
    const size_t count = brg_grid_count(transform->output);
    *s = (separable){.model = model,
                     .run = run,
                     .count = count,
                     .on_pixels = brg_prior_on_pixels(&model->prior),
                     .data = BRG_NEW(arena, double, count),
                     .map = BRG_NEW(arena, double, count)};
    BRG_TRY(brg_arena_status(arena));
    return transform->forward(transform, model->noise.data, s->data);
}

brg_status brg_integrate(const brg_model *model, brg_arena *arena, brg_run *run,
                         brg_closed_form *posterior) {
    const brg_operator *transform = model->prior.transform;
    separable s;
    BRG_TRY(set_up(&s, model, arena, run));
    BRG_TRY(transform->forward(transform, posterior->map, s.map));
    const size_t chunks = brg_divide_up(s.count, CHUNK);
    s.posterior = posterior;
    s.totals = BRG_NEW(arena, totals, chunks);
    s.shapes = s.on_pixels
                   ? (brg_shapes){posterior->mean, posterior->std, NULL, NULL}
                   : (brg_shapes){BRG_NEW(arena, double, s.count), BRG_NEW(arena, double, s.count),
                                  BRG_NEW(arena, double, s.count), BRG_NEW(arena, double, s.count)};
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(make_tables(&s, arena));
    brg_pool_run(run->pool, chunks, integrate_chunk, &s);
    add_up(&s, chunks, posterior);
    return s.on_pixels || run->interrupted
               ? BRG_OK
               : brg_sum_coefficients(transform, run, &s.shapes, posterior);
}

static void draw_chunk(void *context, size_t chunk, size_t worker) {
    const separable *s = context;
    brg_quadrature marginal;
    bool first = true;
    for (size_t i = chunk * CHUNK; i < brg_min((chunk + 1) * CHUNK, s->count); i++) {
        const brg_line_model line = line_of(s, i);
        const bool held = line.precision > 0 || line.strength > 0 || brg_model_bounded(s->model);
        if (brg_run_interrupted(s->run, worker)) {
            return;
        }
        if (held) {
            renew(&marginal, &line, first);
            first = false;
        }
        for (size_t k = 0; k < s->draws.count; k++) {
            const brg_random_key key = {s->draws.seed, BRG_RANDOM_SWEEP, 0, k, (uint32_t)i};
            s->draws.images[k * s->count + i] = held ? brg_marginal_draw(&marginal, key) : 0;
        }
    }
}

brg_status brg_draw_separable(const brg_model *model, brg_arena *arena, brg_run *run,
                              brg_direct_draws draws) {
    const brg_operator *transform = model->prior.transform;
    separable s;
    BRG_TRY(set_up(&s, model, arena, run));
    s.draws = draws;
    brg_pool_run(run->pool, brg_divide_up(s.count, CHUNK), draw_chunk, &s);
    for (size_t k = 0; k < draws.count && !brg_run_interrupted(run, 0); k++) {
        memcpy(s.map, draws.images + k * s.count, s.count * sizeof *s.map);
        BRG_TRY(transform->adjoint(transform, s.map, draws.images + k * s.count));
    }
    return BRG_OK;
}
