/* keyproof/results.h, but for the walk, which is in report/. */
#include "model/result.h"

const kp_result *kp_report_result(const kp_report *report, size_t index) {
    return index < report->results.count ? &report->results.items[index] : NULL;
}

const char *kp_report_error(const kp_report *report, size_t index) {
    return index < report->errors.count ? report->errors.items[index] : NULL;
}

const char *kp_report_warning(const kp_report *report, size_t index) {
    return index < report->warnings.count ? report->warnings.items[index] : NULL;
}

const kp_skipped *kp_report_skipped(const kp_report *report, size_t index) {
    return index < report->skipped.count ? &report->skipped.items[index] : NULL;
}

const kp_written_baseline *kp_report_written_baseline(const kp_report *report) {
    return report->has_written ? &report->written : NULL;
}

const char *kp_result_name(const kp_result *result) {
    return result->check.name;
}

const char *kp_result_rule(const kp_result *result) {
    return result->check.rule->name;
}

const char *kp_result_container(const kp_result *result) {
    return result->container->name;
}

const char *kp_result_field(const kp_result *result, size_t index) {
    return index < result->check.field_count ? result->check.fields[index] : NULL;
}

const char *kp_result_filter(const kp_result *result) {
    return result->check.filter;
}

const char *kp_result_period(const kp_result *result, size_t index) {
    return result->check.period != NULL && index < KP_PERIOD_BOUNDS ? result->check.period[index]
                                                                    : NULL;
}

const char *kp_result_history(const kp_result *result, size_t index) {
    const kp_check *check = &result->check;
    return kp_has_history(check) && index < check->other_count ? check->others[index].label : NULL;
}

const char *kp_result_target(const kp_result *result) {
    return kp_has_target(&result->check) ? result->check.others->label : NULL;
}

const char *kp_result_target_field(const kp_result *result, size_t index) {
    const kp_check *check = &result->check;
    return kp_has_target(check) && index < check->field_count ? check->others->fields[index] : NULL;
}

const char *kp_result_target_filter(const kp_result *result) {
    return kp_has_target(&result->check) ? result->check.others->filter : NULL;
}

const char *kp_result_comparison(const kp_result *result) {
    return result->check.rule->holds != NULL ? kp_comparison_names[result->check.comparison] : NULL;
}

bool kp_result_only_warns(const kp_result *result) {
    return result->check.only_warns;
}

bool kp_result_coverage(const kp_result *result, uint64_t *numerator, uint64_t *denominator) {
    *numerator = result->check.coverage.numerator;
    *denominator = result->check.coverage.denominator;
    return (result->check.rule->takes & KP_TAKES_COVERAGE) != 0;
}

kp_verdict kp_result_verdict(const kp_result *result) {
    return result->verdict;
}

const char *kp_result_message(const kp_result *result) {
    return result->message;
}

const char *kp_result_warning(const kp_result *result, size_t index) {
    const kp_warning *warning = result->warnings;
    for (; warning != NULL && index > 0; index--) {
        warning = warning->next;
    }
    return warning != NULL ? warning->text : NULL;
}

bool kp_result_figure(const kp_result *result, kp_figure figure, uint64_t *value) {
    const kp_rule *rule = kp_rule_of(result);
    const bool has_target = kp_has_target(&result->check);
    const struct {
        bool applies;
        uint64_t value;
    } figures[] = {
        [KP_FIGURE_RECORDS] = {true, result->records},
        [KP_FIGURE_ANOMALOUS_RECORDS] = {true, result->anomalous_records},
        [KP_FIGURE_CONTAINER_RECORDS] = {result->container_records > 0, result->container_records},
        [KP_FIGURE_DUPLICATE_GROUPS] = {rule->has_groups && !has_target, result->duplicate_groups},
        [KP_FIGURE_DISTINCT_COUNT] = {rule->holds != NULL, result->distinct_count},
        [KP_FIGURE_THRESHOLD] = {rule->holds != NULL, result->check.value},
        [KP_FIGURE_NEW_GROUPS] = {result->has_baseline, result->baseline.new_groups},
        [KP_FIGURE_KNOWN_GROUPS] = {result->has_baseline, result->baseline.known_groups},
        [KP_FIGURE_FIXED_GROUPS] = {result->has_baseline, result->baseline.fixed_groups},
        [KP_FIGURE_NEW_RECORDS] = {result->has_baseline, result->baseline.new_records},
        [KP_FIGURE_CLASHING_RECORDS] = {kp_has_history(&result->check), result->clashing_records},
        [KP_FIGURE_MISSING_KEYS] = {has_target, result->duplicate_groups},
    };
    const bool has = (size_t)figure < KP_COUNT(figures) && figures[figure].applies &&
                     (result->verdict != KP_VERDICT_ERROR || figure == KP_FIGURE_THRESHOLD);
    *value = has ? figures[figure].value : 0;
    return has;
}

