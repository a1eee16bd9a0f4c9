/* Where a container's data is: its `path`, `url` and `table`. */
#ifndef KP_MODEL_LOCATION_H
#define KP_MODEL_LOCATION_H

#include "io/url.h"
#include "model/container.h"
#include "model/document.h"

/* Sets `name`, `paths`, `url` and `table`, and `format` for a database. */
KP_MUST_CHECK kp_status kp_location_read(const kp_reader *reader, const kp_node *map,
                                         kp_container *container);

/* An edit of what kp_url_shown gave for `old`, with what that left out put back. It is `edited`
 * itself if it names another user or server. NULL when out of memory. */
const char *kp_url_restored(const char *edited, const char *old, kp_arena *arena);

#endif
