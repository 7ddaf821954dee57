/* Gibbs sampling along any list of directions, through their sparse columns. */
#ifndef BRG_KERNELS_GIBBS_MOVES_H
#define BRG_KERNELS_GIBBS_MOVES_H

#include "core/atom.h"
#include "kernels/field.h"
#include "kernels/isa.h"

/* A direction, and what a unit step along it adds to the data and to the coefficients. */
typedef struct brg_move {
    brg_atom atom;
    const brg_entry *data;  /* NULL if it is not stored */
    const brg_entry *prior; /* under slices or an outer power, a group's entries lie together */
    uint32_t data_count, prior_count;
    int32_t data_shift; /* adds to the indices, so that a blur's columns can share their entries */
    float data_norm;    /* the sum of the squared entries */
    float data_slope;   /* of the part of the data term that is linear: that of zero counts */
    /* It changes one coefficient, which is a group by itself and which no later move changes. */
    bool alone;
} brg_move;

/* The links hold each of the prior's sums at the slope that its outer power has at a reference. */
typedef struct brg_outer_power {
    float power;
    size_t sums, run;        /* as in the prior */
    const float *references; /* the energy of each sum there */
    float *excess;           /* over that, a vector for each sum */
} brg_outer_power;

/* `residual`, `coefficients` and `links` hold a vector of chains per element. */
typedef struct brg_move_state {
    brg_field field;
    const float *per_count; /* for counts, one over each, and else NULL */
    brg_outer_power outer;  /* its excess is NULL for a power of 1 */
    float *residual;        /* data - Ax, whitened or in counts */
    float *coefficients;    /* the prior's transform of the offsets */
    float *links;           /* for each group */
} brg_move_state;

typedef struct brg_move_job {
    brg_move_state state;
    brg_pass pass;
    const brg_move *moves;
    size_t count;
    /* Computes a column that is not stored. Takes the pass's context. */
    const brg_entry *(*expand)(void *context, const brg_move *move);
} brg_move_job;

typedef struct brg_gibbs_move_kernels {
    /* Draws every group's link. Moves that are not alone need them. */
    void (*draw_links)(const brg_move_state *state, brg_random_key key);
    void (*run)(const brg_move_job *job);
    /* Rebuilds a signal from its first pixel and its differences, the coefficients. */
    void (*integrate)(const brg_move_state *state);
    /* Adds some groups' energies to each lane's total. */
    void (*add_prior)(const brg_move_state *state, size_t first, size_t count, double *totals);
    /* Likewise the deviance of the positive counts among the first `count` data. */
    void (*add_deviance)(const brg_move_state *state, size_t count, double *totals);
} brg_gibbs_move_kernels;

BRG_DECLARE_KERNELS(brg_gibbs_move_kernels)

#endif