bool kp_result_is_exact(const kp_result *result) {
    return result->exact;
}

bool kp_result_is_unread(const kp_result *result) {
    return result->is_unread;
}

const kp_result *kp_result_misread(const kp_result *result) {
    return result->misread;
}

const char *kp_result_column(const kp_result *result, size_t index) {
    return index < result->column_count ? result->columns[index] : NULL;
}

const kp_group *kp_result_group(const kp_result *result, size_t index) {
    return index < result->group_count ? &result->groups[index] : NULL;
}

const kp_row *kp_result_row(const kp_result *result, size_t index) {
    const bool is_listed =
        !kp_rule_of(result)->rows_are_anomalies || result->verdict == KP_VERDICT_FAILED;
    return is_listed && index < result->failing_row_count ? &result->failing_rows[index] : NULL;
}

static bool give_cell(const char *const *names, const kp_text *texts, size_t count, size_t index,
                      kp_cell *cell) {
    if (texts == NULL || index >= count) {
        return false;
    }
    *cell = (kp_cell){names[index], texts[index].data, texts[index].size};
    return true;
}

uint64_t kp_group_size(const kp_group *group) {
    return group->count;
}

uint64_t kp_group_known_size(const kp_group *group) {
    return group->known_count;
}

uint64_t kp_group_history_size(const kp_group *group) {
    return group->history_count;
}

const kp_row *kp_group_row(const kp_group *group, size_t index) {
    return index < group->row_count ? &group->rows[index] : NULL;
}

bool kp_group_key(const kp_result *result, const kp_group *group, size_t index, kp_cell *cell) {
    return give_cell(result->check.fields, group->key, result->check.field_count, index, cell);
}

/* The column of the rows' ids takes its place among the others that differ. */
bool kp_group_differing(const kp_group *group, size_t index, size_t *column) {
    if (index >= group->differing_count + group->ids_differ) {
        return false;
    }
    if (!group->ids_differ ||
        (index < group->differing_count && group->differing[index] < group->id_column)) {
        *column = group->differing[index];
    } else {
        *column =
            index > 0 ? KP_MAX(group->differing[index - 1], group->id_column) : group->id_column;
    }
    return true;
}

const char *kp_group_uncompared(const kp_group *group, size_t index) {
    return index < group->uncompared_count ? group->uncompared[index] : NULL;
}

const char *kp_row_path(const kp_row *row) {
    return row->file;
}

bool kp_row_is_history(const kp_row *row) {
    return row->is_history;
}

uint64_t kp_row_number(const kp_row *row) {
    return row->row;
}

uint64_t kp_row_line(const kp_row *row) {
    return row->line;
}

const char *kp_row_focus_node(const kp_row *row) {
    return row->focus_node;
}

const char *kp_row_message(const kp_row *row) {
    return row->message;
}

bool kp_row_cell(const kp_result *result, const kp_row *row, size_t index, kp_cell *cell) {
    return give_cell(result->columns, row->cells, result->column_count, index, cell);
}

bool kp_row_key(const kp_result *result, const kp_row *row, size_t index, kp_cell *cell) {
    return give_cell(result->check.fields, row->key, result->check.field_count, index, cell);
}

bool kp_row_locator(const kp_row *row, size_t index, kp_cell *cell) {
    return index < row->locator_count &&
           give_cell(&row->locators[index].name, &row->locators[index].value, 1, 0, cell);
}
