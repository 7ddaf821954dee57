/* The MAP solver's state and steps: relaxed primal-dual splitting with a circulant metric.
 *
 * phi is a sum of terms f(Kx), each with a dual y, a step rho, and a circulant S >= K'K. With
 * M = sum of rho S and d = M^-1 (sum of K'y), an iteration moves x by -d and each y to the prox of
 * rho f* at y + rho K(x - 2d), both times the relaxation. x - 2d is called the probe. */
#ifndef BRG_OPTIMIZE_SPLITTING_H
#define BRG_OPTIMIZE_SPLITTING_H

#include "kernels/linear.h"
#include "kernels/proximal.h"
#include "model/model.h"

typedef enum brg_term_id {
    BRG_TERM_DATA,
    BRG_TERM_PRIOR,
    BRG_TERM_CONSTRAINT, /* the bounds, and the ties within an extended image */
    BRG_TERM_COUNT
} brg_term_id;

typedef struct brg_term {
    double rho;
    brg_box rho_limits;
    double *power; /* the eigenvalues of S; NULL if the model has no such term */
    /* NULL, like all that follows, for a data term that the primal step takes whole. */
    double *dual;
    double *earlier_dual;
    double *product; /* K times the probe */
    size_t count;    /* of values in each of these */
    /* K takes a window of a channel, and then applies `op` unless that is NULL. */
    brg_window window;
    size_t channel;
    const brg_operator *op;
    double *force; /* op's adjoint of the dual */
} brg_term;

typedef struct brg_single brg_single;

typedef struct brg_splitting {
    const brg_model *model;
    const brg_normal *normal; /* the model's, or NULL */
    const double *tilt;       /* NULL, or what phi loses for each unit of each pixel */
    brg_pool *pool;
    const brg_linear_kernels *linear;
    const brg_energy_kernels *energy;
    const brg_proximal_kernels *proximal;
    brg_penalty penalty;
    brg_term terms[BRG_TERM_COUNT];
    brg_single *single; /* NULL unless part of the state is in float32 */

    const brg_fourier *fourier;
    size_t volumes, frequencies; /* the latter in each volume */
    double period;               /* the number of values in a volume of the periodic grid */
    brg_window pixels, cells;    /* the image, and all unknowns: more, if the image is extended */
    bool extended;
    bool prior_follows; /* the caller sets the prior's dual, and the dual step leaves it */
    double *image, *earlier_image; /* the spectrum of x */
    double *inverse;               /* the eigenvalues of M^-1 */
    double *target;                /* the spectrum of A' data, for a term that is taken whole */
    double *tilt_spectrum;

    double *probe;  /* its pixels */
    double *sparse; /* NULL, or an image and then room for its coefficients */
    /* The coefficients at which the prior's dual is a subgradient; NULL for a sum of lengths. */
    double *shrunk;
    double *memory; /* of the prior's prox */
    double *point;  /* the cells at which the constraint's dual is a normal */
    double *tied;   /* the pixels of that point, for an extended image */
    double *shares; /* one over the number of cells that repeat each pixel */
} brg_splitting;

/* Allocates the state and fills in what does not depend on the start. */
brg_status brg_splitting_init(brg_splitting *s, brg_arena *arena, const brg_model *model,
                              const double *tilt, brg_run *run);

/* Starts at an image. */
void brg_splitting_start(brg_splitting *s, const double *image);

/* The primal step needs this after every change of a rho. */
void brg_splitting_refresh(brg_splitting *s);

/* Moves x and fills in the probe and the products. `defect` is the M^-1 norm of the sum of K'y. */
brg_status brg_primal_step_run(brg_splitting *s, double relaxation, double *defect);
brg_status brg_dual_step_run(brg_splitting *s, double relaxation);

/* Between the two: the coefficients at which the prior's next dual is a subgradient. */
brg_status brg_splitting_shrink(const brg_splitting *s, double *coefficients);

/* How far a term's two sides have moved since the last mark: x in the norm of S, and y. */
typedef struct brg_movement {
    double primal, dual;
} brg_movement;

void brg_splitting_mark(brg_splitting *s, brg_movement moved[BRG_TERM_COUNT]);

/* Takes x and the duals this share of the way back to the last mark. */
void brg_splitting_recall(brg_splitting *s, double share);

typedef struct brg_reading {
    double phi; /* without the constraint */
    /* It exceeds the minimum by at most <sum of K'y, probe - MAP>, if the latest dual step was not
     * relaxed. */
    double lagrangian;
    double prior_minorant; /* the prior's part of it */
} brg_reading;

/* At the probe, between a primal step and its dual step. */
brg_status brg_splitting_read(brg_splitting *s, brg_reading *reading);

/* At the same point, and only in fully observed Gaussian denoising: a true lower bound on the
 * minimum. */
bool brg_splitting_has_bound(const brg_splitting *s);
double brg_splitting_bound(brg_splitting *s, const brg_reading *reading);

static inline brg_box brg_model_box(const brg_model *model) {
    return (brg_box){model->lower, model->upper};
}

#endif
