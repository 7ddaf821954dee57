#include "model/hyperprior.h"
#include "solving.h"

static void check_contract(workbench *w, const brg_model *model, const double *minimiser) {
    const double least = phi_at(w, model, minimiser, NULL);
    for (int digits = 2; digits <= 10; digits += 2) {
        const double tolerance = pow(10, -digits);
        const double phi = solve(w, model, tolerance).report.objective;
        assert_near(phi, least, tolerance * fmax(phi, 1));
    }
}

static double *edge(workbench *w, brg_grid grid, size_t at, double left, double right) {
    double *x = constants(w, brg_grid_count(grid), 0);
    for (size_t i = 0; i < brg_grid_count(grid); i++) {
        x[i] = i % grid.cols < at ? left : right;
    }
    return x;
}

/* Each side of an edge moves by lambda sigma^2 over its width, as far as the bounds allow. */
static void check_edges(workbench *w) {
    const brg_grid grids[] = {{1, 1, 13, 1}, {3, 7, 13, 1}};
    for (size_t i = 0; i < 2; i++) {
        const brg_grid grid = grids[i];
        brg_model model = model_of(w, identity_of(w, grid), edge(w, grid, 5, 0, 10), 2, 1);
        check_contract(w, &model, edge(w, grid, 5, 0.8, 9.5));
        model.upper = 7;
        check_contract(w, &model, edge(w, grid, 5, 0.8, 7));
        assert_string_equal(solve(w, &model, 1e-4).report.criterion, "duality gap");
    }
}

static void denoising_an_edge_has_a_closed_form(void **state) {
    under_every_isa(*state, check_edges);
}

static brg_model small_scene(workbench *w, size_t boundary) {
    return scene(w, (brg_grid){1, 11, 14, 1}, boundary);
}

static void offers_do_not_change_the_minimum(void **state) {
    workbench *w = *state;
    for (size_t trial = 0; trial < 8; trial++) {
        brg_model model = small_scene(w, trial % 4);
        if (trial >= 4) {
            hide(&model, 40, 45);
            model.lower = -2;
        }
        const double fast = solve(w, &model, 1e-7).report.objective;
        model.op = custom_of(w, callbacks_of(model.op), model.op->output);
        assert_near(solve(w, &model, 1e-7).report.objective, fast, 1e-7 * fast);
    }
}

static void without_a_prior_an_invertible_blur_is_undone(void **state) {
    workbench *w = *state;
    const brg_grid grid = {1, 6, 7, 1};
    const brg_kernel kernel = {2, 2, 1, 1, (double[]){0.1, 0.1, 0.2, 0.6}, 1, 0};
    for (brg_boundary b = BRG_BOUNDARY_PERIODIC; b <= BRG_BOUNDARY_ZERO; b++) {
        const brg_operator *op = blur_of(w, grid, kernel, b);
        const double *truth = normals(w, 42);
        double data[42];
        assert_ok(op->forward(op, truth, data));
        const brg_model model = model_of(w, op, data, 0.1, 0);
        assert_all_near(solve(w, &model, 1e-10).x, truth, 42, 1e-5);
    }
}

static void a_huge_lambda_gives_the_mean(void **state) {
    workbench *w = *state;
    for (size_t trial = 0; trial < 6; trial++) {
        brg_model model = small_scene(w, trial % 3);
        const size_t count = model.noise.observed;
        model.lambda = trial < 3 ? 1e4 : 1e12;
        const double sum = brg_dot(w->run.pool, model.noise.data, model.noise.weights, count);
        check_contract(w, &model,
                       constants(w, brg_grid_count(model.op->input), sum / (double)count));
    }
}

static void flat_data_need_no_iteration(void **state) {
    workbench *w = *state;
    for (size_t trial = 0; trial < 4; trial++) {
        brg_model model = small_scene(w, trial / 2);
        const double level = trial % 2 ? 1e6 : 0;
        model.noise.data = constants(w, model.noise.observed, level);
        const solution s = solve(w, &model, 1e-10);
        assert_int_equal(s.report.iterations, 0);
        assert_near(s.x[17], level, 1e-8);
    }
}

