#include "sample/columns.h"

#include <math.h>
#include <stdlib.h>

/* Entries that cancel leave this much, relative to the largest term. */
static const float ROUNDING = 3e-7F;

typedef struct brg_column_scratch {
    _Alignas(64) brg_entry *pixel; /* one pixel's column */
    brg_entry *result;
    double *sums; /* for each output; all zero between calls */
    bool *listed; /* likewise */
} scratch;

brg_status brg_column_builder_init(brg_column_builder *builder, brg_arena *arena, brg_run *run,
                                   const brg_operator *op, const float *factors) {
    const size_t workers = brg_pool_size(run->pool);
    const size_t outputs = brg_grid_count(op->output);
    *builder = (brg_column_builder){
        .op = op, .factors = factors, .scratch = BRG_NEW(arena, scratch, workers)};
    for (size_t i = 0; builder->scratch && i < workers; i++) {
        builder->scratch[i] = (scratch){.pixel = BRG_NEW(arena, brg_entry, op->column_capacity),
                                        .result = BRG_NEW(arena, brg_entry, outputs + 1),
                                        .sums = BRG_NEW(arena, double, outputs),
                                        .listed = BRG_NEW(arena, bool, outputs)};
    }
    return brg_arena_status(arena);
}

typedef struct gathering {
    const brg_operator *op;
    const scratch *s;
    size_t listed;
    float largest;
} gathering;

static inline void add_pixel(gathering *g, size_t pixel, float weight) {
    const scratch s = *g->s;
    const size_t count = weight != 0 ? g->op->column(g->op, pixel, s.pixel) : 0;
    size_t listed = g->listed;
    float largest = g->largest;
    for (size_t k = 0; k < count; k++) {
        const uint32_t index = s.pixel[k].index;
        const float term = weight * s.pixel[k].value;
        s.result[listed].index = index;
        listed += !s.listed[index];
        s.listed[index] = true;
        s.sums[index] += term;
        largest = fabsf(term) > largest ? fabsf(term) : largest;
    }
    g->listed = listed;
    g->largest = largest;
}

static size_t add_up_pixels(const brg_operator *op, const scratch *s, const brg_atom *atom) {
    gathering g = {op, s, 0, 0};
    for (brg_atom_walk w = brg_walk(atom, op->input); brg_walk_next(&w);) {
        add_pixel(&g, w.pixel, w.value);
    }
    for (size_t k = 0; k < g.listed; k++) {
        const uint32_t index = s->result[k].index;
        const float sum = (float)s->sums[index];
        s->result[k].value = fabsf(sum) > ROUNDING * g.largest ? sum : 0;
        s->sums[index] = 0;
        s->listed[index] = false;
    }
    return g.listed;
}

static int by_group(const void *a, const void *b, void *groups) {
    const uint32_t first = ((const brg_entry *)a)->index;
    const uint32_t second = ((const brg_entry *)b)->index;
    const size_t period = *(const size_t *)groups;
    const size_t x = first % period;
    const size_t y = second % period;
    return x != y ? (x > y) - (x < y) : (first > second) - (first < second);
}

const brg_entry *brg_build_column(const brg_column_builder *builder, size_t worker,
                                  const brg_atom *atom, uint32_t *count) {
    const brg_operator *op = builder->op;
    const scratch *s = &builder->scratch[worker];
    const bool plain_pixel =
        brg_atom_size(atom) == 1 && !atom->z.values && !atom->y.values && !atom->x.values;
    const size_t found = plain_pixel
                             ? op->column(op, brg_atom_pixel(atom, op->input, 0, 0, 0), s->pixel)
                             : add_up_pixels(op, s, atom);
    const brg_entry *from = plain_pixel ? s->pixel : s->result;
    uint32_t kept = 0;
    for (size_t k = 0; k < found; k++) {
        const float value =
            from[k].value * (builder->factors ? builder->factors[from[k].index] : 1);
        s->result[kept] = (brg_entry){from[k].index, value};
        kept += value != 0;
    }
    if (builder->groups > 0) {
        qsort_r(s->result, kept, sizeof *s->result, by_group, (void *)&builder->groups);
    }
    *count = kept;
    return s->result;
}
