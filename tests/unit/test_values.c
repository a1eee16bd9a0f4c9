/* The bytes of keys, which whatever stores them relies on, and conversions at their limits. */
#include "value/convert.h"
#include "value/key.h"
#include "value/print.h"
#include "value/real_text.h"
#include "value/widen.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#define BYTES(literal) ((kp_text){literal, sizeof(literal) - 1})

static void assert_key(kp_type type, kp_value value, kp_text wanted) {
    kp_workspace space = {0};
    kp_column_builder builder;
    assert_true(kp_column_begin(&builder, &type, 1, &space.arena));
    kp_column_put(&builder, &type, 0, value);
    kp_column keys = builder.column;
    assert_true(kp_keys_of_values(&keys, &type, 1, &space.arena, &space.scratch));
    const kp_text key = kp_key_kind(&type) == KP_KIND_FIXED
                            ? (kp_text){(const char *)keys.numbers, 8}
                            : keys.texts[0];
    assert_int_equal(key.size, wanted.size);
    assert_memory_equal(key.data, wanted.data, wanted.size);
    kp_workspace_free(&space);
}

static void keys_are_those_of_their_version(void **state) {
    (void)state;
    assert_int_equal(KP_KEY_ENCODING_VERSION, 1);
    assert_key(KP_TYPE(SMALLINT), (kp_value){.integer = -2},
               BYTES("\xfe\xff\xff\xff\xff\xff\xff\xff"));
    assert_key(KP_TYPE(FLOAT), (kp_value){.real = -0.0}, BYTES("\0\0\0\0\0\0\0\0"));
    assert_key(KP_TYPE(DOUBLE), (kp_value){.integer = -1}, BYTES("\0\0\0\0\0\0\xf8\x7f"));
    assert_key(kp_decimal_type(20, 1), (kp_value){.decimal = 258},
               BYTES("\2\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0"));
    assert_key(KP_TYPE(UUID), kp_uuid_of("\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\7"),
               BYTES("\7\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"));
    assert_key(KP_TYPE(STRING), (kp_value){.text = BYTES("a\0b")}, BYTES("a\0b"));

    const kp_type members[] = {KP_TYPE(STRING), KP_TYPE(SMALLINT)};
    const kp_value entries[] = {
        {.text = BYTES("b")}, {.integer = 1}, {.text = BYTES("a")}, KP_NULL_VALUE};
    assert_key((kp_type){KP_TYPE_MAP, .members = members, .member_count = 2},
               (kp_value){.items = entries, .count = 4},
               BYTES("\xff\5\x22\0\0\0"
                     "\4\x0b\0\0\0\2\1\0\0\0a\0\0\0\0\0"
                     "\4\x0d\0\0\0\2\1\0\0\0b\1\2\0\0\0\1\0"));
}

/* NULL for a value that is refused. */
static void assert_converted(kp_type from, kp_value value, kp_type to, const char *wanted) {
    kp_workspace space = {0};
    kp_conversion plan;
    kp_error error;
    assert_true(kp_conversion_plan(&from, &to, false, &space.arena, &plan));
    assert_int_equal(kp_convert_value(&plan, &value, &space, &error),
                     wanted != NULL ? KP_OK : KP_ERROR_DATA);
    if (wanted != NULL) {
        assert_string_equal(kp_printed(&to, value, KP_STYLE_DISPLAY, &space).data, wanted);
    }
    kp_workspace_free(&space);
}

