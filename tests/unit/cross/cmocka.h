/* Stands in for cmocka, which the cross compiler lacks. The first failure ends the program. */
#ifndef KP_TESTS_CROSS_CMOCKA_H
#define KP_TESTS_CROSS_CMOCKA_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    void (*run)(void **state);
};

#define assert_true(holds) \
    ((holds) ? (void)0 : (printf("%s:%d fails\n", __FILE__, __LINE__), exit(EXIT_FAILURE)))
#define assert_false(holds) assert_true(!(holds))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define assert_in_range(value, least, most) \
    assert_true((uintmax_t)(value) - (least) <= (uintmax_t)(most) - (least))

#define cmocka_unit_test(test) \
    { test }
#define cmocka_run_group_tests(tests, setup, teardown) \
    run_tests(tests, sizeof(tests) / sizeof *(tests))

static inline int run_tests(const struct CMUnitTest *tests, size_t count) {
    for (size_t index = 0; index < count; index++) {
        tests[index].run(NULL);
    }
    printf("NEON passes %zu of %zu tests\n", count, count);
    return EXIT_SUCCESS;
}

#endif
