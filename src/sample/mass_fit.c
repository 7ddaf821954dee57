/* A mass matrix from the model: the data term's Hessian, plus that of the Gaussian prior which is
 * as curved as the true one is on average. */
#include "core/dense.h"
#include "operators/spectra.h"
#include "operators/vectors.h"
#include "sample/mass.h"

#include <math.h>

enum { BISECTIONS = 8, LEAST_CIRCULANT = 16, MOST_DENSE = 1024, MOST_DENSE_BLURRED = 256 };

/* The range of the prior's curvature, against the data's greatest. */
static const double WEAKEST = 1e-12;
static const double STRONGEST = 1e6;

/* On a dense diagonal, against the greatest entry: for Cholesky's method to survive rounding. */
static const double RIDGE = 1e-11;
static const double SINGLE_RIDGE = 1e-5;

/* Each bounce costs a circulant one filter. It is worth this many in a leap. */
static const double BOUNCES_PER_LEAP = 2;

static const double REFIT_FACTOR = 1.25;

static size_t part_size(const brg_mass *m) {
    return m->form == BRG_MASS_DENSE ? m->walkers->unknowns * m->walkers->unknowns
                                     : brg_spectrum_count(brg_fourier_grid(m->fourier));
}

static void set_circulant(brg_mass *m, double curvature) {
    const brg_grid grid = brg_fourier_grid(m->fourier);
    const size_t count = brg_spectrum_count(grid);
    const double size = (double)brg_volume_size(grid);
    const double least = WEAKEST * brg_largest_size(m->data_part, count);
    double variance = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t along_x = i / (grid.depth * grid.rows);
        const double stiffness =
            m->precision * fmax(m->data_part[i], least) + curvature * m->prior_part[i];
        m->inverse[i] = 1 / (stiffness * size);
        m->root[i] = 1 / (sqrt(stiffness) * size);
        variance += (along_x == 0 || 2 * along_x == grid.cols ? 1 : 2) * m->inverse[i];
    }
    brg_fill(m->variances, m->walkers->unknowns, variance);
}

/* Enough to draw from. */
static brg_status set_curvature(brg_mass *m, double curvature) {
    if (m->form == BRG_MASS_CIRCULANT) {
        set_circulant(m, curvature);
        return BRG_OK;
    }
    const brg_walkers *w = m->walkers;
    const size_t n = w->unknowns;
    const bool single =
        w->model->op->single_precision || w->model->prior.transform->single_precision;
    brg_combine(w->run->pool, m->precision, m->data_part, curvature, m->prior_part, m->root, n * n);
    const double ridge = brg_largest_size(m->root, n * n) * (single ? SINGLE_RIDGE : RIDGE);
    for (size_t i = 0; i < n; i++) {
        m->root[i * n + i] += ridge + m->walls[i];
    }
    return brg_dense_cholesky(n, m->root);
}

static brg_status invert_dense(brg_mass *m) {
    const size_t n = m->walkers->unknowns;
    for (size_t i = 0; i < n * n; i++) {
        m->inverse[i] = i % (n + 1) == 0;
    }
    BRG_TRY(brg_dense_solve_twice(n, m->root, n, m->inverse));
    for (size_t i = 0; i < n; i++) {
        m->variances[i] = m->inverse[i * n + i];
    }
    return BRG_OK;
}

/* Across a draw, between the centre's two sides: so it sees kinks too. */
static brg_status mean_curvature(brg_mass *m, double *curvature) {
    brg_walkers *w = m->walkers;
    brg_pool *pool = w->run->pool;
    const brg_operator *transform = w->model->prior.transform;
    double *draw = m->column;
    double secant = 0;
    BRG_TRY(brg_mass_draw(m, draw));
    for (int sign = -1; sign <= 1; sign += 2) {
        double prior = 0;
        brg_combine(pool, 1, w->base.chains.centre, sign, draw, m->white, w->unknowns);
        BRG_TRY(brg_evaluate_prior(w->evaluator, m->white, &prior, m->unit));
        secant += sign * brg_dot(pool, draw, m->unit, w->unknowns) / 2;
    }
    brg_fill(m->unit, w->unknowns, 0);
    BRG_TRY(transform->forward(transform, draw, m->coefficients));
    *curvature =
        secant / brg_dot(pool, m->coefficients, m->coefficients, brg_grid_count(transform->output));
    return BRG_OK;
}

