/* From the types that a field has in different files to one for all, and from that to Spark's. */
#ifndef KP_VALUE_WIDEN_H
#define KP_VALUE_WIDEN_H

#include "base/arena.h"
#include "value/type.h"

/* Turns `type` into the narrowest that also holds every value of `other`, and keeps its name. False
 * when there is none, or when out of memory. The members that `type` had are not changed. */
KP_MUST_CHECK bool kp_type_widen(kp_type *type, const kp_type *other, kp_arena *arena);

/* The place in the struct `holder` of the member with this name,
 * else with that name in another case. `member_count` when there is none. `likely` is tried first.
 */
size_t kp_member_named(const kp_type *holder, const char *name, size_t likely);

/* Changes the type, and each within it, with `change`. Members of a type that `change` leaves as no
 * collection are not visited. False when out of memory. */
KP_MUST_CHECK bool kp_type_map(kp_type *type, void (*change)(kp_type *type, const void *context),
                               const void *context, kp_arena *arena);

/* The type that Spark reads such a column as. False when out of memory. */
KP_MUST_CHECK bool kp_type_for_filters(const kp_type *stored, kp_arena *arena, kp_type *type);

#endif
