/* The checks on one container, as tasks, with the sources and the filters that they share.
 *
 * Call order: add, open, judge, explain, free.
 *
 * Each other container that those checks read is a work of its own among `others`, with a source
 * and no tasks. It is opened once, for the first task that needs it; if it can't be, only the tasks
 * that need it end in error.
 *
 * A fault of the data or of a check abandons the tasks that it concerns, and the rest go on. So
 * judging fails only when the run is cancelled or out of memory. A work belongs to one thread, and
 * must not move or gain tasks once it is open. */
#ifndef KP_ENGINE_WORK_H
#define KP_ENGINE_WORK_H

#include "engine/key_parts.h"

/* Set the first two members of a zeroed one. */
typedef struct kp_work {
    kp_engine *engine;
    const kp_container *container;
    KP_VECTOR(kp_task) tasks; /* for the report's results on that container, in order */
    kp_clues fields;
    KP_VECTOR(kp_row_filter *) filters;
    kp_text_index filter_places; /* by their text */
    kp_source *source;
    kp_spill *spill;
    kp_doubts doubts;
    const kp_source *first_reading; /* see kp_source_setup */
    kp_source *batch;               /* likewise */
    bool lacks_table;               /* likewise */
    KP_VECTOR(struct kp_work *) others;
    const kp_error *refusal; /* of one among `others` that could not be opened */
} kp_work;

/* The work itself, or the one among its `others`, which is added if need be. NULL when out of
 * memory. */
kp_work *kp_work_on(kp_work *work, const kp_container *container);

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

/* What its source is opened with. */
kp_source_setup kp_work_setup(kp_work *work);

#endif
