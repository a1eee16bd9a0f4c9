/* Whether a container can be read, and whether its checks still fit it. */
#ifndef KP_SERVER_HEALTH_H
#define KP_SERVER_HEALTH_H

#include "server/suites.h"

/* Why the container could not be read for any check of a report; else NULL. */
json_t *srv_cause_of_unread(const srv_report *report);

/* Reads `data`, the JSON of a container, which is 0 if it is not stored yet. `health` gets its
 * `fields`; its `error` if it can't be read, and `is_opened` unless even its start can't; and the
 * `problems` of its checks. */
KP_MUST_CHECK kp_status srv_health_examine(srv_work *work, int64_t container, const char *data,
                                           const kp_run_options *options, json_t **health);

/* Sets the container's status, and its checks' problems. Without `fields`, it keeps those it has.
 */
KP_MUST_CHECK kp_status srv_health_store(srv_work *work, int64_t container, const json_t *health);

/* Gives each check of the datastore's containers that have an error that as its problem. */
KP_MUST_CHECK kp_status srv_health_spread(srv_work *work, int64_t datastore);

#endif