static void a_conversion_changes_no_value(void **state) {
    (void)state;
    const kp_type nanos = {KP_TYPE_TIMESTAMP_NTZ, .unit = KP_NANOSECONDS};
    const kp_type micros = KP_TYPE(TIMESTAMP_NTZ);
    const kp_type wide = kp_in_nanoseconds(KP_TYPE(TIMESTAMP_NTZ));
    assert_converted(nanos, (kp_value){.integer = -1}, micros, NULL);
    assert_converted(nanos, (kp_value){.integer = INT64_MAX}, wide,
                     "2262-04-11 23:47:16.854775807");
    assert_converted(KP_TYPE(DATE), (kp_value){.integer = 2932896}, nanos, NULL);
    assert_converted(KP_TYPE(DATE), (kp_value){.integer = 2932896}, wide, "9999-12-31 00:00:00");
    assert_converted(KP_TYPE(DATE), (kp_value){.integer = -INT32_MAX}, wide, "-infinity");
    assert_converted(KP_TYPE(INT), (kp_value){.integer = 128}, KP_TYPE(TINYINT), NULL);
    assert_converted(KP_TYPE(BIGINT), (kp_value){.integer = 1}, KP_TYPE(DOUBLE), NULL);
    assert_converted((kp_type){KP_TYPE_BIGINT, .is_unsigned = true}, (kp_value){.integer = -1},
                     kp_decimal_type(41, 1), "18446744073709551615.0");
    assert_converted(kp_decimal_type(40, 0), (kp_value){.text = BYTES("\x80")},
                     kp_decimal_type(45, 5), "-128.00000");
    assert_converted(kp_decimal_type(3, 2), (kp_value){.decimal = 150}, KP_TYPE(INT), NULL);
}

static void widening_is_the_same_in_either_order(void **state) {
    (void)state;
    const kp_type types[] = {KP_TYPE(NULL),
                             KP_TYPE(STRING),
                             KP_TYPE(TINYINT),
                             KP_TYPE(BIGINT),
                             {KP_TYPE_BIGINT, .is_unsigned = true},
                             KP_TYPE(FLOAT),
                             kp_decimal_type(38, 30),
                             kp_decimal_type(50, 0),
                             KP_TYPE(DATE),
                             KP_TYPE(TIMESTAMP),
                             {KP_TYPE_TIMESTAMP_NTZ, .unit = KP_NANOSECONDS},
                             kp_in_nanoseconds(KP_TYPE(TIMESTAMP)),
                             KP_TYPE(DURATION),
                             {KP_TYPE_DURATION, .unit = KP_SECONDS},
                             KP_TYPE(TIME),
                             KP_TYPE(BINARY),
                             KP_TYPE(GEOMETRY)};
    kp_arena arena = {0};
    for (const kp_type *a = types; a < types + KP_COUNT(types); a++) {
        for (const kp_type *b = types; b < a; b++) {
            kp_type one = *a;
            kp_type other = *b;
            const bool widens = kp_type_widen(&one, b, &arena);
            assert_int_equal(kp_type_widen(&other, a, &arena), widens);
            assert_true(!widens || kp_type_equal(one, other));
        }
    }
    kp_arena_free(&arena);
}

static void doubles_get_their_fewest_digits(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int turn = 0; turn < 100000; turn++) {
        seed = seed * UINT64_C(6364136223846793005) + 1;
        const double real = turn % 2 == 0 ? (kp_value){.integer = (int64_t)(seed >> 1)}.real
                                          : (double)(seed >> 11) / (double)(1 << turn % 29);
        char wanted[40] = "";
        char shown[40];
        for (int places = 14;
             real == real && real < 1e308 && real > 1e-307 && strtod(wanted, NULL) != real;
             places++) {
            (void)snprintf(wanted, sizeof wanted, "%.*e", places, real);
        }
        if (wanted[0] != '\0') {
            const kp_digits digits = kp_real_least_digits(real, KP_TYPE_DOUBLE);
            (void)snprintf(shown, sizeof shown, "%llde%d", (long long)digits.unscaled,
                           -digits.scale);
            assert_true(strtold(shown, NULL) == strtold(wanted, NULL));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(keys_are_those_of_their_version),
                                       cmocka_unit_test(a_conversion_changes_no_value),
                                       cmocka_unit_test(widening_is_the_same_in_either_order),
                                       cmocka_unit_test(doubles_get_their_fewest_digits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
