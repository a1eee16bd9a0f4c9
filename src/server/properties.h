/* A check's period, history and target, which a request may spell in several ways.
 *
 * They are stored among its `properties`, since Qualytics' client exports no other key of ours:
 * `period`; `against`, a list of containers' ids; and `ref_container_id`, `ref_datastore_id`,
 * `field_name`, which is a list if there are several, and `ref_filter`. */
#ifndef KP_SERVER_PROPERTIES_H
#define KP_SERVER_PROPERTIES_H

#include "server/definitions.h"

/* Gives the check's definition those of the request, and the stored ones that it leaves out.
 * Answers 422 for a container that the server lacks. */
KP_MUST_CHECK kp_status srv_properties_settle(srv_request *request, const srv_check *check);

/* Where the request has `key`: "period", "against", "references" or
 * "references.filter". That is among `properties` if it came in that form. */
const char *srv_properties_place(const srv_request *request, const char *key);

#endif
