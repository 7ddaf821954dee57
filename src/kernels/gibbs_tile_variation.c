/* Tiles under a prior on the differences between neighbours. */
#include "kernels/tile_links.h"

/* One row of a tile. */
typedef struct tile_row {
    size_t index, first_pixel;
    held_run held;
} tile_row;

INLINE tile_row tile_row_of(const brg_tile_job *job, const workspace *w, size_t index, int axes) {
    const brg_pixel_run top = job->blur.run;
    const brg_pixel_run run = {top.plane, top.row + index, top.col, top.count, false};
    return (tile_row){index, first_pixel(&job->field, run),
                      held_run_of(&job->field, run, (ptrdiff_t)index * w->stride, axes)};
}

/* Turns the data's pull on each pixel of a run into the whole pull, and gives the conditionals'
 * variances and their noise. None of this waits on a neighbour's draw. */
INLINE void add_prior_pull(const brg_tile_job *job, const workspace *w, const tile_row *row,
                           int axes) {
    const vec *across = w->after[X] + row->held.links;
    const float precision = job->field.precision;
    const float spread = relaxation_for(job->pass.alpha).spread;
    vec *restrict force = w->force;
    vec *restrict variance = w->variance;
    vec *restrict noise = w->normals;
    const float *diagonal = bands_of(job, row->index).diagonal;
    const size_t span = 2 * job->bands.reach + 1;
    prior_pull pull = pull_before(w, &row->held);
    for (ptrdiff_t j = 0; j < (ptrdiff_t)row->held.run.count; j++, diagonal += span) {
        pull = next_pull(w, &row->held, axes, j, pull);
        const vec links = across[j - 1] + across[j] + pull.crosswise;
        force[j] = precision * force[j] + pull.force;
        const vec total = (precision * *diagonal + BRG_LEAST_PRECISION) + links;
        variance[j] = 1 / total;
        noise[j] = spread * noise[j] * vec_sqrt(total) * variance[j];
    }
}

INLINE void draw_run(const brg_tile_job *job, const workspace *w, const tile_row *row, generator *g,
                     bool bounded) {
    const brg_field field = job->field; /* stores to the pixels cannot change a copy */
    const size_t first = row->first_pixel;
    const run_bands bands = bands_of(job, row->index);
    const vec *links = w->after[X] + row->held.links;
    const relaxation relax = relaxation_for(job->pass.alpha);
    vec *change = w->change;
    for (size_t turn = 0; turn < bands.order.count; turn++) {
        const size_t j = bands.order.places[turn];
        const vec force = w->force[j] + (links - 1)[j] * (change - 1)[j] +
                          links[j] * change[j + 1] -
                          field.precision * band_sum(&bands, turn, change);
        conditional c = pixel_limits(&field, first + j, bounded);
        c.variance = w->variance[j];
        c.mean = force * c.variance;
        const vec move = bounded ? bounded_move(&c, relax, w->normals[j], g)
                                 : relax.pull * c.mean + w->normals[j];
        change[j] = move_pixel(&field, first + j, move, bounded);
    }
}

typedef struct slices {
    growth by[6];
    vec *room[6];
    int count;
} slices;

/* Of the groups that hold a pixel. */
INLINE void find_slices(const brg_field *field, const workspace *w, const tile_row *row, int axes,
                        ptrdiff_t j, slices *s) {
    const bool has_before[3] = {row->held.run.col + (size_t)j > 0, row->held.run.row > 0,
                                axes > 2 && row->held.before[Z].here != row->held.own.here};
    s->count = 0;
    for (int k = X; k < axes; k++) {
        if (!has_difference(&row->held.own, k, j)) {
            continue;
        }
        const growth by = {row->held.own.weight[k],
                           -row->held.own.weight[k] * difference_at(&row->held.own, k, j)};
        if (s->count > 0 && field->group_size > 1) {
            s->by[0] = (growth){s->by[0].a + by.a, s->by[0].b + by.b};
        } else {
            s->by[s->count] = by;
            s->room[s->count++] = w->after[k] + row->held.links + j;
        }
    }
    for (int k = X; k < axes; k++) {
        if (has_before[k]) {
            const vec difference = k == X ? difference_at(&row->held.own, X, j - 1)
                                          : difference_at(&row->held.before[k], k, j);
            s->by[s->count] =
                (growth){row->held.own.weight[k], row->held.own.weight[k] * difference};
            s->room[s->count++] = w->before[k] + row->held.links + j;
        }
    }
}

