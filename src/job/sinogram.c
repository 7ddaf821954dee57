#include "job/sinogram.h"

#include "core/select.h"

/* Air is rarely at exactly 0. Up to this share of the peak, it is not taken for the object. */
static const double AIR_SHARE = 0.03;

/* In sigmas. A median of three passes it about once in 1e8. */
static const double NOISE_LIMIT = 4;

/* How far past the detector's end an object may be taken to reach, and the room it then gets. */
static const double WIDEST = 2;
static const double ROOM = 1.25;

/* The median of three bins, counted from one end, so that one bad bin does not matter. */
static double level(const brg_sinogram *s, size_t view, bool from_last, size_t bin) {
    const size_t last = s->scan.bins - 1;
    double three[3];
    for (size_t i = 0; i < 3; i++) {
        const size_t at = brg_min(bin + i, last);
        three[i] = s->values[view * s->scan.bins + (from_last ? last - at : at)];
    }
    const double low = three[0] < three[1] ? three[0] : three[1];
    const double high = three[0] < three[1] ? three[1] : three[0];
    return three[2] < low ? low : three[2] > high ? high : three[2];
}

static double peak_of(const brg_sinogram *s, size_t view) {
    double peak = 0;
    for (size_t bin = 0; bin + 2 < s->scan.bins; bin++) {
        const double value = level(s, view, false, bin);
        peak = value > peak ? value : peak;
    }
    return peak;
}

static double noise_of(const brg_sinogram *s, double *scratch) {
    size_t count = 0;
    for (size_t view = 0; view < s->scan.views; view++) {
        const double *y = s->values + view * s->scan.bins;
        for (size_t bin = 0; bin + 2 < s->scan.bins; bin++) {
            scratch[count++] = fabs(y[bin] - 2 * y[bin + 1] + y[bin + 2]);
        }
    }
    return count > 0 ? brg_percentile(scratch, count, 0.5) / (0.6745 * sqrt(6)) : 0;
}

static void gauge(brg_sinogram *s, double *scratch) {
    const size_t views = s->scan.views;
    const double noise = noise_of(s, scratch);
    for (size_t view = 0; view < views; view++) {
        scratch[view] = peak_of(s, view);
    }
    const double peak = brg_percentile(scratch, views, 0.5);
    for (size_t i = 0; i < 2 * views; i++) {
        scratch[i] = level(s, i / 2, i % 2, 0);
    }
    s->air = brg_percentile(scratch, 2 * views, 0.5);
    s->threshold = s->end_threshold = AIR_SHARE * peak + NOISE_LIMIT * noise;
    if (s->air > AIR_SHARE * peak + NOISE_LIMIT * noise / sqrt((double)views)) {
        s->end_threshold = fmin(s->threshold, s->air);
    }
    s->cut = peak > 0 && brg_percentile(scratch, 2 * views, 1) > s->end_threshold;
    for (size_t view = 0; view < views; view++) {
        scratch[view] = level(s, view, false, (s->scan.bins - 1) / 2);
    }
    const double middle = brg_percentile(scratch, views, 0.5);
    s->inverted = s->cut && s->air + 2 * NOISE_LIMIT * noise > 0.9 * peak &&
                  middle < 0.9 * s->air - NOISE_LIMIT * noise / sqrt((double)views);
}

brg_status brg_sinogram_init(brg_sinogram *sinogram, brg_arena *arena, const brg_scan *scan,
                             const double *data, const double *weights) {
    double *angles = BRG_NEW(arena, double, scan->views);
    double *values = BRG_NEW(arena, double, (scan->views * scan->bins));
    double *scratch = BRG_NEW(arena, double, (scan->views * brg_max(scan->bins, 2)));
    BRG_TRY(brg_arena_status(arena));
    size_t seen = 0;
    for (size_t view = 0; view < scan->views; view++) {
        const size_t start = view * scan->bins;
        angles[seen] = scan->angles[view];
        seen +=
            brg_bridge_gaps(data + start, weights + start, scan->bins, values + seen * scan->bins);
    }
    *sinogram = (brg_sinogram){.scan = *scan, .values = values};
    sinogram->scan.views = seen;
    sinogram->scan.angles = angles;
    gauge(sinogram, scratch);
    return BRG_OK;
}

/* A ray that many bins in from one end: how far it passes from the axis, and how far the grid
 * reaches in the same direction. */
typedef struct passage {
    double reach, held;
} passage;

static passage pass_at(const brg_scan *scan, size_t view, bool from_last, double inwards) {
    const double place = brg_scan_place(scan, from_last ? (double)scan->bins - inwards : inwards);
    const double direction = scan->angles[view] - brg_scan_tilt(scan, place);
    const double width =
        (double)scan->cols * fabs(cos(direction)) + (double)scan->rows * fabs(sin(direction));
    return (passage){(from_last ? 1 : -1) * brg_scan_distance(scan, place),
                     scan->pixel_size * width / 2};
}

/* The radius that one end of one view asks for, or 0. */
static double radius_for(const brg_sinogram *s, size_t view, bool from_last) {
    const brg_scan *scan = &s->scan;
    size_t bin = 0;
    while (bin + 2 < scan->bins && level(s, view, from_last, bin) <= s->threshold) {
        bin++;
    }
    const passage shaded = pass_at(scan, view, from_last, (double)bin + 2.5);
    const bool past_grid = bin + 2 < scan->bins && shaded.reach > shaded.held;
    const double at_end = level(s, view, from_last, 0);
    if (at_end <= s->end_threshold) {
        const double blur = 4 * scan->bin_size / brg_scan_magnification(scan) + scan->pixel_size;
        return past_grid ? shaded.reach + blur : 0;
    }
    /* As for a uniform disc with the same values at its middle and at the detector's end. */
    const double ratio = at_end / peak_of(s, view);
    const double widening = 1 / sqrt(fmax(1 - ratio * ratio, 1 / (WIDEST * WIDEST)));
    const passage end = pass_at(scan, view, from_last, 0);
    const double corner = scan->pixel_size * hypot((double)scan->rows, (double)scan->cols) / 2;
    const bool past_detector = end.reach < corner * (1 - 1e-9) && end.reach * widening > end.held;
    return past_grid || past_detector ? end.reach * fmin(ROOM * widening, WIDEST) : 0;
}

double brg_needed_radius(const brg_sinogram *sinogram) {
    const brg_scan *scan = &sinogram->scan;
    double radius = 0;
    for (size_t i = 0; i < 2 * scan->views && scan->bins > 2 && !sinogram->inverted; i++) {
        const bool from_last = i % 2;
        if (!brg_scan_is_lopsided(scan) || from_last == (scan->detector_offset > 0)) {
            radius = fmax(radius, radius_for(sinogram, i / 2, from_last));
        }
    }
    return radius;
}