/* A pixel that is pressed against a bound has the deviation of an exponential, and one between two
 * bounds no more than that of a uniform. */
static brg_status find_walls(brg_mass *m) {
    const brg_walkers *w = m->walkers;
    const double *centre = w->base.chains.centre;
    const double width = w->model->upper - w->model->lower;
    double phi = 0;
    BRG_TRY(brg_evaluate(w->evaluator, centre, &phi, m->walls));
    for (size_t i = 0; i < w->unknowns; i++) {
        const double slope = isfinite(phi) ? m->walls[i] : 0;
        const double room = slope > 0 ? centre[i] - w->model->lower : w->model->upper - centre[i];
        m->walls[i] = 12 / (width * width) + (room * fabs(slope) < 1 ? slope * slope : 0);
    }
    return BRG_OK;
}

/* Finds the curvature that the prior has over the draws which that curvature gives. */
static brg_status fit(brg_mass *m) {
    const brg_walkers *w = m->walkers;
    m->lambda = w->model->lambda;
    m->precision = w->model->noise.precision;
    const double unit = m->precision * brg_largest_size(m->data_part, part_size(m)) /
                        brg_largest_size(m->prior_part, part_size(m));
    BRG_TRY(m->form == BRG_MASS_DENSE ? find_walls(m) : BRG_OK);
    double low = WEAKEST;
    double high = STRONGEST;
    for (int i = 0; i < BISECTIONS && !brg_run_interrupted(w->run, 0); i++) {
        const double middle = sqrt(low * high);
        double curvature = 0;
        BRG_TRY(set_curvature(m, unit * middle));
        BRG_TRY(mean_curvature(m, &curvature));
        *(curvature < unit * middle ? &high : &low) = middle;
    }
    BRG_TRY(set_curvature(m, unit * sqrt(low * high)));
    return m->form == BRG_MASS_DENSE ? invert_dense(m) : BRG_OK;
}

brg_status brg_mass_follow(brg_mass *m) {
    const brg_model *model = m->walkers->model;
    const bool moved = fabs(log(model->lambda / m->lambda)) > log(REFIT_FACTOR) ||
                       fabs(log(model->noise.precision / m->precision)) > log(REFIT_FACTOR);
    return m->form != BRG_MASS_DIAGONAL && moved ? fit(m) : BRG_OK;
}

/* A circulant treats all pixels alike. Without a blur it gains only by differences. */
static brg_mass_form form_for(const brg_model *model) {
    const brg_operator *op = model->op;
    if (model->noise.observed == 0 || !(model->noise.precision > 0)) {
        return BRG_MASS_DIAGONAL;
    }
    if (brg_model_normal(model) && brg_grid_count(op->input) > MOST_DENSE) {
        return BRG_MASS_CIRCULANT;
    }
    double sum = 0;
    for (size_t i = 0; i < brg_grid_count(op->output); i++) {
        sum += model->noise.weights[i];
    }
    const double mean_weight = sum / (double)brg_grid_count(op->output);
    const bool offered = (op->circulant || op->spectrum) && !model->noise.background &&
                         brg_volume_size(op->input) >= LEAST_CIRCULANT;
    if (brg_is_identity(op)) {
        return offered && brg_prior_on_differences(&model->prior) && mean_weight > 0.9
                   ? BRG_MASS_CIRCULANT
                   : BRG_MASS_DIAGONAL;
    }
    if (offered && mean_weight > 0.1) {
        return BRG_MASS_CIRCULANT;
    }
    const size_t most = op->convolution ? MOST_DENSE_BLURRED : MOST_DENSE;
    return brg_grid_count(op->input) <= most ? BRG_MASS_DENSE : BRG_MASS_DIAGONAL;
}

static brg_status find_fourier(brg_mass *m, brg_arena *arena) {
    const brg_operator *op = m->walkers->model->op;
    const brg_normal *normal = brg_model_normal(m->walkers->model);
    if (op->circulant || normal) {
        m->fourier = normal ? normal->bound_fourier : op->circulant->fourier;
        return BRG_OK;
    }
    const size_t depth = brg_fft_length(op->input.depth);
    const brg_grid padded = {brg_volumes(op->input) * depth, brg_fft_length(op->input.rows),
                             brg_fft_length(op->input.cols), depth};
    return brg_fourier_new(arena, m->walkers->run->pool, padded, &m->fourier);
}