INLINE void slice_run(const brg_tile_job *job, const workspace *w, const tile_row *row, int axes,
                      generator *g) {
    const brg_field field = job->field;
    const bool bounded = field.lower != NULL;
    const run_bands bands = bands_of(job, row->index);
    const relaxation relax = relaxation_for(job->pass.alpha);
    for (size_t turn = 0; turn < bands.order.count; turn++) {
        const size_t j = bands.order.places[turn];
        conditional limits = pixel_limits(&field, row->first_pixel + j, bounded);
        slices s;
        find_slices(&field, w, row, axes, (ptrdiff_t)j, &s);
        for (int i = 0; i < s.count; i++) {
            narrow_to_slice(&limits, splat(s.by[i].a), s.by[i].b, *s.room[i]);
        }
        const vec force = field.precision * (w->force[j] - band_sum(&bands, turn, w->change));
        const vec move = slice_move(
            limits, force, splat(field.precision * brg_band_diagonal(job->bands, row->index, j)),
            relax, g);
        w->change[j] = move_pixel(&field, row->first_pixel + j, move, bounded);
        for (int i = 0; i < s.count; i++) {
            use_room(s.room[i], s.by[i], w->change[j]);
        }
    }
}

INLINE void update_with(const brg_tile_job *job, int axes) {
    const workspace w = workspace_of(job, axes);
    const brg_linkage linkage = job->field.potential.linkage;
    generator g = generator_at(job->pass.key);
    if (is_plain_laplace(&job->field)) {
        draw_links(job, &w, true, axes, &g);
    } else {
        draw_links(job, &w, false, axes, &g);
    }
    for (size_t turn = 0; turn < job->rows && !job->pass.interrupted(job->pass.context); turn++) {
        const tile_row row = tile_row_of(job, &w, job->row_order[turn], axes);
        brg_blur_access access = job->blur;
        access.run = row.held.run;
        BLUR.correlate(&access, (float *)w.force);
        memset(w.change - 1, 0, (row.held.run.count + 2) * sizeof *w.change);
        if (linkage == BRG_LINK_SLICE) {
            slice_run(job, &w, &row, axes, &g);
        } else {
            random_normals(&g, w.normals, row.held.run.count);
            add_prior_pull(job, &w, &row, axes);
            if (job->field.lower) {
                draw_run(job, &w, &row, &g, true);
            } else {
                draw_run(job, &w, &row, &g, false);
            }
        }
        BLUR.subtract(&access, (const float *)w.change);
    }
}

static void update(const brg_tile_job *job) {
    if (job->field.grid.depth > 1) {
        update_with(job, 3);
    } else {
        update_with(job, 2);
    }
}

/* With smoothing, the differences of 0 past the last pixel count too. */
static void add_prior(const brg_field *field, brg_pixel_run run, double *totals) {
    const differences d = differences_of(field, run);
    const size_t pixels = brg_grid_count(field->grid);
    const size_t first = first_pixel(field, run);
    const int axes = field->grid.depth > 1 ? 3 : 2;
    vec sum = {0};
    for (ptrdiff_t j = 0; field->group_size > 1 && j < (ptrdiff_t)run.count; j++) {
        sum += group_energy(potential_of(field, first + (size_t)j), squared_length_at(&d, axes, j));
    }
    for (size_t k = X; field->group_size == 1 && k * pixels < field->groups; k++) {
        for (ptrdiff_t j = 0; j < (ptrdiff_t)run.count; j++) {
            sum += group_energy(potential_of(field, k * pixels + first + (size_t)j),
                                square_at(&d, (int)k, j));
        }
    }
    add_lanes(totals, sum);
}

const brg_tile_prior ON_DIFFERENCES = {update, add_prior};
