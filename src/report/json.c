/* The JSON report. It is streamed, not built as a tree: `duplicates` may list millions of groups.
 */
#include "base/json_out.h"
#include "model/decimal.h"
#include "report/writer.h"

static void put_texts(kp_writer *writer, const kp_text *texts, size_t count) {
    kp_put(writer, "[");
    for (size_t i = 0; i < count; i++) {
        kp_put(writer, i > 0 ? ", " : "");
        kp_json_put_text(&writer->pending, texts[i]);
    }
    kp_put(writer, "]");
}

static void put_key(kp_writer *writer, const kp_result *result, const kp_text *key) {
    kp_put(writer, "\"key\": ");
    put_texts(writer, key, result->check.field_count);
}

static void put_row(kp_writer *writer, const kp_result *result, const kp_row *row) {
    kp_put(writer, "\"file\": ");
    kp_json_put_string(&writer->pending, row->file);
    kp_put(writer, ", \"row\": ");
    if (row->row > 0) {
        kp_put_number(writer, row->row);
    } else {
        kp_put(writer, "null");
    }
    for (size_t i = 0; i < row->locator_count; i++) {
        kp_put(writer, i == 0 ? ", \"locator\": {" : ", ");
        kp_json_put_string(&writer->pending, row->locators[i].name);
        kp_put(writer, ": ");
        kp_json_put_text(&writer->pending, row->locators[i].value);
        kp_put(writer, i + 1 == row->locator_count ? "}" : "");
    }
    if (row->line > 0) {
        kp_put(writer, ", \"line\": ");
        kp_put_number(writer, row->line);
    }
    if (row->focus_node != NULL) {
        kp_json_put_member(&writer->pending, "focus_node", row->focus_node);
    }
    if (writer->whole_rows) {
        kp_json_put_name(&writer->pending, "cells");
        put_texts(writer, row->cells, result->column_count);
    }
}

/* The column of the rows' ids takes its place among the others that differ. */
static size_t differing_column(const kp_group *group, size_t index) {
    if (!group->ids_differ ||
        (index < group->differing_count && group->differing[index] < group->id_column)) {
        return group->differing[index];
    }
    return index > 0 && group->differing[index - 1] > group->id_column ? group->differing[index - 1]
                                                                       : group->id_column;
}

static void put_group_row(kp_writer *writer, const kp_result *result, const kp_group *group,
                          const kp_row *row) {
    kp_put(writer, "\n          {");
    put_row(writer, result, row);
    kp_put(writer, ", \"values\": {");
    for (size_t i = 0; i < group->differing_count + group->ids_differ; i++) {
        kp_put(writer, i > 0 ? ", " : "");
        kp_json_put_string(&writer->pending, result->columns[differing_column(group, i)]);
        kp_put(writer, ": ");
        kp_json_put_text(&writer->pending, row->cells[differing_column(group, i)]);
    }
    kp_put(writer, "}}");
}

static void put_group(kp_writer *writer, const kp_result *result, const kp_group *group) {
    kp_put(writer, "\n        {");
    put_key(writer, result, group->key);
    kp_put(writer, ", \"count\": ");
    kp_put_number(writer, group->count);
    if (result->has_baseline) {
        kp_json_put_count(&writer->pending, "known_count", group->known_count);
    }
    kp_put(writer, ", \"differing_fields\": [");
    for (size_t i = 0; i < group->differing_count + group->ids_differ; i++) {
        kp_put(writer, i > 0 ? ", " : "");
        kp_json_put_string(&writer->pending, result->columns[differing_column(group, i)]);
    }
    for (size_t i = 0; i < group->uncompared_count; i++) {
        kp_put(writer, i > 0 ? ", " : "], \"uncompared_fields\": [");
        kp_json_put_string(&writer->pending, group->uncompared[i]);
    }
    kp_put(writer, "], \"rows\": [");
    for (size_t i = 0; i < group->row_count; i++) {
        kp_put(writer, i > 0 ? "," : "");
        put_group_row(writer, result, group, &group->rows[i]);
        kp_writer_drain(writer);
    }
    kp_put(writer, "]}");
}

