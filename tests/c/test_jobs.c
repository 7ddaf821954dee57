/* Whole jobs through the public API, in shapes that reach every path for the sanitizers. */
#include "workbench.h"

static brg_array array_of(size_t rank, const size_t *shape, double *values) {
    brg_array array = {.rank = rank, .values = values};
    memcpy(array.shape, shape, rank * sizeof *shape);
    return array;
}

/* A step from 0 to 4 halfway through the values, under unit noise. */
static brg_job *job_for(workbench *w, brg_array data) {
    const size_t count = brg_array_count(&data);
    data.values = normals(w, count);
    for (size_t i = count / 2; i < count; i++) {
        data.values[i] += 4;
    }
    brg_job *job = brg_job_new();
    assert_ok(brg_job_set_array(job, "data", &data));
    return job;
}

/* Names and values in turn, up to a NULL. */
static void set_all(brg_job *job, const char *const *words) {
    for (; words[0]; words += 2) {
        assert_ok(brg_job_set(job, words[0], words[1]));
    }
}

#define SET(job, ...) set_all(job, (const char *const[]){__VA_ARGS__, NULL})

typedef struct geometry {
    brg_array data;
    size_t psf_rows, psf_cols; /* none for denoising */
} geometry;

static void set_psf(workbench *w, brg_job *job, geometry g, size_t boundary) {
    static const char *const boundaries[] = {"unknown", "periodic", "reflect", "zero"};
    double *values = (double *)random_kernel(w, g.psf_rows, g.psf_cols).values;
    const size_t kind = pick(w, 0, 2);
    for (size_t i = 0; kind > 0 && i < g.psf_rows * g.psf_cols; i++) {
        values[i] = kind == 1 || i % 5 == 0; /* separable, or sparse */
    }
    assert_ok(brg_job_set_array(job, "psf", &(brg_array){2, {g.psf_rows, g.psf_cols}, values}));
    SET(job, "boundary", boundaries[boundary]);
}

static void set_weights(workbench *w, brg_job *job, brg_array data) {
    const size_t count = brg_array_count(&data);
    brg_array mask = array_of(data.rank, data.shape, normals(w, count));
    brg_array sigmas = array_of(data.rank, data.shape, normals(w, count));
    for (size_t i = 0; i < count; i++) {
        mask.values[i] = i < 3 || mask.values[i] < 1;
        sigmas.values[i] = 1 + fabs(sigmas.values[i]);
    }
    assert_ok(brg_job_set_array(job, "mask", &mask));
    assert_ok(brg_job_set_array(job, "sigma", &sigmas));
}

static void assert_sound(const brg_result *result, const brg_array *data, double least) {
    static const char *const names[] = {"lower", "upper", "mean", "map", "std", "ess"};
    const double *images[sizeof names / sizeof *names];
    for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
        assert_true(brg_array_same_shape(brg_result_array(result, names[k]), data));
        images[k] = brg_result_array(result, names[k])->values;
    }
    for (size_t i = 0; i < brg_array_count(data); i++) {
        assert_true(least <= images[0][i] && images[0][i] < images[2][i]);
        assert_true(images[2][i] < images[1][i] && least <= images[3][i]);
        assert_true(images[4][i] > 0 && isfinite(images[4][i]) && images[5][i] >= 0);
    }
    assert_int_equal(brg_array_count(brg_result_array(result, "draws")), 3 * brg_array_count(data));
    /* The self-check goes through the operators, which share no code with the sampler. */
    assert_true(brg_result_number(result, "self_check.passed") == 1);
    assert_true(brg_result_number(result, "converged") == 1);
}

static void sample_geometry(workbench *w, geometry g, size_t boundary, size_t most_chains) {
    brg_job *job = job_for(w, g.data);
    SET(job, "sigma", "1", "lambda", "0.5", "ess", "4", "keep", "3", "tol", "1e-2");
    SET(job, "prior", pick(w, 0, 1) ? "tv" : "tv-aniso", "threads", pick(w, 0, 1) ? "1" : "3");
    assert_ok(brg_job_set_number(job, "chains", (double)pick(w, most_chains / 2, most_chains)));
    if (g.psf_rows > 0) {
        set_psf(w, job, g, boundary);
    }
    if (pick(w, 0, 1)) {
        set_weights(w, job, g.data);
    }
    const size_t constraint = pick(w, 0, 2);
    if (constraint > 0) {
        SET(job, "bounds", constraint == 1 ? "0:" : "0:4");
    }
    brg_result *result = NULL;
    assert_ok(brg_sample(job, &result));
    assert_sound(result, &g.data, constraint > 0 ? 0 : -INFINITY);
    brg_result_free(result);
    brg_job_free(job);
}

