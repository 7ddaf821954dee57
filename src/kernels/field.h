/* What every Gibbs kernel knows of one vector of chains. */
#ifndef BRG_KERNELS_FIELD_H
#define BRG_KERNELS_FIELD_H

#include "core/array.h"
#include "core/random.h"

/* Keeps the variance finite for a pixel that neither the data nor the prior hold. */
#define BRG_LEAST_PRECISION 1e-30F

/* A sum in float32 is passed on to one in double after this many terms. */
enum { BRG_FLOAT_SUM_LENGTH = 512 };

/* All values are offsets from a centre, in units of a common scale. */
typedef struct brg_field {
    brg_grid grid;
    float *offsets;                   /* a vector per pixel */
    const float *centre_coefficients; /* the prior's transform of the centre */
    const float *lower, *upper;       /* per pixel, or both NULL */
    size_t groups, group_size;        /* as in the prior */
    bool never_negative;              /* the bounds keep every coefficient of the prior so */
    float lambda;
    float precision; /* of the data */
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
