/* The other reading is tried by a work of its own, on a report that is then dropped. That work
 * settles its own doubts in turn, so readings are also tried together. This ends, since the other
 * container states what was in doubt. */
#include "engine/doubts.h"

#include "source/names.h"

static bool is_among(kp_text name, const kp_field *const *fields, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (kp_names_alike(name, kp_text_of(fields[index]->name))) {
            return true;
        }
    }
    return false;
}

/* A filter reads the whole column of a member. */
static bool filters_by(const kp_task *task, const char *field) {
    const kp_input *input = task->filter != NULL ? kp_row_filter_input(task->filter) : NULL;
    if (input == NULL || field == NULL) {
        return false;
    }
    const kp_text head = {field, strcspn(field, ".")};
    return is_among(kp_text_of(field), input->columns.items, input->columns.count) ||
           is_among(head, input->columns.items, input->columns.count);
}

static bool concerns(const kp_doubt *doubt, const kp_task *task) {
    const kp_result *result = task->result;
    const kp_check *check = &result->check;
    if (task->is_abandoned || result->verdict == KP_VERDICT_FAILED ||
        (doubt->field != NULL &&
         !is_among(kp_text_of(doubt->field), task->fields, task->shape.part_count) &&
         !filters_by(task, doubt->field))) {
        return false;
    }
    switch (doubt->reach) {
    case KP_DOUBT_UNIQUE:
        return check->rule == KP_RULE_UNIQUE;
    case KP_DOUBT_OF_ROWS:
        return check->rule == KP_RULE_DISTINCT_COUNT || check->fail_on_empty ||
               result->anomalous_records > 0;
    case KP_DOUBT_ACROSS_ROWS:
        return !result->by_element;
    case KP_DOUBT_OF_NULLS:
        return check->rule == KP_RULE_NOT_NULL || filters_by(task, doubt->field);
    default:
        return true;
    }
}

/* A baseline is not consulted again: what it lets pass must be all that is found. */
static bool holds(const kp_doubt *doubt, const kp_result *first, const kp_task *again) {
    const kp_result *second = again->result;
    if (again->is_abandoned) {
        return !again->is_doubted &&
               (doubt->is_weak || (doubt->may_lack_fields && again->cause == KP_ERROR_USAGE));
    }
    return second->verdict != KP_VERDICT_FAILED ||
           (first->has_baseline && second->anomalous_records == first->anomalous_records &&
            second->duplicate_groups == first->duplicate_groups);
}

/* `second` is NULL when the other reading was not tried. */
static kp_status end_in_doubt(kp_task *task, const kp_doubt *doubt, const kp_result *second,
                              kp_error *error) {
    const bool fails = second != NULL && second->verdict == KP_VERDICT_FAILED;
    kp_error_set(error, KP_ERROR_DATA, "%s: %s",
                 fails ? "the check holds under only one of two readings"
                       : "the check can't be proved",
                 doubt->message);
    task->is_doubted = true;
    return kp_task_abandon(task, error);
}

/* `trial` is NULL for the doubts that can't be tried. */
static bool is_tried_with(const kp_doubt *doubt, const kp_doubt *trial) {
    if (trial == NULL || doubt->other == NULL) {
        return trial == NULL && doubt->other == NULL;
    }
    return doubt == trial ||
           (doubt->reading != NULL && kp_string_equal(doubt->reading, trial->reading));
}

/* Doubts of one reading share a trial. This is the first of them that concerns the task, or NULL.
 */
static const kp_doubt *doubt_for(const kp_work *work, const kp_doubt *trial, const kp_task *task) {
    for (size_t index = 0; index < work->doubts.list.count; index++) {
        const kp_doubt *doubt = &work->doubts.list.items[index];
        if (is_tried_with(doubt, trial) && concerns(doubt, task)) {
            return doubt;
        }
    }
    return NULL;
}

static kp_status compare(kp_work *work, const kp_doubt *first, kp_work *trial, kp_error *error) {
    kp_report *report = trial->engine->report;
    kp_task *const end = work->tasks.items + work->tasks.count;
    for (const kp_task *task = work->tasks.items; task < end; task++) {
        const kp_result result = {.check = task->result->check, .container = first->other};
        KP_TRY_ALLOC(doubt_for(work, first, task) == NULL || KP_PUSH(report->results, result),
                     error);
    }
    if (report->results.count == 0) {
        return KP_OK;
    }
    /* The fields of all checks tell which line is the header. */
    for (size_t index = 0; index < work->fields.count; index++) {
        KP_TRY_ALLOC(KP_PUSH(trial->fields, work->fields.items[index]), error);
    }
    KP_TRY(kp_work_decide(trial, error));
    const kp_task *again = trial->tasks.items;
    for (kp_task *task = work->tasks.items; task < end; task++) {
        const kp_doubt *doubt = doubt_for(work, first, task);
        if (doubt == NULL) {
            continue;
        }
        if (again->met_fault) {
            kp_error_set(error, KP_ERROR_SYSTEM, "%s", again->result->message);
            KP_TRY(kp_task_abandon(task, error));
        } else if (!holds(doubt, task->result, again)) {
            KP_TRY(end_in_doubt(task, doubt, again->result, error));
        }
        again++;
    }
    return KP_OK;
}

static kp_status try_other_reading(kp_work *work, const kp_doubt *doubt, kp_error *error) {
    const kp_engine *first = work->engine;
    kp_engine engine = {
        .options = first->options,
        .dropped_bits = first->dropped_bits,
        .now = first->now,
        .report = calloc(1, sizeof(kp_report)),
        .progress = {.tell = first->progress.tell, .context = first->progress.context},
        .spark_session = first->spark_session};
    KP_TRY_ALLOC(engine.report, error);
    engine.options.example_groups = 0;
    engine.options.failed_rows = engine.options.baseline = engine.options.write_baseline = NULL;
    kp_work trial = {.engine = &engine, .container = doubt->other, .first_reading = work->source};
    const kp_status status = compare(work, doubt, &trial, error);
    kp_work_free(&trial);
    kp_report_free(engine.report);
    return status;
}

kp_status kp_doubts_settle(kp_work *work, kp_error *error) {
    /* Those that cost no read come first. */
    for (size_t index = 0; index < work->tasks.count; index++) {
        const kp_doubt *doubt = doubt_for(work, NULL, &work->tasks.items[index]);
        KP_TRY(doubt != NULL ? end_in_doubt(&work->tasks.items[index], doubt, NULL, error) : KP_OK);
    }
    const kp_doubt *doubts = work->doubts.list.items;
    for (size_t index = 0; index < work->doubts.list.count; index++) {
        size_t first = 0;
        while (first < index && !is_tried_with(&doubts[first], &doubts[index])) {
            first++;
        }
        if (first == index && doubts[index].other != NULL) {
            KP_TRY(try_other_reading(work, &doubts[index], error));
        }
    }
    return KP_OK;
}
