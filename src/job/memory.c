/* The figures are bytes for each value. bench/memory.py compares their sum with measured peaks. */
#include "job/memory.h"

#include "core/grants.h"
#include "kernels/moments.h"
#include "sample/gibbs.h"

#include <math.h>

/* The program and its libraries. */
static const double FIXED_BYTES = 8e6;

/* The unused ends of huge pages, which small jobs do without. */
static const double MOST_SLACK = 8e6;

typedef enum family { TILES, SPLITTING, COLUMNS, WALKERS } family;

typedef struct sizes {
    double unknowns, frame, data, coefficients;
    double posed;                /* bytes that the problem holds */
    bool automatic, heavy_tails; /* the latter have a second monitor */
    family family;
} sizes;

static double lanes_for(double chains) {
    return chains <= 8 ? 4 * ceil(chains / 4) : 16 * ceil(chains / 16);
}

static double sampler_bytes(sizes s, double chains) {
    const double vector = 4 * lanes_for(chains);
    switch (s.family) {
    case TILES:
        return vector * (s.unknowns + s.data) + 8 * s.unknowns + 4 * s.coefficients;
    case SPLITTING:
        return vector * 3 * s.unknowns + 48 * s.unknowns + 4 * s.coefficients;
    case COLUMNS:
        return vector * (2 * s.unknowns + s.data + s.coefficients) + 220 * s.unknowns +
               32 * s.coefficients;
    default:
        return (vector + 8 * chains + 100) * s.unknowns + 16 * (s.data + s.coefficients);
    }
}

static double statistics_bytes(sizes s, double chains) {
    const double vector = 4 * lanes_for(chains);
    const double monitor = s.frame * (4 * BRG_BINS + 96 + 2 * vector + 8 * chains);
    const double tails = s.heavy_tails ? monitor + (vector + 4 * chains) * s.unknowns : 0;
    return monitor + tails + 48 * s.frame + (vector + 40) * s.unknowns +
           8 * (s.data + s.coefficients);
}

static brg_memory memory_for(const brg_job *job, brg_command work, sizes s) {
    const double chains = job->values[BRG_OPT_CHAINS].number;
    const double optimising = 88 * s.unknowns + 32 * s.data + 16 * s.coefficients;
    const double calibrating = s.automatic ? fmax(2 * sampler_bytes(s, 4), 1.3 * optimising) : 0;
    brg_memory memory = {.inputs = brg_memory_of_inputs(job),
                         .work = fmax(optimising, calibrating),
                         .results = 8 * (s.frame + s.data)};
    if (work == BRG_SAMPLE) {
        const double sampling = sampler_bytes(s, chains) + statistics_bytes(s, chains);
        memory.for_more_chains =
            chains > 4 ? (sampling - sampler_bytes(s, 4) - statistics_bytes(s, 4)) : 0;
        memory.for_draws = 16 * s.frame * job->values[BRG_OPT_KEEP].number;
        memory.work = fmax(memory.work, sampling + memory.for_draws / 2);
        memory.results += 40 * s.frame + memory.for_draws / 2;
    }
    memory.work += s.posed + 8 * s.unknowns + 16 * s.data + fmin(MOST_SLACK, 300 * s.unknowns);
    return memory;
}

double brg_memory_of_inputs(const brg_job *job) {
    double bytes = FIXED_BYTES;
    for (const brg_value *v = job->values; v < job->values + BRG_OPTION_COUNT; v++) {
        bytes += v->form == BRG_FORM_ARRAY ? 8 * (double)brg_array_count(&v->array)
                                           : 16 * (double)v->sparse.count;
    }
    return bytes;
}

brg_memory brg_memory_by_options(const brg_job *job, brg_command work) {
    const brg_value *options = job->values;
    const brg_value *shape = &options[BRG_OPT_SHAPE];
    const double data = (double)brg_array_count(&options[BRG_OPT_DATA].array);
    const bool of_image = !options[BRG_OPT_SCAN].given && !options[BRG_OPT_MATRIX].given &&
                          !options[BRG_OPT_DATA].is_complex && !job->custom.forward;
    double pixels = shape->given ? 1 : of_image ? data : 0;
    for (size_t i = 0; i < shape->list_length; i++) {
        pixels *= shape->list[i];
    }
    if (pixels > (double)BRG_MAX_VALUES) {
        return (brg_memory){0}; /* a matter for the limit on shapes */
    }
    return memory_for(job, work, (sizes){pixels, pixels, data, pixels, .family = TILES});
}

static family family_of(const brg_model *model, brg_method method) {
    if (method > BRG_METHOD_SPLIT || brg_gibbs_obstacle(model, method)) {
        return WALKERS;
    }
    if (method == BRG_METHOD_SPLIT || !model->op->column) {
        return SPLITTING;
    }
    return brg_suits_tiles(model) ? TILES : COLUMNS;
}

brg_memory brg_memory_needed(const brg_call *call, const brg_problem *problem, brg_command work) {
    const brg_model *model = &problem->model;
    const sizes s = {.unknowns = (double)brg_grid_count(model->op->input),
                     .frame = (double)brg_grid_count(problem->image.grid),
                     .data = (double)brg_grid_count(model->op->output),
                     .coefficients = (double)brg_grid_count(model->prior.transform->output),
                     .posed = call->arena.bytes,
                     .automatic = problem->automatic.sigma || problem->automatic.lambda,
                     .heavy_tails = model->prior.knees != NULL,
                     .family =
                         family_of(model, (brg_method)call->job->values[BRG_OPT_SAMPLER].word)};
    return memory_for(call->job, work, s);
}

static double total_of(brg_memory memory) {
    return memory.inputs + memory.work + memory.results;
}

static const char *remedy(brg_memory memory, double granted) {
    if (memory.stack) {
        return "Run the stack in parts";
    }
    if (total_of(memory) - memory.for_draws <= granted) {
        return "Keep fewer draws";
    }
    return total_of(memory) - memory.for_draws - memory.for_more_chains <= granted
               ? "It would fit with --chains 4 and no kept draws"
               : "Crop or bin the data, or give --stack for a volume; `map` needs far less than "
                 "`sample`";
}

brg_status brg_check_memory(brg_memory memory) {
    const brg_memory_grant grant = brg_granted_memory();
    return total_of(memory) <= grant.bytes
               ? BRG_OK
               : BRG_FAIL(
                     BRG_NO_MEMORY,
                     "this job needs about %.3g GB of memory, more than the %.3g GB that %s. %s",
                     total_of(memory) / 1e9, grant.bytes / 1e9, grant.source,
                     remedy(memory, grant.bytes));
}

double brg_spare_memory(const brg_call *call, const brg_problem *problem) {
    return fmax(brg_granted_memory().bytes - total_of(brg_memory_needed(call, problem, BRG_SAMPLE)),
                1);
}