static void the_data_unit_and_offset_do_not_matter(void **state) {
    workbench *w = *state;
    const double changes[][2] = {{1e-12, 0}, {1e6, 0}, {1, 1e6}};
    for (size_t trial = 0; trial < 9; trial++) {
        const double scale = changes[trial % 3][0];
        const double offset = changes[trial % 3][1];
        brg_model model = small_scene(w, trial / 3);
        model.lower = -3;
        const solution plain = solve(w, &model, 1e-4);
        double *data = constants(w, model.noise.observed, offset);
        brg_combine(w->run.pool, scale, model.noise.data, 1, data, data, model.noise.observed);
        model.noise.data = data;
        model.noise.precision /= scale * scale;
        model.lambda /= scale;
        model.lower = scale * model.lower + offset;
        const solution changed = solve(w, &model, 1e-4);
        assert_int_equal(changed.report.iterations, plain.report.iterations);
        for (size_t i = 0; i < brg_grid_count(model.op->input); i++) {
            assert_near((changed.x[i] - offset) / scale, plain.x[i], 1e-5);
        }
    }
}

/* A tilt of A' v is a shift of the data by sigma^2 v, and a constant. */
static void a_tilt_acts_as_shifted_data(void **state) {
    workbench *w = *state;
    for (size_t boundary = 0; boundary < 4; boundary++) {
        brg_model model = small_scene(w, boundary);
        const size_t n = brg_grid_count(model.op->input);
        model.lower = boundary % 2 ? -INFINITY : -3;
        double *shift = normals(w, model.noise.observed);
        double *x = constants(w, n, NAN);
        brg_map_report report;
        assert_ok(brg_solve_tilted_map(&model, adjoint_of(w, model.op, shift), &w->run,
                                       "optimising", 1e-7, x, &report));
        assert_true(report.converged);
        assert_near(report.objective, phi_at(w, &model, x, NULL), 1e-9 * report.objective);
        brg_combine(w->run.pool, 1, model.noise.data, 0.25, shift, shift, model.noise.observed);
        model.noise.data = shift;
        const double least = solve(w, &model, 1e-9).report.objective;
        assert_near(phi_at(w, &model, x, NULL), least, 2e-7 * least);
    }
}

static void alternation_never_raises_the_joint_objective(void **state) {
    workbench *w = *state;
    for (size_t trial = 0; trial < 6; trial++) {
        brg_model model = small_scene(w, trial % 4);
        const size_t n = brg_grid_count(model.op->input);
        model.prior.knees = constants(w, n, 0.1);
        model.prior.potential.power = model.prior.recipe.p = trial % 2 ? 1 : 2;
        model.prior.recipe.divisor = model.lambda = 2;
        double *x = trial < 3 ? normals(w, n) : solve(w, &model, 1e-2).x;
        double joint[4];
        assert_ok(brg_joint_objective(&model, w->run.pool, x, &joint[0]));
        for (size_t k = 1; k < 4; k++) {
            brg_map_report report;
            w->run.deadline = k == 1 ? 0 : INFINITY; /* the first stops after one iteration */
            assert_ok(brg_refine_map(&model, &w->run, "optimising", 1e-6, x, &report));
            assert_ok(brg_joint_objective(&model, w->run.pool, x, &joint[k]));
            assert_true(joint[k] <= joint[k - 1]);
        }
        assert_true(joint[2] < joint[0]);
        assert_near(joint[3], joint[2], 0.01);
    }
}

