/* The state: one SQLite file in WAL mode. One thread at a time uses a store; any number of stores
 * and processes may share a file. */
#ifndef KP_STORE_STORE_H
#define KP_STORE_STORE_H

#include "base/arena.h"

typedef struct kp_store kp_store;

typedef enum kp_store_mode {
    KP_STORE_CREATE,   /* makes the file and its folder if need be */
    KP_STORE_IF_THERE, /* in place of a missing file, an empty state in memory */
} kp_store_mode;

/* Brings an older file up to date. Refuses a newer one, or another program's, untouched. */
KP_MUST_CHECK kp_status kp_store_open(const char *path, kp_store_mode mode, kp_store **store,
                                      kp_error *error);

/* Whether it stands in for a missing file. */
bool kp_store_is_missing(const kp_store *store);

/* Accepts NULL. Rolls back what is not committed, and gives up the lock. */
void kp_store_close(kp_store *store);

/* Waits for other writers. */
KP_MUST_CHECK kp_status kp_store_begin(kp_store *store, kp_error *error);

/* Commits if `status` is KP_OK, and else rolls back and returns it. */
KP_MUST_CHECK kp_status kp_store_end(kp_store *store, kp_status status, kp_error *error);

void kp_store_roll_back(kp_store *store);

/* Tries for the lock with this number, which the system takes back when the process dies. A store
 * holds one at most. */
KP_MUST_CHECK kp_status kp_store_lock(kp_store *store, int64_t number, bool *is_ours,
                                      kp_error *error);
void kp_store_unlock(kp_store *store);

#endif
