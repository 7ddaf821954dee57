#include "hierarchy/system.h"

#include <math.h>
#include <string.h>

/* So many scaled columns stay in the cache until they are multiplied. */
enum { CHUNK = 384, MOST_ITERATIONS = 100000 };

brg_status brg_system_init(brg_system *system, brg_arena *arena, const brg_sensors *s) {
    *system = (brg_system){.sensors = s};
    system->covariance = BRG_NEW(arena, double, (s->count * s->count));
    system->factor = BRG_NEW(arena, double, (s->count * s->count));
    system->residuals = BRG_NEW(arena, double, (s->times * s->count));
    system->currents = BRG_NEW(arena, double, (s->times * s->columns));
    system->scaled = BRG_NEW(arena, double, (CHUNK * s->count));
    return brg_arena_status(arena);
}

static brg_status accumulate(brg_system *system, const double *left, const double *right,
                             size_t count) {
    const size_t m = system->sensors->count;
    BRG_TRY(brg_dense_product((brg_factor){left, count, m, true},
                              (brg_factor){right, count, m, false}, system->factor));
    system->sensors->linear->combine(1, system->covariance, 1, system->factor, system->covariance,
                                     m * m);
    return BRG_OK;
}

static brg_status factor(brg_system *system) {
    const size_t m = system->sensors->count;
    memcpy(system->factor, system->covariance, m * m * sizeof *system->factor);
    return brg_dense_cholesky(m, system->factor);
}

static void set_identity(double *matrix, size_t size) {
    memset(matrix, 0, size * size * sizeof *matrix);
    for (size_t i = 0; i < size; i++) {
        matrix[i * (size + 1)] = 1;
    }
}

brg_status brg_system_set(brg_system *system, const double *powers) {
    const brg_sensors *s = system->sensors;
    set_identity(system->covariance, s->count);
    for (size_t source = 0, held = 0; source < s->sources; source++) {
        const size_t rank = brg_sensors_rank(s, source);
        const double *columns = s->field + s->first[source] * s->count;
        s->linear->combine(sqrt(powers[source]), columns, 0, columns,
                           system->scaled + held * s->count, rank * s->count);
        held += rank;
        if (held > 0 && (held + s->components > CHUNK || source + 1 == s->sources)) {
            BRG_TRY(accumulate(system, system->scaled, system->scaled, held));
            held = 0;
        }
    }
    return factor(system);
}

brg_status brg_system_add(brg_system *system, const double *left, const double *right,
                          size_t count) {
    BRG_TRY(accumulate(system, left, right, count));
    return factor(system);
}

brg_status brg_system_solve(brg_system *system, const double *powers, const double *data,
                            size_t rows) {
    const brg_sensors *s = system->sensors;
    const brg_factor lower = brg_system_factor(system);
    memmove(system->residuals, data, rows * s->count * sizeof *data);
    BRG_TRY(brg_dense_solve_twice(lower.rows, lower.values, rows, system->residuals));
    BRG_TRY(brg_dense_product((brg_factor){system->residuals, rows, s->count, false},
                              (brg_factor){s->field, s->columns, s->count, true},
                              system->currents));
    for (size_t row = 0; row < rows; row++) {
        for (size_t source = 0; source < s->sources; source++) {
            for (size_t j = s->first[source]; j < s->first[source + 1]; j++) {
                system->currents[row * s->columns + j] *= powers[source];
            }
        }
    }
    return BRG_OK;
}

brg_status brg_system_weigh(brg_system *system, const double *powers, brg_system_fit *fit) {
    const brg_sensors *s = system->sensors;
    const size_t count = s->pattern_count * s->count;
    BRG_TRY(brg_system_set(system, powers));
    BRG_TRY(brg_system_solve(system, powers, s->patterns, s->pattern_count));
    set_identity(system->covariance, s->count);
    BRG_TRY(brg_dense_solve(brg_system_factor(system), s->count, system->covariance));
    *fit = (brg_system_fit){
        s->linear->dot(s->patterns, system->residuals, count),
        s->linear->dot(system->residuals, system->residuals, count),
        s->linear->dot(system->covariance, system->covariance, s->count * s->count)};
    return BRG_OK;
}

static double renew_powers(const brg_system *system, double *powers) {
    const brg_sensors *s = system->sensors;
    double change = 0;
    for (size_t source = 0; source < s->sources; source++) {
        const double best = brg_sensors_best_power(
            s, source, brg_sensors_size(s, source, system->currents, s->pattern_count));
        change = fmax(change, fabs(best / powers[source] - 1));
        powers[source] = best;
    }
    return change;
}

brg_status brg_system_alternate(brg_system *system, brg_run *run, size_t worker, double tolerance,
                                double *powers, double *image, brg_alternation *outcome) {
    const brg_sensors *s = system->sensors;
    *outcome = (brg_alternation){0};
    brg_sensors_powers_of(s, image, powers);
    BRG_TRY(brg_system_set(system, powers));
    do {
        BRG_TRY(brg_system_solve(system, powers, s->patterns, s->pattern_count));
        outcome->change = renew_powers(system, powers);
        BRG_TRY(brg_system_set(system, powers));
    } while (++outcome->iterations < MOST_ITERATIONS && outcome->change > tolerance &&
             !brg_run_interrupted(run, worker) && brg_run_seconds(run) < run->deadline);
    BRG_TRY(brg_system_solve(system, powers, s->data, s->times));
    for (size_t source = 0; source < s->sources; source++) {
        brg_sensors_place(s, source, system->currents, NULL, image);
    }
    return BRG_OK;
}
