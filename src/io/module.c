#include "io/module.h"

#include "core/error.h"

#include <dlfcn.h>
#include <pthread.h>

/* matio's logging is global, and not every build of HDF5 is thread-safe. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

void brg_module_leave(void) {
    pthread_mutex_unlock(&lock);
}

static void guard_forks(void) {
    pthread_atfork(take_lock, brg_module_leave, brg_module_leave);
}

brg_status brg_module_enter(const char *name, const void **table) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static void *module;
    pthread_once(&once, guard_forks);
    take_lock();
    if (!module) {
        module = dlopen(BRG_MODULE_FILE, RTLD_LAZY | RTLD_LOCAL); /* found on the run path */
    }
    *table = module ? dlsym(module, name) : NULL;
    if (!*table) {
        brg_module_leave();
        return BRG_FAIL(BRG_FAILED, "cannot load the reader of this format: %s", dlerror());
    }
    return BRG_OK;
}
