/* A source reads its data the likeliest way, and notes each other plausible reading as a doubt. A
 * check that has not failed passes only if it also holds under those that concern it.
 *
 * The other reading is tried by a work of its own, on a report that is then dropped. That work
 * settles its own doubts in turn, so readings are also tried together. This ends, since the other
 * container states what was in doubt.
 *
 * Below, `work` has the tasks, and `doubted` the doubts: it is `work`, or one of its `others`. */
#include "engine/doubts.h"

#include "expr/nanoseconds.h"
#include "source/names.h"

static bool is_among(kp_text name, const kp_field *const *fields, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (kp_names_alike(name, kp_text_of(fields[index]->name))) {
            return true;
        }
    }
    return false;
}

/* An expression reads the whole column of a member. */
static bool computes_from(const kp_expr_input *input, const char *field) {
    if (input == NULL || field == NULL) {
        return false;
    }
    const kp_text head = {field, strcspn(field, ".")};
    return is_among(kp_text_of(field), input->columns.items, input->columns.count) ||
           is_among(head, input->columns.items, input->columns.count);
}

static bool concerns_input(const kp_doubt *doubt, const kp_task *task, const kp_task_input *input) {
    const kp_result *result = task->result;
    const bool is_computed = computes_from(kp_filter_operands(input), doubt->field) ||
                             computes_from(kp_key_operands(input), doubt->field);
    if (doubt->field != NULL && !is_computed &&
        !is_among(kp_text_of(doubt->field), input->fields, input->part_count)) {
        return false;
    }
    /* Whatever the rule, NULLs matter to an expression, and fewer rows to a share or to emptiness.
     */
    return (task->steps->immune_to >> doubt->reach & 1) == 0 ||
           (doubt->reach == KP_DOUBT_OF_NULLS && is_computed) ||
           (doubt->reach == KP_DOUBT_OF_ROWS &&
            (result->check.fail_on_empty || result->anomalous_records > 0));
}

