/* Where a container's data is: its `path`, `url` and `table`. */
#ifndef KP_MODEL_LOCATION_H
#define KP_MODEL_LOCATION_H

#include "model/container.h"
#include "model/document.h"

/* Sets `name`, `paths`, `url` and `table`, and `format` for a database. */
KP_MUST_CHECK kp_status kp_location_read(const kp_reader *reader, const kp_node *map,
                                         kp_container *container);

static inline bool kp_is_url(const char *path) {
    const size_t scheme =
        strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+:");
    return scheme > 1 && path[scheme - 1] == ':' && strncmp(path + scheme, "//", 2) == 0;
}

/* Without its password and its query, which may hold one. NULL when out of memory. */
const char *kp_url_shown(const char *url, kp_arena *arena);

/* An edit of what kp_url_shown gave for `old`, with what that left out put back. It is `edited`
 * itself if it names another user or server. NULL when out of memory. */
const char *kp_url_restored(const char *edited, const char *old, kp_arena *arena);

#endif
