#include "sample/lane_plan.h"

#include "operators/lane_axis.h"

static brg_lane_axis plan_axis(brg_arena *arena, const brg_convolution_axis *given, size_t length) {
    brg_lane_axis axis = brg_lane_axis_new(arena, length);
    axis.taps = given->taps;
    axis.pixels = given->pixels;
    axis.data = given->data;
    axis.source = given->source;
    return axis;
}

static double store_transfer(const void *context, const brg_band *band) {
    const brg_lane_blur *blur = context;
    const size_t rows = blur->y.length;
    const size_t sheet = blur->z.length * rows;
    const double scale = 0.5 / (double)(sheet * blur->x.length);
    for (size_t i = 0; i < band->count; i++) {
        const size_t at = band->start + i;
        const size_t place = at - at % sheet + blur->y.places[at % rows] * blur->z.length +
                             blur->z.places[at % sheet / rows];
        ((float *)blur->transfer)[2 * place] = (float)(scale * band->channel[0][2 * i]);
        ((float *)blur->transfer)[2 * place + 1] = (float)(scale * band->channel[0][2 * i + 1]);
    }
    return 0;
}

/* For a blur whose axes are planned, on the grid `input`. */
static brg_status take_kernel(brg_lane_blur *blur, brg_arena *arena, brg_pool *pool, brg_grid input,
                              size_t width, brg_input_patch kernel) {
    const brg_grid grid = {blur->z.length, blur->y.length, blur->x.length, blur->z.length};
    blur->sheet_size = (input.planes * input.rows) | 1;
    blur->sheets = BRG_NEW(arena, float, 2 * width * ((grid.cols / 2 + 1) * blur->sheet_size + 2));
    blur->transfer = BRG_NEW(arena, float, 2 * brg_spectrum_count(grid));
    BRG_TRY(brg_arena_status(arena));
    const brg_filter filter = {
        .volumes = 1, .inputs = {kernel}, .apply = store_transfer, .context = blur};
    brg_arena scratch = {0};
    const brg_fourier *fourier = NULL;
    const brg_status status = brg_fourier_new(&scratch, pool, grid, &fourier);
    if (status == BRG_OK) {
        brg_fourier_filter(fourier, &filter);
    }
    brg_arena_free(&scratch);
    return status;
}

static brg_lane_axis plan_blur_axis(brg_arena *arena, const brg_convolution_axis *given) {
    return plan_axis(arena, given, brg_lane_length(given->data + given->taps - 1));
}

brg_status brg_lane_blur_init(brg_lane_blur *blur, brg_arena *arena, brg_pool *pool,
                              const brg_operator *op, size_t width) {
    const brg_convolution *c = op->convolution;
    *blur = (brg_lane_blur){.z = plan_blur_axis(arena, &c->z),
                            .y = plan_blur_axis(arena, &c->y),
                            .x = plan_blur_axis(arena, &c->x)};
    return take_kernel(blur, arena, pool, op->input, width,
                       (brg_input_patch){c->kernel, {0, 0, c->y.taps, c->x.taps, 0, c->z.taps}, 0});
}

/* To the kernels it has one tap: they pad the pixels with zeros, and take them back in place. */
static brg_lane_axis plan_normal_axis(brg_arena *arena, size_t pixels, bool periodic) {
    ptrdiff_t *source = BRG_NEW(arena, ptrdiff_t, pixels);
    for (size_t i = 0; source && i < pixels; i++) {
        source[i] = (ptrdiff_t)i;
    }
    const bool as_it_is = periodic && brg_suits_lanes(pixels);
    return plan_axis(arena, &(brg_convolution_axis){1, 0, pixels, pixels, source},
                     as_it_is ? pixels : brg_lane_length(2 * pixels - 1));
}

/* Where the lag at a place on the lanes' axis lies on one of another length. Lags that no two
 * pixels have may take any value. */
static size_t same_lag(const brg_lane_axis *axis, size_t place, size_t length) {
    return place < axis->pixels ? place : (length - (axis->length - place) % length) % length;
}

static brg_status take_lags(brg_lane_blur *blur, brg_arena *arena, brg_arena *scratch,
                            const brg_normal *normal, size_t width) {
    const brg_grid from = brg_fourier_grid(normal->fourier);
    const brg_grid to = {blur->z.length, blur->y.length, blur->x.length, blur->z.length};
    double *response = BRG_NEW(scratch, double, brg_grid_count(from));
    double *lags = BRG_NEW(scratch, double, brg_grid_count(to));
    BRG_TRY(brg_arena_status(scratch));
    brg_normal_response(normal, response);
    for (size_t line = 0; line < to.planes * to.rows; line++) {
        const size_t row = same_lag(&blur->z, line / to.rows, from.depth) * from.rows +
                           same_lag(&blur->y, line % to.rows, from.rows);
        for (size_t col = 0; col < to.cols; col++) {
            lags[line * to.cols + col] =
                response[row * from.cols + same_lag(&blur->x, col, from.cols)];
        }
    }
    return take_kernel(blur, arena, normal->pool, normal->op->input, width,
                       (brg_input_patch){lags, brg_whole_volume(to), 0});
}

brg_status brg_lane_normal_init(brg_lane_blur *blur, brg_arena *arena, const brg_normal *normal,
                                size_t width) {
    const brg_grid image = normal->op->input;
    *blur = (brg_lane_blur){.z = plan_normal_axis(arena, image.depth, normal->periodic),
                            .y = plan_normal_axis(arena, image.rows, normal->periodic),
                            .x = plan_normal_axis(arena, image.cols, normal->periodic)};
    brg_arena scratch = {0};
    const brg_status status = take_lags(blur, arena, &scratch, normal, width);
    brg_arena_free(&scratch);
    return status;
}
