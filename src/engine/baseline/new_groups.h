/* The largest of a check's new groups, kept for its examples while all of them go by. */
#ifndef KP_ENGINE_BASELINE_NEW_GROUPS_H
#define KP_ENGINE_BASELINE_NEW_GROUPS_H

#include "engine/task.h"

typedef struct kp_new_group {
    kp_found_group found;
    uint64_t known_count;
} kp_new_group;

/* Set `task` in a zeroed one. */
typedef struct kp_new_groups {
    kp_task *task;
    KP_VECTOR(kp_new_group) list; /* each owns its rows */
    size_t row_count;
} kp_new_groups;

/* Copies the rows. */
KP_MUST_CHECK kp_status kp_new_groups_add(kp_new_groups *groups, kp_new_group group,
                                          kp_error *error);

/* Makes them the task's `groups`, with its `known_counts`. False when out of memory. */
KP_MUST_CHECK bool kp_new_groups_show(kp_new_groups *groups);

void kp_new_groups_free(kp_new_groups *groups);

#endif
