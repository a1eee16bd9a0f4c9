/* Naming a row of a remote table in a message, without fetching it. */
#ifndef KP_ENGINE_PUSHDOWN_PLACES_H
#define KP_ENGINE_PUSHDOWN_PLACES_H

#include "engine/pushdown_plan.h"

/* Sets `place` for the first row that counts and meets the condition, as in "a.csv, row 3" or
 * "orders id=17"; or to NULL. The query goes through `source`. Frees the condition. */
KP_MUST_CHECK kp_status kp_pushdown_locate(kp_source *source, const kp_pushed *plan,
                                           kp_buffer *condition, const char **place,
                                           kp_error *error);

#endif
