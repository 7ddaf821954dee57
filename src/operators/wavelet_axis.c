#include "operators/wavelet_axis.h"

#include "operators/vectors.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* For N moments: the polynomial with N zeros at -1 and, for each root y of the sum over k < N of
 * (N - 1 + k choose k) y^k, the zero inside the unit circle of z + 1/z = 2 - 4y. */
static const double LOW_PASS[][BRG_MAX_TAPS] = {
    {0.7071067811865476, 0.7071067811865476},
    {0.48296291314453416, 0.8365163037378079, 0.2241438680420134, -0.12940952255126037},
    {0.33267055295008263, 0.8068915093110925, 0.45987750211849154, -0.13501102001025458,
     -0.08544127388202666, 0.03522629188570953},
    {0.2303778133088965, 0.7148465705529157, 0.6308807679298589, -0.027983769416859854,
     -0.18703481171909309, 0.030841381835560764, 0.0328830116668852, -0.010597401785069032},
    {0.16010239797419293, 0.6038292697971896, 0.7243085284377729, 0.13842814590132074,
     -0.24229488706638203, -0.032244869584638375, 0.07757149384004572, -0.006241490212798274,
     -0.012580751999081999, 0.0033357252854737712},
    {0.11154074335010947, 0.49462389039845306, 0.7511339080210954, 0.31525035170919763,
     -0.22626469396543983, -0.12976686756726194, 0.09750160558732304, 0.027522865530305727,
     -0.03158203931748603, 0.0005538422011614961, 0.004777257510945511, -0.0010773010853084796},
    {0.07785205408500918, 0.3965393194819173, 0.7291320908462351, 0.4697822874051931,
     -0.14390600392856498, -0.22403618499387498, 0.07130921926683026, 0.08061260915108308,
     -0.03802993693501441, -0.01657454163066688, 0.01255099855609984, 0.0004295779729213665,
     -0.0018016407040474908, 0.00035371379997452024},
    {0.05441584224310401, 0.31287159091429995, 0.6756307362972898, 0.5853546836542067,
     -0.015829105256349306, -0.2840155429615469, 0.0004724845739132828, 0.12874742662047847,
     -0.017369301001807547, -0.044088253930794755, 0.013981027917398282, 0.008746094047405777,
     -0.004870352993451574, -0.00039174037337694705, 0.0006754494064505693,
     -0.00011747678412476953}};

brg_filter_pair brg_daubechies(size_t moments) {
    brg_filter_pair f = {.taps = 2 * moments};
    for (size_t j = 0; j < f.taps; j++) {
        f.rows[0][j] = LOW_PASS[moments - 1][j];
        f.rows[1][j] = (j % 2 ? -1 : 1) * LOW_PASS[moments - 1][f.taps - 1 - j];
    }
    return f;
}

typedef struct planner {
    brg_arena *arena;
    const brg_filter_pair *filters;
    size_t pixels;
    size_t spacing;            /* in pixels, of the present step's pairs */
    const brg_profile *inputs; /* the basis functions of its input */
    double *constant, *result; /* a constant signal, before and after it */
    double *sum;
} planner;

static size_t input_at(const planner *p, const brg_wavelet_step *step, size_t pair, size_t tap) {
    return (brg_first_tap(p->filters, 2 * step->pairs) + 2 * pair + tap) % (2 * step->pairs);
}

/* Where a profile starts, from `origin`, on the shorter way round to its middle. */
static ptrdiff_t start_from(const planner *p, brg_profile profile, size_t origin) {
    const size_t middle = (profile.first + profile.count / 2 + p->pixels - origin) % p->pixels;
    return (ptrdiff_t)middle - (ptrdiff_t)(profile.count / 2) -
           (2 * middle > p->pixels ? (ptrdiff_t)p->pixels : 0);
}

static brg_profile superpose(const planner *p, const brg_profile *parts, const double *weights,
                             size_t count) {
    const size_t origin = (parts[count / 2].first + parts[count / 2].count / 2) % p->pixels;
    ptrdiff_t start = 0;
    ptrdiff_t end = 0;
    for (size_t j = 0; j < count; j++) {
        const ptrdiff_t from = start_from(p, parts[j], origin);
        start = from < start ? from : start;
        end = from + (ptrdiff_t)parts[j].count > end ? from + (ptrdiff_t)parts[j].count : end;
    }
    const size_t length = brg_min((size_t)(end - start), p->pixels);
    const size_t first = (origin + p->pixels - (size_t)-start) % p->pixels;
    brg_fill(p->sum, length, 0);
    for (size_t j = 0; j < count && parts[j].values; j++) {
        const size_t at = (parts[j].first + p->pixels - first) % p->pixels;
        const size_t unwrapped = brg_min(parts[j].count, p->pixels - at);
        for (size_t i = 0; i < parts[j].count; i++) {
            p->sum[i < unwrapped ? at + i : i - unwrapped] += weights[j] * parts[j].values[i];
        }
    }
    float *values = BRG_NEW(p->arena, float, length);
    for (size_t i = 0; values && i < length; i++) {
        values[i] = (float)p->sum[i];
    }
    return (brg_profile){first, length, values};
}

static brg_profile moved_on(const planner *p, brg_profile profile) {
    profile.first = (profile.first + p->spacing) % p->pixels;
    return profile;
}

