/* Exact decimals, and the verdicts and messages that rest on them. */
#include "model/decimal.h"
#include "model/result.h"
#include "rules/rules.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static const char *const fields[] = {"a", "b"};
static const kp_container orders = {.name = "orders"};

static int make_report(void **state) {
    *state = calloc(1, sizeof(kp_report));
    return *state == NULL;
}

static int free_report(void **state) {
    kp_report_free(*state);
    return 0;
}

static kp_result counted(const kp_rule *rule, const char *coverage, uint64_t records,
                         uint64_t anomalous) {
    kp_result result = {.check = {.name = "n", .rule = rule, .fields = fields, .field_count = 1},
                        .container = &orders,
                        .records = records,
                        .anomalous_records = anomalous};
    kp_coverage *share = &result.check.coverage;
    assert_true(kp_decimal_parse(coverage, &share->numerator, &share->denominator));
    return result;
}

static kp_result judged(void **state, kp_result result) {
    kp_error error;
    assert_int_equal(kp_result_judge(&result, *state, &error), KP_OK);
    return result;
}

static kp_verdict verdict(void **state, const char *coverage, uint64_t records, uint64_t bad) {
    return judged(state, counted(&kp_unique_rule, coverage, records, bad)).verdict;
}

static void decimals_are_exact(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"0.995", "0.995"},
                                           {".5", "0.5"},
                                           {"1.", "1"},
                                           {"9.95e-1", "0.995"},
                                           {"1E3", "1000"},
                                           {"007", "7"},
                                           {"0.0", "0"},
                                           {"0e-900", "0"},
                                           {"100e-2", "1"},
                                           {"0.05", "0.05"},
                                           {"1.000000000000000000000000", "1"},
                                           {"18446744073709551615", "18446744073709551615"},
                                           {"0.9999999999999999999", "0.9999999999999999999"}};
    for (size_t i = 0; i < KP_COUNT(cases); i++) {
        uint64_t numerator = 0;
        uint64_t denominator = 0;
        assert_true(kp_decimal_parse(cases[i][0], &numerator, &denominator));
        kp_buffer out = {0};
        kp_decimal_write(&out, numerator, denominator);
        assert_string_equal(kp_buffer_string(&out), cases[i][1]);
        kp_buffer_free(&out);
    }
}

static void other_text_is_no_decimal(void **state) {
    (void)state;
    static const char *const cases[] = {"",
                                        ".",
                                        "-1",
                                        "1e",
                                        "1e+",
                                        "e1",
                                        "0x1",
                                        "nan",
                                        "1 ",
                                        "1,5",
                                        "1.2.3",
                                        "99%",
                                        "1e99999999999999999999",
                                        "18446744073709551616",
                                        "1e-20"};
    for (size_t i = 0; i < KP_COUNT(cases); i++) {
        uint64_t numerator = 0;
        uint64_t denominator = 0;
        assert_false(kp_decimal_parse(cases[i], &numerator, &denominator));
    }
}

static void every_boundary_passes_and_one_more_row_fails(void **state) {
    for (unsigned bad = 1; bad < 1000; bad++) {
        char coverage[16];
        (void)snprintf(coverage, sizeof coverage, "0.%03u", 1000 - bad);
        assert_int_equal(verdict(state, coverage, 1000, bad), KP_VERDICT_PASSED);
        assert_int_equal(verdict(state, coverage, 1000, bad + 1), KP_VERDICT_FAILED);
    }
    assert_int_equal(verdict(state, "0", 7, 7), KP_VERDICT_PASSED);
}

static void huge_counts_neither_round_nor_overflow(void **state) {
    const uint64_t records = UINT64_C(10000000000000000000);
    assert_int_equal(verdict(state, "1", records, 1), KP_VERDICT_FAILED);
    assert_int_equal(verdict(state, "0.9999999999999999999", records, 1), KP_VERDICT_PASSED);
    assert_int_equal(verdict(state, "0.9999999999999999999", records, 2), KP_VERDICT_FAILED);
}

