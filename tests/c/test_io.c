#include "check.h"

#include "core/array.h"
#include "core/result.h"
#include "io/disk.h"

#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const FILES[] = {"a.npy", "a.tif", "a.png"};
enum { FILE_COUNT = sizeof FILES / sizeof *FILES };

static int enter_scratch(void **state) {
    const char *base = getenv("TMPDIR");
    brg_path path = brg_path_join(base ? base : "/tmp", "bregma-test-XXXXXX");
    *state = mkdtemp(path.text) ? realpath(path.text, NULL) : NULL;
    return *state ? chdir(*state) : -1;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place) {
    (void)file, (void)kind, (void)place;
    return remove(path);
}

static int leave_scratch(void **state) {
    const int status = chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return status;
}

/* Whole numbers of up to 16 bits, which every format holds. */
static brg_array pattern(size_t rank, const size_t *shape) {
    brg_array array;
    assert_ok(brg_array_new(&array, rank, shape));
    for (size_t i = 0; i < brg_array_count(&array); i++) {
        array.values[i] = (double)(i * 7919 % 65536);
    }
    return array;
}

static void assert_same(const brg_array *a, const brg_array *b) {
    assert_true(a && b && brg_array_same_shape(a, b));
    assert_memory_equal(a->values, b->values, brg_array_count(a) * sizeof *a->values);
}

static void put_file(const char *path, const void *bytes, size_t size) {
    remove(path);
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    assert_int_equal(fclose(stream), 0);
}

static void arrays_come_back_and_are_replaced_only_by_force(void **state) {
    (void)state;
    brg_array array = pattern(3, (size_t[]){5, 4, 3}), back;
    for (size_t i = 0; i < FILE_COUNT; i++) {
        brg_file_info info;
        assert_ok(brg_write(FILES[i], &array, "yxc", false, NULL));
        assert_refused(brg_write(FILES[i], &array, NULL, false, NULL), "exists already");
        assert_ok(brg_read(FILES[i], &back, &info));
        assert_same(&array, &back);
        assert_string_equal(info.type, i == 2 ? "uint16" : "float64");
        assert_string_equal(info.axes, i == 0 ? "" : "yxc");
        brg_array_free(&back);
    }
    brg_array_free(&array);
}

/* A small file in each format; the TIFF has several pages. */
static size_t sample_file(size_t format, unsigned char *bytes, size_t room) {
    brg_array array = pattern(3, (size_t[]){2, 3, format == 2 ? 3 : 2});
    assert_ok(brg_write(FILES[format], &array, NULL, true, NULL));
    brg_array_free(&array);
    FILE *stream = fopen(FILES[format], "rb");
    assert_non_null(stream);
    const size_t size = fread(bytes, 1, room, stream);
    assert_int_equal(fclose(stream), 0);
    assert_in_range(size, 1, room - 1);
    return size;
}

static void every_truncation_is_refused(void **state) {
    (void)state;
    for (size_t i = 0; i < FILE_COUNT; i++) {
        unsigned char bytes[1024];
        for (size_t size = sample_file(i, bytes, sizeof bytes); size-- > 0;) {
            brg_array array;
            put_file("cut", bytes, size);
            assert_refused(brg_read("cut", &array, NULL), size < 6 ? "cut: " : "is truncated");
            assert_null(array.values);
        }
    }
}

static void a_damaged_byte_gives_an_array_or_a_refusal(void **state) {
    (void)state;
    static const unsigned char changes[] = {0x01, 0x02, 0x10, 0xff};
    for (size_t i = 0; i < FILE_COUNT; i++) {
        unsigned char bytes[1024];
        const size_t size = sample_file(i, bytes, sizeof bytes);
        for (size_t trial = 0; trial < size * sizeof changes; trial++) {
            bytes[trial % size] ^= changes[trial / size];
            put_file("damaged", bytes, size);
            bytes[trial % size] ^= changes[trial / size];
            brg_array array;
            const brg_status status = brg_read("damaged", &array, NULL);
            assert_int_equal(status, array.values ? BRG_OK : BRG_INVALID);
            brg_array_free(&array);
        }
    }
}

