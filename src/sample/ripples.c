#include "sample/ripples.h"

#include "core/select.h"
#include "sample/moves.h"

#include <string.h>

enum { AXES = BRG_RIPPLE_AXES, ORDERS = BRG_RIPPLE_ORDERS };

/* Order k is the difference of order 2k, with a peak of 1. */
static const float SHAPES[ORDERS + 1][2 * ORDERS + 1] = {
    {1},
    {-1 / 2.0F, 1, -1 / 2.0F},
    {1 / 6.0F, -4 / 6.0F, 1, -4 / 6.0F, 1 / 6.0F},
    {-1 / 20.0F, 6 / 20.0F, -15 / 20.0F, 1, -15 / 20.0F, 6 / 20.0F, -1 / 20.0F},
    {1 / 70.0F, -8 / 70.0F, 28 / 70.0F, -56 / 70.0F, 1, -56 / 70.0F, 28 / 70.0F, -8 / 70.0F,
     1 / 70.0F}};

/* An order is of use if its step is this many times that of the one below. */
static const double LEAST_GROWTH = 1.5;

/* A run stops by its median pixel among the brightest 1%. */
static const double SLOWEST_PIXELS = 0.995;

/* What the column sampler takes beyond the others, and what a ripple adds to that. */
static const double BYTES_PER_PIXEL = 500, BYTES_PER_RIPPLE = 300;

static double blurred_square(const brg_convolution *blur, size_t axis, size_t order) {
    const size_t taps[AXES] = {blur->x.taps, blur->y.taps, blur->z.taps};
    const size_t strides[AXES] = {1, taps[0], taps[0] * taps[1]};
    const size_t stride = strides[axis];
    double square = 0;
    for (size_t line = 0; line < brg_tap_count(blur) / taps[axis]; line++) {
        const double *kernel = blur->kernel + line % stride + line / stride * stride * taps[axis];
        for (size_t place = 0; place < taps[axis] + 2 * order; place++) {
            double sum = 0;
            for (size_t k = 0; k <= brg_min(2 * order, place); k++) {
                sum += place - k < taps[axis] ? SHAPES[order][k] * kernel[(place - k) * stride] : 0;
            }
            square += sum * sum;
        }
    }
    return square;
}

/* Gives the longest step. */
static double choose_orders(brg_ripples *r, const brg_convolution *blur) {
    double longest = 1;
    for (size_t axis = 0; axis < AXES; axis++) {
        double *steps = r->steps[axis];
        steps[0] = 1;
        for (size_t order = 1; order <= ORDERS; order++) {
            steps[order] = sqrt(blurred_square(blur, axis, 0) / blurred_square(blur, axis, order));
            if (steps[order] < LEAST_GROWTH * steps[order - 1]) {
                break;
            }
            r->orders[axis] = order;
            longest = fmax(longest, steps[order]);
        }
    }
    return longest;
}

/* The MAP is far rougher than the posterior, so its distance from the bounds is blurred. */
static brg_status distance_from_bounds(const brg_sampler_start *start, double *scratch,
                                       double *distances) {
    const brg_model *model = start->model;
    for (size_t i = 0; i < brg_grid_count(model->op->input); i++) {
        distances[i] = fmin(start->centre[i] - model->lower, model->upper - start->centre[i]);
    }
    return brg_model_bounded(model)
               ? brg_apply_gram(&(brg_gram){model->op, scratch}, distances, distances)
               : BRG_OK;
}

