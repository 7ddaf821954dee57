/* Each layer takes a point, with x rightwards and y downwards from 0 to 1, and the grey level
 * behind it, and gives the level in front. */
#include "scene.h"

#include <math.h>
#include <stdbool.h>

static const double HORIZON = 0.64, MOON_X = 0.74, MOON_Y = 0.2, TOWER_X = 0.25, LAMP_Y = 0.235;

static bool in_box(double x, double y, double left, double top, double right, double bottom) {
    return x >= left && x < right && y >= top && y < bottom;
}

static double fraction(double value) {
    return value - floor(value);
}

static double sky(double x, double y) {
    const double from_moon = hypot(x - MOON_X, y - MOON_Y);
    if (from_moon < 0.075) {
        const bool crater = hypot(x - MOON_X + 0.025, y - MOON_Y + 0.02) < 0.02 ||
                            hypot(x - MOON_X - 0.03, y - MOON_Y - 0.022) < 0.013;
        return crater ? 205 : 240;
    }
    const int cell = (int)(x * 12) + 12 * (int)(y * 12);
    const double star_x = 0.2 + 0.6 * fraction(cell * cell * 0.137);
    const double star_y = 0.2 + 0.6 * fraction(cell * cell * 0.293);
    if (y < 0.33 && cell % 5 % 2 &&
        hypot(fraction(x * 12) - star_x, fraction(y * 12) - star_y) < 0.055) {
        return 235;
    }
    const bool beam = fabs(y - LAMP_Y) < 0.01 + 0.16 * fabs(x - TOWER_X);
    return 35 + 230 * y + 50 * exp(-12 * (from_moon - 0.075)) +
           (beam ? 80 * exp(-5 * fabs(x - TOWER_X)) : 0);
}

static double hills(double x, double y, double behind) {
    const double far = 0.5 + 0.1 * fabs(fraction(2.3 * x + 0.1) - 0.5) + 0.012 * sin(41 * x);
    const double near = 0.74 - 0.17 * x + 0.012 * sin(23 * x);
    return y > near ? 75 : y > far ? 115 + 250 * (y - 0.5) : behind;
}

static double sea(double x, double y, double behind) {
    if (y < HORIZON) {
        return behind;
    }
    const double depth = y - HORIZON;
    const double wave = sin(150 * sqrt(depth) + 1.2 * sin(31 * x + 60 * depth));
    const bool glitter = fabs(x - MOON_X) < (0.02 + 0.22 * depth) * (0.4 + wave);
    return glitter ? 220 - 120 * depth : 120 - 160 * depth + (wave > 0.75 ? 18 : 0);
}

static double boat(double x, double y, double behind) {
    const double along = x - 0.56;
    if (y >= 0.775 && y < 0.8 && fabs(along) < 0.07 - (y - 0.775)) {
        return 20;
    }
    if (in_box(along, y, -0.003, 0.59, 0.003, 0.775)) {
        return 25;
    }
    const bool mainsail = along > 0.007 && along < 0.4 * (y - 0.595);
    const bool jib = along < -0.007 && along > -0.42 * (y - 0.625);
    return y < 0.765 && (mainsail || jib) ? mainsail ? 235 : 195 : behind;
}

static double lighthouse(double x, double y, double behind) {
    const double across = x - TOWER_X, half_width = 0.034 + 0.055 * (y - 0.29);
    if (y >= 0.29 && y < 0.8 && fabs(across) < half_width) {
        const bool window = fabs(across) < 0.008 && fabs(fraction((y - 0.29) / 0.18) - 0.25) < 0.09;
        const double paint = fraction((y - 0.29) / 0.18) < 0.5 ? 205 : 70;
        return window ? 25 : paint * (1 + 0.18 * across / half_width);
    }
    const bool roof = y < 0.21 && fabs(across) < 1.1 * (y - 0.17);
    const bool gallery = in_box(across, y, -0.052, 0.275, 0.052, 0.29);
    if (roof || gallery) {
        return 20;
    }
    if (in_box(across, y, -0.03, 0.21, 0.03, 0.275)) {
        return fraction((across + 0.033) / 0.02) < 0.3 ? 30 : 245;
    }
    return behind;
}

/* The fence's posts close up towards the right, past what the blur lets through. */
static double shore(double x, double y, double behind) {
    const double ground = 0.77 + 1.6 * pow(fmax(x - 0.22, 0), 2) + 0.004 * sin(70 * x);
    if (y < ground) {
        return behind;
    }
    const bool post = fraction(22 * x + 48 * x * x) < 0.45 && y > 0.87 && y < 0.95;
    const bool rail = y > 0.89 && y < 0.897;
    return (post || rail) && x < 0.45 ? 190 : 22 + 90 * (y - ground);
}

void draw_scene(double *pixels, size_t side) {
    /* Four points in each pixel, on a turned grid, smooth the edges. */
    static const double offsets[4][2] = {
        {0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}};
    for (size_t row = 0; row < side; row++) {
        for (size_t col = 0; col < side; col++) {
            double sum = 0;
            for (size_t i = 0; i < 4; i++) {
                const double x = ((double)col + offsets[i][0]) / (double)side;
                const double y = ((double)row + offsets[i][1]) / (double)side;
                const double distance = sea(x, y, hills(x, y, sky(x, y)));
                sum += shore(x, y, lighthouse(x, y, boat(x, y, distance)));
            }
            pixels[row * side + col] = sum / 4;
        }
    }
}

void draw_shake(double *kernel, size_t side) {
    enum { STEPS = 400 };
    const double reach = (double)(side - 1) / 2;
    for (int step = 0; step <= STEPS; step++) {
        const double t = 2.0 * step / STEPS - 1;
        const double x = reach * (1 + sin(1.6 * t));
        const double y = reach * (1 + 0.55 * sin(3.6 * t) - 0.4 * t * t * t);
        kernel[(size_t)lround(y) * side + (size_t)lround(x)]++;
    }
}
