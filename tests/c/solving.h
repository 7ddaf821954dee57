/* Scenes for the MAP solver, and the checks that every solution must pass. */
#ifndef BRG_TESTS_SOLVING_H
#define BRG_TESTS_SOLVING_H

#include "optimize/map.h"
#include "workbench.h"

typedef struct solution {
    double *x;
    brg_map_report report;
} solution;

static inline solution attempt(workbench *w, const brg_model *model, double tolerance) {
    const size_t n = brg_grid_count(model->op->input);
    solution s = {.x = constants(w, n, NAN)};
    assert_ok(brg_solve_map(model, &w->run, "optimising", tolerance, s.x, &s.report));
    assert_near(s.report.objective, phi_at(w, model, s.x, NULL), 1e-9 * (1 + s.report.objective));
    for (size_t i = 0; i < n; i++) {
        assert_true(s.x[i] >= model->lower && s.x[i] <= model->upper);
    }
    return s;
}

static inline solution solve(workbench *w, const brg_model *model, double tolerance) {
    const solution s = attempt(w, model, tolerance);
    assert_true(s.report.converged && s.report.gap <= tolerance);
    return s;
}

/* Blocks, blurred and noisy. */
static inline brg_model scene(workbench *w, brg_grid grid, size_t boundary) {
    const brg_operator *op = blur_of(w, grid, random_kernel(w, 3, 4), (brg_boundary)boundary);
    const double *levels = normals(w, 7);
    double *truth = constants(w, brg_grid_count(op->input), 0);
    for (size_t i = 0; i < brg_grid_count(op->input); i++) {
        truth[i] = 10 * levels[(i / op->input.cols / 5 * 3 + i % op->input.cols / 4) % 7];
    }
    const size_t count = brg_grid_count(grid);
    double *data = constants(w, count, 0);
    assert_ok(op->forward(op, truth, data));
    brg_combine(w->run.pool, 1, data, 0.5, normals(w, count), data, count);
    return model_of(w, op, data, 0.5, 0.4);
}

#endif
