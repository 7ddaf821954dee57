/* The random numbers of methods that move a whole image at once. */
#ifndef BRG_OPERATORS_WHITE_NOISE_H
#define BRG_OPERATORS_WHITE_NOISE_H

#include "core/pool.h"
#include "core/random.h"

/* Standard normal values. Takes all sites of the key's chain and sweep. */
void brg_white_noise(brg_pool *pool, brg_random_key key, double *values, size_t count);

#endif
