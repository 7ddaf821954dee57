#include "core/dense_module.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

static const brg_dense_module *module;
static char complaint[BRG_MESSAGE_SIZE];

/* As it loads, OpenBLAS starts a thread for every other CPU that the loading thread may run on. */
static void load_on_one_cpu(void) {
    cpu_set_t allowed;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    const bool confined = sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
                          sched_setaffinity(0, sizeof one, &one) == 0;
    void *library = dlopen("bregma-dense-" BRG_VERSION ".so", RTLD_LAZY | RTLD_LOCAL);
    module = library ? dlsym(library, "brg_dense_table") : NULL;
    if (!module) {
        (void)snprintf(complaint, sizeof complaint, "%s", dlerror());
    }
    if (confined) {
        sched_setaffinity(0, sizeof allowed, &allowed);
    }
}

static brg_status load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_on_one_cpu);
    return module ? BRG_OK : BRG_FAIL(BRG_FAILED, "cannot load the dense algebra: %s", complaint);
}

static brg_status outcome(int code, const char *what) {
    if (code == module->out_of_memory) {
        return BRG_FAIL(BRG_NO_MEMORY, "out of memory for %s", what);
    }
    return code == 0 ? BRG_OK : BRG_FAIL(BRG_FAILED, "%s failed with LAPACK's code %d", what, code);
}

brg_status brg_dense_product(brg_factor left, brg_factor right, double *product) {
    BRG_TRY(load());
    module->product(left, right, product);
    return BRG_OK;
}

brg_status brg_dense_eigen(size_t size, double *matrix, double *eigenvalues) {
    BRG_TRY(load());
    return outcome(module->eigen(size, matrix, eigenvalues), "an eigen-decomposition");
}

brg_status brg_dense_cholesky(size_t size, double *matrix) {
    BRG_TRY(load());
    const int code = module->cholesky(size, matrix);
    return code > 0 ? BRG_FAIL(BRG_INVALID, "the matrix is not positive definite")
                    : outcome(code, "a Cholesky factorisation");
}

brg_status brg_dense_solve(brg_factor lower, size_t count, double *vectors) {
    BRG_TRY(load());
    module->solve(lower, count, vectors);
    return BRG_OK;
}

brg_status brg_dense_solve_twice(size_t size, const double *lower, size_t count, double *vectors) {
    BRG_TRY(brg_dense_solve((brg_factor){lower, size, size, false}, count, vectors));
    return brg_dense_solve((brg_factor){lower, size, size, true}, count, vectors);
}

brg_status brg_dense_svd(size_t rows, size_t cols, double *matrix, double *values, double *left,
                         double *right) {
    BRG_TRY(load());
    return outcome(module->svd(rows, cols, matrix, values, left, right),
                   "a singular value decomposition");
}
