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

static inline size_t brg_atom_pixel(const brg_atom *atom, brg_grid grid, size_t i, size_t j) {
    const size_t line = atom->plane * grid.rows + brg_profile_place(&atom->y, i, grid.rows);
    return line * grid.cols + brg_profile_place(&atom->x, j, grid.cols);
}

static inline float brg_profile_value(const brg_profile *profile, size_t i) {
    return profile->values ? profile->values[i] : 1;
}

/* Goes through an atom's pixels in the grid: for (w = brg_walk(...); brg_walk_next(&w);) */
typedef struct brg_atom_walk {
    size_t pixel;
    float value;
    brg_atom atom;
    brg_grid grid;
    size_t i, j;
} brg_atom_walk;

static inline brg_atom_walk brg_walk(const brg_atom *atom, brg_grid grid) {
    return (brg_atom_walk){.atom = *atom, .grid = grid, .i = atom->x.count ? 0 : atom->y.count};
}

static inline __attribute__((always_inline)) bool brg_walk_next(brg_atom_walk *w) {
    if (w->i == w->atom.y.count) {
        return false;
    }
    w->pixel = brg_atom_pixel(&w->atom, w->grid, w->i, w->j);
    w->value = brg_profile_value(&w->atom.y, w->i) * brg_profile_value(&w->atom.x, w->j);
    if (++w->j == w->atom.x.count) {
        w->j = 0;
        w->i++;
    }
    return true;
}

#endif
