/* The one description of a report's JSON: json.c prints it, and the server builds its evidence from
 * it. It is streamed, not built as a tree, since `duplicates` may list millions of groups. */
#include "report/walk.h"

#include "model/decimal.h"
#include "report/writer.h"

typedef struct walk {
    kp_event_fn take;
    void *context;
    bool whole_rows;
    bool goes_on; /* until `take` ends it */
} walk;

static void give(walk *job, kp_event event, const char *name, kp_text text) {
    job->goes_on =
        job->goes_on && job->take(job->context, event, &(kp_cell){name, text.data, text.size});
}

static void begin(walk *job, kp_event event, const char *name) {
    give(job, event, name, (kp_text){0});
}

static void end(walk *job) {
    give(job, KP_EVENT_END, NULL, (kp_text){0});
}

static void give_text(walk *job, const char *name, kp_text text) {
    give(job, text.data != NULL ? KP_EVENT_STRING : KP_EVENT_NULL, name,
         text.data != NULL ? text : kp_text_of("null"));
}

static void give_string(walk *job, const char *name, const char *string) {
    give_text(job, name, string != NULL ? kp_text_of(string) : (kp_text){0});
}

static void give_flag(walk *job, const char *name, bool flag) {
    give(job, KP_EVENT_BOOLEAN, name, kp_text_of(flag ? "true" : "false"));
}

static void give_count(walk *job, const char *name, uint64_t count) {
    char digits[KP_MOST_DIGITS];
    give(job, KP_EVENT_NUMBER, name, kp_digits_of(count, digits));
}

static void give_count_or_null(walk *job, const char *name, bool is_known, uint64_t count) {
    if (is_known) {
        give_count(job, name, count);
    } else {
        give_string(job, name, NULL);
    }
}

static void give_figure(walk *job, const char *name, const kp_result *result, kp_figure figure) {
    uint64_t value = 0;
    const bool is_known = kp_result_figure(result, figure, &value);
    give_count_or_null(job, name, is_known, value);
}

static void give_texts(walk *job, const char *name, const kp_text *texts, size_t count) {
    begin(job, KP_EVENT_ARRAY, name);
    for (size_t i = 0; i < count; i++) {
        give_text(job, NULL, texts[i]);
    }
    end(job);
}

static void give_strings(walk *job, const char *name, const char *const *strings, size_t count) {
    begin(job, KP_EVENT_ARRAY, name);
    for (size_t i = 0; i < count; i++) {
        give_string(job, NULL, strings[i]);
    }
    end(job);
}

/* `group` is NULL for a row that fails on its own. */
static void give_row(walk *job, const kp_result *result, const kp_group *group, const kp_row *row) {
    begin(job, KP_EVENT_OBJECT, NULL);
    give_string(job, "file", row->file);
    give_count_or_null(job, "row", row->row > 0, row->row);
    if (row->locator_count > 0) {
        begin(job, KP_EVENT_OBJECT, "locator");
        for (size_t i = 0; i < row->locator_count; i++) {
            give_text(job, row->locators[i].name, row->locators[i].value);
        }
        end(job);
    }
    if (row->is_history) {
        give_flag(job, "against", true);
    }
    if (row->line > 0) {
        give_count(job, "line", row->line);
    }
    if (row->focus_node != NULL) {
        give_string(job, "focus_node", row->focus_node);
    }
    if (job->whole_rows) {
        give_texts(job, "cells", row->cells, result->column_count);
    }
    if (group != NULL) {
        begin(job, KP_EVENT_OBJECT, "values");
        for (size_t i = 0, column = 0; kp_group_differing(group, i, &column); i++) {
            give_text(job, result->columns[column], row->cells[column]);
        }
        end(job);
    } else {
        give_texts(job, "key", row->key, result->check.field_count);
    }
    if (row->message != NULL) {
        give_string(job, "message", row->message);
    }
    end(job);
}

