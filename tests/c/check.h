/* cmocka, and the assertions that it lacks. */
#ifndef BRG_TESTS_CHECK_H
#define BRG_TESTS_CHECK_H

#include <bregma/bregma.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's own comparison is in single precision. */
#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, __FILE__, __LINE__)
#define assert_ok(call) check_status(call, BRG_OK, "", __FILE__, __LINE__)
#define assert_refused(call, words) check_status(call, BRG_INVALID, words, __FILE__, __LINE__)

static inline void check_near(double actual, double expected, double tolerance, const char *file,
                              int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%.12g is not within %.3g of %.12g\n", actual, tolerance, expected);
        _fail(file, line);
    }
}

static inline void check_status(brg_status actual, brg_status expected, const char *words,
                                const char *file, int line) {
    if (actual != expected || !strstr(brg_last_error(), words)) {
        print_error("status %d, message: %s\n", actual, brg_last_error());
        _fail(file, line);
    }
}

#endif
