/* Verdicts and their messages, and what a report says as a whole. */
#include "model/result.h"

#include "io/zip_paths.h"
#include "model/decimal.h"
#include "model/paths.h"

#include <inttypes.h>
#include <stdarg.h>
#include <sys/stat.h>

static bool is_covered(const kp_result *result) {
    const kp_coverage coverage = result->check.coverage;
    if (result->anomalous_records > result->records) {
        return false;
    }
    if ((result->check.allows_groups ? result->duplicate_groups : result->anomalous_records) <=
        result->check.allowed) {
        return true;
    }
    const uint64_t sound = result->records - result->anomalous_records;
    return (kp_wide)sound * coverage.denominator >= (kp_wide)result->records * coverage.numerator;
}

static kp_verdict verdict_of(const kp_result *result) {
    if (result->records == 0 && result->check.fail_on_empty) {
        return KP_VERDICT_FAILED;
    }
    if (kp_rule_of(result)->holds != NULL) {
        return kp_rule_of(result)->holds(result) ? KP_VERDICT_PASSED : KP_VERDICT_FAILED;
    }
    if (result->records == 0) {
        return KP_VERDICT_UNASSERTED;
    }
    if (result->has_baseline) {
        return result->baseline.new_groups == 0 ? KP_VERDICT_PASSED : KP_VERDICT_FAILED;
    }
    return is_covered(result) ? KP_VERDICT_PASSED : KP_VERDICT_FAILED;
}

static void describe_rows(kp_buffer *out, const kp_result *result) {
    /* Thousandths of a percent, with halves rounded up. */
    const kp_wide doubled = (kp_wide)kp_failing_records(result) * 200000 / result->records;
    kp_decimal_write(out, (uint64_t)((doubled + 1) / 2), 1000);
    kp_buffer_printf(out, "%% of %" PRIu64 " records (%" PRIu64 ") %s%s", result->records,
                     kp_failing_records(result), kp_rule_of(result)->words.fault,
                     result->has_baseline ? " beyond the baseline" : "");
    if (kp_has_target(&result->check)) {
        kp_buffer_printf(out, " in %s", result->check.others->label);
    }
}

void kp_add_labels(kp_buffer *out, const kp_check *check) {
    for (size_t index = 0; index < check->other_count; index++) {
        kp_buffer_printf(out, "%s%s", index > 0 ? ", " : "", check->others[index].label);
    }
}

static const char *failure_message(const kp_result *result, kp_arena *arena) {
    const kp_check *check = &result->check;
    const kp_rule *rule = kp_rule_of(result);
    kp_buffer out = {0};
    kp_buffer_add(&out, "For the field '");
    kp_buffer_join(&out, check->fields, check->field_count);
    kp_buffer_add(&out, "', ");
    if (rule->holds != NULL && !rule->holds(result)) {
        rule->explain(result, &out);
    } else if (result->records == 0) {
        kp_buffer_add(&out, "there are no records to check");
    } else {
        describe_rows(&out, result);
    }
    if (check->filter != NULL) {
        kp_buffer_printf(&out, " [filter: %s]", check->filter);
    }
    if (kp_has_history(check)) {
        kp_buffer_add(&out, " [against: ");
        kp_add_labels(&out, check);
        kp_buffer_add(&out, "]");
    } else if (kp_has_target(check) && check->others->filter != NULL) {
        kp_buffer_printf(&out, " [target's filter: %s]", check->others->filter);
    }
    if (check->note != NULL) {
        kp_buffer_printf(&out, ": %s", check->note);
    }
    return kp_arena_take(arena, &out);
}

bool kp_result_warn(kp_result *result, kp_report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *kept = kp_arena_vprintf(&report->arena, format, arguments);
    va_end(arguments);
    kp_warning *added = KP_NEW(&report->arena, kp_warning, 1);
    if (added == NULL || kept == NULL) {
        return false;
    }
    kp_warning **end = &result->warnings;
    while (*end != NULL && strcmp((*end)->text, kept) != 0) {
        end = &(*end)->next;
    }
    added->text = kept;
    *end = *end != NULL ? *end : added;
    return kp_notes_add(&report->warnings, "%s", kept);
}