static void give_group(walk *job, const kp_result *result, const kp_group *group) {
    begin(job, KP_EVENT_OBJECT, NULL);
    give_texts(job, "key", group->key, result->check.field_count);
    give_count(job, "count", group->count);
    if (result->has_baseline) {
        give_count(job, "known_count", group->known_count);
    }
    if (kp_has_history(&result->check)) {
        give_count(job, "against_count", group->history_count);
    }
    begin(job, KP_EVENT_ARRAY, "differing_fields");
    for (size_t i = 0, column = 0; kp_group_differing(group, i, &column); i++) {
        give_string(job, NULL, result->columns[column]);
    }
    end(job);
    if (group->uncompared_count > 0) {
        give_strings(job, "uncompared_fields", group->uncompared, group->uncompared_count);
    }
    begin(job, KP_EVENT_ARRAY, "rows");
    for (size_t i = 0; i < group->row_count; i++) {
        give_row(job, result, group, &group->rows[i]);
    }
    end(job);
    end(job);
}

static void give_groups(walk *job, const kp_result *result) {
    const kp_check *check = &result->check;
    if (kp_has_target(check)) {
        give_figure(job, "missing_keys", result, KP_FIGURE_MISSING_KEYS);
    } else {
        give_figure(job, "duplicate_groups", result, KP_FIGURE_DUPLICATE_GROUPS);
    }
    if (kp_has_history(check)) {
        begin(job, KP_EVENT_OBJECT, "against");
        give_figure(job, "clashing_records", result, KP_FIGURE_CLASHING_RECORDS);
        end(job);
    }
    if (result->has_baseline) {
        begin(job, KP_EVENT_OBJECT, "baseline");
        give_figure(job, "new_groups", result, KP_FIGURE_NEW_GROUPS);
        give_figure(job, "known_groups", result, KP_FIGURE_KNOWN_GROUPS);
        give_figure(job, "fixed_groups", result, KP_FIGURE_FIXED_GROUPS);
        give_figure(job, "new_records", result, KP_FIGURE_NEW_RECORDS);
        end(job);
    }
    begin(job, KP_EVENT_ARRAY, "groups");
    for (size_t i = 0; i < result->group_count; i++) {
        give_group(job, result, &result->groups[i]);
    }
    end(job);
}

static void give_coverage(walk *job, const kp_result *result) {
    kp_coverage coverage;
    if (!kp_result_coverage(result, &coverage.numerator, &coverage.denominator)) {
        give_string(job, "coverage", NULL);
        return;
    }
    char room[2 * KP_MOST_DIGITS]; /* more than any needs, so the buffer never grows */
    kp_buffer digits = {room, .capacity = sizeof room};
    kp_decimal_write(&digits, coverage.numerator, coverage.denominator);
    give(job, KP_EVENT_NUMBER, "coverage", kp_buffer_text(&digits));
}

static void give_check(walk *job, const kp_result *result) {
    const kp_check *check = &result->check;
    give_string(job, "name", check->name);
    give_string(job, "rule", check->rule->name);
    give_string(job, "container", result->container->name);
    give_strings(job, "fields", check->fields, check->field_count);
    give_string(job, "filter", check->filter);
    if (check->period != NULL) {
        give_strings(job, "period", check->period, KP_PERIOD_BOUNDS);
    }
    if (kp_has_history(check)) {
        begin(job, KP_EVENT_ARRAY, "history");
        for (size_t i = 0; i < check->other_count; i++) {
            give_string(job, NULL, check->others[i].label);
        }
        end(job);
    } else if (kp_has_target(check)) {
        begin(job, KP_EVENT_OBJECT, "references");
        give_string(job, "container", check->others->label);
        give_strings(job, "fields", check->others->fields, check->field_count);
        give_string(job, "filter", check->others->filter);
        end(job);
    }
    give_coverage(job, result);
    if (kp_result_comparison(result) != NULL) {
        give_string(job, "comparison", kp_result_comparison(result));
        give_figure(job, "value", result, KP_FIGURE_THRESHOLD);
    }
    give_string(job, "severity", check->only_warns ? "warning" : "error");
}

