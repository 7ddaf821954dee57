/* The columns of a convolution. */
#include "operators/operator.h"

/* The data from `start` to `end` see a cell through the taps from `tap` on. */
typedef struct sighting {
    size_t start, end, tap;
    size_t slot; /* of `start`, among all the data that see the pixel */
} sighting;

/* A kernel no longer than the axis lets a pixel stand in at most two cells. */
typedef struct reach {
    sighting cells[2];
    size_t count, slots;
} reach;

static void add_cell(reach *r, const brg_convolution_axis *axis, size_t cell) {
    const size_t start = cell < axis->taps ? 0 : cell + 1 - axis->taps;
    const size_t end = brg_min(cell + 1, axis->data);
    const size_t shared = r->count > 0 && r->cells[0].end > start ? r->cells[0].end - start : 0;
    r->cells[r->count++] = (sighting){start, end, start + axis->taps - 1 - cell, r->slots - shared};
    r->slots += end - start - shared;
}

static reach reach_of(const brg_convolution_axis *axis, size_t pixel, brg_boundary boundary) {
    const size_t first = boundary == BRG_BOUNDARY_UNKNOWN ? 0 : axis->taps - 1 - axis->origin;
    const bool periodic = boundary == BRG_BOUNDARY_PERIODIC;
    const bool repeats = periodic || boundary == BRG_BOUNDARY_REFLECT;
    const size_t before = periodic ? axis->pixels - 1 - pixel : pixel;
    const size_t after = axis->pixels - 1 - before;
    reach r = {0};
    if (repeats && before < first) {
        add_cell(&r, axis, first - 1 - before);
    }
    add_cell(&r, axis, first + pixel);
    if (repeats && after < axis->origin) {
        add_cell(&r, axis, first + axis->pixels + after);
    }
    return r;
}

/* Writes the taps through which one cell is seen, and leaves out zeros. */
static size_t write_cell(const brg_convolution *c, size_t base, sighting y, sighting x,
                         brg_entry *entries) {
    size_t count = 0;
    for (size_t row = y.start; row < y.end; row++) {
        const double *taps = c->kernel + (y.tap + row - y.start) * c->x.taps + x.tap;
        const size_t first = base + row * c->x.data + x.start;
        for (size_t i = 0; i < x.end - x.start; i++) {
            entries[count] = (brg_entry){(uint32_t)(first + i), (float)taps[i]};
            count += taps[i] != 0;
        }
    }
    return count;
}

static void add_to_table(const brg_convolution *c, size_t base, sighting y, sighting x,
                         size_t width, brg_entry *table) {
    for (size_t row = y.start; row < y.end; row++) {
        const double *taps = c->kernel + (y.tap + row - y.start) * c->x.taps + x.tap;
        brg_entry *line = table + (y.slot + row - y.start) * width + x.slot;
        for (size_t i = 0; i < x.end - x.start; i++) {
            line[i].index = (uint32_t)(base + row * c->x.data + x.start + i);
            line[i].value += (float)taps[i];
        }
    }
}

size_t brg_convolution_column(const brg_operator *op, size_t index, brg_entry *entries) {
    const brg_convolution *c = op->convolution;
    const size_t line = index / c->x.pixels;
    const size_t base = line / c->y.pixels * c->y.data * c->x.data;
    const reach y = reach_of(&c->y, line % c->y.pixels, c->boundary);
    const reach x = reach_of(&c->x, index % c->x.pixels, c->boundary);
    if (y.count * x.count == 1) {
        return write_cell(c, base, y.cells[0], x.cells[0], entries);
    }
    for (size_t i = 0; i < y.slots * x.slots; i++) {
        entries[i].value = 0;
    }
    for (size_t i = 0; i < y.count * x.count; i++) {
        add_to_table(c, base, y.cells[i / x.count], x.cells[i % x.count], x.slots, entries);
    }
    size_t count = 0;
    for (size_t i = 0; i < y.slots * x.slots; i++) {
        entries[count] = entries[i];
        count += entries[i].value != 0;
    }
    return count;
}

size_t brg_convolution_column_capacity(const brg_convolution *c) {
    const size_t copies = c->boundary == BRG_BOUNDARY_REFLECT ? 2 : 1;
    return brg_min(copies * c->y.taps, c->y.data) * brg_min(copies * c->x.taps, c->x.data);
}
