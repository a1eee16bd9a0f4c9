#include "workflow/record.h"

#include "base/json_out.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LONGEST_ID = 256, HASH_DIGITS = 32, LONGEST_VALUE_SHOWN = 200 };

const char *const kp_summary_names[KP_SINGLE_VIOLATION] = {
    [KP_VALUE_OVERFLOW] = "value_overflow",
    [KP_GLOBAL_OVERFLOW] = "global_overflow",
    [KP_PASS] = "pass",
};

typedef struct making {
    const kp_view *view;
    const kp_view_rule *rule;
    kp_rule_counts counts;
    const kp_finding *finding;
    kp_arena *arena;
} making;

/* How much of the text fits in `most` bytes without a character being cut. */
static size_t fitting(kp_text text, size_t most) {
    return text.size <= most ? text.size : kp_text_valid_prefix((kp_text){text.data, most});
}

/* A start for people, then a hash of all that tells the finding from others. It is the same in
 * every run and rule set version, which is what lets a mutable stream replace a record. */
static const char *external_id(const making *job) {
    const kp_finding *finding = job->finding;
    const kp_view_rule *rule = job->rule;
    const char *identity[] = {job->view->external_id, rule->rule_set_id, rule->property, NULL,
                              NULL};
    kp_buffer id = {0};
    if (finding->instance != NULL) {
        identity[3] = rule->constraint.check.name;
        identity[4] = finding->instance->focus_node;
        kp_buffer_printf(&id, "dq_%s_%s_%s", rule->rule_set_id, identity[3],
                         finding->instance->external_id);
    } else {
        identity[3] = finding->value;
        kp_buffer_printf(&id, "dq_%s_group_%s_%s", rule->rule_set_id, rule->property,
                         kp_summary_names[finding->type]);
    }
    kp_buffer whole = {0};
    kp_buffer_printf(&whole, "%d", (int)finding->type);
    kp_json_put_strings(&whole, identity, KP_COUNT(identity));
    if (finding->instance != NULL && rule->namesakes > 0) {
        kp_buffer_printf(&whole, "%zu", rule->namesakes);
    }
    const XXH128_hash_t hash = XXH3_128bits(kp_buffer_text(&whole).data, whole.size);
    id.failed |= whole.failed;
    kp_buffer_free(&whole);
    id.size = fitting(kp_buffer_text(&id), LONGEST_ID - HASH_DIGITS - 1);
    kp_buffer_printf(&id, "_%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return kp_arena_take(job->arena, &id);
}

static void describe(const making *job, kp_buffer *out) {
    const kp_finding *finding = job->finding;
    const char *property = job->rule->property;
    const char *view = job->view->external_id;
    if (finding->type == KP_PASS) {
        kp_buffer_printf(out, "No value of %s repeats among %" PRIu64 " instances of %s", property,
                         job->counts.instances, view);
    } else if (finding->type == KP_GLOBAL_OVERFLOW) {
        kp_buffer_printf(out,
                         "%" PRIu64 " of the %" PRIu64 " duplicated values of %s in %s %s left out",
                         finding->count, job->counts.duplicated_values, property, view,
                         finding->count == 1 ? "is" : "are");
    } else {
        const kp_text value = kp_text_of(finding->value);
        const size_t size = fitting(value, LONGEST_VALUE_SHOWN);
        kp_buffer_printf(out, "%s %.*s%s is shared by %" PRIu64 " instances of %s", property,
                         (int)size, value.data, size < value.size ? "…" : "", finding->count, view);
        kp_buffer_add(out, finding->instance == NULL ? ", too many to list" : "");
    }
    const bool overflows = finding->type != KP_PASS && finding->instance == NULL;
    kp_buffer_add(out, overflows ? "; clean up and run again" : "");
}

static void put_message(const making *job, kp_buffer *json) {
    const char *note = job->finding->type != KP_PASS ? job->rule->constraint.check.note : NULL;
    kp_buffer message = {0};
    if (note != NULL) {
        kp_buffer_printf(&message, "%s (", note);
    }
    describe(job, &message);
    kp_buffer_add(&message, note != NULL ? ")" : "");
    json->failed |= message.failed;
    kp_json_put_name(json, "resultMessage");
    kp_json_put_text(json, kp_buffer_text(&message));
    kp_buffer_free(&message);
}

static void put_report(const making *job, kp_buffer *json) {
    const kp_finding *finding = job->finding;
    kp_buffer_add(json, ", \"validationReport\": {");
    kp_json_put_member(json, "view", job->view->external_id);
    kp_json_put_member(json, "property", job->rule->property);
    if (finding->value != NULL) {
        kp_json_put_name(json, "value");
        kp_buffer_add(json, finding->value);
        kp_json_put_count(json, "count", finding->count);
    }
    if (finding->instance == NULL) {
        kp_json_put_count(json, "instances", job->counts.instances);
        kp_json_put_count(json, "distinctValues", job->counts.distinct_values);
        kp_json_put_count(json, "duplicatedValues", job->counts.duplicated_values);
        kp_json_put_count(json, "duplicatedInstances", job->counts.duplicated_instances);
    }
    if (finding->type == KP_GLOBAL_OVERFLOW) {
        kp_json_put_count(json, "valuesLeftOut", finding->count);
    }
    kp_buffer_add(json, "}");
}

static void put_verdict(const making *job, kp_buffer *json) {
    const kp_finding *finding = job->finding;
    const size_t failures = finding->type != KP_PASS;
    const char *failed =
        kp_arena_printf(job->arena, "dqs:UniquenessConstraint::%s", job->rule->property);
    json->failed |= failed == NULL;
    kp_json_put_member(json, "validationType",
                       finding->instance != NULL ? "single_violation" : "group_violation");
    if (finding->instance == NULL) {
        kp_json_put_member(json, "groupViolationType", kp_summary_names[finding->type]);
    }
    kp_json_put_flag(json, "passedValidation", failures == 0);
    kp_json_put_name(json, "resultSeverity");
    kp_json_put_strings(json, &job->rule->constraint.severity, failures);
    kp_json_put_name(json, "failedConstraints");
    kp_json_put_strings(json, &failed, failures);
    if (finding->instance != NULL) {
        kp_json_put_member(json, "focusNode", finding->instance->focus_node);
        kp_buffer_add(json, ", \"focusNodeInstance\": {");
        kp_json_put_member(json, "space", finding->instance->space);
        kp_json_put_member(json, "externalId", finding->instance->external_id);
        kp_buffer_add(json, "}");
    }
}

static const char *body(const making *job, const kp_record *record, const char *job_run_id) {
    kp_buffer json = {0};
    kp_buffer_add(&json, "{");
    kp_json_put_member(&json, "externalId", record->external_id);
    kp_json_put_member(&json, "ruleSetId", record->rule_set_id);
    kp_json_put_member(&json, "ruleSetVersion", record->rule_set_version);
    kp_json_put_member(&json, "ruleId", record->rule_id);
    kp_json_put_member(&json, "jobRunId", job_run_id);
    kp_json_put_name(&json, "dimensions");
    kp_buffer_add(&json, record->dimensions);
    kp_json_put_name(&json, "sourceShape");
    kp_json_put_strings(&json, &job->rule->constraint.shape, 1);
    put_verdict(job, &json);
    put_message(job, &json);
    put_report(job, &json);
    kp_buffer_add(&json, "}");
    return kp_arena_take(job->arena, &json);
}

bool kp_record_make(const kp_validation *validation, const kp_finding *finding,
                    const char *job_run_id, kp_record *record) {
    const kp_view_rule *rule = &validation->view->rules[finding->rule];
    const making job = {validation->view, rule, kp_validation_counts(validation, finding->rule),
                        finding, &validation->engine.report->arena};
    const kp_instance *instance = finding->instance;
    const bool goes_by_content = instance != NULL && instance->lacks_time;
    kp_buffer dimensions = {0};
    kp_json_put_strings(&dimensions, rule->constraint.dimensions.items,
                        rule->constraint.dimensions.count);
    *record = (kp_record){
        .external_id = external_id(&job),
        .rule_set_id = rule->rule_set_id,
        .rule_set_version = rule->rule_set_version,
        .rule_id = rule->constraint.check.name,
        .group_violation_type = instance == NULL ? kp_summary_names[finding->type] : NULL,
        .focus_node = instance != NULL ? instance->focus_node : NULL,
        .dimensions = kp_arena_take(job.arena, &dimensions),
        .content_hash =
            goes_by_content ? kp_arena_printf(job.arena, "2:%016" PRIx64, instance->content) : NULL,
        .first_hash = goes_by_content
                          ? kp_arena_printf(job.arena, "%016" PRIx64, instance->misread_content)
                          : NULL};
    if (record->external_id != NULL && record->dimensions != NULL &&
        ((record->content_hash != NULL && record->first_hash != NULL) || !goes_by_content)) {
        record->body = body(&job, record, job_run_id);
    }
    return record->body != NULL;
}
