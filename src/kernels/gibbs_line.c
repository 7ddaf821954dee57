#include "kernels/banded.h"
#include "kernels/tile_links.h"

/* Of one stretch. Each part has one more link, on its left. */
typedef struct line_space {
    workspace w;
    banded system;
    ptrdiff_t starts[2]; /* of the parts */
    size_t parts, length;
} line_space;

INLINE line_space space_of(const brg_line_job *job) {
    const size_t first = job->parts[0].run.count;
    const size_t length = first + job->parts[1].run.count;
    const size_t stride = job->longest + 4;
    vec *links = (vec *)job->scratch + 1;
    vec *others = links + 5 * stride;
    return (line_space){.w = {.after = {links, links + stride, links + 2 * stride},
                              .before = {links - 1, links + 3 * stride, links + 4 * stride},
                              .normals = others,
                              .force = others + stride,
                              .change = others + 2 * stride},
                        .system = banded_in(others + 3 * stride, job->longest, job->reach),
                        .starts = {0, (ptrdiff_t)first + 1},
                        .parts = length > first ? 2 : 1,
                        .length = length};
}

/* Those with the line before are the ones that it drew, except at the top of the strip. */
INLINE void link_differences(const brg_field *field, const workspace *w, const held_run *held,
                             bool at_top, int axes, generator *g) {
    const ptrdiff_t left = held->run.col > 0;
    brg_pixel_run run = held->run;
    if (at_top && run.row > 0) {
        vec *const links[3] = {NULL, w->before[Y] + held->links, w->after[Z] + held->links};
        draw_run_links(field, run_before(field, run, Y), Y, axes, g, w->normals, links);
    } else if (at_top) {
        memset(w->before[Y] + held->links, 0, run.count * sizeof(vec));
    }
    if (axes > 2) {
        draw_front_links(field, run, g, w->normals, w->before[Z] + held->links);
    }
    run.col -= (size_t)left;
    run.count += (size_t)left;
    const ptrdiff_t start = held->links - left;
    vec *const links[3] = {w->after[X] + start, w->after[Y] + start, w->after[Z] + start};
    w->before[X][held->links] = splat(0);
    draw_run_links(field, run, X, axes, g, w->normals, links);
}

/* A part of a line, whose forces are so far the data's alone. */
typedef struct line_part {
    brg_pixel_run run;
    const double *bands;
    ptrdiff_t start, place; /* in the links, and in the system */
    bool at_top;
} line_part;

INLINE void pose_differences(const brg_line_job *job, const line_space *space, line_part part,
                             int axes, generator *g) {
    const workspace *w = &space->w;
    const held_run held = held_run_of(&job->field, part.run, part.start, axes);
    if (is_plain_laplace(&job->field)) {
        const brg_field plain = field_for_links(&job->field, true);
        link_differences(&plain, w, &held, part.at_top, axes, g);
    } else {
        link_differences(&job->field, w, &held, part.at_top, axes, g);
    }
    const vec *links = w->after[X] + part.start;
    const float precision = job->field.precision;
    const size_t size = brg_band_size(job->reach);
    prior_pull pull = pull_before(w, &held);
    for (ptrdiff_t j = 0; j < (ptrdiff_t)part.run.count; j++) {
        pull = next_pull(w, &held, axes, j, pull);
        eliminate(&space->system, part.place + j,
                  &(site){part.bands + (size_t)j * size, precision,
                          precision * w->force[j] + pull.force, pull.crosswise, links[j - 1],
                          links[j]});
    }
}

static void pose_pixels(const brg_line_job *job, const line_space *space, line_part part,
                        generator *g) {
    const brg_field *field = &job->field;
    const size_t size = brg_band_size(job->reach);
    vec *links = space->w.after[X];
    vec *force = space->w.force;
    random_normals(g, space->w.normals, part.run.count);
    for (size_t j = 0; j < part.run.count; j++) {
        const size_t pixel = first_pixel(field, part.run) + j * pixel_step(field, part.run);
        const vec value = ((const vec *)field->offsets)[pixel] + field->centre_coefficients[pixel];
        links[j] = draw_link(potential_of(field, pixel), value * value, space->w.normals + j, g);
        force[j] = field->precision * force[j] - links[j] * value;
    }
    /* In one loop, each column would wait for its link's roots. */
    for (size_t j = 0; j < part.run.count; j++) {
        eliminate(&space->system, part.place + (ptrdiff_t)j,
                  &(site){.band = part.bands + j * size,
                          .scale = field->precision,
                          .force = force[j],
                          .own_precision = links[j]});
    }
}

INLINE brg_blur_access part_of(const brg_line_job *job, size_t part, size_t line) {
    brg_blur_access access = job->parts[part];
    access.run.row += line;
    return access;
}

static void pose_line(const brg_line_job *job, const line_space *space, size_t line, generator *g) {
    for (size_t k = 0; k < space->parts; k++) {
        const brg_blur_access access = part_of(job, k, line);
        const line_part part = {access.run,
                                job->bands[line] + access.run.col * brg_band_size(job->reach),
                                space->starts[k], space->starts[k] - (ptrdiff_t)k, line == 0};
        BLUR.correlate(&access, (float *)space->w.force);
        if (job->on_pixels) {
            pose_pixels(job, space, part, g);
        } else if (job->field.grid.depth > 1) {
            pose_differences(job, space, part, 3, g);
        } else {
            pose_differences(job, space, part, 2, g);
        }
    }
}

static void move_line(const brg_line_job *job, const line_space *space, size_t line) {
    const vec *change = space->w.change;
    for (size_t k = 0; k < space->parts; k++) {
        const brg_blur_access access = part_of(job, k, line);
        const size_t step = pixel_step(&job->field, access.run);
        vec *x = (vec *)job->field.offsets + first_pixel(&job->field, access.run);
        for (size_t j = 0; j < access.run.count; j++) {
            x[j * step] += change[j];
        }
        BLUR.subtract(&access, (const float *)change);
        change += access.run.count;
    }
}

static void update(const brg_line_job *job) {
    line_space space = space_of(job);
    generator g = generator_at(job->pass.key);
    for (size_t line = 0; line < job->lines && !job->pass.interrupted(job->pass.context); line++) {
        pose_line(job, &space, line, &g);
        random_normals(&g, space.w.change, space.length);
        draw_banded(&space.system, (ptrdiff_t)space.length, relaxation_for(job->pass.alpha),
                    space.w.change);
        move_line(job, &space, line);
        vec *spent = space.w.before[Y];
        space.w.before[Y] = space.w.after[Y];
        space.w.after[Y] = spent;
    }
}

BRG_DEFINE_KERNELS(brg_gibbs_line_kernels) = {update};
