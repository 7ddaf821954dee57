/* Copying the splitting's state to float32, and back. */
#include "core/spans.h"
#include "operators/lane_axis.h"
#include "operators/vectors.h"
#include "optimize/single.h"

/* Fewer would leave most lanes empty. */
enum { LEAST_PIXELS = 1024 };

/* A frequency with less of the peak's power passes only rounding. */
static const double LEAST_POWER = 1e-20;

/* The frequencies at one place of a block, and where they lie in the splitting's own spectra. Those
 * have half of the frequencies along x, and the others are conjugates. */
typedef struct lanes {
    size_t place, count, first;
    size_t sheet, rows;
    double sign; /* of the imaginary parts */
} lanes;

static size_t own_index(const lanes *l, size_t lane) {
    const size_t k = l->first + lane;
    return l->sheet + (l->sign > 0 || k == 0 ? k : l->rows - k);
}

typedef struct copying {
    const brg_splitting *s;
    void (*copy)(const brg_splitting *s, const lanes *l);
} copying;

static double copy_frequencies(const void *context, size_t start, size_t count, size_t worker) {
    (void)worker;
    const copying *c = context;
    const brg_plane *plane = &c->s->single->plane;
    const size_t width = c->s->single->width;
    const size_t rows = plane->y.length;
    for (size_t k = start; k < start + count; k++) {
        const bool stored = 2 * k <= plane->x.length;
        for (size_t block = 0; block < plane->blocks; block++) {
            c->copy(c->s,
                    &(lanes){.place = (block * plane->block_size + plane->x.places[k]) * width,
                             .count = brg_min(width, rows / 2 + 1 - block * width),
                             .first = block * width,
                             .sheet = (stored ? k : plane->x.length - k) * rows,
                             .rows = rows,
                             .sign = stored ? 1 : -1});
        }
    }
    return 0;
}

static void for_all_frequencies(copying c) {
    const brg_plane *plane = &c.s->single->plane;
    brg_run_spans(c.s->pool, plane->x.length, plane->y.length, copy_frequencies, &c);
}

static void narrow_complex(const brg_single *n, const lanes *l, double scale, const double *from,
                           float *to) {
    for (size_t lane = 0; lane < l->count; lane++) {
        const double *value = from + 2 * own_index(l, lane);
        to[2 * l->place + lane] = (float)(scale * value[0]);
        to[2 * l->place + n->width + lane] = (float)(l->sign * scale * value[1]);
    }
}

/* The data term's pull, power * image - target, becomes root * (root * image - datum). */
static void narrow_target(const brg_splitting *s, const lanes *l, size_t volume) {
    const brg_single *n = s->single;
    const float *power = n->powers[BRG_TERM_DATA] + l->place;
    float *datum = n->datum + 2 * volume * n->spectrum_size;
    narrow_complex(n, l, 1 / (n->peaks[BRG_TERM_DATA] * n->unit * s->period),
                   s->target + 2 * volume * s->frequencies, datum);
    for (size_t lane = 0; lane < l->count; lane++) {
        const float root = n->root[l->place + lane] = sqrtf(power[lane]);
        const float factor = power[lane] > (float)LEAST_POWER ? 1 / root : 0;
        datum[2 * l->place + lane] *= factor;
        datum[2 * l->place + n->width + lane] *= factor;
    }
}

static void narrow(const brg_splitting *s, const lanes *l) {
    const brg_single *n = s->single;
    for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
        const double scale = 1 / n->peaks[id];
        for (size_t lane = 0; n->powers[id] && lane < l->count; lane++) {
            n->powers[id][l->place + lane] =
                (float)(scale * s->terms[id].power[own_index(l, lane)]);
        }
    }
    if (n->transfer) {
        narrow_complex(n, l, s->period, s->model->op->circulant->transfer, n->transfer);
    }
    for (size_t volume = 0; volume < s->volumes; volume++) {
        narrow_complex(n, l, 1 / (n->unit * s->period), s->image + 2 * volume * s->frequencies,
                       n->image + 2 * volume * n->spectrum_size);
        if (n->datum && n->powers[BRG_TERM_DATA]) {
            narrow_target(s, l, volume);
        }
    }
}

/* Each own frequency is written once, from itself or else from its mirror image. */
static void widen(const brg_splitting *s, const lanes *l) {
    const brg_single *n = s->single;
    const size_t along_x = l->sheet / l->rows;
    const bool own_mirror = along_x == 0 || 2 * along_x == n->plane.x.length;
    for (size_t i = 0; i < s->volumes * l->count; i++) {
        const size_t volume = i / l->count;
        const size_t k = l->first + i % l->count;
        const float *from = n->image + 2 * (volume * n->spectrum_size + l->place) + i % l->count;
        double *sheet = s->image + 2 * (volume * s->frequencies + l->sheet);
        const double value[2] = {n->unit * s->period * from[0],
                                 n->unit * s->period * from[n->width]};
        if (l->sign > 0) {
            sheet[2 * k] = value[0];
            sheet[2 * k + 1] = value[1];
        }
        if ((l->sign < 0 || own_mirror) && k > 0 && 2 * k < l->rows) {
            sheet[2 * (l->rows - k)] = value[0];
            sheet[2 * (l->rows - k) + 1] = -value[1];
        }
    }
}

