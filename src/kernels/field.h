/* What every Gibbs kernel knows of one vector of chains. */
#ifndef BRG_KERNELS_FIELD_H
#define BRG_KERNELS_FIELD_H

#include "core/array.h"
#include "core/random.h"

/* Keeps the variance finite for a pixel that neither the data nor the prior hold. */
#define BRG_LEAST_PRECISION 1e-30F

/* A sum in float32 is passed on to one in double after this many terms. */
enum { BRG_FLOAT_SUM_LENGTH = 512 };

/* How the prior is made conjugate: each group gets a link, drawn given the image. */
typedef enum brg_linkage {
    BRG_LINK_LAPLACE,  /* power 1: the precision of one Gaussian in a scale mixture */
    BRG_LINK_GAUSSIAN, /* power 2: the precision of its Gaussian */
    BRG_LINK_SLICE     /* any power: by how much the group's squared length may grow */
} brg_linkage;

/* With s = (rate sqrt(r^2 + smoothing^2))^power, a group of length r has the energy s / power, or
 * under a hierarchical prior shape log(1 + s). */
typedef struct brg_lane_potential {
    brg_linkage linkage;
    float rate, power, squared_smoothing;
    float shape; /* 0 unless hierarchical */
} brg_lane_potential;

/* All values are offsets from a centre, in units of a common scale. */
typedef struct brg_field {
    brg_grid grid;
    float *offsets;                   /* a vector per pixel */
    const float *centre_coefficients; /* the prior's transform of the centre */
    const float *lower, *upper;       /* per pixel, or both NULL */
    size_t groups, group_size;        /* as in the prior */
    bool linear;                      /* the prior is, within the bounds, and so needs no links */
    bool keeps_momentum;              /* every move must be over-relaxed, as splitting needs */
    brg_lane_potential potential;
    const float *rates; /* of each group, relative to the potential's; NULL for ones */
    float steps[3];     /* of differences along x, y and z */
    float precision;    /* of the data */
} brg_field;

/* One pass over part of a field. */
typedef struct brg_pass {
    brg_random_key key; /* of the first lane */
    float alpha;        /* over-relaxation, in (-1, 0] */
    /* Asked now and then. The state is valid wherever the pass stops. */
    bool (*interrupted)(void *context);
    void *context;
} brg_pass;

#endif
