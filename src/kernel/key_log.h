/* Confirming duplicates without a second read, where that would fetch most of the data again.
 *
 * While repeats are expected, the keys that pass are copied to a temporary file, from which single
 * ones can be fetched. Clean data copies nothing. The log only saves time: rows that it lacks, for
 * whatever reason, are read again. */
#ifndef KP_KERNEL_KEY_LOG_H
#define KP_KERNEL_KEY_LOG_H

#include "kernel/candidates.h"
#include "value/row_set.h"

typedef struct kp_key_log kp_key_log;

/* Each thread writes up to `most_bytes`. NULL when out of memory. */
kp_key_log *kp_key_log_new(const char *folder, size_t threads, size_t most_bytes);

/* Takes the kept rows, whose fingerprints are made, of a batch that comes only once. */
void kp_key_log_add(kp_key_log *log, size_t worker, kp_keys *keys, const kp_batch *batch);

/* Adds those of `wanted` that the worker logged to `candidates`, and removes them from `missing`.
 * Any thread may do so, for one worker each. */
KP_MUST_CHECK kp_status kp_key_log_replay(kp_key_log *log, size_t worker, const kp_row_set *wanted,
                                          kp_row_set *missing, kp_candidates *candidates,
                                          kp_error *error);

/* Accepts NULL. */
void kp_key_log_free(kp_key_log *log);

#endif
