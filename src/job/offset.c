/* The detector's offset: where lines are seen from both ends, by making the two agree, and else
 * from the path of the shadow's centre. Offsets here are in bins. */
#include "job/sinogram.h"

#include "kernels/linear.h"

static const double TURN = 2 * M_PI;

/* The most that a good match leaves of the data's variance, and the largest standard error. */
static const double WORST_MATCH = 0.25;
static const double WORST_ERROR = 0.3;

enum { COARSE_BINS = 64, LEAST_PAIRS = 12, MOST_PAIRS = 1 << 16, MOST_TERMS = 6 };

typedef struct matcher {
    const brg_sinogram *sinogram;
    brg_coverage coverage;
    double *sums;  /* for each view, of its first 0 to `bins` values */
    double width;  /* over which values are averaged */
    double beyond; /* how far, in radians, the views may be extrapolated */
} matcher;

static double mean_at(const matcher *m, size_t view, double ray) {
    const size_t bins = m->sinogram->scan.bins;
    const double *sums = m->sums + view * (bins + 1);
    double ends[2];
    for (int i = 0; i < 2; i++) {
        const double at = ray + (i - 0.5) * m->width;
        const size_t bin = brg_min((size_t)at, bins - 1);
        ends[i] = sums[bin] + (at - (double)bin) * (sums[bin + 1] - sums[bin]);
    }
    return (ends[1] - ends[0]) / m->width;
}

/* Between the nearest views, or NaN if none is near. */
static double value_at(const matcher *m, double angle, double ray) {
    const brg_station *stations = m->coverage.stations;
    const size_t count = m->coverage.count;
    angle -= TURN * floor((angle - stations[0].angle + 1e-9) / TURN);
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(stations[middle].angle <= angle + 1e-9 ? &low : &high) = middle;
    }
    if (stations[low].before_hole) {
        const bool after = angle - stations[low].angle < stations[low + 1].angle - angle;
        const double distance =
            after ? angle - stations[low].angle : stations[low + 1].angle - angle;
        low = (low + (after ? count - 1 : 1)) % count;
        if (distance > m->beyond || stations[low].before_hole) {
            return NAN;
        }
    }
    const double gap = stations[low + 1].angle - stations[low].angle;
    const double way =
        gap > 1e-9 ? remainder(angle - stations[low].angle - gap / 2, TURN) / gap + 0.5 : 0;
    return (1 - way) * mean_at(m, stations[low].view, ray) +
           way * mean_at(m, stations[low + 1].view, ray);
}

/* The opposite rays' squared differences over their variance; infinite if there are too few. */
static double mismatch(const matcher *m, double offset) {
    const brg_scan *scan = &m->sinogram->scan;
    const double centre = (double)scan->bins / 2 - offset;
    const double reach = (double)scan->bins / 2 - fabs(offset) - m->width / 2;
    const double each = fmin(2 * (double)scan->bins / m->width, MOST_PAIRS / (double)scan->views);
    const size_t samples = (size_t)fmax(each, COARSE_BINS);
    double count = 0;
    double sum = 0;
    double squares = 0;
    double differences = 0;
    for (size_t i = 0; reach > 0 && i < scan->views * samples; i++) {
        /* Golden steps fall everywhere between the bins, so no offset has smoother noise. */
        const double side = reach * (2 * fmod((double)i * 0.6180339887498949, 1) - 1);
        const double tilt = brg_scan_tilt(scan, side * scan->bin_size);
        const double b = value_at(m, scan->angles[i / samples] + M_PI - 2 * tilt, centre - side);
        if (!isnan(b)) {
            const double a = mean_at(m, i / samples, centre + side);
            count++;
            sum += a + b;
            squares += a * a + b * b;
            differences += (a - b) * (a - b);
        }
    }
    const double variance = squares - sum * sum / fmax(2 * count, 1);
    return count >= LEAST_PAIRS && variance > 1e-9 * squares ? differences / variance : INFINITY;
}

/* Moves the offset to the best of its neighbours, and returns the mismatch there. */
static double improve(const matcher *m, double *offset, double step, int reach) {
    const double start = *offset;
    double best = INFINITY;
    for (int i = -reach; i <= reach; i++) {
        const double value = mismatch(m, start + i * step);
        if (value < best) {
            best = value;
            *offset = start + i * step;
        }
    }
    return best;
}

