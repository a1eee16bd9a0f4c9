/* A batch is sorted by shard, so that a lock is taken once for many rows, and their entries are
 * fetched together. A thread holds one lock at a time, and leaves a busy shard for later. */
#include "kernel/held.h"

#include "base/wide.h"

enum { FEWEST_SHARD_BITS = 2, ROWS_GUESSED = 128 };

bool kp_held_init(kp_held *held, size_t threads, size_t row_limit, size_t most_bytes) {
    unsigned bits = FEWEST_SHARD_BITS;
    while (bits < KP_PARTITION_BITS && (size_t)1 << bits < 2 * threads) {
        bits++;
    }
    held->shards = kp_workers_alloc((size_t)1 << bits, sizeof *held->shards);
    held->shard_count = held->shards != NULL ? (size_t)1 << bits : 0;
    held->shard_bytes = most_bytes >> bits;
    held->is_full = row_limit > KP_FEW_FIRST_ROWS;
    for (size_t number = 0; number < held->shard_count; number++) {
        held->shards[number] = (kp_shard){PTHREAD_MUTEX_INITIALIZER, held->is_full,
                                          .table = {.shared_bits = bits, .row_limit = row_limit}};
    }
    return held->shards != NULL;
}

static size_t shard_of(const kp_held *held, uint64_t fingerprint) {
    return fingerprint >> (64 - held->shards->table.shared_bits);
}

/* Leaves `entry` NULL for a key that must overflow. False when out of memory. */
static bool find_entry(kp_held *held, kp_shard *shard, uint64_t fingerprint, kp_text key,
                       bool may_overflow, kp_key_entry **entry) {
    *entry = kp_key_table_find(&shard->table, fingerprint, key);
    if (*entry != NULL) {
        return true;
    }
    if (!shard->is_closed && kp_key_table_size(&shard->table) + key.size > held->shard_bytes) {
        shard->is_closed = true;
        held->is_full = true;
    }
    return (shard->is_closed && may_overflow) ||
           (*entry = kp_key_table_insert(&shard->table, fingerprint, key)) != NULL;
}

bool kp_held_add(kp_held *held, uint64_t fingerprint, kp_text key, kp_row_id row, uint64_t count,
                 kp_candidates *overflow) {
    kp_shard *shard = &held->shards[shard_of(held, fingerprint)];
    kp_key_entry *entry = NULL;
    (void)pthread_mutex_lock(&shard->lock);
    const bool added = find_entry(held, shard, fingerprint, key, true, &entry) &&
                       (entry == NULL || kp_key_table_count(&shard->table, entry, row, count));
    shard->rows += entry != NULL ? count : 0;
    (void)pthread_mutex_unlock(&shard->lock);
    return added &&
           (entry != NULL || kp_candidates_add(overflow, fingerprint, key, row, count, KP_NO_ROW));
}

/* A batch on its way in. */
typedef struct intake {
    kp_keys *keys;
    const kp_batch *batch;
    bool may_overflow;
    kp_mask refused;
    kp_twins twins;
    uint16_t starts[KP_PARTITIONS + 1]; /* of each shard in `rows` */
    uint16_t rows[KP_BATCH_ROWS];
    kp_key_entry *entries[KP_BATCH_ROWS]; /* by row: first a guess, and then its key's */
} intake;

static void sort_by_shard(const kp_held *held, intake *job) {
    const kp_keys *keys = job->keys;
    uint16_t ends[KP_PARTITIONS];
    memset(ends, 0, held->shard_count * sizeof *ends);
    KP_EACH_KEPT (row, keys) {
        ends[shard_of(held, keys->fingerprints[row])]++;
    }
    job->starts[0] = 0;
    for (size_t number = 0; number < held->shard_count; number++) {
        job->starts[number + 1] = job->starts[number] + ends[number];
        ends[number] = job->starts[number];
    }
    KP_EACH_KEPT (row, keys) {
        job->rows[ends[shard_of(held, keys->fingerprints[row])]++] = (uint16_t)row;
    }
}

static inline bool add_row(kp_held *held, kp_shard *shard, intake *job, size_t row) {
    kp_keys *keys = job->keys;
    const size_t first = kp_key_twin(keys, &job->twins, row);
    if (first == row) {
        const kp_text key = kp_keys_encode(keys, row);
        const bool is_right =
            job->entries[row] != NULL && kp_text_equal(kp_entry_key(job->entries[row]), key);
        if (key.data == NULL || (!is_right && !find_entry(held, shard, keys->fingerprints[row], key,
                                                          job->may_overflow, &job->entries[row]))) {
            return false;
        }
    }
    if (job->entries[first] == NULL) {
        job->refused.words[row / 64] |= (uint64_t)1 << row % 64;
        return true;
    }
    shard->rows += kp_key_weight(keys, row);
    return kp_key_table_count(&shard->table, job->entries[first], kp_batch_row(job->batch, row),
                              kp_key_weight(keys, row));
}