static void messages_give_the_share_and_the_filter(void **state) {
    kp_result result = counted(&kp_unique_rule, "1", 3, 2);
    assert_string_equal(judged(state, result).message,
                        "For the field 'a', 66.667% of 3 records (2) contain duplicate values");
    result.variant = &kp_unique_elements_rule;
    assert_string_equal(
        judged(state, result).message,
        "For the field 'a', 66.667% of 3 records (2) have arrays containing duplicate elements");
    result = counted(&kp_not_null_rule, "1", 2000, 1);
    result.check.field_count = 2;
    result.check.filter = "x > 1";
    assert_string_equal(
        judged(state, result).message,
        "For the field 'a, b', 0.050% of 2000 records (1) are null [filter: x > 1]");
    assert_null(judged(state, counted(&kp_unique_rule, "0.5", 4, 2)).message);
}

static void distinct_counts_compare_five_ways(void **state) {
    static const char *const passes[] = {
        [KP_EQ] = "-+-", [KP_GT] = "--+", [KP_GTE] = "-++", [KP_LT] = "+--", [KP_LTE] = "++-"};
    kp_result result = counted(&kp_distinct_count_rule, "1", 9, 0);
    result.check.value = 1;
    for (kp_comparison comparison = KP_EQ; comparison <= KP_LTE; comparison++) {
        result.check.comparison = comparison;
        for (result.distinct_count = 0; result.distinct_count < 3; result.distinct_count++) {
            assert_int_equal(judged(state, result).verdict == KP_VERDICT_PASSED,
                             passes[comparison][result.distinct_count] == '+');
        }
    }
    assert_string_equal(
        judged(state, result).message,
        "For the field 'a', the distinct count is 3, which is not less than or equal to 1");
}

static void no_records_assert_nothing_unless_asked(void **state) {
    const kp_report *report = *state;
    kp_result result = counted(&kp_unique_rule, "1", 0, 0);
    assert_int_equal(judged(state, result).verdict, KP_VERDICT_UNASSERTED);
    assert_int_equal(report->warnings.count, 1);
    result.check.rule = &kp_distinct_count_rule;
    assert_int_equal(judged(state, result).verdict, KP_VERDICT_PASSED);
    result.check.fail_on_empty = true;
    assert_int_equal(judged(state, result).verdict, KP_VERDICT_FAILED);
    assert_string_equal(judged(state, result).message,
                        "For the field 'a', there are no records to check");
}

static void the_worst_result_decides_the_outcome(void **state) {
    kp_report *report = *state;
    assert_int_equal(kp_report_outcome(report), KP_OUTCOME_ERROR);
    kp_result result = judged(state, counted(&kp_unique_rule, "1", 2, 2));
    result.check.only_warns = true;
    assert_true(KP_PUSH(report->results, result));
    assert_int_equal(kp_report_outcome(report), KP_OUTCOME_PASSED);
    result.check.only_warns = false;
    assert_true(KP_PUSH(report->results, result));
    assert_int_equal(kp_report_outcome(report), KP_OUTCOME_FAILED);
    assert_true(KP_PUSH(report->results, counted(&kp_unique_rule, "1", 2, 0)));
    assert_int_equal(kp_report_outcome(report), KP_OUTCOME_ERROR);

    kp_error error;
    assert_int_equal(kp_result_abandon(&report->results.items[1], report, "gone", &error), KP_OK);
    assert_int_equal(kp_result_abandon(&report->results.items[2], report, "gone", &error), KP_OK);
    assert_string_equal(kp_report_error(report, 0), "gone");
    assert_null(kp_report_error(report, 1));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_report, free_report)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(decimals_are_exact),
        TEST(other_text_is_no_decimal),
        TEST(every_boundary_passes_and_one_more_row_fails),
        TEST(huge_counts_neither_round_nor_overflow),
        TEST(messages_give_the_share_and_the_filter),
        TEST(distinct_counts_compare_five_ways),
        TEST(no_records_assert_nothing_unless_asked),
        TEST(the_worst_result_decides_the_outcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