kp_status kp_result_judge(kp_result *result, kp_report *report, kp_error *error) {
    const kp_verdict verdict = verdict_of(result);
    result->message = NULL;
    if (verdict == KP_VERDICT_FAILED) {
        result->message = failure_message(result, &report->arena);
        KP_TRY_ALLOC(result->message, error);
    } else if (verdict == KP_VERDICT_UNASSERTED) {
        KP_TRY_ALLOC(kp_result_warn(result, report,
                                    "the check '%s' had no records to check in %s; "
                                    "--fail-on-empty (fail_on_empty) makes that a failure",
                                    result->check.name, result->container->name),
                     error);
    }
    result->verdict = verdict;
    return KP_OK;
}

kp_status kp_report_skip_missing(kp_report *report, const char *table, const kp_check *check,
                                 kp_error *error) {
    KP_TRY_ALLOC(
        KP_PUSH(report->skipped, (kp_skipped){table, check->name, "its table has no data"}) &&
            kp_notes_add(
                &report->warnings,
                "skipped the checks of '%s': the data has no table, file or folder so called",
                table),
        error);
    return KP_OK;
}

kp_status kp_result_abandon(kp_result *result, kp_report *report, const char *cause,
                            kp_error *error) {
    *result = (kp_result){.check = result->check,
                          .container = result->container,
                          .container_name = result->container_name,
                          .is_on_data = result->is_on_data,
                          .warnings = result->warnings,
                          .verdict = KP_VERDICT_ERROR,
                          .message = kp_arena_string(&report->arena, cause)};
    KP_TRY_ALLOC(result->message != NULL && kp_notes_add(&report->errors, "%s", cause), error);
    return KP_OK;
}

kp_status kp_report_note_failure(kp_report *report, kp_status status, kp_error *error) {
    if (status == KP_OK || status == KP_ERROR_CANCELLED) {
        return status;
    }
    KP_TRY_ALLOC(kp_notes_add(&report->errors, "%s", error->message), error);
    return KP_OK;
}

kp_outcome kp_report_outcome(const kp_report *report) {
    if (report->errors.count > 0 || report->results.count == 0) {
        return KP_OUTCOME_ERROR;
    }
    kp_outcome outcome = KP_OUTCOME_PASSED;
    for (size_t i = 0; i < report->results.count; i++) {
        const kp_result *result = &report->results.items[i];
        if (result->verdict == KP_VERDICT_ERROR) {
            return KP_OUTCOME_ERROR;
        }
        if (result->verdict == KP_VERDICT_FAILED && !result->check.only_warns) {
            outcome = KP_OUTCOME_FAILED;
        }
    }
    return outcome;
}

void kp_report_free(kp_report *report) {
    if (report != NULL) {
        kp_arena_free(&report->arena);
        free(report->results.items);
        free(report->skipped.items);
        free(report->inputs.items);
        kp_notes_free(&report->warnings);
        kp_notes_free(&report->errors);
        free(report);
    }
}

bool kp_report_add_input(kp_report *report, const char *path) {
    struct stat facts;
    char archive[PATH_MAX];
    return stat(kp_file_holding(path, archive), &facts) != 0 || !S_ISREG(facts.st_mode) ||
           KP_PUSH(report->inputs, (kp_file_id){facts.st_dev, facts.st_ino});
}

kp_status kp_report_protect_data(const kp_report *report, const char *path, kp_error *error) {
    struct stat facts;
    const bool exists = stat(path, &facts) == 0;
    for (size_t index = 0; exists && index < report->inputs.count; index++) {
        const kp_file_id input = report->inputs.items[index];
        if (input.device == facts.st_dev && input.inode == facts.st_ino) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "%s is part of the data, and would be replaced; write somewhere else",
                           path);
        }
    }
    return KP_OK;
}

static bool leads_to(const char *path, const char *file) {
    return file != NULL && (strcmp(path, file) == 0 || kp_is_same_file(path, file));
}

kp_status kp_report_protect_inputs(const kp_report *report, const char *path, kp_error *error) {
    if (leads_to(path, report->baseline) || leads_to(path, report->written.path)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s is the baseline, and would be replaced; write somewhere else", path);
    }
    return kp_report_protect_data(report, path, error);
}