/* Each step has a short loop of its own, so that the processor waits for many pages at once. */
KP_WIDE static void guess_entries(const kp_key_table *table, const uint16_t *rows, size_t count,
                                  intake *job) {
    const uint64_t *fingerprints = job->keys->fingerprints;
    for (size_t at = 0; table->count > 0 && at < count; at++) {
        __builtin_prefetch(&table->slots[kp_key_home(table, fingerprints[rows[at]])]);
    }
    for (size_t at = 0; at < count; at++) {
        job->entries[rows[at]] =
            table->count > 0 ? kp_key_table_guess(table, fingerprints[rows[at]]) : NULL;
    }
    for (size_t at = 0; at < count; at++) {
        kp_key_entry_prefetch(table, job->entries[rows[at]]);
    }
}

static bool add_to_shard(kp_held *held, size_t number, intake *job) {
    kp_shard *shard = &held->shards[number];
    const kp_key_table *table = &shard->table;
    const uint16_t *rows = job->rows + job->starts[number];
    const size_t count = (size_t)job->starts[number + 1] - job->starts[number];
    const size_t before = kp_key_table_size(table);
    bool added = true;
    for (size_t at = 0; added && at < count; at++) {
        if (at % ROWS_GUESSED == 0) {
            guess_entries(table, rows + at, KP_MIN(count - at, ROWS_GUESSED), job);
        }
        added = add_row(held, shard, job, rows[at]);
    }
    const size_t after = kp_key_table_size(&shard->table);
    if (after != before) {
        held->bytes += after - before; /* wraps, to give some back */
    }
    return added;
}

bool kp_held_add_batch(kp_held *held, kp_keys *keys, const kp_batch *batch,
                       kp_candidates *overflow) {
    intake job;
    memset(&job, 0, offsetof(intake, starts));
    job.keys = keys;
    job.batch = batch;
    job.may_overflow = overflow != NULL;
    sort_by_shard(held, &job);
    bool is_done[KP_PARTITIONS];
    memset(is_done, 0, held->shard_count);
    bool added = true;
    for (size_t turn = 0; added && turn < 2 * held->shard_count; turn++) {
        const size_t number = turn & (held->shard_count - 1);
        pthread_mutex_t *lock = &held->shards[number].lock;
        if (!is_done[number] && job.starts[number] < job.starts[number + 1] &&
            (turn == number ? pthread_mutex_trylock(lock) : pthread_mutex_lock(lock)) == 0) {
            added = add_to_shard(held, number, &job);
            is_done[number] = true;
            (void)pthread_mutex_unlock(lock);
        }
    }
    keys->kept = job.refused;
    return added && (overflow == NULL || kp_candidates_add_batch(overflow, keys, batch));
}

uint64_t kp_held_rows(const kp_held *held) {
    uint64_t rows = 0;
    for (size_t number = 0; number < held->shard_count; number++) {
        rows += held->shards[number].rows;
    }
    return rows;
}

uint64_t kp_held_listed(const kp_held *held) {
    uint64_t rows = 0;
    for (size_t number = 0; number < held->shard_count; number++) {
        const kp_key_table *table = &held->shards[number].table;
        for (size_t at = 0; at < table->slot_count; at++) {
            const kp_key_entry *entry = table->slots[at].entry;
            rows += entry != NULL && entry->count > 1 ? KP_MIN(entry->count, table->row_limit) : 0;
        }
    }
    return rows;
}

/* They lie from the home of its lowest fingerprint to the first gap after that of its highest. */
const kp_key_slot *kp_held_next(const kp_held *held, size_t partition, size_t *cursor) {
    const uint64_t lowest = (uint64_t)partition << (64 - KP_PARTITION_BITS);
    const kp_key_table *table = &held->shards[shard_of(held, lowest)].table;
    while (table->count > 0 && *cursor < table->slot_count) {
        const size_t at = kp_key_home(table, lowest) + (*cursor)++;
        const kp_key_slot *slot = &table->slots[at & (table->slot_count - 1)];
        if (slot->entry != NULL && kp_partition_of(slot->fingerprint) == partition) {
            return slot;
        }
        if (slot->entry == NULL &&
            at >= kp_key_home(table, lowest | UINT64_MAX >> KP_PARTITION_BITS)) {
            break;
        }
    }
    return NULL;
}

void kp_held_free(kp_held *held) {
    for (size_t number = 0; number < held->shard_count; number++) {
        kp_key_table_free(&held->shards[number].table);
    }
    free(held->shards);
    held->shards = NULL;
    held->shard_count = 0;
}
