/* Every file in this folder, apart from isa.c, is built once per instruction set and exports one
 * table of functions. Callers pick a table at run time. */
#ifndef BRG_KERNELS_ISA_H
#define BRG_KERNELS_ISA_H

#include <stddef.h>

/* With vectors of 1, 4, 8 and 16 floats. */
typedef enum brg_isa { BRG_ISA_SCALAR, BRG_ISA_BASELINE, BRG_ISA_AVX2, BRG_ISA_AVX512 } brg_isa;

/* The widest that this CPU runs, unless the environment's BREGMA_ISA names a narrower one. */
brg_isa brg_isa_best(void);
const char *brg_isa_name(brg_isa isa);

static inline size_t brg_isa_width(brg_isa isa) {
    return isa == BRG_ISA_SCALAR ? 1 : (size_t)2 << isa;
}

/* In a kernel's header: declares its tables, and `name_for(isa)` to pick one. */
#ifdef __x86_64__
#define BRG_ISA_TABLES(name) &name##_scalar, &name##_baseline, &name##_avx2, &name##_avx512
#else
#define BRG_ISA_TABLES(name) &name##_scalar, &name##_baseline
#endif
#define BRG_DECLARE_KERNELS(name)                                                                  \
    extern const struct name name##_scalar, name##_baseline, name##_avx2, name##_avx512;           \
    static inline const struct name *name##_for(brg_isa isa) {                                     \
        const struct name *const tables[] = {BRG_ISA_TABLES(name)};                                \
        return tables[isa];                                                                        \
    }

/* In a kernel's source: defines this build's table. The build sets BRG_ISA and BRG_WIDTH. */
#define BRG_DEFINE_KERNELS(name) const struct name BRG_JOIN(name, BRG_ISA)
#define BRG_JOIN(name, isa) BRG_JOIN_EXPANDED(name, isa)
#define BRG_JOIN_EXPANDED(name, isa) name##_##isa

#endif
