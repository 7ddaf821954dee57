#include "operators/spectra.h"

double brg_unit_spectrum(const brg_operator *op, double laplacian) {
    (void)op;
    (void)laplacian;
    return 1;
}

static void sample_spectrum(const brg_operator *op, brg_grid grid, double *power) {
    const double *steps = op->steps ? op->steps : (const double[]){1, 1, 1};
    const size_t sheet = grid.depth * grid.rows;
    for (size_t i = 0; i < sheet; i++) {
        power[i] = steps[1] * steps[1] * brg_bending(i % grid.rows, grid.rows) +
                   steps[2] * steps[2] * brg_bending(i / grid.rows, grid.depth);
    }
    for (size_t k = grid.cols / 2 + 1; k-- > 0;) { /* sheet 0 last: the others read it */
        const double along_x = steps[0] * steps[0] * brg_bending(k, grid.cols);
        for (size_t i = 0; i < sheet; i++) {
            power[k * sheet + i] = op->spectrum ? op->spectrum(op, along_x + power[i]) : 1;
        }
    }
}

void brg_operator_power(const brg_operator *op, brg_grid grid, double *power) {
    if (!op->circulant) {
        sample_spectrum(op, grid, power);
        return;
    }
    const double size = (double)brg_volume_size(grid);
    for (size_t i = 0; i < brg_spectrum_count(grid); i++) {
        const double *h = op->circulant->transfer + 2 * i;
        power[i] = size * size * (h[0] * h[0] + h[1] * h[1]);
    }
}

static double multiply(const void *context, const brg_band *band) {
    const double *gains = (const double *)context + band->start;
    double *values = band->channel[0];
    for (size_t i = 0; i < band->count; i++) {
        values[2 * i] *= gains[i];
        values[2 * i + 1] *= gains[i];
    }
    return 0;
}

void brg_apply_gains(const brg_fourier *fourier, size_t volumes, const double *gains,
                     brg_input_patch input, brg_output_patch output) {
    const brg_filter filter = {.volumes = volumes,
                               .inputs = {input},
                               .outputs = {output},
                               .apply = multiply,
                               .context = gains};
    brg_fourier_filter(fourier, &filter);
}