static brg_status measure_rooms(brg_ripples *r, brg_arena *arena, const brg_sampler_start *start,
                                double prior_room) {
    const brg_operator *op = start->model->op;
    const brg_noise *noise = &start->model->noise;
    const size_t pixels = brg_grid_count(op->input);
    double *data = BRG_NEW(arena, double, brg_grid_count(op->output));
    double *scratch = BRG_NEW(arena, double, pixels);
    r->rooms = BRG_NEW(arena, double, pixels);
    BRG_TRY(brg_arena_status(arena));
    BRG_TRY(distance_from_bounds(start, data, r->rooms));
    for (size_t i = 0; i < brg_grid_count(op->output); i++) {
        const double mean = noise->background ? fmax(noise->data[i], 1 / noise->precision) : 1;
        data[i] = noise->precision * noise->weights[i] / mean;
    }
    BRG_TRY(op->adjoint(op, data, scratch));
    const double square = blurred_square(op->convolution, 0, 0);
    for (size_t i = 0; i < pixels; i++) {
        const double precision = scratch[i] * square;
        r->rooms[i] = precision > 0 ? fmin(r->rooms[i], prior_room) * sqrt(precision) : 0;
    }
    memcpy(scratch, r->rooms, pixels * sizeof *scratch);
    r->stretch = fmin(r->stretch, brg_percentile(scratch, pixels, SLOWEST_PIXELS));
    return BRG_OK;
}

/* A pixel has each order for which the one below is too short. */
static size_t lay_along(const brg_ripples *r, size_t pixel, size_t axis, brg_move *moves) {
    const size_t side = (size_t[AXES]){r->grid.cols, r->grid.rows, r->grid.depth}[axis];
    brg_atom atom = brg_pixel_atom(r->grid, pixel);
    brg_profile *along = (brg_profile *[AXES]){&atom.x, &atom.y, &atom.z}[axis];
    const uint32_t middle = along->first;
    const size_t parity = atom.x.first + atom.y.first + atom.z.first + axis;
    const size_t reach = r->periodic ? (side - 1) / 2 : brg_min(middle, side - 1 - middle);
    const size_t most = brg_min(r->orders[axis], reach);
    size_t count = 0;
    for (uint32_t order = 1; order <= most && r->rooms[pixel] > r->steps[axis][order - 1];
         order++) {
        *along =
            (brg_profile){(uint32_t)((middle + side - order) % side), 2 * order + 1, SHAPES[order]};
        const bool used = !r->staggered || (parity + order) % 2 == 0;
        if (used && moves) {
            moves[count].atom = atom;
        }
        count += used;
    }
    return count;
}

size_t brg_lay_ripples(const brg_ripples *r, brg_move *moves) {
    size_t count = 0;
    for (size_t pixel = 0; pixel < brg_grid_count(r->grid); pixel++) {
        for (size_t axis = 0; r->rooms[pixel] > 1 && axis < AXES; axis++) {
            count += lay_along(r, pixel, axis, moves ? moves + count : NULL);
        }
    }
    return count;
}

brg_status brg_find_ripples(brg_arena *arena, const brg_sampler_start *start,
                            const brg_strengths *strengths, brg_ripples *r) {
    const brg_model *model = start->model;
    const bool linear = brg_needs_no_links(start);
    *r = (brg_ripples){.grid = model->op->input};
    if (start->moves != BRG_MOVES_ALL || !model->op->convolution ||
        !(linear || brg_links_pixels(model))) {
        return BRG_OK;
    }
    r->periodic = model->op->convolution->boundary == BRG_BOUNDARY_PERIODIC;
    r->stretch = choose_orders(r, model->op->convolution);
    if (r->stretch == 1) {
        return BRG_OK;
    }
    /* A ripple keeps the image's sum, and so a linear prior's value. */
    BRG_TRY(
        measure_rooms(r, arena, start, linear ? INFINITY : 0.5 / brg_prior_rate(model, strengths)));
    const double pixels = (double)brg_grid_count(r->grid);
    r->staggered = (double)brg_lay_ripples(r, NULL) > pixels;
    const size_t count = brg_lay_ripples(r, NULL);
    const double bytes = BYTES_PER_PIXEL * pixels + BYTES_PER_RIPPLE * (double)count;
    r->count = bytes < brg_spare_bytes(start) / 2 ? count : 0;
    return BRG_OK;
}
