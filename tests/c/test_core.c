#include "core/options.h"
#include "core/select.h"
#include "core/spans.h"
#include "workbench.h"

static void options_are_parsed(void **state) {
    brg_job *job = brg_job_new();
    const brg_value *values = job->values;
    assert_false(values[BRG_OPT_ESS].given);
    assert_near(values[BRG_OPT_ESS].number, 400, 0);
    assert_ok(brg_job_set(job, "boundary", "reflect"));
    assert_int_equal(values[BRG_OPT_BOUNDARY].word, BRG_BOUNDARY_REFLECT);
    assert_ok(brg_job_set(job, "psf", "box:3"));
    assert_int_equal(values[BRG_OPT_PSF].form, BRG_FORM_WORD_SIZE);
    assert_near(values[BRG_OPT_PSF].number, 3, 0);
    assert_ok(brg_job_set(job, "bounds", ":-2.5e1"));
    assert_true(values[BRG_OPT_BOUNDS].number == -INFINITY && values[BRG_OPT_BOUNDS].upper == -25);
    assert_ok(brg_job_set_number(job, "seed", 0x1p53 - 1));
    assert_near(values[BRG_OPT_SEED].number, 0x1p53 - 1, 0);
    for (size_t i = 0; brg_option_at(i); i++) {
        if (brg_option_at(i)->fallback) {
            assert_ok(brg_job_set(job, brg_option_at(i)->name, brg_option_at(i)->fallback));
        }
    }
    brg_job_free(job);
    (void)state;
}

