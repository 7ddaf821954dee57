/* The main job on a generated problem, whose truth is known. */
#include "commands.h"
#include "report.h"
#include "scene.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The scene reaches past the frame by the blur's half width, as a real one does. */
enum { SIDE = 256, KERNEL = 9, SCENE = SIDE + KERNEL - 1 };

static const double NOISE = 2;

typedef struct demo {
    double scene[SCENE * SCENE], truth[SIDE * SIDE], kernel[KERNEL * KERNEL];
    brg_job *camera, *job;
    brg_result *photograph, *result;
} demo;

static brg_status pose_problem(demo *d) {
    draw_scene(d->scene, SCENE);
    draw_shake(d->kernel, KERNEL);
    for (size_t row = 0; row < SIDE; row++) {
        memcpy(&d->truth[row * SIDE], &d->scene[(row + KERNEL / 2) * SCENE + KERNEL / 2],
               SIDE * sizeof *d->truth);
    }
    const brg_array scene = {2, {SCENE, SCENE}, d->scene}, psf = {2, {KERNEL, KERNEL}, d->kernel};
    brg_status status = brg_job_set_array(d->camera, "data", &scene);
    status = status ? status : brg_job_set_array(d->camera, "psf", &psf);
    status = status ? status : brg_job_set_number(d->camera, "sigma", NOISE);
    status = status ? status : brg_simulate(d->camera, &d->photograph);
    status = status ? status : brg_job_set_array(d->job, "psf", &psf);
    return status ? status
                  : brg_job_set_array(d->job, "data", brg_result_array(d->photograph, "data"));
}

/* Without -o each run takes a new folder, so that none replaces another. */
static void choose_folder(const arguments *given, char *folder, size_t size) {
    snprintf(folder, size, "%s", given->output ? given->output : "bregma-demo");
    for (int number = 2; !given->output && !given->force && access(folder, F_OK) == 0; number++) {
        snprintf(folder, size, "bregma-demo-%d", number);
    }
}

static double psnr(const demo *d, const brg_result *result, const char *name) {
    const brg_array *array = brg_result_array(result, name);
    double squares = 0;
    for (size_t i = 0; i < brg_array_count(array); i++) {
        squares += pow(array->values[i] - d->truth[i], 2);
    }
    return 10 * log10(255.0 * 255 * SIDE * SIDE / squares);
}

static void compare_with_truth(const demo *d, const char *folder) {
    const brg_array *lower = brg_result_array(d->result, "lower");
    const brg_array *upper = brg_result_array(d->result, "upper");
    if (!lower || !upper) {
        return;
    }
    double inside = 0;
    for (size_t i = 0; i < brg_array_count(lower); i++) {
        inside += d->truth[i] >= lower->values[i] && d->truth[i] <= upper->values[i];
    }
    fprintf(stderr,
            "\nAgainst the true scene (truth.npy), PSNR is %.1f dB for the data, %.1f dB for the\n"
            "MAP and %.1f dB for the mean. The credible limits hold %.1f%% of the true pixels.\n"
            "In preview.png, look at the fence and the stars, which the shake had smeared,\n"
            "and at the standard deviation, which is largest along edges and at the frame.\n"
            "\nRepeat this run:  bregma sample --config %s/config.json -o again\n"
            "Your own picture: bregma sample photo.png --psf kernel.png -o out\n",
            psnr(d, d->photograph, "data"), psnr(d, d->result, "map"), psnr(d, d->result, "mean"),
            100 * inside / (SIDE * SIDE), folder);
}

static int run_deblur(const arguments *given, demo *d) {
    char folder[PATH_MAX + 1], truth_path[PATH_MAX + 16];
    choose_folder(given, folder, sizeof folder);
    snprintf(truth_path, sizeof truth_path, "%s/truth.npy", folder);
    brg_status status = apply_options(given, d->job);
    if (status == BRG_OK && access(truth_path, F_OK) == 0) {
        status = brg_write_check(truth_path, given->force);
    }
    status = status ? status : pose_problem(d);
    if (status != BRG_OK) {
        return report_status(status);
    }
    if (!given->quiet) {
        fprintf(stderr,
                "Deblurring a generated %d x %d photograph with camera shake and noise of "
                "sigma %g.\nSigma and lambda are estimated from the data.\n",
                SIDE, SIDE, NOISE);
    }
    const int exit_status = solve_and_save(given, d->job, folder, &d->result);
    if (exit_status != EXIT_DONE && exit_status != EXIT_SHORT) {
        return exit_status;
    }
    status =
        brg_write(truth_path, &(brg_array){2, {SIDE, SIDE}, d->truth}, "yx", given->force, NULL);
    if (status == BRG_OK && !given->quiet) {
        compare_with_truth(d, folder);
    }
    return status == BRG_OK ? exit_status : report_status(status);
}

int run_demo(const arguments *given) {
    if (given->operand && strcmp(given->operand, "deblur") != 0) {
        return report_usage(given->command, "there is no demo '%s'; the only one is deblur",
                            given->operand);
    }
    demo *d = calloc(1, sizeof *d);
    if (!d) {
        return report_no_memory();
    }
    d->camera = brg_job_new();
    d->job = brg_job_new();
    const int status = d->camera && d->job ? run_deblur(given, d) : report_no_memory();
    brg_result_free(d->result);
    brg_result_free(d->photograph);
    brg_job_free(d->job);
    brg_job_free(d->camera);
    free(d);
    return status;
}
