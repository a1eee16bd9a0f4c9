/* A task's inputs in the SQL of their remote engine. SQL is made only if it means exactly what the
 * local engine would compute; whatever keeps it from that is an obstacle. */
#ifndef KP_ENGINE_PUSHDOWN_PLAN_H
#define KP_ENGINE_PUSHDOWN_PLAN_H

#include "engine/task.h"
#include "sql/remote.h"

/* One input, in its source's arena. */
typedef struct kp_pushed {
    kp_source *source;
    const char *from;      /* the table, as `t` */
    const char *kept;      /* whether a row counts */
    const char *fails;     /* whether it fails on its own; NULL when rows are grouped */
    kp_remote_part *parts; /* of the key; then the bounds of a period */
    const char **keys;     /* the SQL of each of those */

    /* Only a task's `pushed` has these. */
    struct kp_pushed *others; /* one for each of the task's */
    bool has_no_nulls;        /* in the keys that count */
    kp_row_id first_row;      /* of those that it added to the row cache */
    uint64_t row_count;
} kp_pushed;

/* Fills in a zeroed `plan`, or sets `obstacle`. `first` is the plan of the table that it will be
 * compared with in one query, or NULL. */
KP_MUST_CHECK kp_status kp_pushdown_plan_input(const kp_task *task, const kp_task_input *input,
                                               const kp_pushed *first, kp_pushed *plan,
                                               kp_obstacle *obstacle, kp_error *error);

/* Sets the task's `pushed`, or else `obstacle`. Its own source has joined all the others. */
KP_MUST_CHECK kp_status kp_pushdown_plan(kp_task *task, kp_obstacle *obstacle, kp_error *error);

static inline const kp_pushed *kp_pushed_at(const kp_task *task, size_t place) {
    return place == 0 ? task->pushed : &task->pushed->others[place - 1];
}

#endif
