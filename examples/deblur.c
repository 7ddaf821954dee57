/* Restores a signal with two steps: from a blur, with error bars, and then from running sums,
 * through an operator of its own. */
#include <bregma/bregma.h>

#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 90, MIDDLE = LENGTH / 2 };

static void check(brg_status status) {
    if (status != BRG_OK) {
        fprintf(stderr, "%s\n", brg_last_error());
        exit(EXIT_FAILURE);
    }
}

static brg_job *job_for(const brg_array *data, double sigma) {
    brg_job *job = brg_job_new();
    if (!job) {
        abort();
    }
    check(brg_job_set_array(job, "data", data));
    check(brg_job_set_number(job, "sigma", sigma));
    return job;
}

static double middle_of(const brg_result *result, const char *name) {
    return brg_result_array(result, name)->values[MIDDLE];
}

static void deblur(const brg_array *truth) {
    brg_job *job = job_for(truth, 0.1);
    check(brg_job_set(job, "psf", "gaussian:2"));
    check(brg_job_set(job, "boundary", "reflect"));
    brg_result *simulated = NULL;
    check(brg_simulate(job, &simulated));

    check(brg_job_set_array(job, "data", brg_result_array(simulated, "data")));
    brg_result *posterior = NULL;
    check(brg_sample(job, &posterior));
    printf("from the blur: %.2f +- %.2f, with lambda = %.2g\n", middle_of(posterior, "mean"),
           middle_of(posterior, "std"), brg_result_number(posterior, "lambda"));

    brg_result_free(posterior);
    brg_result_free(simulated);
    brg_job_free(job);
}

static int sum_from_left(const double *image, double *data, void *user) {
    (void)user;
    double sum = 0;
    for (size_t i = 0; i < LENGTH; i++) {
        sum += image[i];
        data[i] = sum;
    }
    return 0;
}

static int sum_from_right(const double *data, double *image, void *user) {
    (void)user;
    double sum = 0;
    for (size_t i = LENGTH; i-- > 0;) {
        sum += data[i];
        image[i] = sum;
    }
    return 0;
}

static void differentiate(const brg_array *truth) {
    double sums[LENGTH];
    sum_from_left(truth->values, sums, NULL);
    const brg_array data = {.rank = 1, .shape = {LENGTH}, .values = sums};
    const brg_linear_map map = {
        .rank = 1, .shape = {LENGTH}, .forward = sum_from_left, .adjoint = sum_from_right};

    brg_job *job = job_for(&data, 0.5);
    check(brg_job_set_operator(job, &map));
    check(brg_job_set_number(job, "lambda", 2));
    brg_result *estimate = NULL;
    check(brg_map(job, &estimate));
    printf("from the sums: %.2f\n", middle_of(estimate, "map"));

    brg_result_free(estimate);
    brg_job_free(job);
}

int main(void) {
    double steps[LENGTH];
    for (size_t i = 0; i < LENGTH; i++) {
        steps[i] = i >= LENGTH / 3 && i < 2 * LENGTH / 3 ? 5 : 1;
    }
    const brg_array truth = {.rank = 1, .shape = {LENGTH}, .values = steps};
    printf("the middle value: %.2f\n", steps[MIDDLE]);
    deblur(&truth);
    differentiate(&truth);
    return EXIT_SUCCESS;
}
