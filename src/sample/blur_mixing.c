#include "sample/blur_mixing.h"

#include "operators/spectra.h"

/* A link's typical precision, over the square of the prior's rate. */
static const double TYPICAL_LINK = 0.6;

/* One plane's precisions, by frequency along x and then along y, and their means along each. */
typedef struct spectrum {
    brg_grid grid;
    double *values;
    double *of_rows, *of_cols;
} spectrum;

static double *sheet_at(const spectrum *s, size_t along_x) {
    return s->values + along_x * s->grid.depth * s->grid.rows;
}

/* Only half of the frequencies along x are stored. */
static double share_of(const spectrum *s, size_t along_x) {
    return (along_x == 0 || 2 * along_x == s->grid.cols ? 1 : 2) / (double)s->grid.cols;
}

static void find_precisions(const spectrum *s, const brg_model *model,
                            const brg_strengths *strengths) {
    const size_t rows = s->grid.rows;
    const double seen = (double)model->noise.observed / (double)brg_grid_count(model->op->output);
    const double data = seen * pow(brg_data_rate(model, strengths), 2);
    const double link = TYPICAL_LINK * pow(brg_prior_rate(model, strengths), 2);
    const bool on_pixels = brg_prior_on_pixels(&model->prior);
    double *bendings = s->of_cols + rows;
    for (size_t y = 0; y < rows; y++) {
        bendings[y] = brg_bending(y, rows);
    }
    brg_operator_power(model->op, s->grid, s->values);
    for (size_t x = 0; x <= s->grid.cols / 2; x++) {
        double *sheet = sheet_at(s, x);
        const double bending = brg_bending(x, s->grid.cols);
        for (size_t y = 0; y < rows; y++) {
            sheet[y] = data * sheet[y] + link * (on_pixels ? 1 : bending + bendings[y]);
            s->of_rows[x] += sheet[y] / (double)rows;
            /* The mirrored half holds the same values at the opposite frequencies. */
            s->of_cols[y] += share_of(s, x) * sheet[y] / 2;
            s->of_cols[y > 0 ? rows - y : 0] += share_of(s, x) * sheet[y] / 2;
        }
    }
}

/* A sweep takes from each frequency about its precision over that of the block that is drawn. */
static brg_blur_mixing average_times(const spectrum *s) {
    double diagonal = 0;
    double variance = 0;
    brg_blur_mixing sums = {0, 0};
    for (size_t x = 0; x <= s->grid.cols / 2; x++) {
        const double *sheet = sheet_at(s, x);
        diagonal += share_of(s, x) * s->of_rows[x];
        for (size_t y = 0; y < s->grid.rows; y++) {
            const double part = share_of(s, x) / sheet[y];
            variance += part;
            sums.by_pixels += part / sheet[y];
            sums.by_lines += 2 * part / (sheet[y] / s->of_rows[x] + sheet[y] / s->of_cols[y]);
        }
    }
    return (brg_blur_mixing){diagonal * sums.by_pixels / variance, sums.by_lines / variance};
}

brg_status brg_predict_mixing(const brg_model *model, const brg_strengths *strengths,
                              brg_blur_mixing *mixing) {
    const brg_grid grid = brg_fourier_grid(model->op->circulant->fourier);
    brg_arena arena = {0};
    const spectrum s = {grid, BRG_NEW(&arena, double, brg_spectrum_count(grid)),
                        BRG_NEW(&arena, double, grid.cols / 2 + 1),
                        BRG_NEW(&arena, double, 2 * grid.rows)};
    const brg_status status = brg_arena_status(&arena);
    if (status == BRG_OK) {
        find_precisions(&s, model, strengths);
        *mixing = average_times(&s);
    }
    brg_arena_free(&arena);
    return status;
}
