/* Single-component Gibbs sampling, in its forms, and what they share. Each group of the prior gets
 * a link, given which the conditionals are Gaussian, or truncated Gaussian. */
#ifndef BRG_SAMPLE_GIBBS_H
#define BRG_SAMPLE_GIBBS_H

#include "kernels/field.h"
#include "sample/sampler.h"

/* Why the method, which is auto, gibbs, slice or split, cannot sample the model, or NULL. */
const char *brg_gibbs_obstacle(const brg_model *model, brg_method method);

/* The fastest form of that method. */
brg_status brg_gibbs_new(brg_arena *arena, const brg_sampler_start *start, brg_sampler **sampler);

/* The forms. With BRG_METHOD_SLICE their links are slices, whatever the power. */
typedef brg_status brg_gibbs_form(brg_arena *arena, const brg_sampler_start *start,
                                  brg_sampler **sampler);

/* For Gaussian noise, a convolution within planes, and a prior on pixels or their differences with
 * no outer power: tile by tile, on any number of threads. */
brg_gibbs_form brg_tile_gibbs_new;
bool brg_suits_tiles(const brg_model *model);

/* For the same, where the links are precisions and there are no bounds: whole rows and columns. */
brg_gibbs_form brg_line_gibbs_new;
bool brg_suits_lines(const brg_model *model, brg_method method);

/* For any operator and transform that offer columns: along pixels, blocks or the prior's basis. */
brg_gibbs_form brg_column_gibbs_new;

/* For Gaussian noise and any operator: one of the other two, on a problem of denoising. */
brg_gibbs_form brg_split_gibbs_new;

/* How many of its products move a pixel as far as one direct draw, if A' A is at most `largest`. */
double brg_split_leaps(const brg_model *model, const brg_strengths *strengths, double largest);

typedef struct brg_gibbs brg_gibbs;

struct brg_gibbs {
    brg_sampler base;
    const brg_model *model;
    brg_run *run;
    brg_strengths strengths;
    uint64_t seed, sweeps;
    /* Passes draw by these, so that a chain's numbers do not depend on which share it is in. */
    uint64_t common_seed;
    size_t first_chain;
    bool stale;  /* the chains have been replaced, and nothing that follows from them has been */
    bool afresh; /* so it was before this sweep, or this is the first */
    float alpha;
    double lambda; /* the linear one, as of the latest sweep */
    brg_field field;
    double data_unit; /* the kernels' unit of whitened data; for a convolution, the chains' scale */

    /* For a sampler that builds on this one, in denoising. It sets the over-relaxation, and takes
     * the residuals for state of its own, so they are computed only once. */
    bool borrowed;
    /* One row's residuals, each times its weight or, if `whitened`, the root of that. */
    float *(*residual_row)(const brg_gibbs *self, size_t bundle, size_t line);
    bool whitened;
};

/* Whether its links can be precisions, which mix faster than slices. */
bool brg_prior_has_precisions(const brg_prior *prior);

/* Whether the bounds keep an l1 prior on pixels to one side of its kink, where it is linear. */
bool brg_needs_no_links(const brg_sampler_start *start);

/* All but `step` and `measure`. The chains are at the centre, in vectors of at most `widest`. */
brg_status brg_gibbs_init(brg_gibbs *gibbs, brg_arena *arena, const brg_sampler_start *start,
                          size_t widest);

/* Writes what the field's `rates` should be, with each of the prior's sums scaled by its entry of
 * `slopes` unless that is NULL. */
void brg_gibbs_fill_rates(const brg_gibbs *gibbs, const double *slopes, float *rates);

/* The over-relaxation of each of several sweeps that make one step together. */
float brg_shared_alpha(const brg_sampler *sampler, brg_pace pace, size_t sweeps);

/* Counts a sweep and chooses its over-relaxation. True if the state should first be recomputed from
 * the chains: before the first sweep, and whenever rounding errors have had time to gather. */
bool brg_gibbs_begin_sweep(brg_gibbs *gibbs, brg_pace pace);

/* The shared part of a sampler's `visit`. Says whether to go on to what a refresh would rebuild. */
bool brg_gibbs_visit(brg_gibbs *gibbs, brg_state *state);
void brg_gibbs_adopt(brg_sampler *sampler, uint64_t salt);

/* Under the model's lambda and precision as of the latest sweep. */
brg_field brg_gibbs_field(const brg_gibbs *gibbs, size_t bundle);

/* The context of a pass. */
typedef struct brg_gibbs_worker {
    const brg_gibbs *gibbs;
    size_t index;
} brg_gibbs_worker;

brg_pass brg_gibbs_pass(brg_gibbs_worker *worker, brg_purpose purpose, size_t bundle, size_t site);

/* Adds up the misfit in the kernels' units and the prior's energy, laid out as [part][misfit or
 * prior][bundle][lane]. */
void brg_gibbs_collect(const brg_gibbs *gibbs, const double *sums, size_t parts,
                       brg_energy *each_chain);

#endif