static bool concerns(const kp_work *doubted, const kp_doubt *doubt, kp_task *task) {
    const bool stands = !task->is_abandoned && task->result->verdict != KP_VERDICT_FAILED;
    for (size_t index = 0; stands && index <= task->result->check.other_count; index++) {
        const kp_task_input *input = kp_task_input_at(task, index);
        if (input->source == doubted->source && concerns_input(doubt, task, input)) {
            return true;
        }
    }
    return false;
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
static const kp_doubt *doubt_for(const kp_work *doubted, const kp_doubt *trial, kp_task *task) {
    for (size_t index = 0; index < doubted->doubts.list.count; index++) {
        const kp_doubt *doubt = &doubted->doubts.list.items[index];
        if (is_tried_with(doubt, trial) && concerns(doubted, doubt, task)) {
            return doubt;
        }
    }
    return NULL;
}

static kp_work *work_at(kp_work *work, size_t index) {
    return index == 0 ? work : work->others.items[index - 1];
}

static const kp_container *as_tried(const kp_container *container, const kp_work *doubted,
                                    const kp_doubt *doubt) {
    return container == doubted->container ? doubt->other : container;
}

static bool add_trial(kp_work *trial, kp_check check, const kp_work *doubted,
                      const kp_doubt *doubt) {
    kp_report *report = trial->engine->report;
    kp_check_input *others = KP_NEW(&report->arena, kp_check_input, check.other_count);
    for (size_t index = 0; others != NULL && index < check.other_count; index++) {
        others[index] = check.others[index];
        others[index].container = as_tried(others[index].container, doubted, doubt);
    }
    check.others = others;
    return others != NULL &&
           KP_PUSH(report->results, (kp_result){.check = check, .container = trial->container});
}

/* The fields of all checks tell which line is the header. */
static bool follow(kp_work *trial, const kp_work *first) {
    bool is_added = trial != NULL;
    for (size_t index = 0; is_added && index < first->fields.count; index++) {
        is_added = KP_PUSH(trial->fields, first->fields.items[index]);
    }
    if (is_added) {
        trial->first_reading = first->source;
    }
    return is_added;
}

static kp_status compare(kp_work *work, const kp_work *doubted, const kp_doubt *first,
                         kp_work *trial, kp_error *error) {
    kp_task *const end = work->tasks.items + work->tasks.count;
    for (kp_task *task = work->tasks.items; task < end; task++) {
        KP_TRY_ALLOC(doubt_for(doubted, first, task) == NULL ||
                         add_trial(trial, task->result->check, doubted, first),
                     error);
    }
    if (trial->engine->report->results.count == 0) {
        return KP_OK;
    }
    for (size_t index = 0; index <= work->others.count; index++) {
        const kp_work *read = work_at(work, index);
        KP_TRY_ALLOC(follow(kp_work_on(trial, as_tried(read->container, doubted, first)), read),
                     error);
    }
    KP_TRY(kp_work_decide(trial, error));
    const kp_task *again = trial->tasks.items;
    for (kp_task *task = work->tasks.items; task < end; task++) {
        const kp_doubt *doubt = doubt_for(doubted, first, task);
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

static kp_status try_other_reading(kp_work *work, const kp_work *doubted, const kp_doubt *doubt,
                                   kp_error *error) {
    const kp_engine *first = work->engine;
    kp_engine engine = {
        .options = first->options,
        .dropped_bits = first->dropped_bits,
        .now = first->now,
        .report = calloc(1, sizeof(kp_report)),
        .progress = {.tell = first->progress.tell, .context = first->progress.context},
        .session = first->session};
    KP_TRY_ALLOC(engine.report, error);
    engine.options.example_groups = 0;
    engine.options.failed_rows = engine.options.baseline = engine.options.write_baseline = NULL;
    kp_work trial = {.engine = &engine, .container = as_tried(work->container, doubted, doubt)};
    const kp_status status = compare(work, doubted, doubt, &trial, error);
    kp_work_free(&trial);
    kp_report_free(engine.report);
    return status;
}

static kp_status settle(kp_work *work, const kp_work *doubted, kp_error *error) {
    for (size_t index = 0; index < doubted->filters.count; index++) {
        const kp_row_filter *filter = doubted->filters.items[index];
        KP_TRY(filter != NULL ? kp_doubt_nanoseconds(kp_row_filter_input(filter), error) : KP_OK);
    }
    /* Those that cost no read come first. */
    for (size_t index = 0; index < work->tasks.count; index++) {
        const kp_doubt *doubt = doubt_for(doubted, NULL, &work->tasks.items[index]);
        KP_TRY(doubt != NULL ? end_in_doubt(&work->tasks.items[index], doubt, NULL, error) : KP_OK);
    }
    const kp_doubt *doubts = doubted->doubts.list.items;
    for (size_t index = 0; index < doubted->doubts.list.count; index++) {
        size_t first = 0;
        while (first < index && !is_tried_with(&doubts[first], &doubts[index])) {
            first++;
        }
        if (first == index && doubts[index].other != NULL) {
            KP_TRY(try_other_reading(work, doubted, &doubts[index], error));
        }
    }
    return KP_OK;
}

kp_status kp_doubts_settle(kp_work *work, kp_error *error) {
    for (kp_task *task = work->tasks.items; task < work->tasks.items + work->tasks.count; task++) {
        for (size_t place = 0; !task->is_abandoned && place < kp_task_input_count(task); place++) {
            const kp_expressions *computed = kp_task_input_at(task, place)->expressions;
            KP_TRY(computed != NULL ? kp_doubt_nanoseconds(&computed->input, error) : KP_OK);
        }
    }
    for (size_t index = 0; index <= work->others.count; index++) {
        KP_TRY(settle(work, work_at(work, index), error));
    }
    return KP_OK;
}
