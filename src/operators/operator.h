/* Linear maps between grids: forward models and the priors' transforms.
 *
 * An operator gives forward and adjoint, and may offer more. Algorithms ask what it offers, never
 * which one it is. Each lives in the arena it was made in, and serves one call at a time. */
#ifndef BRG_OPERATORS_OPERATOR_H
#define BRG_OPERATORS_OPERATOR_H

#include "core/arena.h"
#include "core/array.h"
#include "core/atom.h"
#include "core/run.h"
#include "operators/fourier.h"

/* In the order of the words of --boundary. `reflect` repeats the edge pixel: c b a | a b c. */
typedef enum brg_boundary {
    BRG_BOUNDARY_UNKNOWN,
    BRG_BOUNDARY_PERIODIC,
    BRG_BOUNDARY_REFLECT,
    BRG_BOUNDARY_ZERO
} brg_boundary;

/* One axis of a convolution. The image is extended to data + taps - 1 cells, and datum i is the
 * sum over k of kernel[k] * extended[i + taps - 1 - k]. */
typedef struct brg_convolution_axis {
    size_t taps, origin;
    size_t pixels, data;     /* equal, unless the boundary is unknown: then pixels = cells */
    const ptrdiff_t *source; /* for each cell, the pixel that it repeats, or -1 for zero */
} brg_convolution_axis;

/* The same convolution in every volume. */
typedef struct brg_convolution {
    brg_convolution_axis z, y, x;
    const double *kernel; /* z.taps planes of y.taps rows of x.taps */
    brg_boundary boundary;
} brg_convolution;

/* Copies the pixels into the cells of the extended image, and its adjoint: adds the cells up.
 * `planes` counts those of the pixels. */
void brg_extend(brg_pool *pool, const brg_convolution *convolution, size_t planes,
                const double *pixels, double *cells);
void brg_fold(brg_pool *pool, const brg_convolution *convolution, size_t planes,
              const double *cells, double *pixels);

/* An operator as some rows of a circulant matrix, which acts on the grid of `fourier`. */
typedef struct brg_circulant {
    const brg_fourier *fourier;
    const double *transfer; /* the complex eigenvalues, over the number of values in a volume */
    brg_window input, output;
    /* Whether `input` holds the extended image of the convolution, with the pixels at `output`. */
    bool extended;
} brg_circulant;

typedef struct brg_operator brg_operator;

struct brg_operator {
    brg_grid input, output;
    brg_window frame;      /* the part of the input that results report */
    bool single_precision; /* whether forward and adjoint round to float32 */

    /* Both overwrite their output, and fail only where a user's callback does. */
    brg_status (*forward)(const brg_operator *self, const double *input, double *output);
    brg_status (*adjoint)(const brg_operator *self, const double *output, double *input);

    /* Offers, NULL where absent. */
    const brg_convolution *convolution;
    const brg_circulant *circulant;
    /* For a time series, whose input and output have a column for each time: the map at one. */
    const brg_operator *instant;
    struct brg_normal *normal; /* A' weights A as one filter: see normal.h */
    /* For forward differences: the factor on those along x, y and z, which is one over the spacing.
     */
    const double *steps;
    /* The eigenvalue of a circulant that bounds A'A from above, on any periodic grid that holds the
     * input, at the frequency where the negative Laplacian, with any `steps`, has the given one. A
     * forward model's need only hold on the grid that brg_fft_grid gives. */
    double (*spectrum)(const brg_operator *self, double laplacian);
    /* Writes the output for a unit value at input `index`, as at most `column_capacity` entries
     * with distinct indices, and returns their number. Any number of threads may call it at once.
     */
    size_t (*column)(const brg_operator *self, size_t index, brg_entry *entries);
    size_t column_capacity;
    /* A quick, rough inverse, from the data whose weight is above 0. */
    brg_status (*inverse)(const brg_operator *self, const double *output, const double *weights,
                          double *input);
    /* For an orthonormal transform: the basis image of output `index`. Also safe in threads. */
    brg_atom (*atom)(const brg_operator *self, size_t index);
};

static inline size_t brg_tap_count(const brg_convolution *convolution) {
    return convolution->z.taps * convolution->y.taps * convolution->x.taps;
}

static inline bool brg_is_identity(const brg_operator *op) {
    return op->convolution && op->atom;
}

/* Any operator is a series: of one time, unless it offers `instant`. */
static inline size_t brg_times_of(const brg_operator *op) {
    return op->instant ? op->input.cols : 1;
}

static inline const brg_operator *brg_instant_of(const brg_operator *op) {
    return op->instant ? op->instant : op;
}

/* The `spectrum` offer of an operator whose norm is at most 1. */
double brg_unit_spectrum(const brg_operator *op, double laplacian);

/* The `column` offer of an operator that is its `convolution`. */
size_t brg_convolution_column(const brg_operator *op, size_t index, brg_entry *entries);
size_t brg_convolution_column_capacity(const brg_convolution *convolution);

/* A'A, as the context and the `apply` of a brg_symmetric_map. `output` is scratch space. */
typedef struct brg_gram {
    const brg_operator *op;
    double *output;
} brg_gram;

brg_status brg_apply_gram(const void *context, const double *input, double *result);

/* An upper bound on the largest eigenvalue of A'A. */
brg_status brg_operator_bound(const brg_operator *op, brg_run *run, double *bound);

/* The largest eigenvalue of A'A where the operator tells it, and else an upper bound. */
brg_status brg_squared_norm(const brg_operator *op, brg_run *run, double *bound);

/* The factor by which the offer `spectrum` must grow to be the bound that it claims to be. */
brg_status brg_spectrum_excess(const brg_operator *op, brg_run *run, double *excess);

/* A kernel of depth x rows x cols values, and the index of its origin on each axis. */
typedef struct brg_kernel {
    size_t rows, cols, origin_row, origin_col;
    const double *values;
    size_t depth, origin_plane;
} brg_kernel;

static inline brg_kernel brg_kernel_of(const brg_convolution *c) {
    return (brg_kernel){c->y.taps, c->x.taps, c->y.origin, c->x.origin,
                        c->kernel, c->z.taps, c->z.origin};
}

/* Convolution onto the grid `data`. Unless the boundary is unknown, the kernel must be no larger
 * than a volume. Copies the kernel. A single tap needs no FFT, and so gives the identity. */
brg_status brg_blur_new(brg_arena *arena, brg_pool *pool, brg_grid data, brg_kernel kernel,
                        brg_boundary boundary, const brg_operator **op);

/* The same, reporting another window of its input than the one under the data. */
brg_status brg_framed_blur_new(brg_arena *arena, brg_pool *pool, brg_grid data, brg_kernel kernel,
                               brg_boundary boundary, const brg_window *frame,
                               const brg_operator **op);

/* The blur that changes nothing, with the pixels as its atoms. */
brg_status brg_identity_new(brg_arena *arena, brg_pool *pool, brg_grid image,
                            const brg_operator **op);

/* Forward differences within each volume, zero past the last pixel. The output holds one image of
 * differences for each of these axes: x, then y, then z. */
static inline size_t brg_gradient_axes(brg_grid image) {
    return image.depth > 1 ? 3 : image.rows > 1 ? 2 : 1;
}

/* `spacing` is along x, y and z, or NULL for ones. */
brg_status brg_gradient_new(brg_arena *arena, brg_pool *pool, brg_grid image, const double *spacing,
                            const brg_operator **op);

/* A user's own map, refused unless it passes the dot test with finite values. */
brg_status brg_custom_new(brg_arena *arena, const brg_linear_map *map, brg_grid data,
                          const brg_operator **op);

#endif
