/* The JSON report. It is streamed, not built as a tree: `duplicates` may list millions of groups.
 */
#include "check/decimal.h"
#include "report/writer.h"

static void put_valid_text(kp_writer *writer, kp_text text) {
    size_t start = 0;
    for (size_t at = 0; at < text.size; at++) {
        const unsigned char byte = (unsigned char)text.data[at];
        if (byte >= ' ' && byte != '"' && byte != '\\' && byte != 0x7f) {
            continue;
        }
        kp_buffer_append(&writer->pending, text.data + start, at - start);
        start = at + 1;
        if (byte == '"' || byte == '\\' || byte == '\n') {
            kp_put(writer, byte == '"' ? "\\\"" : byte == '\n' ? "\\n" : "\\\\");
        } else {
            kp_buffer_printf(&writer->pending, "\\u%04x", byte);
        }
    }
    kp_buffer_append(&writer->pending, text.data + start, text.size - start);
}

/* A byte that is not UTF-8, as a file's name may have, becomes U+FFFD. */
static void put_text(kp_writer *writer, kp_text text) {
    if (text.data == NULL) {
        kp_put(writer, "null");
        return;
    }
    kp_put(writer, "\"");
    for (;;) {
        const size_t valid = kp_text_valid_prefix(text);
        put_valid_text(writer, (kp_text){text.data, valid});
        if (valid == text.size) {
            break;
        }
        kp_put(writer, "\\ufffd");
        text = (kp_text){text.data + valid + 1, text.size - valid - 1};
    }
    kp_put(writer, "\"");
}

static void put_string(kp_writer *writer, const char *string) {
    put_text(writer, string != NULL ? kp_text_of(string) : (kp_text){0});
}

static void put_strings(kp_writer *writer, const char *const *strings, size_t count) {
    kp_put(writer, "[");
    for (size_t i = 0; i < count; i++) {
        kp_put(writer, i > 0 ? ", " : "");
        put_string(writer, strings[i]);
    }
    kp_put(writer, "]");
}

static void put_key(kp_writer *writer, const kp_result *result, const kp_text *key) {
    kp_put(writer, "\"key\": [");
    for (size_t i = 0; i < result->check.field_count; i++) {
        kp_put(writer, i > 0 ? ", " : "");
        put_text(writer, key[i]);
    }
    kp_put(writer, "]");
}

static void put_place(kp_writer *writer, const kp_row *row) {
    kp_put(writer, "\"file\": ");
    put_string(writer, row->file);
    kp_put(writer, ", \"row\": ");
    kp_put_number(writer, row->row);
    if (row->line > 0) {
        kp_put(writer, ", \"line\": ");
        kp_put_number(writer, row->line);
    }
}

static void put_group_row(kp_writer *writer, const kp_result *result, const kp_group *group,
                          const kp_row *row) {
    kp_put(writer, "\n          {");
    put_place(writer, row);
    kp_put(writer, ", \"values\": {");
    for (size_t i = 0; i < group->differing_count; i++) {
        kp_put(writer, i > 0 ? ", " : "");
        put_string(writer, result->columns[group->differing[i]]);
        kp_put(writer, ": ");
        put_text(writer, row->cells[group->differing[i]]);
    }
    kp_put(writer, "}}");
}

