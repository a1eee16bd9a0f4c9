/* The real keys of a table, in memory, for asking which keys of another it has.
 *
 * Call order: add from any threads; seal; then drop members from any threads. A set that outgrows
 * its bytes stops taking keys, and says so when it is sealed. */
#ifndef KP_KERNEL_KEY_SET_H
#define KP_KERNEL_KEY_SET_H

#include "kernel/keys.h"

typedef struct kp_key_set kp_key_set;

/* A row takes no fewer, even if it repeats another. */
enum { KP_LEAST_BYTES_OF_A_MEMBER = 8 };

/* `bytes` is for all threads together. NULL when out of memory. */
kp_key_set *kp_key_set_new(const kp_key_shape *shape, size_t threads, size_t bytes);

/* Takes the kept rows of loaded keys. False when out of memory. */
KP_MUST_CHECK bool kp_key_set_add(kp_key_set *set, size_t worker, kp_keys *keys);

/* `is_whole` is false for one that has outgrown its bytes, and can only be freed. */
KP_MUST_CHECK kp_status kp_key_set_seal(kp_key_set *set, bool *is_whole, kp_error *error);

/* Leaves kept only the rows whose keys it lacks. False when out of memory. */
KP_MUST_CHECK bool kp_key_set_drop_members(const kp_key_set *set, kp_keys *keys);

/* Accepts NULL. */
void kp_key_set_free(kp_key_set *set);

#endif