static void lay_out(brg_single *n, brg_arena *arena, brg_grid grid) {
    const size_t strips = brg_divide_up(grid.cols, 2 * n->width);
    /* Odd numbers of vectors spread over the cache's sets. */
    n->plane = (brg_plane){.y = brg_lane_axis_new(arena, grid.rows),
                           .x = brg_lane_axis_new(arena, grid.cols),
                           .stride = (2 * strips + 1) * n->width,
                           .strips = strips,
                           .blocks = brg_divide_up(grid.rows / 2 + 1, n->width),
                           .block_size = 2 * strips * n->width + 1};
    n->spectrum_size = n->plane.blocks * n->plane.block_size * n->width;
    n->canvas_size = grid.rows * n->plane.stride;
    n->repeats = BRG_NEW(arena, float, n->plane.blocks * n->width);
    for (size_t k = 0; n->repeats && 2 * k <= grid.rows; k++) {
        n->repeats[k] = k == 0 || 2 * k == grid.rows ? 1 : 2;
    }
}

static void allocate(brg_single *n, brg_arena *arena, const brg_splitting *s) {
    const size_t spectra = 2 * s->volumes * n->spectrum_size;
    const bool blurred = s->terms[BRG_TERM_DATA].channel == 1;
    for (size_t c = 0; c <= blurred; c++) {
        n->canvases[c] = BRG_NEW(arena, float, s->volumes * n->canvas_size);
        n->spectra[c] = BRG_NEW(arena, float, spectra);
    }
    n->image = BRG_NEW(arena, float, spectra);
    n->earlier_image = BRG_NEW(arena, float, spectra);
    n->inverse = BRG_NEW(arena, float, n->spectrum_size);
    n->transfer = blurred ? BRG_NEW(arena, float, 2 * n->spectrum_size) : NULL;
    n->root = s->target ? BRG_NEW(arena, float, n->spectrum_size) : NULL;
    n->datum = s->target ? BRG_NEW(arena, float, spectra) : NULL;
    for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
        n->powers[id] = s->terms[id].power ? BRG_NEW(arena, float, n->spectrum_size) : NULL;
    }
    const size_t duals = n->holds_prior ? 2 * brg_variation_size(s->model->op->input) : 0;
    n->duals = BRG_NEW(arena, float, duals);
    n->earlier_duals = BRG_NEW(arena, float, duals);
    n->row_sums = BRG_NEW(arena, brg_tv_sums, s->volumes * s->pixels.rows);
    n->scratch = BRG_NEW(arena, float, 2 * brg_pool_size(s->pool) * n->plane.y.length * n->width);
    n->sums = BRG_NEW(arena, brg_block_sums, s->volumes * n->plane.blocks);
}

brg_status brg_single_enter(brg_splitting *s, brg_arena *arena, double unit) {
    const brg_grid grid = brg_fourier_grid(s->fourier);
    if (s->tilt || grid.depth > 1 || grid.rows == 1 ||
        brg_volume_size(s->model->op->input) < LEAST_PIXELS || !brg_suits_lanes(grid.rows) ||
        !brg_suits_lanes(grid.cols)) {
        return BRG_OK;
    }
    brg_single *n = BRG_NEW(arena, brg_single, 1);
    BRG_TRY(brg_arena_status(arena));
    *n = (brg_single){.kernels = brg_plane_kernels_for(brg_isa_best()),
                      .width = brg_isa_width(brg_isa_best()),
                      .unit = unit,
                      .hidden_misfit = NAN,
                      .variation = brg_variation_kernels_for(brg_isa_best()),
                      /* A bound needs the prior's force in double precision. */
                      .holds_prior =
                          brg_is_plane_variation(s->model) && !brg_splitting_has_bound(s)};
    lay_out(n, arena, grid);
    allocate(n, arena, s);
    BRG_TRY(brg_arena_status(arena));
    s->single = n;
    for (size_t id = 0; id < BRG_TERM_COUNT; id++) {
        const brg_term *term = &s->terms[id];
        const double peak = term->power ? brg_largest_size(term->power, s->frequencies) : 0;
        n->peaks[id] = peak > 0 ? peak : 1;
        n->force_unit += unit * term->rho * peak;
        n->shares_probe |=
            term->dual && !brg_single_holds(s, term) && (term->op || term->product == s->probe);
    }
    for_all_frequencies((copying){s, narrow});
    brg_single_refresh(s);
    return BRG_OK;
}

void brg_single_leave(brg_splitting *s) {
    const brg_single *n = s->single;
    const size_t pixels = brg_grid_count(s->model->op->input);
    for_all_frequencies((copying){s, widen});
    for (size_t axis = 0; n->holds_prior && axis < 2; axis++) {
        n->kernels->widen(s->model->lambda, brg_variation_row(s->model, n->duals, 0).duals[axis],
                          s->terms[BRG_TERM_PRIOR].dual + axis * pixels, pixels);
    }
    s->single = NULL;
    brg_splitting_refresh(s);
    brg_movement moved[BRG_TERM_COUNT];
    brg_splitting_mark(s, moved);
}
