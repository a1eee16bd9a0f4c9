/* Text read as a declared type. */
#include "source/declared.h"

#include <setjmp.h>
#include <stdarg.h>
#include <time.h>

#include <cmocka.h>

#define TYPE(which, ...) \
    (&(kp_declared_type){"f", "type", {.kind = KP_TYPE_##which, __VA_ARGS__}, false})
#define PLAIN(which) TYPE(which, 0, 0)
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct key {
    bool fits;
    int64_t words[2];
} key;

static key key_of(const kp_declared_type *type, const char *text) {
    static kp_declared_cells cells;
    const kp_text cell = kp_text_of(text);
    kp_column column = {.texts = &cell};
    key result = {.fits = kp_declared_convert(type, KP_FORM_KEY, &column, 1, &cells) == 1};
    if (result.fits && kp_declared_kind(type) == KP_KIND_FIXED) {
        result.words[0] = column.numbers[0];
    } else if (result.fits) {
        assert_int_equal(column.texts[0].size, sizeof result.words);
        memcpy(result.words, column.texts[0].data, sizeof result.words);
    }
    return result;
}

static void assert_pairs(const kp_declared_type *type, const char *const *texts, bool are_equal) {
    for (const char *const *a = texts; *a != NULL; a++) {
        for (const char *const *b = texts; b < a; b++) {
            const key left = key_of(type, *a);
            const key right = key_of(type, *b);
            if (!left.fits || !right.fits ||
                (memcmp(left.words, right.words, sizeof left.words) == 0) != are_equal) {
                fail_msg("'%s' and '%s' should be %s", *a, *b, are_equal ? "equal" : "different");
            }
        }
    }
}

static void assert_same(const kp_declared_type *type, const char *const *texts) {
    assert_pairs(type, texts, true);
}

static void assert_different(const kp_declared_type *type, const char *const *texts) {
    assert_pairs(type, texts, false);
}

static void assert_misfits(const kp_declared_type *type, const char *const *texts) {
    for (; *texts != NULL; texts++) {
        if (key_of(type, *texts).fits) {
            fail_msg("'%s' should not fit", *texts);
        }
    }
}

static void integers_are_exact(void **state) {
    (void)state;
    assert_same(PLAIN(BIGINT), TEXTS("7", "007", "+7", " 7 ", "7.0", "0000000000000000000000007"));
    assert_same(PLAIN(BIGINT), TEXTS("0", "-0", "0.00"));
    assert_different(PLAIN(BIGINT), TEXTS("9007199254740992", "9007199254740993", "7", "70", "-7"));
    assert_int_equal(key_of(PLAIN(BIGINT), "-9223372036854775808").words[0], INT64_MIN);
    assert_int_equal(key_of(PLAIN(BIGINT), "9223372036854775807").words[0], INT64_MAX);
    assert_misfits(PLAIN(BIGINT), TEXTS("9223372036854775808", "-9223372036854775809", "7.5", "1e3",
                                        "0x10", "1,000", "-", ".", " ", "+-1", "1 2"));
    assert_different(PLAIN(TINYINT), TEXTS("127", "-128"));
    assert_misfits(PLAIN(TINYINT), TEXTS("128", "-129"));
    assert_misfits(PLAIN(SMALLINT), TEXTS("32768"));
    assert_misfits(PLAIN(INT), TEXTS("2147483648"));
}

static void decimals_are_never_rounded(void **state) {
    (void)state;
    assert_same(TYPE(DECIMAL, 5, 2), TEXTS("1.5", "1.50", "01.5000", "15e-1", ".15E+1"));
    assert_int_equal(key_of(TYPE(DECIMAL, 5, 2), "-999.99").words[0], -99999);
    assert_misfits(TYPE(DECIMAL, 5, 2), TEXTS("1.005", "1000", "1e3", "1e", "nan", "1.2.3",
                                              "1e99999999999999999999", "1e-99999999999999999999"));
    assert_different(TYPE(DECIMAL, 38, 0), TEXTS("99999999999999999999999999999999999999",
                                                 "99999999999999999999999999999999999998",
                                                 "18446744073709551617", "1", "-1"));
    assert_misfits(TYPE(DECIMAL, 38, 0), TEXTS("1e38"));
}

static void floats_compare_as_in_spark(void **state) {
    (void)state;
    assert_same(PLAIN(DOUBLE), TEXTS("0", "-0.0", "0e999"));
    assert_same(PLAIN(DOUBLE), TEXTS("NaN", "nan", "-NaN"));
    assert_same(PLAIN(DOUBLE), TEXTS("Infinity", "+inf"));
    assert_different(PLAIN(DOUBLE),
                     TEXTS("inf", "-inf", "0.1", "0.10000000000000002", "5e-324", "0"));
    assert_int_equal(key_of(PLAIN(DOUBLE), "-1234.5e-2").words[0], kp_fixed_from_double(-12.345));
    assert_same(PLAIN(FLOAT), TEXTS("16777216", "16777217"));
    assert_misfits(PLAIN(DOUBLE), TEXTS("1e999", "1e-999", "1,5", "0x1p3", "infinite", "e5"));
    assert_misfits(PLAIN(FLOAT), TEXTS("1e39"));

    /* Halfway between two doubles, but for a digit far down. */
    char above_half[1100];
    (void)snprintf(above_half, sizeof above_half, "9007199254740993.%01000d", 1);
    assert_same(PLAIN(DOUBLE), TEXTS("9007199254740993", "9007199254740992"));
    assert_same(PLAIN(DOUBLE), TEXTS(above_half, "9007199254740994"));
}

static void booleans_take_sparks_words(void **state) {
    (void)state;
    assert_same(PLAIN(BOOLEAN), TEXTS("true", "TRUE", "t", "yes", "Y", "1"));
    assert_same(PLAIN(BOOLEAN), TEXTS("false", "F", "no", "n", "0"));
    assert_different(PLAIN(BOOLEAN), TEXTS("true", "false"));
    assert_misfits(PLAIN(BOOLEAN), TEXTS("2", "tru", "on"));
}

static void dates_follow_the_calendar(void **state) {
    (void)state;
    for (int64_t day = -135000; day < 160000; day++) {
        const time_t instant = day * 86400;
        struct tm parts;
        char text[32];
        assert_int_equal(strftime(text, sizeof text, "%Y-%m-%d", gmtime_r(&instant, &parts)), 10);
        const key found = key_of(PLAIN(DATE), text);
        assert_true(found.fits);
        assert_int_equal(found.words[0], day);
    }
    assert_same(PLAIN(DATE), TEXTS("2024-01-05", "2024-1-5"));
    assert_misfits(PLAIN(DATE), TEXTS("2023-02-29", "1900-02-29", "2024-04-31", "2024-13-01",
                                      "2024-00-01", "24-01-01", "2024-01-01 10:00", "01/02/2024"));
}

static void timestamps_are_instants(void **state) {
    (void)state;
    assert_same(PLAIN(TIMESTAMP),
                TEXTS("2024-03-01", "2024-03-01 00:00", "2024-03-01T00:00:00.000000000000Z",
                      "2024-03-01 05:30:00+05:30", "2024-02-29T23:00:00-01",
                      "2024-03-01 01:00:00 +0100", "2024-03-01 00:00:00 UTC"));
    assert_different(PLAIN(TIMESTAMP), TEXTS("2024-03-01 00:00:00", "2024-03-01 00:00:00.000000001",
                                             "2024-03-01 00:00:00.1", "2024-03-01 00:00:01",
                                             "0001-01-01", "9999-12-31 23:59:59.999999999"));
    assert_misfits(PLAIN(TIMESTAMP),
                   TEXTS("2024-03-01 00:00:00.0000000001", "2024-03-01 24:00:00", "2024-03-01T",
                         "2024-03-01 00:00:60", "2024-03-01 00:00:00.", "2024-03-01 00:00.5",
                         "2024-03-01 00:00:00 CET", "2024-03-01 00:00:00+01:", "1709251200"));
}

static void a_misfit_leaves_the_column_and_is_explained(void **state) {
    (void)state;
    static kp_declared_cells cells;
    const kp_text texts[] = {kp_text_of("1"), {NULL, 0}, kp_text_of("300")};
    const uint64_t valid = 5;
    kp_column column = {.texts = texts, .valid = &valid};
    assert_int_equal(kp_declared_convert(PLAIN(TINYINT), KP_FORM_KEY, &column, 3, &cells), 2);
    assert_int_equal(kp_declared_convert(PLAIN(STRING), KP_FORM_KEY, &column, 3, &cells), 3);
    assert_ptr_equal(column.texts, texts);
    kp_error error;
    assert_int_equal(kp_declared_misfit(PLAIN(TINYINT), texts[2], &error), KP_ERROR_DATA);
    assert_non_null(strstr(error.message, "'300' of the column 'f'"));
    assert_non_null(strstr(error.message, "from -128 to 127"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_exact),
        cmocka_unit_test(decimals_are_never_rounded),
        cmocka_unit_test(floats_compare_as_in_spark),
        cmocka_unit_test(booleans_take_sparks_words),
        cmocka_unit_test(dates_follow_the_calendar),
        cmocka_unit_test(timestamps_are_instants),
        cmocka_unit_test(a_misfit_leaves_the_column_and_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
