/* The checks on one container. Call order: open, judge, explain, free. */
#ifndef KP_ENGINE_WORK_H
#define KP_ENGINE_WORK_H

#include "engine/task.h"

/* Set the first two members of a zeroed one. */
typedef struct kp_work {
    kp_engine *engine;
    const kp_container *container;
    KP_VECTOR(kp_task) tasks; /* for the report's results on that container, in order */
    KP_VECTOR(const char *) fields;
    KP_VECTOR(kp_row_filter *) filters;
    kp_text_index filter_places; /* by their text */
    kp_source *source;
    kp_spill *spill;
    kp_doubts doubts;
    const kp_source *first_reading; /* see kp_source_setup */
    bool lacks_table;               /* likewise */
} kp_work;

/* Adds a task. Without any, opening adds one for each result on the container. */
KP_MUST_CHECK bool kp_work_add(kp_work *work, kp_result *result);

KP_MUST_CHECK kp_status kp_work_open(kp_work *work, kp_error *error);

/* In place of opening: sets only `source`, which for a database need not have a table. */
KP_MUST_CHECK kp_status kp_work_connect(kp_work *work, kp_error *error);

/* In place of all the other steps: opens the work, and fails if a task could not start. */
KP_MUST_CHECK kp_status kp_work_verify(kp_work *work, kp_error *error);

/* Leaves each task judged or abandoned. Fails only when the run can't go on. */
KP_MUST_CHECK kp_status kp_work_judge(kp_work *work, kp_error *error);

/* Opens and judges. When the data can't be opened, each task is abandoned. */
KP_MUST_CHECK kp_status kp_work_decide(kp_work *work, kp_error *error);

/* Fetches the examples and writes the failed rows. A failure becomes one of the report's errors. */
KP_MUST_CHECK kp_status kp_work_explain(kp_work *work, kp_error *error);

void kp_work_free(kp_work *work);

#endif
