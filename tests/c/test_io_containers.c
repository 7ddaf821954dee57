#include "check.h"

#include "io/format.h"

#include <stdlib.h>
#include <unistd.h>

static uint32_t rows[] = {2, 0, 2}, cols[] = {1, 0, 1};
static double values[] = {1.5, -2, 3};
static const brg_sparse MATRIX = {3, 2, 3, rows, cols, values};
static double dense[] = {-2, 0, 0, 0, 0, 4.5};
static const brg_array DENSE = {2, {3, 2}, dense};

typedef struct sample {
    char *bytes;
    size_t size;
} sample;

enum { NPZ, MAT, MARKET, SAMPLE_COUNT };

static sample make_sample(int kind) {
    sample s = {0};
    FILE *stream = open_memstream(&s.bytes, &s.size);
    assert_non_null(stream);
    if (kind == NPZ) {
        assert_ok(brg_npz_write_sparse(stream, &MATRIX));
    } else if (kind == MAT) {
        assert_ok(
            brg_mat_write(&(brg_writing){.path = "a.mat", .stream = stream, .array = &DENSE}));
    } else {
        fputs("%%MatrixMarket matrix coordinate real general\n3 2 3\n3 2 1.5\n1 1 -2\n3 2 3",
              stream);
    }
    assert_int_equal(fclose(stream), 0);
    return s;
}

static brg_status read_sample(sample s, brg_array *array) {
    char path[] = "/tmp/bregma-test-XXXXXX";
    const int file = mkstemp(path);
    assert_int_equal(write(file, s.bytes, s.size), s.size);
    close(file);
    const brg_status status = brg_read(path, array, NULL);
    unlink(path);
    return status;
}

static void assert_whole(brg_array *array) {
    assert_true(brg_array_same_shape(array, &DENSE));
    assert_memory_equal(array->values, dense, sizeof dense);
    brg_array_free(array);
}

static void only_the_whole_file_is_read(void **state) {
    (void)state;
    for (int kind = 0; kind < SAMPLE_COUNT; kind++) {
        sample s = make_sample(kind);
        brg_array array;
        assert_ok(read_sample(s, &array));
        assert_whole(&array);
        while (s.size-- > 0) {
            assert_refused(read_sample(s, &array), "bregma-test");
            assert_null(array.values);
        }
        free(s.bytes);
    }
}

static void a_damaged_byte_gives_an_array_or_a_refusal(void **state) {
    (void)state;
    static const unsigned char changes[] = {0x01, 0x02, 0x10, 0xff};
    for (int kind = 0; kind < SAMPLE_COUNT; kind++) {
        const sample s = make_sample(kind);
        unsigned char *bytes = (unsigned char *)s.bytes;
        for (size_t trial = 0; trial < s.size * sizeof changes; trial++) {
            brg_array array;
            bytes[trial % s.size] ^= changes[trial / s.size];
            const brg_status status = read_sample(s, &array);
            bytes[trial % s.size] ^= changes[trial / s.size];
            assert_int_equal(status, array.values ? BRG_OK : BRG_INVALID);
            if (kind == NPZ && status == BRG_OK) { /* it has checksums */
                assert_whole(&array);
            }
            brg_array_free(&array);
        }
        free(s.bytes);
    }
}

static void the_setter_checks_and_copies_a_sparse_matrix(void **state) {
    (void)state;
    brg_job *job = brg_job_new();
    assert_ok(brg_job_set_sparse(job, "matrix", &MATRIX));
    assert_refused(brg_job_set_sparse(job, "psf", &MATRIX), "does not take a sparse");
    assert_refused(brg_job_set_sparse(job, "matrix", &(brg_sparse){2, 2, 3, rows, cols, values}),
                   "(2, 1), outside");
    assert_refused(
        brg_job_set_sparse(job, "matrix", &(brg_sparse){3, 2, SIZE_MAX, rows, cols, values}),
        "limit");
    assert_refused(brg_job_set_sparse(job, "matrix", &(brg_sparse){3, 2, 3, rows, NULL, values}),
                   "lacks");
    assert_refused(
        brg_job_set_sparse(job, "matrix", &(brg_sparse){3, 2, 1, rows, cols, (double[]){NAN}}),
        "NaN at (2, 1)");
    assert_ok(brg_job_set_array(job, "data", &(brg_array){1, {2}, (double[]){1, 2}}));
    brg_array product;
    assert_ok(brg_apply(job, &product));
    assert_memory_equal(product.values, ((double[]){-2, 0, 9}), 3 * sizeof(double));
    brg_array_free(&product);
    brg_job_free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_whole_file_is_read),
        cmocka_unit_test(a_damaged_byte_gives_an_array_or_a_refusal),
        cmocka_unit_test(the_setter_checks_and_copies_a_sparse_matrix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
