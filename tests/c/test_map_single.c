/* The solvers' float32 ways, against the one in double precision. */
#include "solving.h"

/* A tilt, even of zeros, keeps the general solver in double precision. */
static solution in_doubles(workbench *w, const brg_model *model, double tolerance) {
    const size_t n = brg_grid_count(model->op->input);
    solution s = {.x = constants(w, n, NAN)};
    assert_ok(brg_solve_tilted_map(model, constants(w, n, 0), &w->run, "optimising", tolerance, s.x,
                                   &s.report));
    assert_true(s.report.converged);
    return s;
}

static void use_prior(workbench *w, brg_model *model, brg_prior_recipe recipe) {
    assert_ok(brg_prior_new(&w->arena, w->run.pool, recipe, model->op->input, &model->prior));
}

/* Its grids have every radix, and odd and even sides. */
static brg_model varied_scene(workbench *w, size_t trial) {
    const brg_grid periodic[] = {{1, 32, 32, 1}, {1, 35, 45, 1}, {2, 18, 63, 1}, {1, 49, 21, 1}};
    const size_t boundary = trial < 4 ? BRG_BOUNDARY_PERIODIC : trial % 4;
    brg_model model = scene(w, periodic[trial % 4], boundary);
    if (trial % 3 == 1) {
        use_prior(w, &model,
                  (brg_prior_recipe){.kind = BRG_PRIOR_TV_ANISO, .spacing = {2, 0.7, 1}});
    }
    if (trial == 8) {
        use_prior(w, &model, (brg_prior_recipe){.kind = BRG_PRIOR_LP});
    }
    if (trial == 5 || trial == 9) {
        hide(&model, 40, 45);
    }
    model.lower = trial == 3 || trial == 4 ? -2 : -INFINITY;
    return model;
}

static void check_same_course(workbench *w) {
    for (size_t trial = 0; trial < 10; trial++) {
        const brg_model model = varied_scene(w, trial);
        const size_t n = brg_grid_count(model.op->input);
        const solution quick = solve(w, &model, 1e-3);
        const solution exact = in_doubles(w, &model, 1e-3);
        assert_int_equal(quick.report.iterations, exact.report.iterations);
        assert_near(quick.report.objective, exact.report.objective, 1e-5 * exact.report.objective);
        if (brg_prior_on_differences(&model.prior)) { /* lp leaves some directions all but free */
            assert_all_near(quick.x, exact.x, n, 2e-4);
        }
        assert_true(brg_squared_distance(w->run.pool, quick.x, exact.x, n) > 1e-14 * (double)n);
    }
}

static void float32_takes_the_same_course(void **state) {
    under_every_isa(*state, check_same_course);
}

static void a_tight_tolerance_goes_on_in_doubles_and_loses_no_ground(void **state) {
    workbench *w = *state;
    for (size_t trial = 0; trial < 5; trial++) {
        const brg_model model = varied_scene(w, trial);
        const brg_map_report quick = solve(w, &model, 1e-7).report;
        const brg_map_report exact = in_doubles(w, &model, 1e-7).report;
        assert_near(quick.objective, exact.objective, 1e-7 * exact.objective);
        assert_true(quick.iterations <= exact.iterations * 4 / 3);
    }
}

static brg_model denoising_of(workbench *w, brg_grid grid) {
    brg_model model = scene(w, grid, BRG_BOUNDARY_PERIODIC);
    model.op = identity_of(w, grid);
    return model;
}

static void no_unit_or_offset_defeats_them(void **state) {
    workbench *w = *state;
    const double changes[][2] = {{1e-40, 0}, {1e40, 0}, {1, 300}, {1, 1e5}, {1, 1e7}};
    for (size_t kind = 0; kind < 3; kind++) {
        const brg_model plain = kind < 2 ? scene(w, (brg_grid){1, 32, 40, 1}, kind)
                                         : denoising_of(w, (brg_grid){1, 32, 40, 1});
        const double least = in_doubles(w, &plain, 1e-7).report.objective;
        for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
            const double scale = changes[i][0];
            double *data = constants(w, plain.noise.observed, changes[i][1]);
            brg_combine(w->run.pool, scale, plain.noise.data, 1, data, data, plain.noise.observed);
            brg_model model = plain;
            model.noise.data = data;
            model.noise.precision /= scale * scale;
            model.lambda /= scale;
            assert_near(solve(w, &model, 1e-4).report.objective, least, 1e-4 * least);
        }
    }
}

static void check_denoising(workbench *w) {
    const brg_grid grids[] = {{1, 3, 4, 1}, {3, 21, 17, 1}, {1, 40, 1100, 1}};
    for (size_t trial = 0; trial < 6; trial++) {
        brg_model model = denoising_of(w, grids[trial % 3]);
        if (trial > 2) {
            use_prior(w, &model,
                      (brg_prior_recipe){.kind = trial % 2 ? BRG_PRIOR_TV : BRG_PRIOR_TV_ANISO,
                                         .spacing = {2, 0.7, 1}});
        }
        model.lower = trial == 5 ? -2 : -INFINITY;
        const brg_map_report quick = solve(w, &model, 1e-3).report;
        const double least = in_doubles(w, &model, 1e-6).report.objective;
        const double scale = fmax(quick.objective, 1);
        assert_string_equal(quick.criterion, "duality gap");
        if (brg_model_bounded(&model)) { /* which the general solver takes */
            assert_true(quick.iterations < 100);
        }
        assert_true(quick.objective - least <= quick.gap * scale);
    }
}

static void the_denoisers_gap_is_a_true_bound(void **state) {
    under_every_isa(*state, check_denoising);
}

static void threads_change_no_bit(void **state) {
    workbench *one = *state;
    workbench many;
    open_workbench(&many, 3);
    for (size_t kind = 0; kind < 3; kind++) {
        const brg_grid grid = {2, 150, 240, 1};
        many.draws = one->draws;
        const brg_model serial = kind < 2 ? scene(one, grid, kind) : denoising_of(one, grid);
        const brg_model threaded = kind < 2 ? scene(&many, grid, kind) : denoising_of(&many, grid);
        assert_memory_equal(solve(one, &serial, 1e-2).x, solve(&many, &threaded, 1e-2).x,
                            brg_grid_count(serial.op->input) * sizeof(double));
    }
    close_workbench(&many);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKBENCH_TEST(float32_takes_the_same_course),
        WORKBENCH_TEST(a_tight_tolerance_goes_on_in_doubles_and_loses_no_ground),
        WORKBENCH_TEST(no_unit_or_offset_defeats_them),
        WORKBENCH_TEST(the_denoisers_gap_is_a_true_bound), WORKBENCH_TEST(threads_change_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
