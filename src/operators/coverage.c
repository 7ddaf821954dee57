/* What a scan has seen: which angles, and which bins. */
#include "core/select.h"
#include "operators/scan.h"

#include <stdlib.h>

static const double TURN = 2 * M_PI;

/* The window rises over this angle from the edge of a hole. */
static const double TAPER = M_PI / 12;

static int by_angle(const void *a, const void *b) {
    const brg_station *x = a;
    const brg_station *y = b;
    return x->angle != y->angle ? (x->angle > y->angle) - (x->angle < y->angle)
                                : (x->view > y->view) - (x->view < y->view);
}

static double wrapped(double angle) {
    return angle - TURN * floor(angle / TURN);
}

static size_t list_stations(const brg_scan *scan, const double *weights, brg_station *stations) {
    size_t count = 0;
    for (size_t view = 0; view < scan->views; view++) {
        bool seen = !weights;
        for (size_t bin = 0; !seen && bin < scan->bins; bin++) {
            seen = weights[view * scan->bins + bin] > 0;
        }
        if (seen) {
            stations[count++] = (brg_station){wrapped(scan->angles[view]), view, false};
        }
    }
    qsort(stations, count, sizeof *stations, by_angle);
    stations[count] = (brg_station){stations[0].angle + TURN, stations[0].view, false};
    return count;
}

/* Repeated angles, and the far side of a short scan, do not count. */
static double typical_gap(const brg_station *stations, size_t count, double *gaps) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        gaps[found] = stations[i + 1].angle - stations[i].angle;
        found += gaps[found] > 1e-9 && gaps[found] <= M_PI;
    }
    return found > 0 ? brg_percentile(gaps, found, 0.5) : M_PI;
}

static void open_hole(brg_coverage *coverage, double start, double length) {
    for (size_t cell = 0; cell <= BRG_COVERAGE_CELLS; cell++) {
        const double from_middle =
            fabs(remainder(TURN * (double)cell / BRG_COVERAGE_CELLS - start - length / 2, TURN));
        const double rise = fmin(fmax(from_middle - length / 2, 0) / TAPER, 1);
        coverage->window[cell] = fminf(coverage->window[cell], (float)brg_smooth_step(rise));
    }
}

brg_status brg_coverage_init(brg_coverage *coverage, brg_arena *arena, const brg_scan *scan,
                             const double *weights) {
    *coverage = (brg_coverage){.arcs = BRG_NEW(arena, double, scan->views)};
    brg_station *stations = coverage->stations = BRG_NEW(arena, brg_station, scan->views + 1);
    double *gaps = BRG_NEW(arena, double, scan->views);
    BRG_TRY(brg_arena_status(arena));
    const size_t count = coverage->count = list_stations(scan, weights, stations);
    const double typical = typical_gap(stations, count, gaps);
    for (size_t cell = 0; cell <= BRG_COVERAGE_CELLS; cell++) {
        coverage->window[cell] = 1;
    }
    for (size_t i = 0; i < count; i++) {
        const double gap = stations[i + 1].angle - stations[i].angle;
        const bool hole = gap > fmax(8 * typical, 0.05) || gap > fmax(1.5 * typical, M_PI / 2);
        const double arc = hole ? typical : gap;
        coverage->arcs[stations[i].view] += arc / 2;
        coverage->arcs[stations[i + 1].view] += arc / 2;
        coverage->total += arc;
        stations[i].before_hole = hole;
        if (hole) {
            open_hole(coverage, stations[i].angle + arc / 2, gap - arc);
        }
    }
    return BRG_OK;
}

double brg_coverage_at(const brg_coverage *coverage, double angle) {
    const double place = wrapped(angle) / TURN * BRG_COVERAGE_CELLS;
    const size_t cell = brg_min((size_t)place, BRG_COVERAGE_CELLS - 1);
    const float *window = coverage->window + cell;
    return window[0] + (place - (double)cell) * (window[1] - window[0]);
}

bool brg_bridge_gaps(const double *data, const double *weights, size_t bins, double *bridged) {
    size_t start = 0; /* of the present gap */
    for (size_t end = 0; end < bins; end++) {
        if (weights[end] > 0) {
            const double before = data[start > 0 ? start - 1 : end];
            for (size_t i = start; i <= end; i++) {
                bridged[i] = data[end] +
                             (before - data[end]) * (double)(end - i) / (double)(end - start + 1);
            }
            start = end + 1;
        }
    }
    for (size_t i = start; i < bins; i++) {
        bridged[i] = start > 0 ? data[start - 1] : 0;
    }
    return start > 0;
}
