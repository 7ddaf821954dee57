/* Tiles under total variation. */
#include "kernels/tile_run.h"

#include <string.h>

/* The differences along a run. Past the last pixel a site is its own neighbour, which gives 0. */
typedef struct differences {
    const vec *here, *below;
    const float *across, *down;
    size_t last; /* the place of the row's last pixel */
} differences;

INLINE differences differences_of(const brg_field *field, brg_pixel_run run) {
    const size_t first = first_pixel(field, run);
    const vec *here = (const vec *)field->offsets + first;
    return (differences){.here = here,
                         .below = run.row + 1 < field->grid.rows ? here + field->grid.cols : here,
                         .across = field->centre_coefficients + first,
                         .down = field->centre_coefficients + first +
                                 (field->grid.rows > 1 ? brg_grid_count(field->grid) : 0),
                         .last = field->grid.cols - 1 - run.col};
}

INLINE vec across_at(const differences *d, ptrdiff_t j) {
    return d->here[j + (j != (ptrdiff_t)d->last)] - d->here[j] + d->across[j];
}

INLINE vec down_at(const differences *d, ptrdiff_t j) {
    return d->below[j] - d->here[j] + (d->below == d->here ? 0 : d->down[j]);
}

/* A tile's working arrays. Links are the prior's precisions between a pixel and its right or lower
 * neighbour, from row and column -1 of the tile on, and 0 where there is no such pair. */
typedef struct workspace {
    vec *across_links, *down_links;
    ptrdiff_t stride;
    vec *normals, *force, *variance;
    vec *change; /* with a zero on either side */
} workspace;

INLINE workspace workspace_of(const brg_tile_job *job) {
    const size_t stride = job->blur.run.count + 4;
    vec *links = (vec *)job->scratch + stride + 1;
    vec *lines = (vec *)job->scratch + 2 * (job->rows + 1) * stride;
    return (workspace){.across_links = links,
                       .down_links = links + (job->rows + 1) * stride,
                       .stride = (ptrdiff_t)stride,
                       .normals = lines,
                       .force = lines + 2 * stride,
                       .variance = lines + 3 * stride,
                       .change = lines + 4 * stride + 1};
}

static void draw_row_links(const brg_field *field, brg_pixel_run run, generator *stream,
                           vec *normals, vec *restrict across, vec *restrict down) {
    const differences d = differences_of(field, run);
    const ptrdiff_t count = (ptrdiff_t)run.count;
    const float lambda = field->lambda;
    const bool has_below = d.below != d.here;
    const bool apart = field->group_size == 1 && has_below;
    random_normals(stream, normals, apart ? 2 * run.count : run.count);
    generator g = *stream;
    for (ptrdiff_t j = 0; j < count; j++) {
        const vec x = across_at(&d, j);
        const vec y = down_at(&d, j);
        if (apart) {
            across[j] = mixture_precision(vec_abs(x), lambda, normals[j], random_uniform(&g));
            down[j] = mixture_precision(vec_abs(y), lambda, normals[count + j], random_uniform(&g));
        } else {
            const vec length = vec_sqrt(x * x + y * y);
            across[j] = down[j] = mixture_precision(length, lambda, normals[j], random_uniform(&g));
        }
    }
    *stream = g;
    if (!has_below) {
        memset(down, 0, run.count * sizeof *down);
    }
    if (d.last < run.count) {
        across[d.last] = splat(0);
    }
}

/* Links are drawn afresh for each tile, those it shares with its neighbours too, so they need no
 * storage beyond the tile's. */
static void draw_links(const brg_tile_job *job, const workspace *w, generator *g) {
    const brg_pixel_run top = job->blur.run;
    const size_t left = top.col > 0;
    if (top.row == 0) {
        memset(w->down_links - w->stride, 0, top.count * sizeof(vec));
    }
    for (ptrdiff_t i = top.row > 0 ? -1 : 0; i < (ptrdiff_t)job->rows; i++) {
        const brg_pixel_run run = {top.plane, top.row + (size_t)i, top.col - left,
                                   top.count + left};
        const ptrdiff_t start = i * w->stride - (ptrdiff_t)left;
        w->across_links[i * w->stride - 1] = splat(0);
        draw_row_links(&job->field, run, g, w->normals, w->across_links + start,
                       w->down_links + start);
    }
}