/* Away from the ends a basis function is its neighbour moved on, and shares its values. */
static void filter_pairs(const planner *p, const brg_wavelet_step *step, brg_profile *profiles) {
    const brg_filter_pair *f = p->filters;
    brg_profile parts[BRG_MAX_TAPS] = {0};
    for (size_t pair = 0; pair < step->pairs; pair++) {
        bool repeats = pair > 0;
        double sums[2] = {0, 0};
        for (size_t j = 0; j < f->taps; j++) {
            const size_t input = input_at(p, step, pair, j);
            repeats = repeats && p->inputs[input].values == parts[j].values &&
                      p->inputs[input].first == moved_on(p, parts[j]).first;
            parts[j] = p->inputs[input];
            sums[0] += f->rows[0][j] * p->constant[input];
            sums[1] += f->rows[1][j] * p->constant[input];
        }
        for (size_t row = 0; row < 2; row++) {
            const size_t at = row * step->pairs + pair;
            p->result[at] = sums[row];
            profiles[at] = repeats ? moved_on(p, profiles[at - 1])
                                   : superpose(p, parts, f->rows[row], f->taps);
        }
    }
}

/* The low-pass filter leans to its start, so the coarse value nearest a detail is a later one. */
static size_t partner_of(const planner *p, const brg_wavelet_step *step, size_t detail) {
    double lean = ((double)p->filters->taps - 1) / 2;
    for (size_t j = 0; j < p->filters->taps; j++) {
        lean -= (double)j * p->filters->rows[0][j] * M_SQRT1_2;
    }
    return (brg_min(detail - step->pairs, step->pairs - 1) + (size_t)lround(lean / 2)) %
           step->pairs;
}

static bool is_stray(const planner *p, size_t detail) {
    return fabs(p->result[detail]) > 16 * DBL_EPSILON * sqrt((double)p->spacing);
}

static void rotate_strays(const planner *p, brg_wavelet_step *step, brg_profile *profiles) {
    size_t count = 0;
    for (size_t detail = step->coarse; detail < step->length; detail++) {
        count += is_stray(p, detail);
    }
    brg_rotation *rotations = count > 0 ? BRG_NEW(p->arena, brg_rotation, count) : NULL;
    step->rotations = rotations;
    for (size_t detail = step->coarse; rotations && detail < step->length; detail++) {
        if (is_stray(p, detail)) {
            const size_t coarse = partner_of(p, step, detail);
            const double size = hypot(p->result[coarse], p->result[detail]);
            const brg_rotation r = {coarse, detail, p->result[coarse] / size,
                                    p->result[detail] / size};
            const brg_profile parts[] = {profiles[coarse], profiles[detail]};
            profiles[coarse] = superpose(p, parts, (double[]){r.cosine, r.sine}, 2);
            profiles[detail] = superpose(p, parts, (double[]){-r.sine, r.cosine}, 2);
            p->result[coarse] = size;
            rotations[step->rotation_count++] = r;
        }
    }
}

/* Each pair has `spacing` pixels of its own, and the last one also those that are left over. */
static void find_reach(const planner *p, brg_wavelet_step *step) {
    size_t ahead = 0;
    for (size_t at = 0; at < 2 * step->pairs; at++) {
        const brg_profile profile = step->profiles[at];
        const size_t first = brg_min(profile.first / p->spacing, step->pairs - 1);
        const size_t further =
            (profile.first - first * p->spacing + profile.count - 1) / p->spacing;
        const size_t lead = (at + step->pairs - first) % step->pairs;
        ahead = brg_max(ahead, lead);
        step->back = brg_max(step->back, further > lead ? further - lead : 0);
    }
    step->reach = brg_min(step->back + ahead + 1, step->pairs);
}

static brg_status plan_step(planner *p, brg_wavelet_step *step) {
    brg_profile *profiles = BRG_NEW(p->arena, brg_profile, step->length);
    if (!profiles) {
        return BRG_OUT_OF_MEMORY(p->arena);
    }
    step->profiles = profiles;
    profiles[step->length - 1] = p->inputs[step->length - 1];
    p->result[step->length - 1] = p->constant[step->length - 1];
    if (p->pixels >= p->spacing) {
        filter_pairs(p, step, profiles);
        rotate_strays(p, step, profiles);
        find_reach(p, step);
    }
    memcpy(p->constant, p->result, step->coarse * sizeof *p->result);
    p->inputs = profiles;
    return brg_arena_status(p->arena);
}

static brg_status plan_steps(planner *p, brg_arena *scratch, size_t levels,
                             brg_wavelet_step *steps) {
    static const float ONE = 1;
    brg_profile *pixels = BRG_NEW(scratch, brg_profile, p->pixels);
    p->constant = BRG_NEW(scratch, double, 3 * p->pixels);
    if (!pixels || !p->constant) {
        return BRG_OUT_OF_MEMORY(scratch);
    }
    p->result = p->constant + p->pixels;
    p->sum = p->result + p->pixels;
    for (size_t i = 0; i < p->pixels; i++) {
        pixels[i] = (brg_profile){i, 1, &ONE};
        p->constant[i] = 1;
    }
    p->inputs = pixels;
    for (size_t level = 0; level < levels; level++) {
        const size_t length = brg_max(p->pixels >> level, 1);
        steps[level] = (brg_wavelet_step){
            .length = length, .pairs = length / 2, .coarse = brg_max(length / 2, 1)};
        p->spacing = (size_t)2 << level;
        BRG_TRY(plan_step(p, &steps[level]));
    }
    return BRG_OK;
}

brg_status brg_plan_wavelet_axis(brg_arena *arena, const brg_filter_pair *filters, size_t pixels,
                                 size_t levels, brg_wavelet_step *steps) {
    planner p = {.arena = arena, .filters = filters, .pixels = pixels};
    brg_arena scratch = {0};
    const brg_status status = plan_steps(&p, &scratch, levels, steps);
    brg_arena_free(&scratch);
    return status;
}
