#include "workflow/findings.h"

#include "workflow/instances.h"

typedef struct duplicated_value {
    const kp_task *task;
    const kp_found_group *group;
} duplicated_value;

typedef struct gathering {
    kp_validation *validation;
    kp_findings *findings;
    KP_VECTOR(duplicated_value) values; /* those to report, in order */
    kp_row_set rows;
    kp_row_set expanded_rows;
    kp_instances instances;
} gathering;

static int order_values(const void *left, const void *right) {
    const duplicated_value *a = left;
    const duplicated_value *b = right;
    int order = KP_ORDER(b->group->count, a->group->count);
    order = order != 0 ? order
                       : strcmp(kp_result_name(a->task->result), kp_result_name(b->task->result));
    order = order != 0 ? order : kp_text_order(&a->group->key, &b->group->key);
    return order != 0 ? order : KP_ORDER(a->task, b->task);
}

static bool choose_values(gathering *job) {
    const kp_work *work = &job->validation->work;
    for (const kp_task *task = work->tasks.items; task < work->tasks.items + work->tasks.count;
         task++) {
        for (size_t index = 0; index < task->groups->largest.count; index++) {
            if (!KP_PUSH(job->values,
                         (duplicated_value){task, &task->groups->largest.items[index]})) {
                return false;
            }
        }
    }
    KP_SORT(job->values, order_values);
    job->values.count = KP_MIN(job->values.count, (size_t)KP_MOST_VALUES);
    return true;
}

static bool choose_rows(gathering *job) {
    const kp_source *source = job->validation->work.source;
    if (!kp_row_set_init(&job->rows, source->file_rows, source->file_count) ||
        !kp_row_set_init(&job->expanded_rows, source->file_rows, source->file_count)) {
        return false;
    }
    for (size_t index = 0; index < job->values.count; index++) {
        const kp_found_group *group = job->values.items[index].group;
        kp_row_set_add(&job->rows, group->first_row);
        for (size_t row = 0; group->count <= KP_MOST_INSTANCES && row < group->row_count; row++) {
            kp_row_set_add(&job->rows, group->rows[row]);
            kp_row_set_add(&job->expanded_rows, group->rows[row]);
        }
    }
    return true;
}

static bool has_finding(const kp_findings *findings, const kp_finding *finding) {
    for (size_t index = 0; index < findings->count; index++) {
        const kp_finding *earlier = &findings->items[index];
        if (earlier->instance == finding->instance && earlier->rule == finding->rule) {
            return true;
        }
    }
    return false;
}

static bool add_value(gathering *job, const duplicated_value *value) {
    const kp_found_group *group = value->group;
    kp_finding finding = {.type = group->count > KP_MOST_INSTANCES ? KP_VALUE_OVERFLOW
                                                                   : KP_SINGLE_VIOLATION,
                          .rule = (size_t)(value->task - job->validation->work.tasks.items),
                          .value = kp_instance_value(&job->instances, value->task, group),
                          .count = group->count};
    bool added = finding.value != NULL;
    if (finding.type == KP_VALUE_OVERFLOW) {
        return added && KP_PUSH(*job->findings, finding);
    }
    for (size_t row = 0; added && row < group->row_count; row++) {
        finding.instance = kp_instance_at(&job->instances, group->rows[row]);
        added = (finding.instance->row_count > 1 && has_finding(job->findings, &finding)) ||
                KP_PUSH(*job->findings, finding);
    }
    return added;
}

static bool add_summary(gathering *job, size_t rule) {
    const kp_task *task = &job->validation->work.tasks.items[rule];
    kp_finding finding = {.rule = rule,
                          .count = kp_validation_counts(job->validation, rule).duplicated_values};
    finding.type = finding.count == 0 ? KP_PASS : KP_GLOBAL_OVERFLOW;
    for (size_t index = 0; index < job->values.count; index++) {
        finding.count -= job->values.items[index].task == task;
    }
    return (finding.type != KP_PASS && finding.count == 0) || KP_PUSH(*job->findings, finding);
}

static kp_status gather(gathering *job, kp_error *error) {
    KP_TRY_ALLOC(choose_values(job), error);
    if (job->values.count > 0) {
        KP_TRY_ALLOC(choose_rows(job), error);
        KP_TRY(kp_instances_fetch(&job->instances, &job->rows, &job->expanded_rows, error));
    }
    for (size_t index = 0; index < job->values.count; index++) {
        KP_TRY_ALLOC(add_value(job, &job->values.items[index]), error);
    }
    for (size_t rule = 0; rule < job->validation->view->rule_count; rule++) {
        KP_TRY_ALLOC(add_summary(job, rule), error);
    }
    return KP_OK;
}

kp_status kp_findings_gather(kp_validation *validation, kp_findings *findings, kp_error *error) {
    gathering job = {
        .validation = validation, .findings = findings, .instances.validation = validation};
    const kp_status status = gather(&job, error);
    kp_instances_free(&job.instances);
    kp_row_set_free(&job.rows);
    kp_row_set_free(&job.expanded_rows);
    free(job.values.items);
    return status;
}
