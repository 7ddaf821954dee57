#include "model/permutation.h"

typedef struct permutation {
    brg_operator op;
    const uint32_t *places, *pixels; /* each the other's inverse */
} permutation;

static brg_status gather(const uint32_t *sources, size_t count, const double *from, double *to) {
    for (size_t i = 0; i < count; i++) {
        to[i] = from[sources[i]];
    }
    return BRG_OK;
}

static brg_status forward(const brg_operator *self, const double *input, double *output) {
    return gather(((const permutation *)self)->pixels, brg_grid_count(self->input), input, output);
}

static brg_status adjoint(const brg_operator *self, const double *output, double *input) {
    return gather(((const permutation *)self)->places, brg_grid_count(self->input), output, input);
}

static size_t column(const brg_operator *self, size_t index, brg_entry *entries) {
    *entries = (brg_entry){((const permutation *)self)->places[index], 1};
    return 1;
}

static brg_atom atom(const brg_operator *self, size_t index) {
    return brg_pixel_atom(self->input, ((const permutation *)self)->pixels[index]);
}

brg_status brg_permutation_new(brg_arena *arena, brg_grid image, const uint32_t *places,
                               const brg_operator **op) {
    uint32_t *pixels = BRG_NEW(arena, uint32_t, brg_grid_count(image));
    permutation *p = BRG_NEW(arena, permutation, 1);
    if (!p) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    for (size_t i = 0; i < brg_grid_count(image); i++) {
        pixels[places[i]] = (uint32_t)i;
    }
    *p = (permutation){{.input = image,
                        .output = image,
                        .frame = brg_whole_volume(image),
                        .forward = forward,
                        .adjoint = adjoint,
                        .spectrum = brg_unit_spectrum,
                        .column = column,
                        .column_capacity = 1,
                        .atom = atom},
                       places,
                       pixels};
    *op = &p->op;
    return BRG_OK;
}
