#include "summarize/chains.h"

brg_status brg_chains_allocate(brg_chains *chains, brg_arena *arena) {
    const size_t enough =
        chains->widest > 0 ? brg_min(chains->count, chains->widest) : chains->count;
    chains->isa = brg_isa_best();
    while (chains->isa > BRG_ISA_BASELINE && brg_isa_width(chains->isa - 1) >= enough) {
        chains->isa--; /* a wider vector would only cost memory */
    }
    chains->width = brg_isa_width(chains->isa);
    chains->bundles = brg_divide_up(chains->count, chains->width);
    const size_t lanes = chains->bundles * chains->width;
    chains->offsets = BRG_NEW(arena, float, brg_grid_count(chains->grid) * lanes);
    return brg_arena_status(arena);
}

void brg_chains_image(const brg_chains *chains, size_t chain, size_t start, size_t count,
                      double *values) {
    const brg_chains c = *chains; /* a copy, which no store to `values` can change */
    const float *offsets = brg_chains_lane(&c, chain);
    for (size_t i = start; i < start + count; i++) {
        values[i - start] = brg_chains_value(&c, i, offsets[i * c.width]);
    }
}
