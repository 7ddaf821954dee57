/* What every sampler must get right, whatever its moves. */
#include "sample/gibbs.h"
#include "sample/ripples.h"
#include "workbench.h"

typedef brg_status sampler_maker(brg_arena *, const brg_sampler_start *, brg_sampler **);

enum { CHAINS = 5 };

static brg_model small_model(workbench *w, brg_grid grid, brg_prior_kind kind, bool bounded) {
    const brg_kernel kernel = random_kernel(w, brg_min(grid.rows, 2), 3);
    const brg_operator *op = blur_of(w, grid, kernel, (brg_boundary)pick(w, 0, 3));
    brg_model model = model_of(w, op, normals(w, brg_grid_count(grid)), 0.4, 1.5);
    hide(&model, 2, 3);
    const brg_prior_recipe recipe = {
        .kind = kind, .moments = 2, .levels = 2, .smoothness = 1, .domain = op->input};
    assert_ok(brg_prior_new(&w->arena, w->run.pool, recipe, op->input, &model.prior));
    model.lower = bounded ? -0.5 : -INFINITY;
    return model;
}

static brg_sampler *stepped(workbench *w, sampler_maker *make, const brg_model *model,
                            double spare_bytes, size_t steps) {
    const brg_sampler_start start = {.model = model,
                                     .centre = constants(w, brg_grid_count(model->op->input), 0.1),
                                     .chains = CHAINS,
                                     .run = &w->run,
                                     .spare_bytes = spare_bytes};
    brg_sampler *sampler = NULL;
    assert_ok(make(&w->arena, &start, &sampler));
    for (size_t step = 0; step < steps; step++) {
        sampler->step(sampler, step % 2 ? BRG_PACE_SAMPLE : BRG_PACE_SETTLE);
    }
    return sampler;
}

/* The sampler's running residuals and coefficients still belong to its images. */
static void assert_energies_match(workbench *w, brg_sampler *sampler, const brg_model *model) {
    const brg_chains *chains = &sampler->chains;
    double *image = constants(w, brg_grid_count(chains->grid), 0);
    brg_energy energies[CHAINS];
    sampler->measure(sampler, energies);
    for (size_t chain = 0; chain < CHAINS; chain++) {
        for (size_t i = 0; i < brg_grid_count(chains->grid); i++) {
            image[i] =
                brg_chains_value(chains, i, brg_chains_lane(chains, chain)[i * chains->width]);
        }
        const double phi = phi_at(w, model, image, NULL);
        assert_near(model->noise.precision * energies[chain].misfit / 2 +
                        model->lambda * energies[chain].prior,
                    phi, 1e-4 * phi);
    }
}

static void check_energies(workbench *w) {
    const brg_grid grids[] = {{1, 1, 23, 1}, {2, 9, 18, 1}, {1, 17, 5, 1}};
    for (size_t i = 0; i < (size_t)3 * 2 * (BRG_PRIOR_BESOV + 1); i++) {
        const brg_model model = small_model(w, grids[i % 3], (brg_prior_kind)(i / 6), i / 3 % 2);
        assert_energies_match(w, stepped(w, brg_column_gibbs_new, &model, 0, 6), &model);
        if (brg_prior_is_local(&model.prior)) {
            assert_energies_match(w, stepped(w, brg_tile_gibbs_new, &model, 0, 6), &model);
        }
        if (brg_suits_lines(&model, BRG_METHOD_AUTO)) {
            assert_energies_match(w, stepped(w, brg_line_gibbs_new, &model, 0, 6), &model);
        }
    }
}

static void energies_match_the_model(void **state) {
    under_every_isa(*state, check_energies);
}

static void energies_survive_a_refresh(void **state) {
    const brg_model model = small_model(*state, (brg_grid){1, 5, 7, 1}, BRG_PRIOR_TV, false);
    assert_energies_match(*state, stepped(*state, brg_column_gibbs_new, &model, 0, 1030), &model);
    assert_energies_match(*state, stepped(*state, brg_tile_gibbs_new, &model, 0, 1030), &model);
}

static void rebuilt_columns_give_the_draws_of_stored_ones(void **state) {
    for (brg_prior_kind kind = BRG_PRIOR_TV; kind <= BRG_PRIOR_BESOV; kind++) {
        const brg_model model = small_model(*state, (brg_grid){1, 11, 14, 1}, kind, kind % 2);
        const brg_chains *stored = &stepped(*state, brg_column_gibbs_new, &model, 0, 4)->chains;
        const brg_chains *rebuilt = &stepped(*state, brg_column_gibbs_new, &model, 1000, 4)->chains;
        assert_memory_equal(stored->offsets, rebuilt->offsets,
                            brg_grid_count(stored->grid) * stored->width * sizeof(float));
    }
}

static void ripples_keep_the_energies_under_every_boundary(void **state) {
    workbench *w = *state;
    const double line[] = {1, 4, 6, 4, 1};
    double bell[25];
    for (size_t i = 0; i < 25; i++) {
        bell[i] = line[i / 5] * line[i % 5] / 256;
    }
    for (size_t i = 0; i < 8; i++) {
        const brg_operator *op =
            blur_of(w, (brg_grid){2, 7, 12, 1}, (brg_kernel){5, 5, 2, 2, bell, 1, 0},
                    (brg_boundary)(i % 4));
        brg_model model = model_of(w, op, constants(w, brg_grid_count(op->output), 0.1), 1e-3, 1);
        const brg_prior_recipe recipe = {.kind = i < 4 ? BRG_PRIOR_TV : BRG_PRIOR_LP};
        assert_ok(brg_prior_new(&w->arena, w->run.pool, recipe, op->input, &model.prior));
        model.lower = 0;
        brg_sampler *sampler = stepped(w, brg_column_gibbs_new, &model, 0, 6);
        assert_energies_match(w, sampler, &model);
        const brg_sampler_start start = {.model = &model, .centre = sampler->chains.centre};
        brg_ripples ripples;
        assert_ok(
            brg_find_ripples(&w->arena, &start, &((brg_gibbs *)sampler)->strengths, &ripples));
        assert_true(ripples.count > brg_grid_count(op->output) / 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKBENCH_TEST(energies_match_the_model), WORKBENCH_TEST(energies_survive_a_refresh),
        WORKBENCH_TEST(ripples_keep_the_energies_under_every_boundary),
        WORKBENCH_TEST(rebuilt_columns_give_the_draws_of_stored_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