static void threads_change_no_bit(void **state) {
    workbench *one = *state;
    workbench many;
    open_workbench(&many, 3);
    for (size_t kind = 0; kind < 3; kind++) {
        const brg_grid grid = {2, 80, 90, 1};
        many.draws = one->draws;
        brg_model serial = scene(one, grid, kind);
        brg_model threaded = scene(&many, grid, kind);
        serial.lower = threaded.lower = -5;
        serial.prior.potential.power = threaded.prior.potential.power = kind == 1 ? 1.5 : 1;
        serial.prior.outer = threaded.prior.outer = kind == 1 ? 0.8 : 1;
        assert_memory_equal(solve(one, &serial, 1e-2).x, solve(&many, &threaded, 1e-2).x,
                            brg_grid_count(serial.op->input) * sizeof(double));
    }
    close_workbench(&many);
}

static void an_unreachable_tolerance_ends_unconverged(void **state) {
    workbench *w = *state;
    const brg_grid grid = {1, 1, 30, 1};
    const brg_model model = model_of(w, identity_of(w, grid), normals(w, 30), 1, 0.5);
    const solution s = attempt(w, &model, 1e-15);
    assert_false(s.report.converged);
    assert_true(s.report.gap < 1e-12);
}

static void a_signal_lost_in_rounding_ends_unconverged(void **state) {
    workbench *w = *state;
    brg_model model = small_scene(w, 0);
    double *data = constants(w, model.noise.observed, 1e13);
    brg_combine(w->run.pool, 1, model.noise.data, 1, data, data, model.noise.observed);
    model.noise.data = data;
    brg_map_report report;
    double *x = constants(w, brg_grid_count(model.op->input), 0);
    assert_ok(brg_solve_map(&model, &w->run, "optimising", 1e-10, x, &report));
    assert_false(report.converged);
    assert_true(report.iterations < 100000);
}

static void a_stopped_run_gives_a_feasible_image(void **state) {
    workbench *w = *state;
    brg_model model = small_scene(w, 0);
    model.lower = 0;
    w->run.deadline = 0;
    const solution s = attempt(w, &model, 1e-4);
    assert_false(s.report.converged);
    assert_int_equal(s.report.iterations, 1);
}

static size_t calls_left;

static int turn_bad(const double *image, double *data, void *user) {
    const int code = call_forward(image, data, user);
    data[0] = calls_left > 0 && --calls_left > 0 ? data[0] : NAN;
    return code;
}

static void values_that_are_not_finite_fail_the_call(void **state) {
    workbench *w = *state;
    brg_model model = small_scene(w, 1);
    brg_linear_map map = callbacks_of(model.op);
    map.forward = turn_bad;
    calls_left = 60;
    model.op = custom_of(w, map, model.op->output);
    brg_map_report report;
    double *x = constants(w, brg_grid_count(model.op->input), 0);
    assert_int_equal(brg_solve_map(&model, &w->run, "optimising", 1e-8, x, &report), BRG_FAILED);
    assert_true(report.iterations > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {WORKBENCH_TEST(denoising_an_edge_has_a_closed_form),
                                       WORKBENCH_TEST(offers_do_not_change_the_minimum),
                                       WORKBENCH_TEST(without_a_prior_an_invertible_blur_is_undone),
                                       WORKBENCH_TEST(a_huge_lambda_gives_the_mean),
                                       WORKBENCH_TEST(flat_data_need_no_iteration),
                                       WORKBENCH_TEST(the_data_unit_and_offset_do_not_matter),
                                       WORKBENCH_TEST(a_tilt_acts_as_shifted_data),
                                       WORKBENCH_TEST(alternation_never_raises_the_joint_objective),
                                       WORKBENCH_TEST(threads_change_no_bit),
                                       WORKBENCH_TEST(an_unreachable_tolerance_ends_unconverged),
                                       WORKBENCH_TEST(a_signal_lost_in_rounding_ends_unconverged),
                                       WORKBENCH_TEST(a_stopped_run_gives_a_feasible_image),
                                       WORKBENCH_TEST(values_that_are_not_finite_fail_the_call)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