/* What KP_WRITE_WHOLE_ROWS adds to a check. */
static void give_details(walk *job, const kp_result *result) {
    give_strings(job, "columns", result->columns, result->column_count);
    begin(job, KP_EVENT_ARRAY, "warnings");
    for (const kp_warning *warning = result->warnings; warning != NULL; warning = warning->next) {
        give_string(job, NULL, warning->text);
    }
    end(job);
    if (result->container_records > 0) {
        give_figure(job, "container_records", result, KP_FIGURE_CONTAINER_RECORDS);
    }
    if (result->is_unread) {
        give_flag(job, "unread", true);
    }
}

static void give_result(walk *job, const kp_result *result) {
    static const char *const verdicts[] = {[KP_VERDICT_ERROR] = "error",
                                           [KP_VERDICT_PASSED] = "passed",
                                           [KP_VERDICT_FAILED] = "failed",
                                           [KP_VERDICT_UNASSERTED] = "unasserted"};
    const kp_rule *rule = kp_rule_of(result);
    begin(job, KP_EVENT_OBJECT, NULL);
    give_check(job, result);
    give_string(job, "result", verdicts[result->verdict]);
    give_string(job, "message", result->message);
    give_figure(job, "records", result, KP_FIGURE_RECORDS);
    give_figure(job, "anomalous_records", result, KP_FIGURE_ANOMALOUS_RECORDS);
    if (job->whole_rows) {
        give_details(job, result);
    }
    if (rule->has_groups) {
        give_groups(job, result);
    }
    if (rule->holds != NULL) {
        give_figure(job, "distinct_count", result, KP_FIGURE_DISTINCT_COUNT);
        give_flag(job, "exact", result->exact);
    }
    if (rule->rows_key != NULL) {
        begin(job, KP_EVENT_ARRAY, rule->rows_key);
        for (size_t i = 0; kp_result_row(result, i) != NULL; i++) {
            give_row(job, result, NULL, kp_result_row(result, i));
        }
        end(job);
    }
    end(job);
}

kp_status kp_result_walk(const kp_result *result, unsigned flags, kp_event_fn take, void *context,
                         kp_error *error) {
    walk job = {take, context, (flags & KP_WRITE_WHOLE_ROWS) != 0, true};
    give_result(&job, result);
    return kp_go_on(job.goes_on, error);
}

bool kp_report_walk(const kp_report *report, unsigned flags, kp_event_fn take, void *context) {
    walk job = {take, context, (flags & KP_WRITE_WHOLE_ROWS) != 0, true};
    begin(&job, KP_EVENT_OBJECT, NULL);
    give_flag(&job, "passed", kp_report_outcome(report) == KP_OUTCOME_PASSED);
    give_strings(&job, "warnings", (const char *const *)report->warnings.items,
                 report->warnings.count);
    give_strings(&job, "errors", (const char *const *)report->errors.items, report->errors.count);
    begin(&job, KP_EVENT_ARRAY, "skipped");
    for (size_t i = 0; i < report->skipped.count; i++) {
        begin(&job, KP_EVENT_OBJECT, NULL);
        give_string(&job, "name", report->skipped.items[i].name);
        give_string(&job, "container", report->skipped.items[i].container);
        give_string(&job, "reason", report->skipped.items[i].reason);
        end(&job);
    }
    end(&job);
    if (report->has_written) {
        begin(&job, KP_EVENT_OBJECT, "written_baseline");
        give_string(&job, "file", report->written.path);
        give_count(&job, "checks", report->written.checks);
        give_count(&job, "groups", report->written.groups);
        give_count(&job, "kept_checks", report->written.kept_checks);
        end(&job);
    }
    begin(&job, KP_EVENT_ARRAY, "checks");
    for (size_t i = 0; i < report->results.count; i++) {
        give_result(&job, &report->results.items[i]);
    }
    end(&job);
    end(&job);
    return job.goes_on;
}
