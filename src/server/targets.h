/* A stored check as the library takes it. Its targets, which are its history or the container that
 * it looks in, are stored as ids. They become places only here, for one run, so a check holds no
 * path or password, and follows its targets when their datastores move. */
#ifndef KP_SERVER_TARGETS_H
#define KP_SERVER_TARGETS_H

#include "server/work.h"

#define SRV_REFERENCE_KEYS                                                              \
    "ref_container_id", "ref_container_name", "ref_datastore_id", "ref_datastore_name", \
        "field_name", "ref_filter"

static inline bool srv_is_exists_in(const json_t *definition) {
    return kp_string_equal(srv_text(definition, "rule"), "existsIn");
}

bool srv_has_targets(const json_t *definition);

/* The fields that an Exists In looks in, each a name or {name}. NULL when out of memory. */
json_t *srv_target_fields(srv_work *work, const json_t *definition);

/* A copy of its properties, without those of server/properties.h. NULL when out of memory. */
json_t *srv_own_properties(srv_work *work, const json_t *definition);

/* A check that reads the same of its own container, and no other. NULL when out of memory. */
json_t *srv_without_targets(srv_work *work, json_t *definition);

/* `data` is a container as JSON. NULL when out of memory. */
json_t *srv_library_container(srv_work *work, const char *data);

/* Likewise, for checks to run on. */
json_t *srv_library_table(srv_work *work, const char *data);

/* Fails with KP_ERROR_USAGE if a target has been deleted. Unless `with_places`, targets are mere
 * names, which is enough to tell whether the check makes sense. */
KP_MUST_CHECK kp_status srv_library_check(srv_work *work, json_t *definition, bool with_places,
                                          json_t **check);

#endif
