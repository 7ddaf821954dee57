/* Images and columns that are zero nearly everywhere. */
#ifndef BRG_CORE_ATOM_H
#define BRG_CORE_ATOM_H

#include "core/array.h"

#include <stdint.h>

/* Values along one axis: at `first` and on, wrapping round its end. */
typedef struct brg_profile {
    size_t first, count;
    const float *values; /* NULL for ones */
} brg_profile;

/* An image that is the product of two profiles in one plane, and zero elsewhere. */
typedef struct brg_atom {
    size_t plane;
    brg_profile y, x;
} brg_atom;

typedef struct brg_entry {
    uint32_t index;
    float value;
} brg_entry;

/* Where item `i` of a profile lies on an axis of this length. */
static inline size_t brg_profile_place(const brg_profile *profile, size_t i, size_t length) {
    const size_t place = profile->first + i;
    return place < length ? place : place - length;
}

/* Runs the statement with each of the atom's pixels in the grid, and its value there. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the names that it is given
#define BRG_FOR_ATOM(atom, grid, pixel, value, statement)                                          \
    for (size_t i_ = 0; i_ < (atom)->y.count; i_++) {                                              \
        const size_t line_ =                                                                       \
            (atom)->plane * (grid).rows + brg_profile_place(&(atom)->y, i_, (grid).rows);          \
        const float height_ = (atom)->y.values ? (atom)->y.values[i_] : 1;                         \
        for (size_t j_ = 0; j_ < (atom)->x.count; j_++) {                                          \
            const size_t pixel =                                                                   \
                line_ * (grid).cols + brg_profile_place(&(atom)->x, j_, (grid).cols);              \
            const float value = (atom)->x.values ? height_ * (atom)->x.values[j_] : height_;       \
            statement;                                                                             \
        }                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