static double match_opposites(matcher *m) {
    const double bins = (double)m->sinogram->scan.bins;
    double offset = 0;
    m->width = fmax(2 * bins / COARSE_BINS, 2);
    double step = bins / COARSE_BINS;
    double best = improve(m, &offset, step, COARSE_BINS * 7 / 16);
    while (step > 0.01 && isfinite(best)) {
        step /= 2;
        m->width = fmax(m->width / 2, 2);
        best = improve(m, &offset, step, step > 0.2 ? 2 : 1);
    }
    return best < WORST_MATCH ? offset : NAN;
}

static double shadow_centre(const brg_sinogram *s, size_t view) {
    double mass = 0;
    double moment = 0;
    for (size_t bin = 0; bin < s->scan.bins; bin++) {
        const double value = s->values[view * s->scan.bins + bin] - s->air;
        mass += value;
        moment += value * ((double)(s->scan.bins - 1) / 2 - (double)bin);
    }
    return moment / mass;
}

static double dot(const double *x, const double *y, size_t count) {
    return brg_linear_kernels_for(BRG_ISA_SCALAR)->dot(x, y, count);
}

/* The centre swings round the offset as a sine, with an overtone in a fan beam. `terms` takes one
 * column for each sine and cosine, then the constant, then the centres. */
static double follow_centre(const brg_sinogram *s, double *terms) {
    const size_t n = s->scan.views;
    const size_t waves = brg_scan_is_fan(&s->scan) ? 4 : 2;
    double *constant = terms + waves * n;
    double *centres = constant + n;
    for (size_t view = 0; view < n; view++) {
        for (size_t k = 0; k < waves; k++) {
            const double phase = (k < 2 ? 1 : 2) * s->scan.angles[view];
            terms[k * n + view] = k % 2 ? sin(phase) : cos(phase);
        }
        constant[view] = 1;
        centres[view] = shadow_centre(s, view);
    }
    double offset = NAN;
    for (double *term = terms; term < centres; term += n) { /* Gram-Schmidt */
        const double square = dot(term, term, n);
        for (double *later = term + n; later <= centres && square > 1e-18; later += n) {
            offset = dot(term, later, n) / square;
            for (size_t view = 0; view < n; view++) {
                later[view] -= offset * term[view];
            }
        }
    }
    /* Errors of the model vary slowly, and so average out over fewer views than noise does. */
    const double left = dot(centres, centres, n);
    const double likeness = fmax(dot(centres, centres + 1, n - 1) / left, 0);
    const double spare = ((double)n - (double)waves - 1) * (1 - likeness) / (1 + likeness);
    const double variance = (left + 1e-6) / fmax(spare, 1) / dot(constant, constant, n);
    return n > waves + 2 && variance < WORST_ERROR * WORST_ERROR ? offset : NAN;
}

brg_status brg_find_offset(brg_sinogram *sinogram, brg_arena *arena) {
    brg_scan *scan = &sinogram->scan;
    matcher m = {sinogram, .sums = BRG_NEW(arena, double, (scan->views * (scan->bins + 1)))};
    double *terms = BRG_NEW(arena, double, (scan->views * MOST_TERMS));
    BRG_TRY(brg_coverage_init(&m.coverage, arena, scan, NULL));
    for (size_t i = 0; i < scan->views * scan->bins; i++) {
        double *sum = m.sums + i + i / scan->bins;
        sum[1] = sum[0] + sinogram->values[i];
    }
    /* Half a turn of a parallel beam ends one step short of its first view's opposite. */
    m.beyond = sinogram->cut ? fmin(1.01 * m.coverage.total / (double)scan->views, 0.04) : 1e-6;
    const bool opposed = m.coverage.total > 1.25 * M_PI;
    double offset = opposed || sinogram->cut ? NAN : follow_centre(sinogram, terms);
    offset = isnan(offset) ? match_opposites(&m) : offset;
    offset = isnan(offset) && !sinogram->cut ? follow_centre(sinogram, terms) : offset;
    if (isnan(offset)) {
        return BRG_FAIL(BRG_INVALID,
                        "these data do not determine the detector_offset; give a number, or more "
                        "of the turn than these %.0f degrees",
                        m.coverage.total * 180 / M_PI);
    }
    scan->detector_offset = offset * scan->bin_size;
    return BRG_OK;
}
