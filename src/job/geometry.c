#include "job/geometry.h"

#define BIT(name) (UINT64_C(1) << BRG_OPT_##name)

static brg_status read_custom(const brg_job *job, brg_use use, brg_arena *arena, brg_run *run,
                              brg_geometry *geometry) {
    (void)run;
    if (use != BRG_USE_SOLVE) {
        return BRG_FAIL(BRG_INVALID, "call your own operator directly to apply it");
    }
    geometry->data = brg_layout_flat(&job->values[BRG_OPT_DATA].array);
    geometry->image = brg_layout_of_image(job->custom.rank, job->custom.shape);
    return brg_custom_new(arena, &job->custom, geometry->data.grid, &geometry->op);
}

typedef struct kind {
    const char *name;
    uint64_t selected_by, accepts; /* sets of options */
    brg_geometry_reader *read;
} kind;

static const kind CUSTOM = {"your own operator", 0, 0, read_custom};
static const kind IDENTITY = {NULL, 0, BIT(AXES), brg_read_blur};
static const kind KINDS[] = {
    {"--psf", BIT(PSF), BIT(BOUNDARY) | BIT(AXES), brg_read_blur},

    {"--scan", BIT(SCAN), BIT(FLAT) | BIT(DARK), brg_read_scan},

    {"--matrix", BIT(MATRIX), BIT(SHAPE) | BIT(ORDER), brg_read_matrix},
};
enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

static brg_status refuse(const kind *chosen, const kind *owner, uint64_t options) {
    const char *name = brg_options[__builtin_ctzll(options)].info.name;
    return chosen->name
               ? BRG_FAIL(BRG_INVALID, "--%s cannot be combined with %s", name, chosen->name)
               : BRG_FAIL(BRG_INVALID, "--%s has no effect without %s", name, owner->name);
}

brg_status brg_read_geometry(const brg_job *job, brg_use use, brg_arena *arena, brg_run *run,
                             brg_geometry *geometry) {
    uint64_t given = 0;
    for (size_t id = 0; id < BRG_OPTION_COUNT; id++) {
        given |= (uint64_t)job->values[id].given << id;
    }
    const kind *chosen = job->custom.forward ? &CUSTOM : &IDENTITY;
    for (size_t i = 0; i < KIND_COUNT && chosen == &IDENTITY; i++) {
        chosen = given & KINDS[i].selected_by ? &KINDS[i] : chosen;
    }
    const uint64_t others = given & ~(chosen->selected_by | chosen->accepts);
    for (size_t i = 0; i < KIND_COUNT; i++) {
        const uint64_t stray = others & (KINDS[i].selected_by | KINDS[i].accepts);
        if (stray) {
            return refuse(chosen, &KINDS[i], stray);
        }
    }
    *geometry = (brg_geometry){0};
    return chosen->read(job, use, arena, run, geometry);
}
