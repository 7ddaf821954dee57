/* One pixel's entries of the projection, one view to a lane. */
#include "kernels/projection.h"
#include "kernels/vector.h"

#include <math.h>
#include <string.h>

/* A pixel as some views see it. Their rays count from the last one before the pixel. */
typedef struct sighting {
    vec origin, centre, depth;
    vec pace, lean, depth_along, depth_across;
    vec last_ray;
} sighting;

INLINE vec load(const float *from) {
    vec values;
    memcpy(&values, from, sizeof values);
    return values;
}

INLINE sighting sight(const brg_view_table *t, size_t first, double x, double y) {
    float nearest[BRG_WIDTH];
    float rest[BRG_WIDTH];
    float depths[BRG_WIDTH];
#pragma omp simd
    for (size_t lane = 0; lane < BRG_WIDTH; lane++) {
        const size_t v = first + lane;
        const double depth = t->depth[0][v] + t->depth[1][v] * x + t->depth[2][v] * y;
        const double ray = (t->offset[0][v] + t->offset[1][v] * x + t->offset[2][v] * y) / depth;
        nearest[lane] = (float)ray;
        rest[lane] = (float)(ray - nearest[lane]);
        depths[lane] = (float)depth;
    }
    const vec ray = load(nearest);
    const vec along = load(t->along[0] + first);
    const vec across = load(t->across[0] + first);
    sighting s = {.depth = load(depths),
                  .depth_along = load(t->along[1] + first),
                  .depth_across = load(t->across[1] + first)};
    const vec reach =
        (vec_abs(along - ray * s.depth_along) + vec_abs(across - ray * s.depth_across)) /
        (2 * s.depth - vec_abs(s.depth_along) - vec_abs(s.depth_across));
    const vec last_ray = load(t->last_ray + first);
    const vec least = vec_clamp(ray - reach - 1e-3F, load(t->first_ray + first), last_ray);
    s.origin = to_float(__builtin_convertvector(least, ivec));
    s.centre = (ray - s.origin) + load(rest);
    s.pace = along - s.origin * s.depth_along;
    s.lean = across - s.origin * s.depth_across;
    s.last_ray = last_ray - s.origin;
    return s;
}

/* The pixel's area before a ray, less a half: the integral of a trapezoid. */
INLINE vec area_before(const sighting *s, vec ray) {
    const vec pace = vec_abs(s->pace - ray * s->depth_along);
    const vec lean = vec_abs(s->lean - ray * s->depth_across);
    const vec wide = vec_max(pace, lean);
    const vec narrow = vec_max(vec_min(pace, lean), 1e-9F * wide);
    const vec distance = (ray - s->centre) * s->depth;
    const vec inside = vec_max(0.5F * (wide + narrow) - vec_abs(distance), splat(0));
    const vec sloping = vec_min(inside, narrow);
    const vec tail = ((inside - sloping) * narrow + 0.5F * sloping * sloping) / (narrow * wide);
    return choose(distance < 0, tail - 0.5F, 0.5F - tail);
}

static size_t column(const brg_view_table *t, size_t row, size_t col, float pixel_size,
                     brg_entry *entries) {
    vec shares[BRG_FOOTPRINT_BINS];
    size_t count = 0;
    for (size_t first = 0; first < t->views; first += BRG_WIDTH) {
        const sighting s = sight(t, first, (double)col + 0.5, (double)row + 0.5);
        const vec weight = pixel_size / vec_abs(s.depth * (s.pace - s.centre * s.depth_along));
        vec before = area_before(&s, splat(0));
        size_t taps = 0;
        while (any((before < 0.5F) & (s.last_ray > (float)taps))) {
            const vec after = area_before(&s, vec_min(splat((float)taps + 1), s.last_ray));
            shares[taps++] = (after - before) * weight;
            before = after;
        }
        const ivec origin = __builtin_convertvector(s.origin, ivec);
        for (size_t lane = 0; lane < brg_min(BRG_WIDTH, t->views - first); lane++) {
            const size_t start = (first + lane) * t->bins + (size_t)origin[lane];
            for (size_t tap = 0; tap < taps; tap++) {
                const float value = shares[tap][lane] * t->gains[start + tap];
                entries[count] = (brg_entry){(uint32_t)(start + tap), value};
                count += value > 0;
            }
        }
    }
    return count;
}

BRG_DEFINE_KERNELS(brg_footprint_kernels) = {column};
