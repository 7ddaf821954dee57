/* Bregma: Bayesian imaging with error bars.
 *
 * Describe a job by setting options by name, run it, and read arrays and figures from the result.
 * The names are those of the command line, without the dashes; "data" is the measurement.
 *
 * The library never prints, exits or takes signals. Calls on different jobs may run in different
 * threads, and no thread outlives the call that started it, so a process may fork between calls.
 * Files are handled by <bregma/io.h>. */
#ifndef BREGMA_BREGMA_H
#define BREGMA_BREGMA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BRG_API __attribute__((visibility("default")))

#define BRG_VERSION "0.3.0"

/* The version of the library in use, which may be later than BRG_VERSION. */
BRG_API const char *brg_version(void);

/* Errors. Stopping short of the requested accuracy is not one: the result's summary says so. */

typedef enum brg_status {
    BRG_OK = 0,
    BRG_INVALID = 1,   /* bad input or usage, an unreadable input file included */
    BRG_NO_MEMORY = 2, /* the job does not fit in memory */
    BRG_IO_FAILED = 3, /* a result could not be written */
    BRG_FAILED = 4     /* the computation broke down, or a caller's operator reported an error */
} brg_status;

/* Why this thread's latest failing call failed. Valid until its next failing call. */
BRG_API const char *brg_last_error(void);

/* Arrays */

enum { BRG_MAX_RANK = 8 };

/* Contiguous values, the last axis fastest. */
typedef struct brg_array {
    size_t rank;
    size_t shape[BRG_MAX_RANK];
    double *values;
} brg_array;

BRG_API size_t brg_array_count(const brg_array *array);

/* Frees an array that the library filled for the caller, and empties it. */
BRG_API void brg_array_free(brg_array *array);

/* A sparse matrix as `count` entries in any order, with indices from 0. Entries that share a place
 * are summed. There may be 2^30 rows, columns and entries. */
typedef struct brg_sparse {
    size_t rows, cols, count;
    uint32_t *row, *col;
    double *values;
} brg_sparse;

/* Frees a matrix that the library filled for the caller, and empties it. */
BRG_API void brg_sparse_free(brg_sparse *matrix);

/* Jobs. The setters copy their arguments, and leave the job as it was when they fail. */

typedef struct brg_job brg_job;

/* A job with every option at its default, or NULL if memory ran out. */
BRG_API brg_job *brg_job_new(void);
BRG_API void brg_job_free(brg_job *job);

/* Text as on the command line ("periodic", "gaussian:2", "0:255"), except for file names.
 * Switches take "true" or "false", and "scan" takes the text of a JSON object. */
BRG_API brg_status brg_job_set(brg_job *job, const char *name, const char *text);
BRG_API brg_status brg_job_set_number(brg_job *job, const char *name, double number);
BRG_API brg_status brg_job_set_array(brg_job *job, const char *name, const brg_array *array);

/* For "matrix", which also takes an array with two axes. */
BRG_API brg_status brg_job_set_sparse(brg_job *job, const char *name, const brg_sparse *matrix);

/* A caller's own linear map from an image to the data. Each callback overwrites its output, runs
 * on the thread that called the library, and returns 0, or nonzero to fail the call. */
typedef struct brg_linear_map {
    size_t rank;                /* of the image: 1, 2 or 3 */
    size_t shape[BRG_MAX_RANK]; /* of the image; the data have the shape of "data" */
    int (*forward)(const double *image, double *data, void *user);
    int (*adjoint)(const double *data, double *image, void *user);
    void *user;
} brg_linear_map;

/* Uses `map` in place of a blur. Its adjoint is checked when the job runs. */
BRG_API brg_status brg_job_set_operator(brg_job *job, const brg_linear_map *map);

/* A caller's own convex J. Images hold all unknowns, and `image` gives their shape. Callbacks run
 * on the thread that called the library, and return 0, or nonzero to fail the call. */
typedef struct brg_user_prior {
    int (*value)(const brg_array *image, double *value, void *user);
    /* One of these two may be NULL. Each overwrites `output`, which is as large as the image. The
     * prox minimises step * J(u) + |u - image|^2 / 2 over u. */
    int (*gradient)(const brg_array *image, double *output, void *user);
    int (*prox)(const brg_array *image, double step, double *output, void *user);
    double degree; /* p, if J(t x) = t^p J(x), and else 0. An automatic lambda needs it */
    void *user;
} brg_user_prior;

