/* Draws from a Gaussian with a banded precision, by its factors L D L'. For kernel sources only.
 *
 * It is in double precision, because under little noise the data's part is so much larger than the
 * prior's that float32 would round away the directions in which only the prior acts. */
#ifndef BRG_KERNELS_BANDED_H
#define BRG_KERNELS_BANDED_H

#include "kernels/conditionals.h"
#include "kernels/gibbs_line.h"

/* A vector of doubles is kept as two of the machine's, since gcc makes wider ones scalar. */
enum { HALVES = BRG_WIDTH > 1 ? 2 : 1, HALF_WIDTH = BRG_WIDTH / HALVES, CHUNK = BRG_BAND_CHUNK };

typedef double dvec __attribute__((vector_size(8 * HALF_WIDTH), aligned(sizeof(vec))));
typedef float half_vec __attribute__((vector_size(4 * HALF_WIDTH)));

typedef struct wide {
    dvec half[HALVES];
} wide;

typedef union halved {
    vec whole;
    half_vec half[HALVES];
} halved;

#define EACH_HALF _Pragma("GCC unroll 2") for (int h = 0; h < HALVES; h++)

INLINE wide widened(vec x) {
    wide result;
#if BRG_WIDTH == 16 && defined(X86) /* gcc 12 converts a quarter at a time */
    result.half[0] = _mm512_cvtps_pd(_mm512_castps512_ps256(x));
    result.half[1] = _mm512_cvtps_pd(_mm512_extractf32x8_ps(x, 1));
#elif BRG_WIDTH == 8 && defined(X86)
    result.half[0] = _mm256_cvtps_pd(_mm256_castps256_ps128(x));
    result.half[1] = _mm256_cvtps_pd(_mm256_extractf128_ps(x, 1));
#else
    EACH_HALF {
        result.half[h] = __builtin_convertvector((halved){x}.half[h], dvec);
    }
#endif
    return result;
}

INLINE vec narrowed(wide x) {
#if BRG_WIDTH == 16 && defined(X86)
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(x.half[0])),
                              _mm512_cvtpd_ps(x.half[1]), 1);
#elif BRG_WIDTH == 8 && defined(X86) /* through memory, the whole would wait for its halves */
    return _mm256_set_m128(_mm256_cvtpd_ps(x.half[1]), _mm256_cvtpd_ps(x.half[0]));
#else
    halved result;
    EACH_HALF {
        result.half[h] = __builtin_convertvector(x.half[h], half_vec);
    }
    return result.whole;
#endif
}

/* a -= b c */
INLINE void take_product(wide *a, wide b, wide c) {
    EACH_HALF {
        a->half[h] -= b.half[h] * c.half[h];
    }
}

INLINE wide product(wide a, wide b) {
    EACH_HALF {
        a.half[h] *= b.half[h];
    }
    return a;
}

INLINE dvec at_least(dvec x, dvec least) {
    typedef int64_t mask __attribute__((vector_size(sizeof(dvec))));
    const mask above = x > least;
    return (dvec)((above & (mask)x) | (~above & (mask)least));
}

/* Of the diagonal. A smaller pivot is rounding, and could be negative. */
static const double LEAST_PIVOT = 1e-14;

/* The arrays go on for `reach` places before the first site and after the last. */
typedef struct banded {
    ptrdiff_t reach, size; /* the latter of a column, whose entries past the reach stay 0 */
    wide *columns;         /* of L D, each from its diagonal down; 0 before the first */
    wide *inverses;        /* of D */
    wide *solution;
    wide *factors; /* of the earlier columns, for the one in hand */
} banded;

/* Takes 2 (length + 2 reach + 1) (reach + CHUNK + 3) vectors. */
INLINE banded banded_in(vec *scratch, size_t length, size_t reach) {
    const size_t size = reach + CHUNK;
    wide *factors = (wide *)scratch;
    wide *columns = factors + reach + 1 + reach * size;
    wide *inverses = columns + length * size + reach;
    return (banded){(ptrdiff_t)reach, (ptrdiff_t)size,           columns,
                    inverses,         inverses + length + reach, factors};
}

/* One site's row of the system. Its links with the next and the last site also count towards the
 * diagonal. */
typedef struct site {
    const double *band;
    double scale; /* of the band */
    vec force, own_precision, last_link, next_link;
} site;

INLINE void start_chunk(wide sums[CHUNK], const site *s, ptrdiff_t first) {
    for (ptrdiff_t i = 0; i < CHUNK; i++) {
        EACH_HALF {
            sums[i].half[h] = s->scale * s->band[first + i] - (dvec){0};
        }
    }
}

/* Finds column j and its part of the forward solve. The newest column comes last, since it is still
 * being divided. */
INLINE void eliminate(const banded *b, ptrdiff_t j, const site *s) {
    wide *column = b->columns + j * b->size;
    wide sums[CHUNK];
    wide force = widened(s->force);
    const wide next = widened(s->next_link);
    const wide last = widened(s->last_link);
    const wide own = widened(s->own_precision + BRG_LEAST_PRECISION);
    start_chunk(sums, s, 0);
    EACH_HALF {
        sums[0].half[h] += own.half[h] + last.half[h] + next.half[h];
        sums[1].half[h] -= next.half[h];
    }
    const wide diagonal = sums[0];
    for (ptrdiff_t back = b->reach; back > 0; back--) {
        const wide *earlier = column - back * (b->size - 1);
        const wide factor = product(earlier[0], b->inverses[j - back]);
        b->factors[back] = factor;
        take_product(&force, factor, b->solution[j - back]);
        for (ptrdiff_t i = 0; i < CHUNK; i++) {
            take_product(&sums[i], factor, earlier[i]);
        }
    }
    b->solution[j] = force;
    EACH_HALF {
        sums[0].half[h] = at_least(sums[0].half[h], LEAST_PIVOT * diagonal.half[h]);
        b->inverses[j].half[h] = 1 / sums[0].half[h];
    }
    for (ptrdiff_t first = 0;;) {
        for (ptrdiff_t i = 0; i < CHUNK; i++) {
            column[first + i] = sums[i];
        }
        first += CHUNK;
        if (first > b->reach) {
            return;
        }
        start_chunk(sums, s, first);
        for (ptrdiff_t back = b->reach - first; back > 0; back--) {
            const wide *earlier = column - back * (b->size - 1) + first;
            for (ptrdiff_t i = 0; i < CHUNK; i++) {
                take_product(&sums[i], b->factors[back], earlier[i]);
            }
        }
    }
}

/* After all sites are eliminated: turns standard normals into the over-relaxed move. */
INLINE void draw_banded(const banded *b, ptrdiff_t length, relaxation relax, vec *values) {
    for (ptrdiff_t i = 0; i < b->reach; i++) {
        b->solution[length + i] = (wide){0};
    }
    for (ptrdiff_t j = length; j-- > 0;) {
        const wide *column = b->columns + j * b->size;
        wide sum = widened(relax.spread * vec_sqrt(narrowed(column[0])) * values[j]);
        EACH_HALF {
            sum.half[h] += (double)relax.pull * b->solution[j].half[h];
        }
        for (ptrdiff_t i = b->reach; i > 0; i--) {
            take_product(&sum, column[i], b->solution[j + i]);
        }
        b->solution[j] = product(sum, b->inverses[j]);
        values[j] = narrowed(b->solution[j]);
    }
}

#endif
