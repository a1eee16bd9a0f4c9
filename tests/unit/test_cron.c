#include "base/clock.h"
#include "workflow/cron.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static int64_t time_of(const char *text) {
    struct tm parts = {0};
    assert_non_null(strptime(text, "%Y-%m-%dT%H:%M:%S", &parts));
    return (int64_t)timegm(&parts) * 1000;
}

static void finds_the_next_time(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"0 6 * * *", "2026-03-01T05:59:59", "2026-03-01T06:00:00Z"},
        {"0 6 * * *", "2026-12-31T06:00:00", "2027-01-01T06:00:00Z"},
        {"* * * * *", "2026-02-28T23:59:30", "2026-03-01T00:00:00Z"},
        {"0 */4 * * *", "2028-02-28T20:00:00", "2028-02-29T00:00:00Z"},
        {"0 0 31 * *", "2026-03-31T00:00:00", "2026-05-31T00:00:00Z"},
        {"0 0 29 2 *", "2096-03-01T00:00:00", "2104-02-29T00:00:00Z"},
        {"0 0 29 2 */7", "2088-03-01T00:00:00", "2128-02-29T00:00:00Z"},
        {"5/20 1-3,22 * * *", "2026-01-01T03:45:00", "2026-01-01T22:05:00Z"},
        {" 30  9\t* JAN-mar Mon-Fri ", "2026-03-31T10:00:00", "2027-01-01T09:30:00Z"},
        {"0 0 * * 7", "2026-01-01T00:00:00", "2026-01-04T00:00:00Z"},
        {"0 0 * * sat-sun", "2026-01-03T00:00:00", "2026-01-04T00:00:00Z"},
        {"0 0 13 * 5", "2026-01-09T00:00:00", "2026-01-13T00:00:00Z"},
        {"0 0 13 * 5", "2026-01-13T00:00:00", "2026-01-16T00:00:00Z"},
    };
    for (size_t index = 0; index < KP_COUNT(cases); index++) {
        kp_error error;
        int64_t next = 0;
        assert_int_equal(kp_cron_next(cases[index][0], time_of(cases[index][1]), &next, &error),
                         KP_OK);
        const kp_time_text shown = kp_time_text_of(next);
        assert_string_equal(shown.text, cases[index][2]);
    }
}

static void names_what_is_wrong(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "five fields"},
        {"* * * *", "five fields"},
        {"* * * * * *", "five fields"},
        {"@daily", "five fields"},
        {"60 * * * *", "its minute"},
        {"*/0 * * * *", "its minute"},
        {"1, * * * *", "its minute"},
        {"99999999999999 * * * *", "its minute"},
        {"* 5-1 * * *", "its hour"},
        {"* -1 * * *", "its hour"},
        {"* * 0 * *", "of the month"},
        {"* * L * *", "of the month"},
        {"* * * june *", "its month"},
        {"* * * * 8", "of the week"},
        {"0 0 31 4,6 *", "never"},
    };
    for (size_t index = 0; index < KP_COUNT(cases); index++) {
        kp_error error;
        int64_t next = 0;
        assert_int_equal(kp_cron_next(cases[index][0], 0, &next, &error), KP_ERROR_USAGE);
        assert_non_null(strstr(error.message, cases[index][1]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_next_time),
        cmocka_unit_test(names_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
