#include "operators/fft.h"

#include "core/array.h"

#include <fftw3.h>
#include <pthread.h>

struct brg_fft {
    fftw_plan plans[2];
};

/* FFTW's estimated plans take about twice as long for most lengths with a factor of 3. */
size_t brg_fft_length(size_t least) {
    static const size_t odd_parts[] = {1, 5, 7, 25, 35};
    size_t best = (size_t)-1;
    for (size_t i = 0; i < sizeof odd_parts / sizeof *odd_parts; i++) {
        size_t length = odd_parts[i];
        while (length < least) {
            length *= 2;
        }
        best = brg_min(best, length);
    }
    return best;
}

/* The planner is not thread-safe, and a forked child must not find it locked or half-changed. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

static void lock_planner(void) {
    pthread_mutex_lock(&planner);
}

static void unlock_planner(void) {
    pthread_mutex_unlock(&planner);
}

static void guard_forks(void) {
    pthread_atfork(lock_planner, unlock_planner, unlock_planner);
}

static void destroy_plans(void *resource) {
    brg_fft *fft = resource;
    lock_planner();
    fftw_destroy_plan(fft->plans[BRG_FORWARD]);
    fftw_destroy_plan(fft->plans[BRG_INVERSE]);
    unlock_planner();
}

const brg_fft *brg_fft_new(brg_arena *arena, size_t length) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    brg_fft *fft = BRG_NEW(arena, brg_fft, 1);
    fftw_complex *examples = BRG_NEW(arena, fftw_complex, 2 * length); /* never touched */
    if (!fft || !examples) {
        return NULL;
    }
    /* ESTIMATE picks the same algorithm in every run, and so gives the same bits. */
    const unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
    pthread_once(&once, guard_forks);
    lock_planner();
    fft->plans[BRG_FORWARD] =
        fftw_plan_dft_1d((int)length, examples, examples + length, FFTW_FORWARD, flags);
    fft->plans[BRG_INVERSE] =
        fftw_plan_dft_1d((int)length, examples, examples + length, FFTW_BACKWARD, flags);
    unlock_planner();
    brg_arena_defer(arena, destroy_plans, fft);
    return arena->refused > 0 ? NULL : fft;
}

void brg_fft_run(const brg_fft *fft, brg_direction direction, double *from, double *to) {
    fftw_execute_dft(fft->plans[direction], (fftw_complex *)from, (fftw_complex *)to);
}
