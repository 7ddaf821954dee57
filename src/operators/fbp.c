/* Filtered back-projection, for any list of angles. */
#include "operators/scan.h"

#include <string.h>

enum { EDGE_BINS = 4 };

typedef struct filtering {
    const brg_scan *scan;
    const double *data, *weights;
    size_t overhang; /* bins at either end of a filtered view, which reaches past the detector */
    double *filtered;
    brg_coverage coverage;
    const brg_fft *fft;
    size_t length;
    double *ramp;    /* complex */
    double *scratch; /* for each worker, two complex lines */
} filtering;

/* Falls to 0 at the near end of a lopsided detector, so that the opposite views take over. */
static double detector_window(const brg_scan *scan, double place) {
    if (!brg_scan_is_lopsided(scan)) {
        return 1;
    }
    const double near = (double)scan->bins * scan->bin_size / 2 - fabs(scan->detector_offset);
    const double inwards = near + (scan->detector_offset > 0 ? place : -place);
    return brg_smooth_step(fmin(fmax(inwards / fmax(2 * near, scan->bin_size), 0), 1));
}

/* A line may be seen from both ends, which then share it. */
static double share(const filtering *f, double angle, double place) {
    const double opposite = angle + M_PI - 2 * brg_scan_tilt(f->scan, place);
    const double own =
        brg_coverage_at(&f->coverage, angle) * detector_window(f->scan, place) + 1e-12;
    return own / (own + brg_coverage_at(&f->coverage, opposite) * detector_window(f->scan, -place));
}

/* Lets both ends of a view fade out, since a step there would give a bright rim. */
static void pad(const double *view, size_t bins, size_t length, double *line) {
    const size_t edge = brg_min(EDGE_BINS, bins / 64 + 1);
    double ends[2] = {0, 0};
    for (size_t i = 0; i < edge; i++) {
        ends[0] += view[i] / (double)edge;
        ends[1] += view[bins - 1 - i] / (double)edge;
    }
    memset(line, 0, 2 * length * sizeof *line);
    for (size_t i = 0; i < bins; i++) {
        line[2 * i] = view[i];
    }
    const size_t fade = bins / 3;
    for (size_t i = 0; i < fade; i++) {
        const double left = 1 - brg_smooth_step((double)(i + 1) / (double)(fade + 1));
        line[2 * (length - 1 - i)] = ends[0] * left;
        line[2 * (bins + i)] = ends[1] * left;
    }
}

static void filter_view(void *context, size_t index, size_t worker) {
    const filtering *f = context;
    const brg_scan *scan = f->scan;
    const size_t start = index * scan->bins;
    const size_t wide = scan->bins + 2 * f->overhang;
    double *view = f->filtered + index * wide;
    double *line = f->scratch + 4 * f->length * worker;
    double *spectrum = line + 2 * f->length;
    brg_bridge_gaps(f->data + start, f->weights + start, scan->bins, view);
    for (size_t i = 0; i < scan->bins; i++) {
        const double place = brg_scan_place(scan, (double)i + 0.5);
        view[i] *= cos(brg_scan_tilt(scan, place)) * share(f, scan->angles[index], place);
    }
    pad(view, scan->bins, f->length, line);
    brg_fft_run(f->fft, BRG_FORWARD, line, spectrum);
    for (size_t i = 0; i < 2 * f->length; i++) {
        spectrum[i] *= f->ramp[i - i % 2];
    }
    brg_fft_run(f->fft, BRG_INVERSE, spectrum, line);
    for (size_t i = 0; i < wide; i++) {
        const size_t at = i < f->overhang ? i + f->length - f->overhang : i - f->overhang;
        view[i] = f->coverage.arcs[index] * line[2 * at];
    }
}

/* From its impulse response: sampling |frequency| instead would shift the whole image. */
static void make_ramp(const filtering *f) {
    const double scale = brg_scan_magnification(f->scan) / f->scan->bin_size / (double)f->length;
    f->scratch[0] = scale / 4;
    for (size_t i = 1; i < f->length; i++) {
        const size_t lag = brg_min(i, f->length - i);
        f->scratch[2 * i] = lag % 2 ? -scale / pow(M_PI * (double)lag, 2) : 0;
    }
    brg_fft_run(f->fft, BRG_FORWARD, f->scratch, f->ramp);
}

static brg_status invert(filtering *f, brg_arena *arena, brg_pool *pool, double *image) {
    const brg_scan *scan = f->scan;
    const double shift = fmin(fabs(scan->detector_offset) / scan->bin_size, (double)scan->bins / 2);
    brg_scan wide = *scan;
    f->overhang = scan->bins / 4 + (size_t)shift * 2;
    wide.bins += 2 * f->overhang;
    f->length = brg_fft_length(3 * scan->bins + 2 * f->overhang);
    f->fft = brg_fft_new(arena, f->length);
    f->ramp = BRG_NEW(arena, double, 2 * f->length);
    f->scratch = BRG_NEW(arena, double, 4 * f->length * brg_pool_size(pool));
    f->filtered = BRG_NEW(arena, double, (wide.views * wide.bins));
    brg_operator *op = NULL;
    BRG_TRY(brg_coverage_init(&f->coverage, arena, scan, f->weights));
    BRG_TRY(brg_projector_new(arena, pool, &wide, 0, &op));
    make_ramp(f);
    brg_pool_run(pool, scan->views, filter_view, f);
    brg_projector_focus(op, f->filtered, image);
    return BRG_OK;
}

brg_status brg_filtered_back_projection(const brg_scan *scan, brg_pool *pool, const double *data,
                                        const double *weights, double *image) {
    brg_arena arena = {0};
    filtering f = {.scan = scan, .data = data, .weights = weights};
    const brg_status status = invert(&f, &arena, pool, image);
    brg_arena_free(&arena);
    return status;
}
