#include "job/prior.h"

#include "operators/wavelet.h"

#include <string.h>

enum { DEFAULT_LEVELS = 4 };
enum { COARSE_FREE, COARSE_PENALISED };

static const struct {
    brg_option_id option;
    bool wavelet, besov;
} APPLIES[] = {{BRG_OPT_WAVELET, true, true},
               {BRG_OPT_LEVELS, true, false},
               {BRG_OPT_COARSE, true, false},
               {BRG_OPT_SMOOTHNESS, false, true}};
enum { PRIOR_OPTIONS = sizeof APPLIES / sizeof *APPLIES };

static bool applies(size_t row, brg_prior_kind kind) {
    return kind == BRG_PRIOR_WAVELET ? APPLIES[row].wavelet
                                     : kind == BRG_PRIOR_BESOV && APPLIES[row].besov;
}

static brg_status check_options(const brg_job *job, brg_prior_kind kind, brg_grid image) {
    for (size_t row = 0; row < PRIOR_OPTIONS; row++) {
        if (job->values[APPLIES[row].option].given && !applies(row, kind)) {
            return BRG_FAIL(BRG_INVALID, "--%s applies only to --prior %s%s",
                            brg_options[APPLIES[row].option].info.name,
                            APPLIES[row].wavelet ? "wavelet" : "besov",
                            APPLIES[row].wavelet && APPLIES[row].besov ? " or besov" : "");
        }
    }
    const brg_value *levels = &job->values[BRG_OPT_LEVELS];
    if (levels->given && levels->number > (double)brg_wavelet_depth(image)) {
        return BRG_FAIL(BRG_INVALID,
                        "--levels %.0f is too many: %zu x %zu pixels allow at most %zu",
                        levels->number, image.rows, image.cols, brg_wavelet_depth(image));
    }
    return BRG_OK;
}

static brg_prior_recipe recipe_of(const brg_job *job, brg_grid image) {
    const brg_value *v = job->values;
    brg_prior_recipe recipe = {.kind = BRG_PRIOR_TV,
                               .moments = (size_t)v[BRG_OPT_WAVELET].word + 1,
                               .levels = BRG_MAX_LEVELS,
                               .smoothness = v[BRG_OPT_SMOOTHNESS].number,
                               .domain = image};
    if (v[BRG_OPT_PRIOR].given) {
        recipe.kind = (brg_prior_kind)v[BRG_OPT_PRIOR].word;
    } else if (v[BRG_OPT_MATRIX].given && !v[BRG_OPT_SHAPE].given) {
        recipe.kind = BRG_PRIOR_LP;
    }
    if (recipe.kind == BRG_PRIOR_WAVELET) {
        recipe.levels = v[BRG_OPT_LEVELS].given ? (size_t)v[BRG_OPT_LEVELS].number : DEFAULT_LEVELS;
        recipe.coarse_free = !v[BRG_OPT_COARSE].given || v[BRG_OPT_COARSE].word == COARSE_FREE;
    }
    return recipe;
}

brg_status brg_read_prior(const brg_job *job, brg_arena *arena, brg_run *run, brg_model *model) {
    const brg_grid image = model->op->input;
    const brg_prior_recipe recipe = recipe_of(job, image);
    BRG_TRY(check_options(job, recipe.kind, image));
    BRG_TRY(brg_prior_new(arena, run->pool, recipe, image, &model->prior));
    if (recipe.coarse_free && !job->values[BRG_OPT_COARSE].given) {
        BRG_TRY(brg_model_sees_free_atoms(model, run, &model->prior.complemented));
        if (!model->prior.complemented) {
            brg_prior_penalise_coarse(&model->prior);
        }
    }
    return BRG_OK;
}

static json_t *word_of(brg_option_id option, size_t place) {
    const char *word = brg_options[option].words;
    for (; place > 0; place--) {
        word += strcspn(word, "|") + 1;
    }
    return json_stringn(word, strcspn(word, "|"));
}

json_t *brg_prior_summary(const brg_prior *prior) {
    const brg_prior_recipe *r = &prior->recipe;
    json_t *name = word_of(BRG_OPT_PRIOR, r->kind);
    switch (r->kind) {
    case BRG_PRIOR_WAVELET:
        return json_pack("{s:o, s:o, s:I, s:o}", "prior", name, "wavelet",
                         word_of(BRG_OPT_WAVELET, r->moments - 1), "levels", (json_int_t)r->levels,
                         "coarse",
                         word_of(BRG_OPT_COARSE, r->coarse_free ? COARSE_FREE : COARSE_PENALISED));
    case BRG_PRIOR_BESOV:
        return json_pack("{s:o, s:o, s:f}", "prior", name, "wavelet",
                         word_of(BRG_OPT_WAVELET, r->moments - 1), "smoothness", r->smoothness);
    default:
        return json_pack("{s:o}", "prior", name);
    }
}
