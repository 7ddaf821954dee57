#include "kernels/isa.h"

#include <stdlib.h>
#include <string.h>

const char *brg_isa_name(brg_isa isa) {
    static const char *const names[] = {"scalar", "baseline", "avx2", "avx512"};
    return names[isa];
}

static brg_isa widest_supported(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        const int avx512 = __builtin_cpu_supports("avx512f") &&
                           __builtin_cpu_supports("avx512dq") &&
                           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
        return avx512 ? BRG_ISA_AVX512 : BRG_ISA_AVX2;
    }
#endif
    return BRG_ISA_BASELINE;
}

brg_isa brg_isa_best(void) {
    const brg_isa widest = widest_supported();
    const char *wanted = getenv("BREGMA_ISA");
    for (brg_isa isa = BRG_ISA_SCALAR; wanted && isa < widest; isa++) {
        if (strcmp(wanted, brg_isa_name(isa)) == 0) {
            return isa;
        }
    }
    return widest;
}