static void put_group(kp_writer *writer, const kp_result *result, const kp_group *group) {
    kp_put(writer, "\n        {");
    put_key(writer, result, group->key);
    kp_put(writer, ", \"count\": ");
    kp_put_number(writer, group->count);
    kp_put(writer, ", \"differing_fields\": [");
    for (size_t i = 0; i < group->differing_count; i++) {
        kp_put(writer, i > 0 ? ", " : "");
        put_string(writer, result->columns[group->differing[i]]);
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

static void put_failing_rows(kp_writer *writer, const kp_result *result, const char *name,
                             size_t count) {
    put_member(writer, name);
    kp_put(writer, "[");
    for (size_t i = 0; i < count; i++) {
        const kp_failing_row *failing = &result->failing_rows[i];
        kp_put(writer, i > 0 ? ",\n        {" : "\n        {");
        put_place(writer, &failing->row);
        kp_put(writer, ", ");
        put_key(writer, result, failing->key);
        if (failing->message != NULL) {
            kp_put(writer, ", \"message\": ");
            put_string(writer, failing->message);
        }
        kp_put(writer, "}");
        kp_writer_drain(writer);
    }
    kp_put(writer, count > 0 ? "\n      ]" : "]");
}

static void put_definition(kp_writer *writer, const kp_result *result) {
    const kp_check *check = &result->check;
    kp_put(writer, "      \"name\": ");
    put_string(writer, check->name);
    put_member(writer, "rule");
    put_string(writer, kp_rule_name(check->rule));
    put_member(writer, "container");
    put_string(writer, result->container->name);
    put_member(writer, "fields");
    put_strings(writer, check->fields, check->field_count);
    put_member(writer, "filter");
    put_string(writer, check->filter);
    put_member(writer, "coverage");
    if (check->rule == KP_RULE_DISTINCT_COUNT) {
        kp_put(writer, "null");
        put_member(writer, "comparison");
        put_string(writer, kp_comparison_name(check->comparison));
        put_member(writer, "value");
        kp_put_number(writer, check->value);
    } else {
        kp_decimal_write(&writer->pending, check->coverage.numerator, check->coverage.denominator);
    }
    put_member(writer, "severity");
    put_string(writer, check->only_warns ? "warning" : "error");
}

static void put_result(kp_writer *writer, const kp_result *result) {
    static const char *const verdicts[] = {[KP_VERDICT_ERROR] = "error",
                                           [KP_VERDICT_PASSED] = "passed",
                                           [KP_VERDICT_FAILED] = "failed",
                                           [KP_VERDICT_UNASSERTED] = "unasserted"};
    put_definition(writer, result);
    put_member(writer, "result");
    put_string(writer, verdicts[result->verdict]);
    put_member(writer, "message");
    put_string(writer, result->message);
    put_count(writer, result, "records", result->records);
    put_count(writer, result, "anomalous_records", result->anomalous_records);
    switch (result->check.rule) {
    case KP_RULE_UNIQUE:
        put_count(writer, result, "duplicate_groups", result->duplicate_groups);
        put_groups(writer, result);
        if (result->by_element) {
            put_failing_rows(writer, result, "failing_rows", result->failing_row_count);
        }
        break;
    case KP_RULE_DISTINCT_COUNT:
        put_count(writer, result, "distinct_count", result->distinct_count);
        put_member(writer, "exact");
        kp_put(writer, result->exact ? "true" : "false");
        break;
    case KP_RULE_NOT_NULL:
        /* NULLs that the coverage allows are no anomalies. */
        put_failing_rows(writer, result, "record_anomalies",
                         result->verdict == KP_VERDICT_FAILED ? result->failing_row_count : 0);
        break;
    }
}

void kp_write_json(kp_writer *writer, const kp_report *report) {
    kp_put(writer, "{\n  \"passed\": ");
    kp_put(writer, kp_report_outcome(report) == KP_OUTCOME_PASSED ? "true" : "false");
    kp_put(writer, ",\n  \"warnings\": ");
    put_strings(writer, (const char *const *)report->warnings.items, report->warnings.count);
    kp_put(writer, ",\n  \"errors\": ");
    put_strings(writer, (const char *const *)report->errors.items, report->errors.count);
    kp_put(writer, ",\n  \"checks\": [");
    for (size_t i = 0; i < report->results.count; i++) {
        kp_put(writer, i > 0 ? ",\n    {\n" : "\n    {\n");
        put_result(writer, &report->results.items[i]);
        kp_put(writer, "\n    }");
    }
    kp_put(writer, "\n  ]\n}\n");
}