/* Uses `prior` in place of the option "prior". */
BRG_API brg_status brg_job_set_prior(brg_job *job, const brg_user_prior *prior);

/* A caller's own denoiser f, for the prior "red". It is called as a prior's callbacks are, and
 * overwrites `output` with f(image). */
typedef struct brg_user_denoiser {
    int (*denoise)(const brg_array *image, double *output, void *user);
    void *user;
} brg_user_denoiser;

/* Uses `denoiser` in place of the option "denoiser", and makes "red" the default prior. */
BRG_API brg_status brg_job_set_denoiser(brg_job *job, const brg_user_denoiser *denoiser);

typedef struct brg_progress {
    const char *stage;   /* "calibrating", "optimising", "warming up" or "sampling" */
    double fraction;     /* of this stage, from 0 to 1; NaN while unknown */
    double seconds;      /* since the call began */
    double seconds_left; /* in this stage; NaN while unknown */
} brg_progress;

/* Called about ten times a second, on the thread that called the library. A nonzero return stops
 * the job, which then gives what it has so far, marked as interrupted. */
typedef int (*brg_progress_callback)(const brg_progress *progress, void *user);

BRG_API void brg_job_set_progress(brg_job *job, brg_progress_callback callback, void *user);

/* The option table */

typedef enum brg_command {
    BRG_SAMPLE = 1,
    BRG_MAP = 2,
    BRG_SIMULATE = 4,
    BRG_DRAW = 8
} brg_command;

typedef struct brg_option_info {
    const char *name;
    const char *group;    /* a heading for help texts */
    const char *argument; /* what it takes, such as "VALUE|auto"; NULL for a switch */
    const char *fallback; /* the default, or NULL where the help describes it */
    const char *help;
    unsigned commands; /* the brg_command bits of those that accept it */
} brg_option_info;

/* NULL past the last option. */
BRG_API const brg_option_info *brg_option_at(size_t index);

/* Running. On success the caller owns *result; on failure it is NULL. */

typedef struct brg_result brg_result;

/* Gives the array "map". */
BRG_API brg_status brg_map(const brg_job *job, brg_result **result);

/* Gives "map", "mean", "std", "lower", "upper" and "ess", each shaped like the image; "trace",
 * the objective along each chain, shaped (chains, steps); and with the option "keep", "draws",
 * shaped (keep, ...), where draw i comes from chain i % chains. A job interrupted before sampling
 * began gives only "map". */
BRG_API brg_status brg_sample(const brg_job *job, brg_result **result);

/* Takes "data" as the true image, and gives the array "data": the operator and noise applied. */
BRG_API brg_status brg_simulate(const brg_job *job, brg_result **result);

/* Draws from the prior alone, as the array "draws", shaped (keep, ...). It needs "shape" and
 * "lambda", and no data. */
BRG_API brg_status brg_draw_prior(const brg_job *job, brg_result **result);

/* Applies the job's operator, or its adjoint, to "data". The caller frees *output. */
BRG_API brg_status brg_apply(const brg_job *job, brg_array *output);
BRG_API brg_status brg_apply_adjoint(const brg_job *job, brg_array *output);

/* Results. What these functions return lives as long as the result. */

BRG_API void brg_result_free(brg_result *result);

/* NULL if the result has no such array. */
BRG_API const brg_array *brg_result_array(const brg_result *result, const char *name);

/* NULL past the last array, and likewise past the last warning. */
BRG_API const char *brg_result_array_name(const brg_result *result, size_t index);
BRG_API const char *brg_result_warning(const brg_result *result, size_t index);

/* The text of summary.json. */
BRG_API const char *brg_result_summary(const brg_result *result);

/* A figure from the summary, such as "lambda" or "self_check.value". True and false give 1 and 0;
 * anything absent or not a number gives NaN. */
BRG_API double brg_result_number(const brg_result *result, const char *key);

#ifdef __cplusplus
}
#endif
#endif