/* Starts a member of a check, other than its first. */
static void put_member(kp_writer *writer, const char *name) {
    kp_put(writer, ",\n      \"");
    kp_put(writer, name);
    kp_put(writer, "\": ");
}

/* A check that could not be made has no counts, rather than counts of 0. */
static void put_count(kp_writer *writer, const kp_result *result, const char *name,
                      uint64_t count) {
    put_member(writer, name);
    if (result->verdict == KP_VERDICT_ERROR) {
        kp_put(writer, "null");
    } else {
        kp_put_number(writer, count);
    }
}

static void put_groups(kp_writer *writer, const kp_result *result) {
    put_member(writer, "groups");
    kp_put(writer, "[");
    for (size_t i = 0; i < result->group_count; i++) {
        kp_put(writer, i > 0 ? "," : "");
        put_group(writer, result, &result->groups[i]);
        kp_writer_drain(writer);
    }
    kp_put(writer, result->group_count > 0 ? "\n      ]" : "]");
}

static void put_baseline(kp_writer *writer, const kp_baseline_counts *counts) {
    put_member(writer, "baseline");
    kp_put(writer, "{");
    kp_json_put_count(&writer->pending, "new_groups", counts->new_groups);
    kp_json_put_count(&writer->pending, "known_groups", counts->known_groups);
    kp_json_put_count(&writer->pending, "fixed_groups", counts->fixed_groups);
    kp_json_put_count(&writer->pending, "new_records", counts->new_records);
    kp_put(writer, "}");
}

static void put_written(kp_writer *writer, const kp_written_baseline *written) {
    kp_put(writer, ",\n  \"written_baseline\": {");
    kp_json_put_member(&writer->pending, "file", written->path);
    kp_json_put_count(&writer->pending, "checks", written->checks);
    kp_json_put_count(&writer->pending, "groups", written->groups);
    kp_json_put_count(&writer->pending, "kept_checks", written->kept_checks);
    kp_put(writer, "}");
}

static void put_failing_rows(kp_writer *writer, const kp_result *result, const char *name,
                             size_t count) {
    put_member(writer, name);
    kp_put(writer, "[");
    for (size_t i = 0; i < count; i++) {
        const kp_row *failing = &result->failing_rows[i];
        kp_put(writer, i > 0 ? ",\n        {" : "\n        {");
        put_row(writer, result, failing);
        kp_put(writer, ", ");
        put_key(writer, result, failing->key);
        if (failing->message != NULL) {
            kp_put(writer, ", \"message\": ");
            kp_json_put_string(&writer->pending, failing->message);
        }
        kp_put(writer, "}");
        kp_writer_drain(writer);
    }
    kp_put(writer, count > 0 ? "\n      ]" : "]");
}

static void put_definition(kp_writer *writer, const kp_result *result) {
    const kp_check *check = &result->check;
    kp_put(writer, "      \"name\": ");
    kp_json_put_string(&writer->pending, check->name);
    put_member(writer, "rule");
    kp_json_put_string(&writer->pending, check->rule->name);
    put_member(writer, "container");
    kp_json_put_string(&writer->pending, result->container->name);
    put_member(writer, "fields");
    kp_json_put_strings(&writer->pending, check->fields, check->field_count);
    put_member(writer, "filter");
    kp_json_put_string(&writer->pending, check->filter);
    put_member(writer, "coverage");
    if (check->rule->holds != NULL) {
        kp_put(writer, "null");
        put_member(writer, "comparison");
        kp_json_put_string(&writer->pending, kp_comparison_names[check->comparison]);
        put_member(writer, "value");
        kp_put_number(writer, check->value);
    } else {
        kp_decimal_write(&writer->pending, check->coverage.numerator, check->coverage.denominator);
    }
    put_member(writer, "severity");
    kp_json_put_string(&writer->pending, check->only_warns ? "warning" : "error");
}

