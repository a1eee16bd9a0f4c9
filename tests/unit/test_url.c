/* What is shown of a URL. */
#include "io/url.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const char *const cases[][2] = {
    {"what?.csv", "what?.csv"},
    {"https://SECRET@host/a.csv", "https://host/a.csv"},
    {"https://me:SEC@RET@host:81/a@b.csv?sig=SECRET", "https://host:81/a@b.csv"},
    {"HTTP://SECRET@host/a.csv#SECRET", "HTTP://host/a.csv"},
    {"https://host?to=me@SECRET", "https://host"},
    {"s3://bucket/day=?/a?.csv", "s3://bucket/day=?/a?.csv"},
    {"s3://KEY:SECRET@bucket/a?.csv?X-Amz-Signature=SECRET", "s3://bucket/a?.csv"},
    {"postgresql://me:SEC?RET@host/db?password=SECRET", "postgresql://me@host/db"},
    {"postgresql:///db?password=SEC@RET", "postgresql:///db"},
    {"abfss://box@account/a.csv?sig=SECRET", "abfss://box@account/a.csv"},
};

static void a_url_is_shown_without_secrets(void **state) {
    (void)state;
    kp_arena arena = {0};
    for (size_t index = 0; index < KP_COUNT(cases); index++) {
        assert_string_equal(kp_url_shown(cases[index][0], &arena), cases[index][1]);
    }
    kp_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_url_is_shown_without_secrets)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
