/* The prior's side of a move along a sparse column, and its bounds. For kernel sources only. */
#ifndef BRG_KERNELS_MOVE_PRIOR_H
#define BRG_KERNELS_MOVE_PRIOR_H

#include "kernels/gibbs_moves.h"
#include "kernels/links.h"

INLINE vec coefficient_at(const brg_move_state *s, size_t index) {
    return ((const vec *)s->coefficients)[index] + s->field.centre_coefficients[index];
}

INLINE size_t group_of(const brg_move_state *s, uint32_t index) {
    const uint32_t groups = (uint32_t)s->field.groups;
    return s->field.group_size > 2 ? index % groups : index - (index >= groups ? groups : 0);
}

INLINE vec group_square(const brg_move_state *s, size_t group) {
    vec squares = {0};
    for (size_t member = 0; member < s->field.group_size; member++) {
        const vec value = coefficient_at(s, group + member * s->field.groups);
        squares += value * value;
    }
    return squares;
}

/* Goes through the groups that a move changes: for (t = touches(...); next_touch(&t);) */
typedef struct touch {
    growth by;
    size_t group;
    const brg_move_state *s;
    const brg_entry *entry, *end;
} touch;

INLINE touch touches(const brg_move_state *s, const brg_move *move) {
    return (touch){.s = s, .entry = move->prior, .end = move->prior + move->prior_count};
}

INLINE bool next_touch(touch *t) {
    if (t->entry == t->end) {
        return false;
    }
    t->group = group_of(t->s, t->entry->index);
    t->by = (growth){0};
    do {
        t->by.a += t->entry->value * t->entry->value;
        t->by.b += t->entry->value * coefficient_at(t->s, t->entry->index);
    } while (++t->entry < t->end && group_of(t->s, t->entry->index) == t->group);
    return true;
}

/* Of the move d: exp(force d - precision d^2 / 2), between the limits. */
typedef struct line {
    vec force, precision;
    conditional limits;
} line;

/* Multiplies in the prior, given its links. */
INLINE void add_links(const brg_move_state *s, const brg_move *move, line *l) {
    const vec *links = (const vec *)s->links;
    if (s->field.potential.linkage == BRG_LINK_SLICE) {
        for (touch t = touches(s, move); next_touch(&t);) {
            narrow_to_slice(&l->limits, splat(t.by.a), t.by.b, links[t.group]);
        }
        return;
    }
    for (size_t k = 0; k < move->prior_count; k++) {
        const brg_entry entry = move->prior[k];
        if (s->field.linear) {
            l->force -= entry.value * potential_of(&s->field, entry.index).rate;
            continue;
        }
        const vec link = entry.value * links[group_of(s, entry.index)];
        l->precision += entry.value * link;
        l->force -= link * coefficient_at(s, entry.index);
    }
}

/* Before the coefficients take the step. */
INLINE void use_rooms(const brg_move_state *s, const brg_move *move, vec step) {
    for (touch t = touches(s, move); next_touch(&t);) {
        use_room((vec *)s->links + t.group, t.by, step);
    }
}

/* Narrows the limits of a move to those of one pixel. */
INLINE void narrow(conditional *c, const brg_field *field, size_t pixel, float value) {
    const vec x = ((const vec *)field->offsets)[pixel];
    if (value != 0) {
        const float *least = value > 0 ? field->lower : field->upper;
        const float *most = value > 0 ? field->upper : field->lower;
        c->lower = vec_max(c->lower, (least[pixel] - x) * (1 / value));
        c->upper = vec_min(c->upper, (most[pixel] - x) * (1 / value));
    }
}

INLINE conditional limits_of(const brg_field *field, const brg_atom *atom) {
    conditional c = no_limits();
    for (brg_atom_walk w = brg_walk(atom, field->grid); brg_walk_next(&w);) {
        narrow(&c, field, w.pixel, w.value);
    }
    return c;
}

#endif
