/* Add during the first read; replay after the search, once for each worker.
 *
 * Invariants: a block is a whole batch of consecutive rows, and has the key of each row that can
 * become a candidate. A row leaves `missing` only with its key added. A lane whose write fails
 * stops logging, and one whose flush fails replays nothing.
 *
 * Threading: a worker writes only its own lane and file. */
#include "kernel/key_log.h"

#include "base/workers.h"

enum { MOST_FETCHED_SINGLY = 16 };

/* A batch in the file: its keys end to end, each after its fingerprint, and then where each ends.
 */
typedef struct block {
    kp_row_id first_row;
    uint64_t offset;
    uint32_t size; /* of the keys */
    uint32_t count;
} block;

typedef struct lane {
    alignas(KP_CACHE_LINE) bool has_given_up;
    KP_VECTOR(block) blocks;
} lane;

struct kp_key_log {
    kp_spill *files;
    size_t threads;
    size_t most_bytes;
    lane lanes[];
};

kp_key_log *kp_key_log_new(const char *folder, size_t threads, size_t most_bytes) {
    kp_key_log *log = kp_workers_alloc(1, sizeof *log + threads * sizeof(lane));
    if (log == NULL) {
        return NULL;
    }
    log->threads = threads;
    log->most_bytes = most_bytes;
    log->files = kp_spill_new(folder, threads);
    if (log->files == NULL) {
        kp_key_log_free(log);
        return NULL;
    }
    return log;
}

/* False when the log is full, or would be before the read is done. */
static bool write_block(kp_key_log *log, size_t worker, kp_keys *keys, const kp_batch *batch) {
    const kp_budget budget = {log->files, worker, 0};
    const uint64_t offset = kp_spill_offset(budget);
    uint32_t ends[KP_BATCH_ROWS];
    uint64_t size = 0;
    for (size_t row = 0; row < batch->count; row++) {
        if (kp_mask_has(&keys->kept, row)) {
            const kp_text key = kp_keys_encode(keys, row);
            size += sizeof *keys->fingerprints + key.size;
            if (key.data == NULL || size > UINT32_MAX ||
                !kp_spill_write(budget, &keys->fingerprints[row], sizeof *keys->fingerprints) ||
                !kp_spill_write(budget, key.data, key.size)) {
                return false;
            }
        }
        ends[row] = (uint32_t)size;
    }
    const block made = {batch->first_row, offset, (uint32_t)size, (uint32_t)batch->count};
    return kp_spill_write(budget, ends, batch->count * sizeof *ends) &&
           KP_PUSH(log->lanes[worker].blocks, made) && offset + size < log->most_bytes &&
           (batch->share == 0 ||
            (double)size < batch->share * (double)log->most_bytes * (double)log->threads);
}

void kp_key_log_add(kp_key_log *log, size_t worker, kp_keys *keys, const kp_batch *batch) {
    lane *own = &log->lanes[worker];
    if (!own->has_given_up && batch->rows == NULL) {
        own->has_given_up = !write_block(log, worker, keys, batch);
    }
}

typedef struct replay {
    kp_budget budget;
    kp_candidates *candidates;
    kp_row_set *missing;
    kp_buffer bytes;
    kp_error *error;
} replay;

static kp_status fetch(replay *job, uint64_t offset, size_t size) {
    KP_TRY_SPILL(kp_buffer_reserve(&job->bytes, size) &&
                     kp_spill_read(job->budget, offset, job->bytes.data, size),
                 job->budget.spill, job->error);
    return KP_OK;
}

static kp_status replay_block(replay *job, const block *logged, const kp_mask *rows) {
    uint32_t ends[KP_BATCH_ROWS];
    const bool is_whole = kp_mask_count(rows) > MOST_FETCHED_SINGLY;
    KP_TRY_SPILL(kp_spill_read(job->budget, logged->offset + logged->size, ends,
                               logged->count * sizeof *ends),
                 job->budget.spill, job->error);
    if (is_whole) {
        KP_TRY(fetch(job, logged->offset, logged->size));
    }
    for (size_t word = 0; word * 64 < logged->count; word++) {
        for (uint64_t rest = rows->words[word]; rest != 0; rest &= rest - 1) {
            const size_t row = word * 64 + (size_t)__builtin_ctzll(rest);
            const uint32_t start = row > 0 ? ends[row - 1] : 0;
            if (!is_whole) {
                KP_TRY(fetch(job, logged->offset + start, ends[row] - start));
            }
            const char *bytes = job->bytes.data + (is_whole ? start : 0);
            uint64_t fingerprint = 0;
            memcpy(&fingerprint, bytes, sizeof fingerprint);
            const kp_text key = {bytes + sizeof fingerprint,
                                 ends[row] - start - sizeof fingerprint};
            KP_TRY_SPILL(kp_candidates_add(job->candidates, fingerprint, key,
                                           logged->first_row + row, 1, KP_NO_ROW),
                         job->candidates->budget.spill, job->error);
        }
        kp_row_set_remove(job->missing, logged->first_row + word * 64, rows->words[word]);
    }
    return KP_OK;
}

kp_status kp_key_log_replay(kp_key_log *log, size_t worker, const kp_row_set *wanted,
                            kp_row_set *missing, kp_candidates *candidates, kp_error *error) {
    const lane *own = &log->lanes[worker];
    replay job = {{log->files, worker, 0}, candidates, missing, .error = error};
    const bool is_sound = own->blocks.count > 0 && kp_spill_flush(job.budget);
    kp_status status = KP_OK;
    for (size_t index = 0; is_sound && status == KP_OK && index < own->blocks.count; index++) {
        const block *logged = &own->blocks.items[index];
        kp_mask rows;
        kp_row_set_mask(wanted, &(kp_batch){logged->count, .first_row = logged->first_row}, &rows);
        status = kp_mask_count(&rows) > 0 ? replay_block(&job, logged, &rows) : KP_OK;
    }
    kp_buffer_free(&job.bytes);
    return status;
}

void kp_key_log_free(kp_key_log *log) {
    if (log != NULL) {
        for (size_t worker = 0; worker < log->threads; worker++) {
            free(log->lanes[worker].blocks.items);
        }
        kp_spill_free(log->files);
        free(log);
    }
}
