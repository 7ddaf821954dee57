#include "core/error.h"
#include "core/options.h"

#include <string.h>

enum { SOLVERS = BRG_SAMPLE | BRG_MAP, ALL = SOLVERS | BRG_SIMULATE };

#define SWITCH .forms = BRG_FORM_WORD, .words = "false|true"

/* The order of an option's words is that of the enum or table they select from. */
const brg_option brg_options[BRG_OPTION_COUNT] = {
    [BRG_OPT_DATA] = {{"data", "Input", "FILE", NULL,
                       "The measurement, or for simulate the true image. NaN marks an unobserved "
                       "value",
                       ALL},
                      .forms = BRG_FORM_ARRAY},
    [BRG_OPT_PSF] = {{"psf", "Operator", "FILE|gaussian:SD|box:WIDTH", NULL,
                      "Blur by this kernel, scaled to sum 1, with its origin at index K/2 rounded "
                      "down. Without it the job is denoising",
                      ALL},
                     .forms = BRG_FORM_ARRAY | BRG_FORM_WORD_SIZE,
                     .words = "gaussian|box",
                     .least = 1e-3,
                     .most = 1e8},
    [BRG_OPT_BOUNDARY] = {{"boundary", "Operator", "unknown|periodic|reflect|zero", "unknown",
                           "What the blur sees past the frame. An unknown scene is estimated "
                           "there too",
                           ALL},
                          .forms = BRG_FORM_WORD,
                          .words = "unknown|periodic|reflect|zero"},
    [BRG_OPT_SCAN] = {{"scan", "Operator", "FILE.json", NULL,
                       "Tomography with this geometry; the data are (views, bins)", ALL},
                      .forms = BRG_FORM_JSON},
    [BRG_OPT_FLAT] = {{"flat", "Operator", "VALUE|FILE", NULL,
                       "Counts with nothing in the beam. With it, a scan's data are raw counts",
                       ALL},
                      .forms = BRG_FORM_NUMBER | BRG_FORM_ARRAY,
                      .most = 1e100},
    [BRG_OPT_DARK] = {{"dark", "Operator", "VALUE|FILE", "0", "Counts with the beam off", ALL},
                      .forms = BRG_FORM_NUMBER | BRG_FORM_ARRAY,
                      .least = -1e100,
                      .most = 1e100},
    [BRG_OPT_MATRIX] =
        {{"matrix", "Operator", "FILE", NULL,
          "Any dense or sparse matrix, with a row for each datum and a column for each pixel", ALL},
         .forms = BRG_FORM_ARRAY | BRG_FORM_SPARSE},
    [BRG_OPT_SHAPE] = {{"shape", "Operator", "HxW|N", NULL,
                        "The shape of a matrix's image. Without it the results are flat", ALL},
                       .forms = BRG_FORM_WHOLE | BRG_FORM_SHAPE,
                       .least = 1,
                       .most = BRG_MAX_VALUES},
    [BRG_OPT_ORDER] =
        {{"order", "Operator", "c|f", NULL,
          "Whether a matrix takes the image and the data row by row or, as is the default for MAT "
          "files, column by column",
          ALL},
         .forms = BRG_FORM_WORD,
         .words = "c|f"},
    [BRG_OPT_MASK] = {{"mask", "Operator", "FILE", NULL, "Nonzero where the data were observed",
                       ALL},
                      .forms = BRG_FORM_ARRAY},
    [BRG_OPT_AXES] = {{"axes", "Operator", "LETTERS", NULL,
                       "Names the data's axes: y, x and colour c, as in cyx. By default a third "
                       "and last axis of length 3 is colour",
                       ALL},
                      .forms = BRG_FORM_TEXT},
    [BRG_OPT_SIGMA] = {{"sigma", "Noise", "VALUE|FILE|auto", "auto",
                        "Standard deviation of the Gaussian noise, for all data or for each. Only "
                        "simulate accepts 0",
                        ALL},
                       .forms = BRG_FORM_NUMBER | BRG_FORM_ARRAY | BRG_FORM_WORD,
                       .words = "auto",
                       .most = 1e100},
    [BRG_OPT_PRIOR] =
        {{"prior", "Prior", "tv|tv-aniso|lp|wavelet|besov", NULL,
          "What is summed: the gradient's lengths or absolute components, absolute pixels, "
          "absolute "
          "wavelet details, or all wavelet coefficients with Besov weights. By default tv, and lp "
          "for a matrix without --shape",
          SOLVERS},
         .forms = BRG_FORM_WORD,
         .words = "tv|tv-aniso|lp|wavelet|besov"},
    [BRG_OPT_LAMBDA] = {{"lambda", "Prior", "VALUE|auto", "auto", "Weight of the prior", SOLVERS},
                        .forms = BRG_FORM_NUMBER | BRG_FORM_WORD,
                        .words = "auto",
                        .most = 1e100},
    [BRG_OPT_WAVELET] = {{"wavelet", "Prior", "haar|db2..db8", "haar",
                          "The wavelet of the wavelet and Besov priors", SOLVERS},
                         .forms = BRG_FORM_WORD,
                         .words = "haar|db2|db3|db4|db5|db6|db7|db8"},
    [BRG_OPT_LEVELS] =
        {{"levels", "Prior", "N", NULL,
          "Levels of the wavelet prior: by default 4, or as many as a small image has", SOLVERS},
         .forms = BRG_FORM_WHOLE,
         .least = 1,
         .most = 64},
    [BRG_OPT_COARSE] =
        {{"coarse", "Prior", "free|penalised", NULL,
          "Whether the wavelet prior sums the coarse coefficients too. By default it does only "
          "where the data leave them undetermined",
          SOLVERS},
         .forms = BRG_FORM_WORD,
         .words = "free|penalised"},
    [BRG_OPT_SMOOTHNESS] = {{"smoothness", "Prior", "S", "1", "Smoothness of the Besov prior",
                             SOLVERS},
                            .forms = BRG_FORM_NUMBER,
                            .most = 4},
    [BRG_OPT_NONNEG] = {{"nonneg", "Prior", NULL, "false", "Keep the image at or above 0", SOLVERS},
                        SWITCH},
    [BRG_OPT_BOUNDS] = {{"bounds", "Prior", "LO:HI", NULL,
                         "Keep the image between LO and HI; either may be left out", SOLVERS},
                        .forms = BRG_FORM_INTERVAL},
    [BRG_OPT_ESS] = {{"ess", "Run", "N", "400",
                      "Sample until 95% of the pixels and of their block averages have this "
                      "effective sample size",
                      BRG_SAMPLE},
                     .forms = BRG_FORM_NUMBER,
                     .least = 1,
                     .most = 1e12},
    [BRG_OPT_TOL] = {{"tol", "Run", "T", "1e-4",
                      "Bring the MAP's objective within this fraction of its minimum", SOLVERS},
                     .forms = BRG_FORM_NUMBER,
                     .least = 1e-15,
                     .most = 1},
    [BRG_OPT_SAMPLER] = {{"sampler", "Run", "auto|gibbs", "auto",
                          "The sampling method; auto takes the fastest exact one", BRG_SAMPLE},
                         .forms = BRG_FORM_WORD,
                         .words = "auto|gibbs"},
    [BRG_OPT_LEVEL] = {{"level", "Run", "L", "0.95",
                        "Probability between the lower and upper credible limits", BRG_SAMPLE},
                       .forms = BRG_FORM_NUMBER,
                       .least = 0.01,
                       .most = 0.9999},
    [BRG_OPT_KEEP] = {{"keep", "Run", "N", "0",
                       "Also keep N well-spaced draws; raises --ess to N if that is larger",
                       BRG_SAMPLE},
                      .forms = BRG_FORM_WHOLE,
                      .most = 1e9},
    [BRG_OPT_SEED] = {{"seed", "Run", "N", "0", "Selects the random numbers", ALL},
                      .forms = BRG_FORM_WHOLE,
                      .most = 0x1p53 - 1},
    [BRG_OPT_CHAINS] = {{"chains", "Run", "N", "16",
                         "Number of Markov chains. They share vector instructions, so a few "
                         "cost as much as 8 or 16",
                         BRG_SAMPLE},
                        .forms = BRG_FORM_WHOLE,
                        .least = 1,
                        .most = 1024},
    [BRG_OPT_THREADS] = {{"threads", "Run", "N", NULL,
                          "Number of threads, by default one per CPU. Results do not depend on it",
                          ALL},
                         .forms = BRG_FORM_WHOLE,
                         .least = 1,
                         .most = 1024},
    [BRG_OPT_MAX_SECONDS] = {{"max-seconds", "Run", "S", NULL,
                              "Stop after about this long, with the results so far", SOLVERS},
                             .forms = BRG_FORM_NUMBER,
                             .least = 1e-9,
                             .most = 1e12},
    [BRG_OPT_DEVICE] = {{"device", "Run", "cpu", "cpu", "Where to compute", ALL},
                        .forms = BRG_FORM_WORD,
                        .words = "cpu"},
    [BRG_OPT_FORMAT] =
        {{"format", "Output", "npy|tiff|mat", NULL,
          "Format of the result images: by default the data's own, TIFF for PNG, and otherwise npy",
          SOLVERS},
         .forms = BRG_FORM_WORD,
         .words = "npy|tiff|mat"},
};

const brg_option_info *brg_option_at(size_t index) {
    return index < BRG_OPTION_COUNT ? &brg_options[index].info : NULL;
}

brg_status brg_option_find(const char *name, brg_option_id *id) {
    for (int i = 0; i < BRG_OPTION_COUNT; i++) {
        if (strcmp(name, brg_options[i].info.name) == 0) {
            *id = (brg_option_id)i;
            return BRG_OK;
        }
    }
    return BRG_FAIL(BRG_INVALID, "there is no option --%s", name);
}
