/* Escaping and cutting text for a terminal. */
#include "base/display.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void assert_shown(kp_text text, size_t width, const char *wanted, size_t wanted_width) {
    kp_buffer out = {0};
    assert_int_equal(kp_display_add(&out, text, width), wanted_width);
    assert_string_equal(kp_buffer_string(&out), wanted);
    kp_buffer_free(&out);
}

static void what_could_steer_a_terminal_is_escaped(void **state) {
    (void)state;
    assert_shown(kp_text_of("\033[2J\r\n"), SIZE_MAX, "\\x1b[2J\\r\\n", 11);
    assert_shown((kp_text){"a\0\x7f", 3}, SIZE_MAX, "a\\x00\\x7f", 9);
    assert_shown(kp_text_of("\xc2\x9b\xe2\x80\x8b\xc2\xa0"), SIZE_MAX, "\\u009b\\u200b\\u00a0", 18);
    assert_shown(kp_text_of("caf\xe9"), SIZE_MAX, "caf\\xe9", 7);
}

static void text_is_cut_by_columns_and_between_characters(void **state) {
    (void)state;
    assert_shown(kp_text_of("abcde"), 5, "abcde", 5);
    assert_shown(kp_text_of("abcdef"), 5, "abcd…", 5);
    assert_shown(kp_text_of("東京都庁"), 6, "東京…", 5);
    assert_shown(kp_text_of("ab\033cd"), 5, "ab…", 3);
    assert_int_equal(kp_display_width(kp_text_of("e\xcc\x81東")), 3);
}

static void later_lines_of_a_message_are_indented(void **state) {
    (void)state;
    kp_buffer out = {0};
    kp_display_add_lines(&out, "a\nb\r", 2);
    assert_string_equal(kp_buffer_string(&out), "a\n  b\\r");
    kp_buffer_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_could_steer_a_terminal_is_escaped),
        cmocka_unit_test(text_is_cut_by_columns_and_between_characters),
        cmocka_unit_test(later_lines_of_a_message_are_indented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
