#include "model/pinning.h"

#include "core/dense.h"
#include "operators/vectors.h"

#include <math.h>

enum { MOST_DENSE_UNKNOWNS = 2048 };

typedef struct projection {
    brg_operator op;
    const brg_prior *prior;
    brg_pool *pool;
    double *coefficients;
    const double *basis; /* of a matrix's null space, in rows */
} projection;

static brg_status onto_levels(const brg_operator *self, const double *image, double *part) {
    const size_t size = brg_volume_size(self->input);
    for (size_t start = 0; start < brg_grid_count(self->input); start += size) {
        double sum = 0;
        for (size_t i = start; i < start + size; i++) {
            sum += image[i];
        }
        brg_fill(part + start, size, sum / (double)size);
    }
    return BRG_OK;
}

static brg_status onto_free_atoms(const brg_operator *self, const double *image, double *part) {
    const projection *p = (const projection *)self;
    return brg_prior_keep_free_atoms(p->prior, image, p->coefficients, part);
}

static brg_status onto_basis(const brg_operator *self, const double *image, double *part) {
    const projection *p = (const projection *)self;
    const size_t n = brg_grid_count(self->input);
    brg_fill(part, n, 0);
    for (const double *row = p->basis; row < p->basis + (n - p->prior->rank) * n; row += n) {
        brg_combine(p->pool, 1, part, brg_dot(p->pool, row, image, n), row, part, n);
    }
    return BRG_OK;
}

/* The eigenvectors of T'T, whose eigenvalues rise. */
static brg_status find_basis(projection *p, brg_arena *arena) {
    const brg_operator *transform = p->prior->transform;
    const size_t n = brg_grid_count(transform->input);
    if (n > MOST_DENSE_UNKNOWNS) {
        return BRG_FAIL(BRG_INVALID,
                        "--transform has a null space, which can be held at 0 for at most %d "
                        "pixels; give --bounds LO:HI",
                        MOST_DENSE_UNKNOWNS);
    }
    double *gram = BRG_NEW(arena, double, (n * n));
    double *unit = BRG_NEW(arena, double, n);
    BRG_TRY(brg_arena_status(arena));
    for (size_t i = 0; i < n; i++) {
        unit[i] = 1;
        BRG_TRY(transform->forward(transform, unit, p->coefficients));
        BRG_TRY(transform->adjoint(transform, p->coefficients, gram + i * n));
        unit[i] = 0;
    }
    p->basis = gram;
    return brg_dense_eigen(n, gram, unit);
}

brg_status brg_pin_prior(brg_model *model, brg_arena *arena, brg_run *run,
                         const brg_operator **blind) {
    const brg_prior *prior = &model->prior;
    const brg_grid grid = model->op->input;
    const size_t n = brg_grid_count(grid);
    double *weights = BRG_NEW(arena, double, n);
    double *coefficients = BRG_NEW(arena, double, brg_grid_count(prior->transform->output));
    projection *p = BRG_NEW(arena, projection, 1);
    if (!weights || !p) {
        return BRG_OUT_OF_MEMORY(arena);
    }
    *p = (projection){{.input = grid, .output = grid, .frame = brg_whole_volume(grid)},
                      prior,
                      run->pool,
                      coefficients,
                      NULL};
    p->op.forward = p->op.adjoint = prior->transform->steps  ? onto_levels
                                    : prior->transform->atom ? onto_free_atoms
                                                             : onto_basis;
    *blind = &p->op;
    /* Any width is right. One like that of a coefficient mixes best. */
    model->noise.precision = pow(model->lambda, 2 / brg_prior_degree(prior));
    model->noise.weights = weights;
    if (prior->transform->steps) { /* one pixel holds the level, and leaves the model its columns */
        model->noise.observed = 1;
        weights[(grid.depth / 2 * grid.rows + grid.rows / 2) * grid.cols + grid.cols / 2] = 1;
        return BRG_OK;
    }
    model->noise.observed = n;
    brg_fill(weights, n, 1);
    model->op = &p->op;
    return prior->transform->atom ? BRG_OK : find_basis(p, arena);
}
