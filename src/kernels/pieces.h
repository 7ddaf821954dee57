/* A strip cut into pieces that lean with a view's rays, one pixel edge to a lane, so that each lane
 * meets the same few rays in all its lines. For kernel sources only. */
#ifndef BRG_KERNELS_PIECES_H
#define BRG_KERNELS_PIECES_H

#include "kernels/projection.h"

#if BRG_WIDTH == 1 /* a piece needs an edge on either side of a pixel */
#undef BRG_WIDTH
#define BRG_WIDTH 4
#endif
#include "kernels/vector.h"

#include <math.h>
#include <string.h>

enum { LANES = BRG_WIDTH, LINES = BRG_STRIP_LINES };

/* Cuts are a little under LANES - 1 pixels apart, so that rounding never leaves more between. */
static const double CUT_SPACING = LANES - 1.01;

static const int32_t COUNTING[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

INLINE ivec lane_numbers(void) {
    ivec numbers;
    memcpy(&numbers, COUNTING, sizeof numbers);
    return numbers;
}

INLINE vec load(const float *from) {
    vec values;
    memcpy(&values, from, sizeof values);
    return values;
}

INLINE ivec round_down(vec x) {
    const ivec truncated = __builtin_convertvector(x, ivec);
    return truncated + (to_float(truncated) > x);
}

/* A ray between pieces, and the pixel edge at or before it in each line. */
typedef struct cut {
    double p, slope; /* p in the middle of the first line */
    int32_t edge[LINES];
    float gap[LINES]; /* from the edge to the ray */
} cut;

typedef struct sweep {
    /* The present piece. Its rays count from `origin`, and its planes start at its left cut. */
    vec offset, depth;
    ivec before; /* for each lane, the last ray that passes before all its edges */
    int taps;    /* this many rays on, they all pass after them */
    float pace, lean;
    ptrdiff_t origin;
    int32_t place[LINES], width[LINES]; /* of its pixels in each line */

    const brg_view *view;
    brg_strip strip;
    float weight[LINES], gain[LINES], line[LINES];
    double top, next, last;       /* the q of the first line; the p of cuts in the widest line */
    double widest, shrink, drift; /* its q; p changes by shrink * p + drift for each line */
    cut cuts[2], *left, *right;
} sweep;

INLINE void place_cut(sweep *s, cut *c) {
    c->slope = s->shrink * s->next + s->drift;
    c->p = s->next + c->slope * (s->top - s->widest);
    s->next += CUT_SPACING;
    const double whole = floor(c->p + (c->slope < 0 ? c->slope * (double)s->strip.lines : 0));
    const float slope = (float)c->slope;
    const float start = (float)(c->p - whole);
    for (size_t r = 0; r < LINES; r += LANES) {
        const vec p = start + slope * load(s->line + r);
        const ivec edge = __builtin_convertvector(p, ivec);
        const ivec placed = edge + (int32_t)whole;
        const vec gap = p - to_float(edge);
        memcpy(c->edge + r, &placed, sizeof placed);
        memcpy(c->gap + r, &gap, sizeof gap);
    }
}

static double ray_place(const brg_view *view, double ray, double q) {
    return (ray * brg_plane_at(view->depth, 0, q) - brg_plane_at(view->offset, 0, q)) /
           brg_view_pace(view, ray);
}

/* Where the ray through (p, q) crosses the widest line. */
static double follow(const sweep *s, double p, double q) {
    return (p - s->drift * (q - s->widest)) / (1 + s->shrink * (q - s->widest));
}

static void start_sweep(sweep *s, const brg_view *view, brg_strip strip) {
    s->view = view;
    s->strip = strip;
    s->top = (double)strip.first + 0.5;
    const double bottom = s->top + (double)strip.lines - 1;
    const double spread = brg_view_spread(view, s->top);
    const double growth = brg_view_spread(view, s->top + 1) - spread;
    for (int r = 0; r < LINES; r++) {
        s->line[r] = (float)r;
        s->weight[r] = 1 / ((float)spread + (float)growth * (float)r);
        s->gain[r] = strip.focused ? s->weight[r] : 1;
    }
    s->widest = growth > 0 ? bottom : s->top;
    s->shrink = growth / brg_view_spread(view, s->widest);
    const double first = ray_place(view, 0, s->widest);
    s->drift = brg_view_slope(view, 0) - s->shrink * first;
    /* Cover what lies in both the image and the fan, with room for pixels that only touch it. */
    const double length = (double)strip.length + 0.01;
    const double last_ray = (double)view->bins;
    const double room = 1.01 / (1 - fabs(s->shrink) * (bottom - s->top));
    s->next = fmax(fmin(follow(s, 0, s->top), follow(s, 0, bottom)),
                   first - room * fabs(brg_view_slope(view, 0)) / 2);
    s->last = fmin(fmax(follow(s, length, s->top), follow(s, length, bottom)),
                   ray_place(view, last_ray, s->widest) +
                       room * (1 + fabs(brg_view_slope(view, last_ray)) / 2));
    s->left = s->cuts;
    s->right = s->cuts + 1;
    place_cut(s, s->right);
}

/* The ray through each lane's point, p and q from the start of its track. Rays that miss the
 * detector count as the first that do. */
INLINE vec ray_at(const sweep *s, float p, float q) {
    const brg_plane depth = s->view->depth;
    const vec offset = s->offset + (s->pace * p - s->lean * q);
    const vec z = s->depth + ((float)depth.along * p + (float)depth.across * q);
    return vec_clamp(offset / vec_max(z, splat(1e-6F)), splat((float)(-1 - s->origin)),
                     splat((float)((ptrdiff_t)s->view->bins + 1 - s->origin)));
}

INLINE void find_rays(sweep *s) {
    const float slope = (float)s->left->slope;
    const float reach = fabsf(slope) / 2;
    const float top = -0.5F;
    const float bottom = (float)s->strip.lines - 0.5F;
    const vec least = vec_min(ray_at(s, slope * top - 1 - reach, top),
                              ray_at(s, slope * bottom - 1 - reach, bottom));
    const vec most =
        vec_max(ray_at(s, slope * top + reach, top), ray_at(s, slope * bottom + reach, bottom));
    s->before = round_down(least);
    const vec span = most - to_float(s->before);
    s->taps = 1;
    while (any(span > (float)s->taps)) {
        s->taps++;
    }
}

INLINE bool next_piece(sweep *s) {
    if (s->next - CUT_SPACING >= s->last) {
        return false;
    }
    cut *spent = s->left;
    s->left = s->right;
    s->right = spent;
    place_cut(s, s->right);
    const int32_t length = (int32_t)s->strip.length;
    for (int32_t r = 0; r < LINES; r++) {
        const int32_t edge = s->left->edge[r] > length ? length : s->left->edge[r];
        s->place[r] = r * (int32_t)s->strip.stride + (edge < -LANES ? -LANES : edge);
        s->width[r] = s->right->edge[r] - s->left->edge[r];
    }
    const brg_view *view = s->view;
    const double depth = brg_plane_at(view->depth, s->left->p, s->top);
    const double offset = brg_plane_at(view->offset, s->left->p, s->top);
    const bool past = offset >= depth * (double)view->bins;
    s->origin = offset <= 0 ? 0 : past ? (ptrdiff_t)view->bins : (ptrdiff_t)(offset / depth);
    const double origin = (double)s->origin;
    const vec lanes = to_float(lane_numbers());
    s->pace = (float)brg_view_pace(view, origin);
    s->lean = (float)(origin * view->depth.across - view->offset.across);
    s->offset = (float)(offset - origin * depth) + s->pace * lanes;
    s->depth = (float)depth + (float)view->depth.along * lanes;
    find_rays(s);
    return true;
}

#endif