/* Turns the data's pull on each pixel of a run into the whole pull, and gives the conditionals'
 * variances and their noise. None of this waits on a neighbour's draw. */
static void add_prior_pull(const brg_tile_job *job, const workspace *w, brg_pixel_run run,
                           size_t tile_row) {
    const brg_field *field = &job->field;
    const differences d = differences_of(field, run);
    const differences above =
        differences_of(field, (brg_pixel_run){run.plane, run.row - (run.row > 0), run.col, 0});
    const vec *across = w->across_links + (ptrdiff_t)tile_row * w->stride;
    const vec *down = w->down_links + (ptrdiff_t)tile_row * w->stride;
    const vec *up = down - w->stride;
    const float precision = field->precision;
    const float spread = relaxation_for(job->pass.alpha).spread;
    vec *restrict force = w->force;
    vec *restrict variance = w->variance;
    vec *restrict noise = w->normals;
    vec from_left = run.col > 0 ? across[-1] * across_at(&d, -1) : splat(0);
    for (ptrdiff_t j = 0; j < (ptrdiff_t)run.count; j++) {
        const vec from_right = across[j] * across_at(&d, j);
        force[j] = precision * force[j] + (from_right - from_left) +
                   (down[j] * down_at(&d, j) - up[j] * down_at(&above, j));
        from_left = from_right;
        const float from_data =
            precision * diagonal_at(job, tile_row, (size_t)j) + BRG_LEAST_PRECISION;
        variance[j] = 1 / (from_data + (across[j - 1] + across[j]) + (up[j] + down[j]));
        noise[j] *= spread * vec_sqrt(variance[j]);
    }
}

INLINE void draw_run(const brg_tile_job *job, const workspace *w, brg_pixel_run run,
                     size_t tile_row, generator *g, bool bounded) {
    const brg_field copy = job->field; /* stores to the pixels cannot change a copy */
    const brg_field *field = &copy;
    const size_t first = first_pixel(field, run);
    const run_bands bands = bands_of(job, tile_row);
    const vec *links = w->across_links + (ptrdiff_t)tile_row * w->stride;
    const relaxation relax = relaxation_for(job->pass.alpha);
    const float precision = field->precision;
    vec *change = w->change;
    memset(change - 1, 0, (run.count + 2) * sizeof *change);
    for (size_t turn = 0; turn < run.count; turn++) {
        const size_t j = job->col_order[turn];
        const vec force = w->force[j] + (links - 1)[j] * (change - 1)[j] +
                          links[j] * change[j + 1] - precision * band_sum(&bands, j, change);
        conditional c = {.mean = force * w->variance[j], .variance = w->variance[j]};
        vec move = relax.pull * c.mean + w->normals[j];
        if (bounded) {
            set_limits(&c, field, first + j);
            move = bounded_move(&c, relax, w->normals[j], g);
        }
        change[j] = move_pixel(field, first + j, move, bounded);
    }
}

static void update(const brg_tile_job *job) {
    const workspace w = workspace_of(job);
    generator g = generator_at(job->pass.key);
    draw_links(job, &w, &g);
    for (size_t turn = 0; turn < job->rows && !job->pass.interrupted(job->pass.context); turn++) {
        const size_t tile_row = job->row_order[turn];
        brg_blur_access access = job->blur;
        access.run.row += tile_row;
        BLUR.correlate(&access, (float *)w.force);
        random_normals(&g, w.normals, access.run.count);
        add_prior_pull(job, &w, access.run, tile_row);
        if (job->field.lower) {
            draw_run(job, &w, access.run, tile_row, &g, true);
        } else {
            draw_run(job, &w, access.run, tile_row, &g, false);
        }
        BLUR.subtract(&access, (const float *)w.change);
    }
}

static void add_prior(const brg_field *field, brg_pixel_run run, double *totals) {
    const differences d = differences_of(field, run);
    vec sum = {0};
    for (ptrdiff_t j = 0; j < (ptrdiff_t)run.count; j++) {
        const vec x = across_at(&d, j);
        const vec y = down_at(&d, j);
        if (field->group_size > 1) {
            sum += vec_sqrt(x * x + y * y);
        } else {
            sum += vec_abs(x) + vec_abs(y);
        }
    }
    add_lanes(totals, sum);
}

const brg_tile_prior ON_DIFFERENCES = {update, add_prior};