/* What KP_WRITE_WHOLE_ROWS adds to a check. */
static void put_details(kp_writer *writer, const kp_result *result) {
    put_member(writer, "columns");
    kp_json_put_strings(&writer->pending, result->columns, result->column_count);
    put_member(writer, "warnings");
    kp_put(writer, "[");
    for (const kp_warning *warning = result->warnings; warning != NULL; warning = warning->next) {
        kp_json_put_string(&writer->pending, warning->text);
        kp_put(writer, warning->next != NULL ? ", " : "");
    }
    kp_put(writer, "]");
    if (result->container_records > 0) {
        put_count(writer, result, "container_records", result->container_records);
    }
    if (result->is_unread) {
        put_member(writer, "unread");
        kp_put(writer, "true");
    }
}

static void put_result(kp_writer *writer, const kp_result *result) {
    static const char *const verdicts[] = {[KP_VERDICT_ERROR] = "error",
                                           [KP_VERDICT_PASSED] = "passed",
                                           [KP_VERDICT_FAILED] = "failed",
                                           [KP_VERDICT_UNASSERTED] = "unasserted"};
    put_definition(writer, result);
    put_member(writer, "result");
    kp_json_put_string(&writer->pending, verdicts[result->verdict]);
    put_member(writer, "message");
    kp_json_put_string(&writer->pending, result->message);
    put_count(writer, result, "records", result->records);
    put_count(writer, result, "anomalous_records", result->anomalous_records);
    if (writer->whole_rows) {
        put_details(writer, result);
    }
    const kp_rule *rule = kp_rule_of(result);
    if (rule->has_groups) {
        put_count(writer, result, "duplicate_groups", result->duplicate_groups);
        if (result->has_baseline) {
            put_baseline(writer, &result->baseline);
        }
        put_groups(writer, result);
    }
    if (rule->holds != NULL) {
        put_count(writer, result, "distinct_count", result->distinct_count);
        put_member(writer, "exact");
        kp_put(writer, result->exact ? "true" : "false");
    }
    if (rule->rows_key != NULL) {
        const bool is_listed = !rule->rows_are_anomalies || result->verdict == KP_VERDICT_FAILED;
        put_failing_rows(writer, result, rule->rows_key, is_listed ? result->failing_row_count : 0);
    }
}

static void put_skipped(kp_writer *writer, const kp_skips *skipped) {
    kp_put(writer, ",\n  \"skipped\": [");
    for (size_t i = 0; i < skipped->count; i++) {
        kp_put(writer, i > 0 ? ",\n    {" : "\n    {");
        kp_json_put_member(&writer->pending, "name", skipped->items[i].name);
        kp_json_put_member(&writer->pending, "container", skipped->items[i].container);
        kp_json_put_member(&writer->pending, "reason", skipped->items[i].reason);
        kp_put(writer, "}");
    }
    kp_put(writer, skipped->count > 0 ? "\n  ]" : "]");
}

void kp_write_json(kp_writer *writer, const kp_report *report) {
    kp_put(writer, "{\n  \"passed\": ");
    kp_put(writer, kp_report_outcome(report) == KP_OUTCOME_PASSED ? "true" : "false");
    kp_put(writer, ",\n  \"warnings\": ");
    kp_json_put_strings(&writer->pending, (const char *const *)report->warnings.items,
                        report->warnings.count);
    kp_put(writer, ",\n  \"errors\": ");
    kp_json_put_strings(&writer->pending, (const char *const *)report->errors.items,
                        report->errors.count);
    put_skipped(writer, &report->skipped);
    if (report->written.is_done) {
        put_written(writer, &report->written);
    }
    kp_put(writer, ",\n  \"checks\": [");
    for (size_t i = 0; i < report->results.count; i++) {
        kp_put(writer, i > 0 ? ",\n    {\n" : "\n    {\n");
        put_result(writer, &report->results.items[i]);
        kp_put(writer, "\n    }");
    }
    kp_put(writer, "\n  ]\n}\n");
}