static void bad_options_are_named_and_change_nothing(void **state) {
    static const char *const cases[][3] = {{"lamda", "1", "no option --lamda"},
                                           {"lambda", "-1", "--lambda -1"},
                                           {"lambda", "nan", "--lambda nan"},
                                           {"lambda", "inf", "--lambda inf"},
                                           {"lambda", "1,5", "not '1,5'"},
                                           {"lambda", "", "not ''"},
                                           {"boundary", "period", "unknown|periodic|reflect|zero"},
                                           {"psf", "box:wide", "--psf box:wide"},
                                           {"bounds", "2:1", "LO must be below HI"},
                                           {"bounds", "nan:1", "LO must be below HI"},
                                           {"bounds", "1:2:3", "takes LO:HI"},
                                           {"chains", "2.5", "whole number from 1"},
                                           {"level", "95", "--level 95"},
                                           {"nonneg", "yes", "true or false"}};
    brg_job *job = brg_job_new();
    assert_ok(brg_job_set(job, "lambda", "0.25"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(brg_job_set(job, cases[i][0], cases[i][1]), cases[i][2]);
    }
    assert_refused(brg_job_set_number(job, "prior", 1), "--prior takes");
    assert_refused(brg_job_set_array(job, "lambda", &(brg_array){1, {1}, (double[]){1}}), "array");
    assert_refused(brg_job_set_array(job, "data", &(brg_array){2, {3, 0}, (double[]){1}}), "empty");
    assert_refused(
        brg_job_set_array(job, "data", &(brg_array){2, {1UL << 32, 1UL << 32}, (double[]){1}}),
        "the limit is");
    assert_near(job->values[BRG_OPT_LAMBDA].number, 0.25, 0);
    assert_refused(brg_job_check(job, BRG_MAP), "no data");
    assert_refused(brg_job_check(job, BRG_SIMULATE), "--lambda does not apply to simulate");
    brg_job_free(job);
    (void)state;
}

enum { MOST_TASKS = 70, MOST_THREADS = 33 };

typedef struct visits {
    atomic_int of_task[MOST_TASKS], busy[MOST_THREADS], clashes;
} visits;

static void visit(void *context, size_t index, size_t worker) {
    visits *v = context;
    v->clashes += v->busy[worker]++;
    v->of_task[index]++;
    v->busy[worker]--;
}

static double sum_span(const void *context, size_t start, size_t count, size_t worker) {
    double sum = 0;
    for (size_t i = start; i < start + count; i++) {
        sum += ((const double *)context)[i];
    }
    (void)worker;
    return sum;
}

static void any_number_of_threads_does_each_task_once(void **state) {
    const size_t length = 600011;
    const double *values = normals(*state, length);
    const double sum = brg_run_spans(((workbench *)*state)->run.pool, length, 1, sum_span, values);
    assert_near(sum, sum_span(values, 0, length, 0), 1e-8);
    for (size_t threads = 1; threads <= MOST_THREADS; threads += 1 + threads / 2) {
        workbench w;
        open_workbench(&w, threads);
        for (size_t count = 0; count <= MOST_TASKS; count++) {
            visits v = {0};
            brg_pool_run(w.run.pool, count, visit, &v);
            for (size_t i = 0; i < MOST_TASKS; i++) {
                assert_int_equal(v.of_task[i], i < count);
            }
            assert_int_equal(v.clashes, 0);
        }
        assert_near(brg_run_spans(w.run.pool, length, 1, sum_span, values), sum, 0);
        close_workbench(&w);
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void percentiles_are_those_of_sorting(void **state) {
    for (int trial = 0; trial < 400; trial++) {
        const size_t count = pick(*state, 1, trial % 2 ? 6 : 900);
        double *values = normals(*state, count);
        for (size_t i = 0; i < count; i++) {
            values[i] = trial % 3 ? values[i] : values[i] > 1 ? INFINITY : round(values[i]);
        }
        double *sorted = memcpy(constants(*state, count, 0), values, count * sizeof *values);
        qsort(sorted, count, sizeof *sorted, ascending);
        for (int twentieths = 0; twentieths <= 20; twentieths++) {
            const double fraction = twentieths / 20.0;
            const double expected = sorted[lround(fraction * (double)(count - 1))];
            assert_true(brg_percentile(values, count, fraction) == expected);
        }
    }
}

static void append_a(void *text) {
    ((char *)text)[strlen(text)] = 'a';
}

static void append_b(void *text) {
    ((char *)text)[strlen(text)] = 'b';
}

static void an_arena_refuses_what_cannot_fit(void **state) {
    brg_arena arena = {0};
    char released[4] = "";
    for (size_t size = 1; size < 10000000; size *= 5) {
        const char *bytes = brg_arena_take(&arena, size, 1);
        assert_true((uintptr_t)bytes % 64 == 0 && bytes[0] == 0 && bytes[size - 1] == 0);
    }
    brg_arena_defer(&arena, append_a, released);
    brg_arena_defer(&arena, append_b, released);
    assert_null(brg_arena_take(&arena, SIZE_MAX / 8 + 2, 8)); /* the product wraps round to 8 */
    assert_null(brg_arena_take(&arena, 1, 1));
    assert_int_equal(brg_arena_status(&arena), BRG_NO_MEMORY);
    assert_non_null(strstr(brg_last_error(), "out of memory"));
    brg_arena_defer(&arena, append_a, released);
    assert_string_equal(released, "a");
    brg_arena_free(&arena);
    assert_string_equal(released, "aba");
    assert_ok(brg_arena_status(&arena));
    (void)state;
}

static void every_part_of_a_key_selects_its_own_stream(void **state) {
    enum { COUNT = 40001, KEYS = 7 };
    const brg_random_key keys[KEYS] = {
        {0},          {.seed = 1},  {.seed = 1UL << 32}, {.purpose = BRG_RANDOM_PROBE},
        {.chain = 1}, {.sweep = 1}, {.sweep = 1UL << 32}};
    brg_pool *pool = ((workbench *)*state)->run.pool;
    double *streams = constants(*state, (size_t)KEYS * COUNT, 0);
    for (size_t a = 0; a < KEYS; a++) {
        brg_random_normals(keys[a], streams + a * COUNT, COUNT);
        for (size_t b = 0; b <= a; b++) {
            assert_near(brg_dot(pool, streams + a * COUNT, streams + b * COUNT, COUNT) / COUNT,
                        a == b, 5 * sqrt(2.0 / COUNT));
        }
    }
    /* The known answer that Philox's authors give for a counter and a key of zeros. */
    const brg_random_bits known = {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}};
    assert_memory_equal(brg_random_at(keys[0]).word, known.word, sizeof known);
}

static void random_orders_are_uniform(void **state) {
    enum { COUNT = 6, TRIALS = 60000 };
    double places[COUNT][COUNT] = {{0}};
    for (uint64_t sweep = 0; sweep < TRIALS; sweep++) {
        uint32_t order[COUNT];
        brg_random_order((brg_random_key){.sweep = sweep}, order, COUNT);
        unsigned seen = 0;
        for (size_t i = 0; i < COUNT; i++) {
            places[i][order[i]] += (double)COUNT / TRIALS;
            seen |= 1U << order[i];
        }
        assert_int_equal(seen, (1U << COUNT) - 1);
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_all_near(places[i], constants(*state, COUNT, 1), COUNT,
                        5 * sqrt((COUNT - 1.0) / TRIALS));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(options_are_parsed),
                                       cmocka_unit_test(bad_options_are_named_and_change_nothing),
                                       WORKBENCH_TEST(any_number_of_threads_does_each_task_once),
                                       WORKBENCH_TEST(percentiles_are_those_of_sorting),
                                       cmocka_unit_test(an_arena_refuses_what_cannot_fit),
                                       WORKBENCH_TEST(every_part_of_a_key_selects_its_own_stream),
                                       WORKBENCH_TEST(random_orders_are_uniform)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
