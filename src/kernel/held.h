/* The candidates that are grouped as they come, in tables that all threads share.
 *
 * A table that has used up its memory is closed to new keys, for good. Their rows go to the
 * thread's own kp_candidates, so each key is wholly in one place or wholly in the other. */
#ifndef KP_KERNEL_HELD_H
#define KP_KERNEL_HELD_H

#include "base/workers.h"
#include "kernel/candidates.h"
#include "kernel/key_table.h"

#include <pthread.h>

/* It has the keys whose fingerprints start with its number, and so whole partitions. */
typedef struct kp_shard {
    alignas(KP_CACHE_LINE) pthread_mutex_t lock;
    bool is_closed;
    uint64_t rows;
    kp_key_table table;
} kp_shard;

typedef struct kp_held {
    kp_shard *shards;
    size_t shard_count; /* a power of two */
    size_t shard_bytes;
    atomic_size_t bytes; /* about as many as the shards take */
    atomic_bool is_full; /* some shard is closed */
} kp_held;

/* Takes a zeroed one. False when out of memory. */
KP_MUST_CHECK bool kp_held_init(kp_held *held, size_t threads, size_t row_limit, size_t most_bytes);

/* Takes the kept rows, whose fingerprints are made. With no `overflow`, it takes them even past its
 * memory, so ask `is_full` first. Only those that overflow stay kept. False on failure: see
 * kp_spill_fail. */
KP_MUST_CHECK bool kp_held_add_batch(kp_held *held, kp_keys *keys, const kp_batch *batch,
                                     kp_candidates *overflow);

/* Likewise for one key, with `count` as for kp_key_table_count. */
KP_MUST_CHECK bool kp_held_add(kp_held *held, uint64_t fingerprint, kp_text key, kp_row_id row,
                               uint64_t count, kp_candidates *overflow);

/* The next three may not overlap an add. */
uint64_t kp_held_rows(const kp_held *held);

/* How many of those are first rows of a key that has several. It visits every key. */
uint64_t kp_held_listed(const kp_held *held);

/* Gives the partition's next slot, or NULL after the last. `*cursor` starts at 0. */
const kp_key_slot *kp_held_next(const kp_held *held, size_t partition, size_t *cursor);

void kp_held_free(kp_held *held);

#endif
