/* The instances behind chosen rows of a view: their names, their times and their values. */
#ifndef KP_WORKFLOW_INSTANCES_H
#define KP_WORKFLOW_INSTANCES_H

#include "engine/fetch.h"
#include "workflow/findings.h"

/* Set `validation` in a zeroed one, and free it even after a failure. */
typedef struct kp_instances {
    const kp_validation *validation;
    kp_fetch fetch;
    kp_fetch misread;     /* the same rows, if the first release misread their source */
    kp_instance **by_row; /* as the fetch orders its rows */
} kp_instances;

/* Only the `named` ones among the `rows` need to be instances. */
KP_MUST_CHECK kp_status kp_instances_fetch(kp_instances *instances, const kp_row_set *rows,
                                           const kp_row_set *named, kp_error *error);

const kp_instance *kp_instance_at(const kp_instances *instances, kp_row_id row);

/* The group's key as typed JSON; an array, for a composite key. NULL when out of memory. */
const char *kp_instance_value(const kp_instances *instances, const kp_task *task,
                              const kp_found_group *group);

void kp_instances_free(kp_instances *instances);

#endif
