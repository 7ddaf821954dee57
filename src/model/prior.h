/* The priors' J, as a transform and weights. */
#ifndef BRG_MODEL_PRIOR_H
#define BRG_MODEL_PRIOR_H

#include "model/penalty.h"
#include "operators/operator.h"

/* In the order of the words of --prior, and then a caller's own. A hierarchical prior's recipe has
 * the kind of what it is on. */
typedef enum brg_prior_kind {
    BRG_PRIOR_TV,
    BRG_PRIOR_TV_ANISO,
    BRG_PRIOR_LP,
    BRG_PRIOR_WAVELET,
    BRG_PRIOR_BESOV,
    BRG_PRIOR_NUCLEAR,
    BRG_PRIOR_HIERARCHICAL,
    BRG_PRIOR_RED,
    BRG_PRIOR_CUSTOM
} brg_prior_kind;

/* What it takes to build a prior, on any grid. Zeros stand for the defaults. */
typedef struct brg_prior_recipe {
    brg_prior_kind kind;
    bool coarse_free; /* only for the wavelet prior */
    double p, q, smoothing;
    /* Of a hierarchical prior: a group has the density exp(-r^p / (divisor gamma)), and gamma an
     * inverse-gamma one of the shape alpha. */
    double alpha, divisor;
    double spacing[3]; /* along x, y and z */
    size_t moments;    /* of the wavelet: 1 for Haar, N for dbN */
    size_t levels;     /* a grid that has fewer takes all that it has */

    double smoothness;
    brg_grid domain; /* that the Besov weights are for: a smaller grid is a part of it */
    /* For the lp prior, on the transform's own grid only: a matrix or a reordering, with the number
     * of independent sums that its groups fall into. */
    const brg_operator *transform;
    size_t group_size, sums;
    size_t rank; /* 0 if it has not been measured */
} brg_prior_recipe;

typedef struct brg_prior brg_prior;

/* A J that is a function of the whole image. It serves one call at a time, and its functions are
 * those of the same names below. */
typedef struct brg_whole_prior {
    brg_status (*value)(const brg_prior *prior, brg_pool *pool, const double *image, double *value);
    brg_status (*slope)(const brg_prior *prior, brg_pool *pool, double scale, double *image,
                        double *value);
    brg_status (*prox)(const brg_prior *prior, brg_pool *pool, double step, double *image,
                       double *memory);
    /* If J is a penalty on sizes such as singular values, gives those. Otherwise NULL. */
    brg_status (*sizes)(const brg_prior *prior, brg_pool *pool, const double *image, double *sizes);
    bool iterates; /* J is smooth, and its prox comes from many gradients */
} brg_whole_prior;

/* J(x) sums a potential of the lengths of groups of the transform's output, and raises the sum to
 * the power `outer`: each volume's sum apart, as brg_prior_sum_of tells. With g groups in all,
 * group i is the entries i, i + g, ... J is blind to each volume's constant if the transform takes
 * differences, to the atoms without weight if it offers atoms, and else to its null space. */
struct brg_prior {
    brg_prior_recipe recipe;
    const brg_operator *transform;
    size_t group_size;
    brg_potential potential;
    double outer;
    size_t sums, run; /* runs of `run` groups go to each of `sums` sums in turn */
    /* Set where J is no such sum but a function of the whole image. The transform is then the
     * identity. */
    const brg_whole_prior *whole;
    const double *weights; /* of each group's potential in J, perhaps 0; NULL for ones */
    /* Set for a hierarchical prior: divisor * beta for each group. Its term in J is then log(1 +
     * potential / knee), and the model's lambda is alpha + group_size / p. */
    const double *knees;
    double mean_weight; /* over the groups that have weight: lambda times this is its scale */
    size_t rank; /* of the transform, over the groups that have weight; for a matrix, an upper bound
                    unless the recipe has it */
    bool lacks_density; /* J's slope is that of a denoiser, and no gradient */
    bool complemented;  /* whether the data are known to determine all that J is blind to */
};