/* A'WA, with the noise's weights unless that is NULL. A count stands for its own mean. */
static brg_status gram_of(brg_mass *m, const brg_operator *op, const brg_noise *noise,
                          double *gram) {
    const size_t n = m->walkers->unknowns;
    double *product = m->coefficients;
    for (size_t i = 0; i < n && !brg_run_interrupted(m->walkers->run, 0); i++) {
        m->unit[i] = 1;
        BRG_TRY(op->forward(op, m->unit, product));
        m->unit[i] = 0;
        for (size_t k = 0; noise && k < brg_grid_count(op->output); k++) {
            product[k] *=
                noise->weights[k] / (noise->background ? noise->data[k] + 1 / noise->precision : 1);
        }
        BRG_TRY(op->adjoint(op, product, gram + i * n));
    }
    return BRG_OK;
}

static brg_status find_parts(brg_mass *m, brg_arena *arena) {
    const brg_model *model = m->walkers->model;
    const brg_operator *transform = model->prior.transform;
    const bool dense = m->form == BRG_MASS_DENSE;
    BRG_TRY(dense ? BRG_OK : find_fourier(m, arena));
    const brg_grid grid = dense ? model->op->input : brg_fourier_grid(m->fourier);
    const size_t outputs =
        brg_max(brg_grid_count(transform->output), brg_grid_count(model->op->output));
    m->data_part = BRG_NEW(arena, double, part_size(m));
    m->prior_part = BRG_NEW(arena, double, part_size(m));
    m->inverse = BRG_NEW(arena, double, part_size(m));
    m->root = BRG_NEW(arena, double, part_size(m));
    m->white = BRG_NEW(arena, double, (brg_volumes(model->op->input) * brg_volume_size(grid)));
    m->unit = BRG_NEW(arena, double, m->walkers->unknowns);
    m->column = BRG_NEW(arena, double, m->walkers->unknowns);
    m->walls = BRG_NEW(arena, double, dense ? m->walkers->unknowns : 0);
    m->coefficients = BRG_NEW(arena, double, outputs);
    BRG_TRY(brg_arena_status(arena));
    if (dense) {
        BRG_TRY(gram_of(m, model->op, &model->noise, m->data_part));
        return gram_of(m, transform, NULL, m->prior_part);
    }
    const brg_normal *normal = brg_model_normal(model);
    if (normal) {
        brg_scale(normal->pool, 1, normal->bound, m->data_part, brg_spectrum_count(grid));
    } else {
        brg_operator_power(model->op, grid, m->data_part);
    }
    brg_operator_power(transform, grid, m->prior_part);
    return BRG_OK;
}

/* A leap is about the fourth root of the unknowns' number shorter than a draw's reach. */
static brg_status bounces_per_leap(brg_mass *m, double *bounces) {
    const brg_walkers *w = m->walkers;
    double crossings = 0;
    BRG_TRY(brg_mass_draw(m, m->column));
    for (size_t i = 0; i < w->unknowns; i++) {
        const double value = w->base.chains.centre[i] + m->column[i];
        const double past = fmax(w->model->lower - value, value - w->model->upper);
        crossings += past > 0 ? 1 + past / (w->model->upper - w->model->lower) : 0;
    }
    *bounces = crossings * pow((double)w->unknowns, -0.25);
    return BRG_OK;
}

brg_status brg_mass_fit(brg_mass *m, brg_arena *arena) {
    const brg_walkers *w = m->walkers;
    m->form = form_for(w->model);
    if (m->form == BRG_MASS_DIAGONAL) {
        return BRG_OK;
    }
    BRG_TRY(find_parts(m, arena));
    const bool usable = !w->run->interrupted && brg_largest_size(m->data_part, part_size(m)) > 0 &&
                        brg_largest_size(m->prior_part, part_size(m)) > 0;
    double bounces = 0;
    BRG_TRY(usable ? fit(m) : BRG_OK);
    BRG_TRY(usable && m->form == BRG_MASS_CIRCULANT ? bounces_per_leap(m, &bounces) : BRG_OK);
    if (!usable || bounces > BOUNCES_PER_LEAP) {
        m->form = BRG_MASS_DIAGONAL;
        brg_fill(m->variances, w->unknowns, w->base.chains.scale * w->base.chains.scale);
    }
    return BRG_OK;
}
