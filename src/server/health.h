/* Whether a container can be read, and whether its checks still fit it. */
#ifndef KP_SERVER_HEALTH_H
#define KP_SERVER_HEALTH_H

#include "server/suites.h"

/* Why the container could not be read for any check of a report; else NULL. Where the fault may be
 * a target's, it reads the container alone. */
KP_MUST_CHECK kp_status srv_cause_of_unread(srv_work *work, const char *data,
                                            const json_t *definitions,
                                            const kp_run_options *options, const srv_report *report,
                                            json_t **cause);

/* Reads `data`, the JSON of a container, which is 0 if it is not stored yet. `health` gets its
 * `fields`; its `error` if it can't be read, and `is_opened` unless even its start can't; and the
 * `problems` of its checks, apart from their targets. */
KP_MUST_CHECK kp_status srv_health_examine(srv_work *work, int64_t container, const char *data,
                                           const kp_run_options *options, json_t **health);

/* Sets the container's status, and its checks' problems. Without `fields`, it keeps those it has.
 */
KP_MUST_CHECK kp_status srv_health_store(srv_work *work, int64_t container, const json_t *health);

/* Gives each check of the datastore's containers that have an error that as its problem. */
KP_MUST_CHECK kp_status srv_health_spread(srv_work *work, int64_t datastore);

/* Tries each check with targets that reads a container of the datastore, or that container, and
 * stores its problem. Call it once their places are stored, with no transaction open. */
KP_MUST_CHECK kp_status srv_health_try_targets(srv_work *work, int64_t datastore, int64_t container,
                                               const kp_run_options *options);

/* Gives a problem to each check that has lost a target. */
KP_MUST_CHECK kp_status srv_health_after_deletion(srv_work *work);

#endif
