#include "sample/moves.h"

#include "kernels/gibbs_coarse.h"
#include "sample/move_order.h"
#include "sample/ripples.h"

/* A step's column is dense. Steps are worth it while that is at most this many pixels' columns. */
enum { DEAREST_STEP = 64 };

static brg_move *add_stage(brg_move_plan *plan, brg_arena *arena, size_t count) {
    brg_move *moves = BRG_NEW(arena, brg_move, count);
    plan->stages[plan->count++] = (brg_stage){.moves = moves, .count = count};
    return moves;
}

static brg_profile widened(brg_profile block, size_t side, size_t length) {
    return brg_stretch(block.first * side, brg_min(side, length - block.first * side));
}

static void add_blocks(brg_move_plan *plan, brg_arena *arena, brg_grid grid, size_t side) {
    const brg_grid blocks = {brg_volumes(grid) * brg_divide_up(grid.depth, side),
                             brg_divide_up(grid.rows, side), brg_divide_up(grid.cols, side),
                             brg_divide_up(grid.depth, side)};
    brg_move *moves = add_stage(plan, arena, brg_grid_count(blocks));
    for (size_t i = 0; moves && i < brg_grid_count(blocks); i++) {
        const brg_atom block = brg_pixel_atom(blocks, i);
        moves[i].atom =
            (brg_atom){block.volume, widened(block.z, side, grid.depth),
                       widened(block.y, side, grid.rows), widened(block.x, side, grid.cols)};
    }
}

/* The part of a tent, given on 2 spacing - 1 pixels, that lies on the axis. */
static brg_profile tent_at(const float *tent, size_t spacing, size_t node, size_t length) {
    const size_t peak = node * spacing;
    const size_t first = peak - brg_min(peak, spacing - 1);
    return (brg_profile){(uint32_t)first, (uint32_t)(brg_min(peak + spacing, length) - first),
                         tent + (spacing - 1 + first - peak)};
}

static void add_tents(brg_move_plan *plan, brg_arena *arena, brg_grid grid, size_t spacing) {
    const size_t down = brg_node_count(grid.rows, spacing);
    const size_t across = brg_node_count(grid.cols, spacing);
    const size_t count = grid.planes * down * across;
    const brg_grid nodes = brg_node_grid(grid, spacing);
    brg_move *moves = add_stage(plan, arena, count);
    brg_entry *entries = BRG_NEW(arena, brg_entry, count);
    float *tent = BRG_NEW(arena, float, 2 * spacing - 1);
    plan->stages[plan->count - 1].spacing = spacing;
    for (size_t i = 0; tent && i < spacing; i++) {
        tent[i] = tent[2 * spacing - 2 - i] = (float)(i + 1) / (float)spacing;
    }
    for (size_t i = 0; tent && i < count; i++) {
        const size_t plane = i / (down * across);
        const size_t row = i / across % down;
        const size_t col = i % across;
        entries[i].index = (uint32_t)((plane * nodes.rows + row + 1) * nodes.cols + col + 1);
        moves[i] =
            (brg_move){.atom = {plane, brg_stretch(0, 1), tent_at(tent, spacing, row, grid.rows),
                                tent_at(tent, spacing, col, grid.cols)},
                       .prior = &entries[i]};
    }
}

static void add_steps(brg_move_plan *plan, brg_arena *arena, size_t length, double step) {
    brg_move *moves = add_stage(plan, arena, length - 1);
    brg_entry *entries = BRG_NEW(arena, brg_entry, length - 1);
    plan->stages[plan->count - 1].steps = true;
    for (size_t i = 0; entries && i < length - 1; i++) {
        entries[i] = (brg_entry){(uint32_t)i, (float)step};
        moves[i] = (brg_move){.atom = {.z.count = 1, .y.count = 1, .x = brg_stretch(i, 0)},
                              .prior = &entries[i],
                              .prior_count = 1,
                              .alone = true};
    }
}

/* Whether every conditional is Gaussian given the links. */
static bool is_conjugate(const brg_model *model) {
    return !model->noise.background && model->prior.outer == 1;
}

