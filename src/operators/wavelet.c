#include "operators/wavelet.h"

#include "operators/vectors.h"
#include "operators/wavelet_passes.h"

/* More than the results of any step that hold one pixel. */
enum { MAX_HOLDERS = 8 * BRG_MAX_TAPS };

typedef struct wavelet {
    brg_operator op;
    brg_wavelet_bank bank;
    size_t levels;
    brg_wavelet_step z[BRG_MAX_LEVELS], y[BRG_MAX_LEVELS], x[BRG_MAX_LEVELS];
} wavelet;

static brg_wavelet_steps steps_of(const wavelet *w, size_t level) {
    return (brg_wavelet_steps){&w->z[level], &w->y[level], &w->x[level]};
}

static brg_status forward(const brg_operator *self, const double *input, double *output) {
    const wavelet *w = (const wavelet *)self;
    for (size_t level = 0; level < w->levels; level++) {
        brg_wavelet_split(&w->bank, steps_of(w, level), level > 0 ? output : input, output);
    }
    return BRG_OK;
}

static brg_status adjoint(const brg_operator *self, const double *output, double *input) {
    const wavelet *w = (const wavelet *)self;
    brg_scale(w->bank.pool, 1, output, input, brg_grid_count(self->input));
    for (size_t level = w->levels; level-- > 0;) {
        brg_wavelet_merge(&w->bank, steps_of(w, level), input);
    }
    return BRG_OK;
}

static brg_atom atom(const brg_operator *self, size_t index) {
    const wavelet *w = (const wavelet *)self;
    const brg_grid grid = self->input;
    const size_t line = index / grid.cols;
    const size_t row = line % grid.rows;
    const size_t col = index % grid.cols;
    const size_t plane = line / grid.rows;
    const size_t level = brg_wavelet_level_at(grid, w->levels - 1, index);
    const brg_profile z =
        grid.depth > 1 ? w->z[level].profiles[plane % grid.depth] : brg_stretch(0, 1);
    return (brg_atom){plane / grid.depth, z, w->y[level].profiles[row], w->x[level].profiles[col]};
}

/* The results of one step whose basis functions hold a pixel, the coarse ones first. */
typedef struct holders {
    size_t count, coarse;
    brg_entry entries[MAX_HOLDERS];
} holders;

static void try_holder(holders *h, const brg_wavelet_step *step, size_t result, size_t pixel,
                       size_t pixels) {
    const brg_profile *profile = &step->profiles[result];
    const size_t at = pixel + (pixel < profile->first ? pixels : 0) - profile->first;
    if (at < profile->count && profile->values[at] != 0) {
        h->entries[h->count++] = (brg_entry){(uint32_t)result, profile->values[at]};
        h->coarse += result < step->coarse;
    }
}

static void find_holders(holders *h, const brg_wavelet_step *steps, size_t level, size_t pixel) {
    const brg_wavelet_step *step = &steps[level];
    const size_t pairs = step->pairs;
    const size_t own = brg_min(pixel >> (level + 1), step->coarse - 1);
    const size_t first =
        step->reach < pairs ? own + (own < step->back ? pairs : 0) - step->back : 0;
    h->count = h->coarse = 0;
    for (size_t band = 0; band < 2; band++) {
        for (size_t pair = first; pair < first + step->reach; pair++) {
            try_holder(h, step, band * pairs + (pair < pairs ? pair : pair - pairs), pixel,
                       steps[0].length);
        }
    }
    if (step->length % 2) {
        try_holder(h, step, step->length - 1, pixel, steps[0].length);
    }
}

static size_t column(const brg_operator *self, size_t index, brg_entry *entries) {
    const wavelet *w = (const wavelet *)self;
    const brg_grid grid = self->input;
    const size_t line = index / grid.cols;
    const size_t plane = line / grid.rows;
    const size_t depth = plane % grid.depth;
    size_t count = 0;
    for (size_t level = 0; level < w->levels; level++) {
        holders z;
        holders y;
        holders x;
        find_holders(&z, w->z, level, depth);
        find_holders(&y, w->y, level, line % grid.rows);
        find_holders(&x, w->x, level, index % grid.cols);
        for (size_t k = 0; k < z.count; k++) {
            const size_t top = (plane - depth + z.entries[k].index) * grid.rows;
            for (size_t i = 0; i < y.count; i++) {
                const size_t start = (top + y.entries[i].index) * grid.cols;
                const float factor = z.entries[k].value * y.entries[i].value;
                const bool goes_on = k < z.coarse && i < y.coarse && level + 1 < w->levels;
                for (size_t j = goes_on ? x.coarse : 0; j < x.count; j++) {
                    entries[count++] = (brg_entry){(uint32_t)(start + x.entries[j].index),
                                                   factor * x.entries[j].value};
                }
            }
        }
    }
    return count;
}

static size_t most_holders(const brg_wavelet_step *step) {
    return 2 * step->reach + step->length % 2;
}

brg_status brg_wavelet_new(brg_arena *arena, brg_pool *pool, brg_grid image, size_t moments,
                           size_t levels, const brg_operator **op) {
    double *between = BRG_NEW(arena, double, brg_grid_count(image));
    wavelet *w = BRG_NEW(arena, wavelet, 1);
    if (!w) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    *w = (wavelet){.op = {.input = image,
                          .output = image,
                          .frame = brg_whole_volume(image),
                          .forward = forward,
                          .adjoint = adjoint,
                          .spectrum = brg_unit_spectrum,
                          .column = column,
                          .atom = atom},
                   .bank = {image, pool, brg_filter_bank_kernels_for(brg_isa_best()),
                            brg_pairing_kernels_for(brg_isa_best()), brg_daubechies(moments),
                            between},
                   .levels = levels};
    BRG_TRY(brg_plan_wavelet_axis(arena, &w->bank.filters, image.depth, levels, w->z));
    BRG_TRY(brg_plan_wavelet_axis(arena, &w->bank.filters, image.rows, levels, w->y));
    BRG_TRY(brg_plan_wavelet_axis(arena, &w->bank.filters, image.cols, levels, w->x));
    for (size_t level = 0; level < levels; level++) {
        w->op.column_capacity +=
            most_holders(&w->z[level]) * most_holders(&w->y[level]) * most_holders(&w->x[level]);
    }
    *op = &w->op;
    return BRG_OK;
}