static void sample_small_shapes(workbench *w) {
    static const geometry shapes[] = {
        {{2, {1, 1}, NULL}, 0, 0}, {{2, {1, 1}, NULL}, 1, 1},  {{1, {2}, NULL}, 1, 2},
        {{1, {23}, NULL}, 1, 6},   {{2, {13, 1}, NULL}, 5, 1}, {{2, {2, 2}, NULL}, 2, 2},
        {{2, {5, 7}, NULL}, 5, 7}, {{2, {4, 6}, NULL}, 4, 6},  {{3, {3, 5, 3}, NULL}, 2, 3},
        {{2, {7, 2}, NULL}, 3, 1}, {{2, {3, 19}, NULL}, 0, 0}};
    for (size_t i = 0; i < 4 * sizeof shapes / sizeof *shapes; i++) {
        sample_geometry(w, shapes[i / 4], i % 4, (size_t[]){2, 7, 20}[i % 3]);
    }
}

static void small_shapes_under_every_isa(void **state) {
    under_every_isa(*state, sample_small_shapes);
}

static void shapes_of_several_tiles(void **state) {
    static const geometry shapes[] = {{{2, {53, 101}, NULL}, 4, 3}, {{1, {3203}, NULL}, 1, 4}};
    for (size_t i = 0; i < 4 * sizeof shapes / sizeof *shapes; i++) {
        sample_geometry(*state, shapes[i / 4], i % 4, 8);
    }
}

static void automatic_settings_on_awkward_shapes(void **state) {
    static const brg_array shapes[] = {
        {2, {1, 1}, NULL}, {1, {3}, NULL}, {2, {3, 3}, NULL}, {3, {5, 4, 3}, NULL}};
    for (size_t i = 0; i < 3 * sizeof shapes / sizeof *shapes; i++) {
        brg_job *job = job_for(*state, shapes[i / 3]);
        if (i % 3 > 0) {
            SET(job, "psf", i < 3 ? "box:1" : "box:2", "bounds", i % 3 == 1 ? ":" : "-1:5");
        }
        brg_result *result = NULL;
        assert_ok(brg_map(job, &result));
        assert_true(brg_result_number(result, "sigma") > 0);
        assert_true(brg_result_number(result, "lambda") > 0);
        brg_result_free(result);
        brg_job_free(job);
    }
}

typedef struct stop {
    const char *stage;
    size_t asked;
} stop;

static int stop_in_stage(const brg_progress *progress, void *user) {
    stop *s = user;
    assert_int_equal(s->asked, 0);
    assert_false(progress->fraction < 0 || progress->fraction > 1 || progress->seconds_left < 0);
    s->asked += strcmp(progress->stage, s->stage) == 0;
    return s->asked > 0;
}

/* Each job would spend far longer in its stage than the tenth of a second between reports. */
static void every_stage_can_be_interrupted(void **state) {
    static const struct {
        const char *stage, *lambda, *tol, *chains;
        size_t side;
    } cases[] = {{"calibrating", "auto", "1e-2", "16", 500},
                 {"optimising", "0.5", "1e-15", "16", 300},
                 {"warming up", "0.5", "1e-2", "1024", 90},
                 {"sampling", "0.5", "1e-2", "16", 9}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        brg_job *job = job_for(*state, (brg_array){2, {cases[i].side, cases[i].side}, NULL});
        SET(job, "psf", "box:3", "sigma", "1", "ess", "1e9", "threads", "2");
        SET(job, "lambda", cases[i].lambda, "tol", cases[i].tol, "chains", cases[i].chains);
        stop s = {cases[i].stage, 0};
        brg_job_set_progress(job, stop_in_stage, &s);
        brg_result *result = NULL;
        assert_ok(brg_sample(job, &result));
        assert_int_equal(s.asked, 1);
        assert_true(brg_result_number(result, "interrupted") == 1);
        assert_true(brg_result_number(result, "converged") == 0);
        assert_true(isfinite(brg_result_array(result, "map")->values[0]));
        assert_int_equal(brg_result_array(result, "std") != NULL, i == 3);
        brg_result_free(result);
        brg_job_free(job);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {WORKBENCH_TEST(small_shapes_under_every_isa),
                                       WORKBENCH_TEST(shapes_of_several_tiles),
                                       WORKBENCH_TEST(automatic_settings_on_awkward_shapes),
                                       WORKBENCH_TEST(every_stage_can_be_interrupted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