static void add_basis(brg_move_plan *plan, brg_arena *arena, const brg_model *model) {
    const brg_prior *prior = &model->prior;
    const brg_operator *transform = prior->transform;
    const size_t count = brg_grid_count(transform->output);
    brg_move *moves = add_stage(plan, arena, count);
    brg_entry *entries = BRG_NEW(arena, brg_entry, count);
    for (size_t i = 0; entries && i < count; i++) {
        entries[i] = (brg_entry){(uint32_t)i, 1};
        moves[i] = (brg_move){.atom = transform->atom(transform, i),
                              .prior = &entries[i],
                              .prior_count = 1,
                              .alone = brg_prior_in_basis(prior) && is_conjugate(model)};
    }
}

/* Tents follow a smooth mode far better than flat blocks do, but need a Gaussian conditional with
 * no limits. Either way the last move is of each whole volume. */
static void add_coarse_moves(brg_move_plan *plan, brg_arena *arena, const brg_gibbs *gibbs) {
    const brg_model *model = gibbs->model;
    const brg_grid grid = model->op->input;
    const size_t longest = brg_longest_side(grid);
    if (brg_model_bounded(model) || !is_conjugate(model) || grid.depth > 1 ||
        gibbs->field.potential.linkage == BRG_LINK_SLICE ||
        !brg_prior_on_differences(&model->prior)) {
        for (size_t side = 2; side < longest; side *= 2) {
            add_blocks(plan, arena, grid, side);
        }
    } else {
        for (size_t spacing = 4; spacing < longest; spacing *= spacing < 16 ? 2 : 4) {
            add_tents(plan, arena, grid, spacing);
        }
    }
    add_blocks(plan, arena, grid, longest);
}

static brg_status add_ripples(brg_move_plan *plan, brg_arena *arena, const brg_gibbs *gibbs,
                              const brg_sampler_start *start) {
    brg_arena scratch = {0};
    brg_ripples ripples;
    const brg_status status = brg_find_ripples(&scratch, start, &gibbs->strengths, &ripples);
    if (status == BRG_OK && ripples.count > 0) {
        brg_lay_ripples(&ripples, add_stage(plan, arena, ripples.count));
    }
    brg_arena_free(&scratch);
    return status;
}

static void add_large_scales(brg_move_plan *plan, brg_arena *arena, const brg_gibbs *gibbs) {
    const brg_model *model = gibbs->model;
    const brg_grid grid = model->op->input;
    const double *steps = model->prior.transform->steps;
    add_coarse_moves(plan, arena, gibbs);
    if (steps && grid.cols == brg_grid_count(grid) && !brg_model_bounded(model) &&
        is_conjugate(model) &&
        (double)brg_grid_count(model->op->output) <= DEAREST_STEP * gibbs->strengths.entries) {
        add_steps(plan, arena, grid.cols, steps[0]);
    }
}

brg_status brg_plan_moves(brg_move_plan *plan, brg_arena *arena, const brg_gibbs *gibbs,
                          const brg_sampler_start *start) {
    const brg_model *model = gibbs->model;
    const bool has_basis = model->prior.transform->atom != NULL;
    const bool pixels_first = brg_links_pixels(model);
    *plan = (brg_move_plan){0};
    if (pixels_first) {
        add_blocks(plan, arena, model->op->input, 1);
    } else {
        add_basis(plan, arena, model);
    }
    BRG_TRY(add_ripples(plan, arena, gibbs, start));
    plan->essential = plan->count;
    if (pixels_first && has_basis && start->moves != BRG_MOVES_ONCE) {
        add_basis(plan, arena, model);
        /* Calibration has no driver that would ask for them. */
        plan->essential += start->moves == BRG_MOVES_FINE;
    }
    if (!has_basis && start->moves == BRG_MOVES_ALL && brg_volume_size(model->op->input) > 1) {
        add_large_scales(plan, arena, gibbs);
    }
    BRG_TRY(brg_arena_status(arena));
    for (size_t i = 0; i < plan->count; i++) {
        BRG_TRY(brg_order_moves(&plan->stages[i], arena, model->op));
    }
    return BRG_OK;
}
