/* Looking names up, in an index and in an array alike. */
#include "base/arena.h"
#include "source/names.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void an_index_keeps_the_first_number_of_each_text(void **state) {
    (void)state;
    kp_arena arena = {0};
    kp_text_index index = {0};
    assert_int_equal(kp_text_index_find(&index, kp_text_of("")), KP_NOT_INDEXED);
    for (size_t number = 0; number < 2000; number++) {
        const char *text = kp_arena_printf(&arena, "%zu", number % 1000);
        assert_true(kp_text_index_add(&index, kp_text_of(text), number));
    }
    assert_int_equal(index.count, 1000);
    for (size_t number = 0; number < 2000; number++) {
        const char *text = kp_arena_printf(&arena, "%zu", number);
        assert_int_equal(kp_text_index_find(&index, kp_text_of(text)),
                         number < 1000 ? number : KP_NOT_INDEXED);
    }
    kp_text_index_free(&index);
    kp_arena_free(&arena);
}

static void an_index_matches_as_an_array_does(void **state) {
    (void)state;
    const char *names[] = {"id", "Été", " ID ", "a.b", "twice", "", "twice", "\xff"};
    const struct {
        const char *wanted;
        kp_status status;
        size_t at;
    } cases[] = {{"id", KP_OK, 0},         {" ID ", KP_OK, 2},           {"Id", KP_ERROR_USAGE, 0},
                 {"éTÉ ", KP_OK, 1},       {"twice", KP_ERROR_USAGE, 4}, {" ", KP_OK, 5},
                 {"a", KP_OK, KP_NO_NAME}, {"\xff ", KP_OK, 7}};
    kp_name_index index = {0};
    for (size_t at = 0; at < KP_COUNT(names); at++) {
        assert_true(kp_name_index_add(&index, kp_text_of(names[at])));
    }
    const kp_names listed = {names, KP_COUNT(names), "t", NULL};
    const kp_names indexed = {names, KP_COUNT(names), "t", &index};
    for (size_t number = 0; number < KP_COUNT(cases); number++) {
        const kp_text wanted = kp_text_of(cases[number].wanted);
        kp_error error;
        size_t at = 0;
        assert_int_equal(kp_names_match(indexed, wanted, &at, &error), cases[number].status);
        assert_int_equal(at, cases[number].at);
        assert_int_equal(kp_names_match(listed, wanted, &at, &error), cases[number].status);
        assert_int_equal(at, cases[number].at);
    }
    assert_int_equal(kp_name_index_next(&index, 0, KP_NAME_ALIKE), 2);
    assert_int_equal(kp_name_index_next(&index, 0, KP_NAME_EXACT), KP_NO_NAME);
    kp_name_index_free(&index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_keeps_the_first_number_of_each_text),
        cmocka_unit_test(an_index_matches_as_an_array_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
