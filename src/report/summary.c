#include "report/summary.h"

#include "base/text_index.h"
#include "model/decimal.h"
#include "report/text_style.h"

const kp_standing_words kp_standings[KP_STANDINGS] = {
    [KP_STANDING_PASSED] = {"PASS", "passed"},
    [KP_STANDING_FAILED] = {"FAIL", "failed"},
    [KP_STANDING_WARNED] = {"WARN", "warned"},
    [KP_STANDING_EMPTY] = {"EMPTY", "had no records"},
    [KP_STANDING_BROKEN] = {"ERROR", "could not run"},
};

kp_standing kp_standing_of(const kp_result *result) {
    switch (result->verdict) {
    case KP_VERDICT_PASSED:
        return KP_STANDING_PASSED;
    case KP_VERDICT_FAILED:
        return result->check.only_warns ? KP_STANDING_WARNED : KP_STANDING_FAILED;
    case KP_VERDICT_UNASSERTED:
        return KP_STANDING_EMPTY;
    case KP_VERDICT_ERROR:
        break;
    }
    return KP_STANDING_BROKEN;
}

kp_standing_counts kp_count_standings(const kp_report *report) {
    kp_standing_counts tally = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        tally.of[kp_standing_of(&report->results.items[i])]++;
    }
    return tally;
}

const char *kp_comparison_sign(kp_comparison comparison) {
    static const char *const signs[] = {
        [KP_EQ] = "=", [KP_GT] = ">", [KP_GTE] = ">=", [KP_LT] = "<", [KP_LTE] = "<="};
    return signs[comparison];
}

static void put_distinct_figures(kp_writer *writer, const kp_result *result) {
    kp_put(writer, result->exact ? ", " : ", about ");
    kp_put_counted(writer, result->distinct_count, "distinct value");
    kp_buffer_printf(&writer->pending, " (wanted %s ",
                     kp_comparison_sign(result->check.comparison));
    kp_put_amount(writer, result->check.value);
    kp_put(writer, ")");
}

static void put_baseline_figures(kp_writer *writer, const kp_baseline_counts *counts) {
    kp_put(writer, " (baseline: ");
    kp_put_amount(writer, counts->new_groups);
    kp_put(writer, " new, ");
    kp_put_amount(writer, counts->known_groups);
    kp_put(writer, " known, ");
    kp_put_amount(writer, counts->fixed_groups);
    kp_put(writer, " fixed)");
}

void kp_put_group_size(kp_writer *writer, const kp_group *group) {
    kp_put_counted(writer, group->count, "row");
    if (group->history_count > 0) {
        kp_put(writer, ", ");
        kp_put_amount(writer, group->history_count);
        kp_put(writer, " in history");
    }
    if (group->known_count > 0) {
        kp_put(writer, ", up from ");
        kp_put_amount(writer, group->known_count);
    }
}

void kp_put_figures(kp_writer *writer, const kp_result *result) {
    const kp_check *check = &result->check;
    const kp_rule *rule = kp_rule_of(result);
    kp_put_counted(writer, result->records, "record");
    if (rule->holds != NULL) {
        put_distinct_figures(writer, result);
    } else if (result->anomalous_records > 0) {
        kp_put(writer, ", ");
        kp_put_amount(writer, result->anomalous_records);
        if (rule->words.group == NULL) {
            kp_buffer_printf(&writer->pending, " %s", rule->words.rows);
        } else {
            kp_put(writer, kp_has_target(check) ? " with " : " in ");
            kp_put_counted(writer, result->duplicate_groups, rule->words.group);
        }
        if (kp_has_history(check)) {
            kp_put(writer, ", ");
            kp_put_amount(writer, result->clashing_records);
            kp_put(writer, " clashing with history");
        }
    }
    if (result->has_baseline) {
        put_baseline_figures(writer, &result->baseline);
    } else if (check->coverage.numerator != check->coverage.denominator) {
        kp_put(writer, " (coverage ");
        kp_decimal_write(&writer->pending, check->coverage.numerator, check->coverage.denominator);
        kp_put(writer, ")");
    }
    /* A failure's message names these already. */
    for (size_t i = 0; result->message == NULL && i < check->other_count; i++) {
        kp_put(writer, i > 0 ? ", " : kp_has_target(check) ? " [in: " : " [against: ");
        (void)kp_put_styled(writer, KP_PLAIN, check->others[i].label, SIZE_MAX);
        kp_put(writer, i + 1 == check->other_count ? "]" : "");
    }
    if (check->filter != NULL && result->message == NULL) {
        kp_put(writer, " [filter: ");
        (void)kp_put_styled(writer, KP_PLAIN, check->filter, SIZE_MAX);
        kp_put(writer, "]");
    }
}

kp_strings kp_run_errors(kp_writer *writer, const kp_report *report) {
    kp_strings errors = {calloc(report->errors.count + 1, sizeof *errors.items), 0};
    kp_text_index told = {0};
    bool is_whole = errors.items != NULL;
    for (size_t i = 0; is_whole && i < report->results.count; i++) {
        const char *message = report->results.items[i].message;
        is_whole = message == NULL || kp_text_index_add(&told, kp_text_of(message), i);
    }
    for (size_t i = 0; is_whole && i < report->errors.count; i++) {
        if (kp_text_index_find(&told, kp_text_of(report->errors.items[i])) == KP_NOT_INDEXED) {
            errors.items[errors.count++] = report->errors.items[i];
        }
    }
    kp_text_index_free(&told);
    writer->pending.failed |= !is_whole;
    return errors;
}
