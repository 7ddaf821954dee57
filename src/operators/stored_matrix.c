#include "operators/stored_matrix.h"

#include "operators/vectors.h"

/* For the largest value. What then underflows in float32 is below its rounding error. */
static const double LEAST_SCALE = 1e-31, GREATEST_SCALE = 1e37;

brg_stored_matrix *brg_stored_matrix_new(brg_arena *arena, brg_pool *pool, brg_grid image,
                                         brg_grid data) {
    brg_stored_matrix *a = BRG_NEW(arena, brg_stored_matrix, 1);
    if (a) {
        *a = (brg_stored_matrix){
            .op = {.input = image, .output = data, .frame = brg_whole_volume(image)},
            .pool = pool,
            .kernels = brg_matrix_kernels_for(brg_isa_best()),
            .data = brg_grid_count(data),
            .pixels = brg_grid_count(image)};
    }
    return a;
}

brg_status brg_check_matrix_scale(const double *values, size_t count) {
    const double largest = brg_largest_size(values, count);
    if (largest == 0) {
        return BRG_FAIL(BRG_INVALID, "the matrix holds only zeros");
    }
    return largest >= LEAST_SCALE && largest <= GREATEST_SCALE
               ? BRG_OK
               : BRG_FAIL(BRG_INVALID,
                          "the matrix's largest value is %g in size, but must be from %g to %g; "
                          "use other units",
                          largest, LEAST_SCALE, GREATEST_SCALE);
}