/* Every array is the pattern, or `fill` throughout if that is not 0. */
static brg_result *make_result(size_t rank, const size_t *shape, const char *axes, double fill) {
    static const char *const names[] = {"map", "mean", "std", "lower", "upper", "ess", "trace"};
    brg_result *result = NULL;
    assert_ok(brg_result_new(&result));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        brg_array array = pattern(rank, shape);
        for (size_t j = 0; fill != 0 && j < brg_array_count(&array); j++) {
            array.values[j] = fill;
        }
        brg_result_adopt(result, names[i], &array);
    }
    assert_ok(brg_result_set_summary(
        result, json_pack("{s:i, s:s, s:f}", "format_version", 1, "axes", axes, "sigma", 0.1)));
    return result;
}

static void results_load_as_they_were_saved(void **state) {
    (void)state;
    brg_result *result = make_result(3, (size_t[]){3, 4, 5}, "cyx", 0), *loaded = NULL;
    brg_job *job = brg_job_new();
    assert_ok(brg_job_set_array(job, "data", &result->arrays[0]));
    assert_ok(brg_job_set(job, "format", "tiff"));
    assert_ok(brg_folder_check("new/out", job, BRG_SAMPLE, false));
    assert_int_equal(access("new", F_OK), -1);
    assert_ok(brg_result_save(result, job, "new/out", false));
    assert_refused(brg_result_save(result, job, "new/out", false), "earlier results");

    assert_ok(brg_result_load("new/out", &loaded));
    assert_string_equal(brg_result_summary(loaded), brg_result_summary(result));
    assert_int_equal(loaded->array_count, result->array_count);
    for (size_t i = 0; i < result->array_count; i++) {
        assert_same(brg_result_array(loaded, result->names[i]), &result->arrays[i]);
    }

    assert_ok(brg_result_save(loaded, NULL, "copy", false));
    assert_int_equal(access("copy/mean.npy", F_OK), 0);
    assert_ok(brg_result_save(loaded, NULL, "new/out", true));
    brg_job *again = brg_job_new();
    assert_ok(brg_job_load_config(again, "new/out/config.json", BRG_SAMPLE));
    brg_result_free(loaded);

    static const char later[] = "{\"format_version\": 2}";
    put_file("copy/summary.json", later, strlen(later));
    assert_refused(brg_result_load("copy", &loaded), "format_version 2");
    assert_null(loaded);
    brg_job_free(again);
    brg_job_free(job);
    brg_result_free(result);
}

static void any_result_has_a_preview_of_modest_size(void **state) {
    (void)state;
    static const struct {
        size_t shape[3];
        const char *axes;
        double fill;
    } cases[] = {
        {{1}, "1", 0},          {{2}, "x", 0},         {{5000}, "x", 0},
        {{9}, "x", NAN},        {{7, 9}, "cx", 0},     {{40, 1}, "y1", 0},
        {{2, 2}, "yx", 1e-300}, {{3, 3}, "yx", NAN},   {{3, 2}, "yx", -1.7e308},
        {{2, 9000}, "yx", 0},   {{9000, 2}, "yx", 0},  {{5, 7, 3}, "yxc", 0},
        {{2, 5, 7}, "cyx", 0},  {{769, 400}, "yx", 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        brg_result *result =
            make_result(strlen(cases[i].axes), cases[i].shape, cases[i].axes, cases[i].fill);
        brg_job *job = brg_job_new();
        assert_ok(brg_job_set_array(job, "data", &result->arrays[0]));
        assert_ok(brg_job_set_array(job, "mask", &result->arrays[0]));
        assert_ok(brg_result_save(result, job, "out", true));
        brg_array picture;
        assert_ok(brg_read("out/preview.png", &picture, NULL));
        assert_in_range(picture.shape[0], 300, 1800);
        assert_in_range(picture.shape[1], 300, 1800);
        brg_array_free(&picture);
        brg_job_free(job);
        brg_result_free(result);
    }
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(arrays_come_back_and_are_replaced_only_by_force),
        IN_SCRATCH(every_truncation_is_refused),
        IN_SCRATCH(a_damaged_byte_gives_an_array_or_a_refusal),
        IN_SCRATCH(results_load_as_they_were_saved),
        IN_SCRATCH(any_result_has_a_preview_of_modest_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
