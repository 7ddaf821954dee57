/* Random bits addressed by what they are for, so that no result depends on the order of work. */
#ifndef BRG_CORE_RANDOM_H
#define BRG_CORE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef enum brg_purpose {
    BRG_RANDOM_NOISE, /* simulated measurement noise */
    BRG_RANDOM_PROBE, /* test vectors for operators */
    BRG_RANDOM_START, /* the chains' first states */
    BRG_RANDOM_SWEEP, /* the draws of a sweep */
    BRG_RANDOM_ORDER  /* the order in which a sweep visits the sites */
} brg_purpose;

typedef struct brg_random_key {
    uint64_t seed;
    brg_purpose purpose;
    uint32_t chain; /* below 2^24 */
    uint64_t sweep;
    uint32_t site;
} brg_random_key;

typedef struct brg_random_bits {
    uint32_t word[4];
} brg_random_bits;

/* Philox4x32-10 of the key. */
brg_random_bits brg_random_at(brg_random_key key);

/* Strictly between 0 and 1. */
static inline double brg_unit_interval(uint32_t word) {
    return (word + 0.5) * 0x1p-32;
}

/* The same from two words. */
static inline double brg_fine_uniform(const uint32_t *words) {
    return ((double)((uint64_t)words[0] << 20 | words[1] >> 12) + 0.5) * 0x1p-52;
}

/* Standard normal values, counting sites up from key.site. */
void brg_random_normals(brg_random_key key, double *values, size_t count);

/* A uniformly random order of 0..count-1, counting chains up from key.chain. */
void brg_random_order(brg_random_key key, uint32_t *order, size_t count);

#endif