brg_status brg_prior_new(brg_arena *arena, brg_pool *pool, brg_prior_recipe recipe, brg_grid image,
                         brg_prior *prior);

/* Gives the free coarse coefficients of a wavelet prior the same weight as the rest. */
void brg_prior_penalise_coarse(brg_prior *prior);

/* Projects an image, perhaps in place, onto the atoms that have no weight. `coefficients` is
 * scratch space. */
brg_status brg_prior_keep_free_atoms(const brg_prior *prior, const double *image,
                                     double *coefficients, double *part);

/* The three work on the transform's output, and fail only where a user's callback does. */
brg_status brg_prior_value(const brg_prior *prior, brg_pool *pool, const double *coefficients,
                           double *value);

/* Gives J too, and leaves `scale` times a subgradient in place of the coefficients. */
brg_status brg_prior_slope(const brg_prior *prior, brg_pool *pool, double scale,
                           double *coefficients, double *value);

/* The prox of step * J, in place. With `memory` NULL it is a function of its input alone. Otherwise
 * that holds `sums` values, zeros at first, which speed up the next call on similar input. */
brg_status brg_prior_prox(const brg_prior *prior, brg_pool *pool, double step, double *coefficients,
                          double *memory);

/* The least value of J, which smoothing lifts above 0. */
double brg_prior_floor(const brg_prior *prior);

/* The d for which J(t x) = t^d J(x), smoothing aside, or 0 if there is none. */
static inline double brg_prior_degree(const brg_prior *prior) {
    return prior->knees ? 0 : prior->recipe.q;
}

static inline bool brg_prior_is_convex(const brg_prior *prior) {
    return !prior->knees && !prior->lacks_density && prior->potential.power >= 1 &&
           prior->potential.power * prior->outer >= 1 - 1e-12;
}

static inline bool brg_prior_is_quadratic(const brg_prior *prior) {
    return !prior->whole && !prior->knees && prior->potential.power == 2 && prior->outer == 1;
}

/* Whether J has a continuous gradient. That is Lipschitz with smoothing, or from p = q = 2 on. */
bool brg_prior_is_smooth(const brg_prior *prior);

/* Whether J sums a potential of single coefficients in an orthonormal basis. */
static inline bool brg_prior_in_basis(const brg_prior *prior) {
    return !prior->whole && prior->transform->atom && prior->group_size == 1;
}

static inline bool brg_prior_on_pixels(const brg_prior *prior) {
    return brg_prior_in_basis(prior) && prior->transform->column_capacity == 1 && !prior->weights;
}

/* Whether its groups are of pixels, however many to a group. */
static inline bool brg_prior_groups_pixels(const brg_prior *prior) {
    return prior->recipe.kind == BRG_PRIOR_LP && prior->transform->atom;
}

static inline bool brg_prior_on_differences(const brg_prior *prior) {
    return prior->transform->steps != NULL;
}

/* Whether each pixel is tied to its nearest neighbours at most. */
static inline bool brg_prior_is_local(const brg_prior *prior) {
    return brg_prior_on_pixels(prior) || brg_prior_on_differences(prior);
}

static inline size_t brg_prior_groups(const brg_prior *prior) {
    return brg_grid_count(prior->transform->output) / prior->group_size;
}

static inline double brg_prior_weight(const brg_prior *prior, size_t group) {
    return prior->weights ? prior->weights[group] : 1;
}

static inline size_t brg_prior_sum_of(const brg_prior *prior, size_t group) {
    return group / prior->run % prior->sums;
}

/* On the transform's output, or on the sizes of a prior that is `whole`. */
static inline brg_penalty brg_prior_penalty(const brg_prior *prior) {
    const size_t groups = prior->whole ? prior->sums * prior->run : brg_prior_groups(prior);
    return (brg_penalty){groups,           prior->group_size, prior->sums,    prior->run,
                         prior->potential, prior->outer,      prior->weights, prior->knees};
}

#endif
