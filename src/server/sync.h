/* Finding a datastore's containers and their fields. The data is read first, with no transaction
 * open, and what was found is then stored in one. */
#ifndef KP_SERVER_SYNC_H
#define KP_SERVER_SYNC_H

#include "server/work.h"

typedef struct srv_inventory {
    json_t *containers; /* by name, each its health and its `location` */
    json_t *warnings;
} srv_inventory;

/* `place` is JSON. `datastore` is 0 for a new one. */
KP_MUST_CHECK kp_status srv_inventory_take(srv_work *work, int64_t datastore, const char *place,
                                           const kp_run_options *options, srv_inventory *inventory);

/* A container that is gone is dropped, or marked as missing if it has read options or a check reads
 * it. */
KP_MUST_CHECK kp_status srv_inventory_store(srv_work *work, int64_t datastore,
                                            const srv_inventory *inventory);

/* For a datastore whose folder or database could not be listed. */
KP_MUST_CHECK kp_status srv_inventory_store_failure(srv_work *work, int64_t datastore,
                                                    const char *cause);

#endif
