#include "phantom.h"

#include <math.h>
#include <stdbool.h>

/* Points in each pixel along each axis, which smooth the edges. */
enum { POINTS = 4 };

static bool in_ellipse(double x, double y, double half_width, double half_height) {
    return hypot(x / half_width, y / half_height) < 1;
}

/* Five chambers, all but one with a pip. */
static double core(double radius, double angle, double behind) {
    const double place = angle * 5 / (2 * M_PI) + 0.25;
    const double turn = (place - round(place)) * 2 * M_PI / 5;
    const double outwards = radius * cos(turn) - 0.24, sideways = radius * sin(turn);
    if (round(place) != 1 && in_ellipse(outwards, sideways, 0.085, 0.04)) {
        return 1;
    }
    return in_ellipse(outwards, sideways, 0.17, 0.08) ? 0 : behind;
}

/* With x rightwards and y upwards, from -1 to 1. */
static double apple(double x, double y) {
    const double radius = hypot(x, y), angle = atan2(y, x);
    const double skin = 0.86 + 0.02 * cos(5 * angle + 1) + 0.03 * cos(2 * angle);
    const bool tunnel = x > 0.42 && fabs(y + 0.55 * x + 0.05 * sin(16 * x)) < 0.028;
    if (radius > skin || tunnel) {
        return 0;
    }
    const bool bruise = in_ellipse(x + 0.6, y - 0.48, 0.22, 0.2);
    const bool vessel = hypot(radius - 0.56, 0.56 * remainder(angle, M_PI / 5)) < 0.026;
    return core(radius, angle, radius > skin - 0.035 ? 0.8 : vessel ? 0.75 : bruise ? 0.58 : 0.5);
}

void draw_phantom(double *pixels, size_t side) {
    const size_t fine = side * POINTS;
    for (size_t row = 0; row < fine; row++) {
        for (size_t col = 0; col < fine; col++) {
            const double x = (2 * (double)col + 1) / (double)fine - 1;
            const double y = 1 - (2 * (double)row + 1) / (double)fine;
            pixels[row / POINTS * side + col / POINTS] += apple(x, y) / (POINTS * POINTS);
        }
    }
}
