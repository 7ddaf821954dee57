/* A line of pixels is a sum of steps, one at each edge. Within a piece the sums for each lane's
 * rays stay in registers, so the inner loops neither gather, scatter nor divide. */
#include "kernels/pieces.h"

/* The most rays that one pass over a piece takes, besides a clear one. */
enum { GROUP = 4 };

/* One ray for each lane, which reaches, in line r, as far as start + r * drift + gap[r] past the
 * lane's edge. */
typedef struct crossing {
    vec start, drift;
    vec width, curvature; /* how far it moves within a line, and half the inverse of that */
} crossing;

INLINE crossing cross(const sweep *s, int tap) {
    const brg_plane depth = s->view->depth;
    const vec ray =
        vec_min(to_float(s->before + tap), splat((float)((ptrdiff_t)s->view->bins - s->origin)));
    const vec slowness = 1 / (s->pace - ray * (float)depth.along);
    const vec slope = (s->lean + ray * (float)depth.across) * slowness;
    const vec width = vec_max(vec_abs(slope), splat(1e-9F));
    return (crossing){(ray * s->depth - s->offset) * slowness + 0.5F * width,
                      slope - (float)s->left->slope, width, 0.5F / width};
}

/* The area in line r that lies after the edge and before the ray, which if it is `clear` is known
 * to pass after the whole edge. */
INLINE vec area(const sweep *s, const crossing *c, size_t r, bool clear) {
    const vec start = clear ? c->start - 0.5F * c->width : c->start;
    const vec reach = (start + s->left->gap[r]) + s->line[r] * c->drift;
    const vec far = vec_max(reach, splat(0));
    const vec sloping = vec_min(far, c->width);
    return clear ? reach : far + sloping * (sloping * c->curvature - 1);
}

INLINE float *pixels_at(const sweep *s, size_t r) {
    return s->strip.pixels + s->place[r];
}

INLINE vec in_piece(const sweep *s, size_t r, vec values) {
    return choose(lane_numbers() < s->width[r], values, splat(0));
}

INLINE vec turn(vec x, int lanes) {
    const ivec from = (lane_numbers() + lanes) & (LANES - 1);
#ifdef __clang__
    vec turned;
    for (int lane = 0; lane < LANES; lane++) {
        turned[lane] = x[from[lane]];
    }
    return turned;
#else
    return __builtin_shuffle(x, from);
#endif
}

/* Each lane's bin that far on. All that lie past the detector share one. */
INLINE ivec bins_at(const sweep *s, int tap) {
    const ivec bins = s->before + (int32_t)(s->origin + tap);
    const int32_t spare = (int32_t)s->view->bins;
    return bins + ((bins > spare) & (spare - bins));
}

INLINE void scatter(const sweep *s, int tap, vec values, float *edges) {
    const ivec bins = bins_at(s, tap);
    for (int lane = 0; lane < LANES; lane++) {
        edges[bins[lane]] += values[lane];
    }
}

INLINE vec gather(const sweep *s, int tap, const float *edges) {
    const ivec bins = bins_at(s, tap);
    vec values;
    for (int lane = 0; lane < LANES; lane++) {
        values[lane] = edges[bins[lane]];
    }
    return values;
}

/* One pass takes `count` rays after `tap`, and if it is the last, the clear ray after them. */
INLINE void project_rays(const sweep *s, int tap, int count, bool last, brg_shadow shadow) {
    crossing rays[GROUP + 1];
    vec sums[GROUP + 2] = {{0}};
    vec total = {0};
    for (int i = 0; i < count + last; i++) {
        rays[i] = cross(s, tap + 1 + i);
    }
    for (size_t r = 0; r < s->strip.lines; r++) {
        const vec pixels = in_piece(s, r, load(pixels_at(s, r)));
        const vec jump = (pixels - turn(pixels, -1)) * s->weight[r];
        for (int i = 0; i < count + last; i++) {
            sums[i + 1] += jump * area(s, &rays[i], r, i == count);
        }
        total += pixels;
    }
    for (int i = 0; i <= count; i++) {
        scatter(s, tap + i, sums[i + 1] - sums[i], shadow.edges);
    }
    const ivec bins = bins_at(s, s->taps);
    double level = 0;
    for (int lane = 0; last && lane < LANES; lane++) {
        shadow.steps[bins[lane]] += total[lane] - level;
        level = total[lane];
    }
}

INLINE void back_project_rays(const sweep *s, int tap, int count, bool last, brg_shadow shadow) {
    crossing rays[GROUP + 1];
    vec values[GROUP + 2] = {{0}};
    for (int i = 0; i <= count; i++) {
        values[i] = gather(s, tap + i, shadow.edges);
    }
    for (int i = 0; i < count + last; i++) {
        rays[i] = cross(s, tap + 1 + i);
        values[i] -= values[i + 1];
    }
    const ivec bins = bins_at(s, s->taps);
    vec total = {0};
    for (int lane = 0; last && lane < LANES - 1; lane++) {
        total[lane] = (float)(shadow.steps[bins[lane]] - shadow.steps[bins[lane + 1]]);
    }
    for (size_t r = 0; r < s->strip.lines; r++) {
        vec jump = values[0] * area(s, &rays[0], r, count == 0);
        for (int i = 1; i < count + last; i++) {
            jump += values[i] * area(s, &rays[i], r, i == count);
        }
        const vec change = total + (jump - turn(jump, 1)) * s->weight[r];
        float *pixels = pixels_at(s, r);
        const vec sum = load(pixels) + in_piece(s, r, change) * s->gain[r];
        memcpy(pixels, &sum, sizeof sum);
    }
}

typedef void pass(const sweep *s, int tap, int count, bool last, brg_shadow shadow);

/* Each count is spelt out, so that it gets a loop of its own with everything in registers. */
INLINE void run(pass *take, const brg_view *view, brg_strip strip, brg_shadow shadow) {
    sweep s;
    for (start_sweep(&s, view, strip); next_piece(&s);) {
        int tap = 0;
        for (; s.taps - tap > GROUP + 1; tap += GROUP) {
            take(&s, tap, GROUP, false, shadow);
        }
        switch (s.taps - tap) {
        case 1:
            take(&s, tap, 0, true, shadow);
            break;
        case 2:
            take(&s, tap, 1, true, shadow);
            break;
        case 3:
            take(&s, tap, 2, true, shadow);
            break;
        case 4:
            take(&s, tap, 3, true, shadow);
            break;
        default:
            take(&s, tap, GROUP, true, shadow);
        }
    }
}

static void project(const brg_view *view, brg_strip strip, brg_shadow shadow) {
    run(project_rays, view, strip, shadow);
}

static void back_project(const brg_view *view, brg_strip strip, brg_shadow shadow) {
    run(back_project_rays, view, strip, shadow);
}

BRG_DEFINE_KERNELS(brg_projection_kernels) = {LANES, project, back_project};
