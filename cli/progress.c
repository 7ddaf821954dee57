#include "progress.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };

/* Tools such as timeout deliver one signal twice; no finger is this fast. */
static const long long ECHO_MILLISECONDS = 100;

static atomic_llong stop_requested_at; /* in milliseconds; 0 until then */

static struct {
    bool quiet, terminal;
    int shown;        /* columns that the bar takes up */
    double next_line; /* in seconds, away from a terminal */
} display;

static void on_signal(int number) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const long long now = 1 + time.tv_sec * 1000LL + time.tv_nsec / 1000000;
    long long first = 0;
    if (!atomic_compare_exchange_strong(&stop_requested_at, &first, now) && number == SIGINT &&
        now - first > ECHO_MILLISECONDS) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}

static void describe_time_left(double seconds, char *text, size_t size) {
    if (!isfinite(seconds)) {
        text[0] = '\0';
    } else if (seconds < 100) {
        snprintf(text, size, ", %.0f s left", ceil(seconds));
    } else if (seconds < 6000) {
        snprintf(text, size, ", %.0f min left", seconds / 60);
    } else {
        snprintf(text, size, ", %.3g h left", seconds / 3600);
    }
}

static void describe(const brg_progress *progress, char *text, size_t size) {
    char left[32], bar[BAR_WIDTH + 4] = "";
    describe_time_left(progress->seconds_left, left, sizeof left);
    if (isnan(progress->fraction)) {
        snprintf(text, size, "%s, %.0f s so far%s", progress->stage, progress->seconds, left);
        return;
    }
    const double fraction = fmin(fmax(progress->fraction, 0), 1);
    if (display.terminal) {
        snprintf(bar, sizeof bar, "[%*s] ", BAR_WIDTH, "");
        memset(bar + 1, '#', (size_t)(fraction * BAR_WIDTH));
    }
    snprintf(text, size, "%s %s%.0f%%%s", progress->stage, bar, 100 * fraction, left);
}

/* Cut to the terminal's width, since a carriage return cannot undo a wrapped line. */
static void redraw(const char *text) {
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const int room = window.ws_col > 0 ? window.ws_col - 1 : 79;
    const int length = (int)strlen(text) < room ? (int)strlen(text) : room;
    fprintf(stderr, "\r%-*.*s", display.shown, length, text);
    display.shown = length;
}

static int on_progress(const brg_progress *progress, void *user) {
    (void)user;
    char text[128];
    describe(progress, text, sizeof text);
    if (!display.quiet && display.terminal) {
        redraw(text);
    } else if (!display.quiet && progress->seconds >= display.next_line) {
        fprintf(stderr, "%s\n", text);
        display.next_line = progress->seconds + fmin(fmax(progress->seconds / 2, 5), 60);
    }
    return stop_requested_at != 0;
}

void progress_start(brg_job *job, bool quiet) {
    display.quiet = quiet;
    display.terminal = isatty(STDERR_FILENO);
    display.next_line = 2;
    brg_job_set_progress(job, on_progress, NULL);
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* A reader of the messages that goes away must not take the run with it. */
    signal(SIGPIPE, SIG_IGN);
}

void progress_finish(void) {
    if (display.shown > 0) {
        fprintf(stderr, "\r%*s\r", display.shown, "");
        display.shown = 0;
    }
}
