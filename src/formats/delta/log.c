#include "formats/delta/log.h"

#include <inttypes.h>

#define DIGITS "0123456789"

enum { VERSION_DIGITS = 20, PART_DIGITS = 10 };

typedef enum entry_kind { COMMIT, CHECKPOINT, TRACE /* of a version */, OTHER } entry_kind;

typedef struct entry {
    const char *address;
    entry_kind kind;
    uint64_t version;
    uint64_t part; /* of a checkpoint, from 1 */
    uint64_t part_count;
} entry;

typedef struct listing {
    KP_VECTOR(entry) entries; /* by version */
    const char *pointer;      /* _last_checkpoint, or NULL */
} listing;

static bool take_word(const char **rest, const char *word) {
    const bool is_there = strncmp(*rest, word, strlen(word)) == 0;
    *rest += is_there ? strlen(word) : 0;
    return is_there;
}

/* With the dot after it. */
static bool take_number(const char **rest, size_t digits, uint64_t *number) {
    if (strspn(*rest, DIGITS) != digits || (*rest)[digits] != '.') {
        return false;
    }
    *number = strtoull(*rest, NULL, 10);
    *rest += digits + 1;
    return *number <= INT64_MAX;
}

/* N.json, N.crc, N.checkpoint.parquet, N.checkpoint.PART.PARTS.parquet, or for version 2,
 * N.checkpoint.UUID.json or .parquet. FIRST.N.compacted.json only repeats commits. */
static entry entry_at(const char *address) {
    const char *rest = kp_base_name(address);
    entry found = {.address = address, .kind = OTHER, .part = 1, .part_count = 1};
    if (!take_number(&rest, VERSION_DIGITS, &found.version)) {
        return found;
    }
    if (take_number(&rest, VERSION_DIGITS, &found.version)) {
        found.kind = strcmp(rest, "compacted.json") == 0 ? TRACE : OTHER;
        return found;
    }
    if (!take_word(&rest, "checkpoint.")) {
        found.kind = strcmp(rest, "json") == 0 ? COMMIT : strcmp(rest, "crc") == 0 ? TRACE : OTHER;
        return found;
    }
    bool is_named = false;
    if (take_number(&rest, PART_DIGITS, &found.part)) {
        found.part_count =
            take_number(&rest, PART_DIGITS, &found.part_count) ? found.part_count : 0;
    } else if (rest[strspn(rest, DIGITS "abcdefABCDEF-")] == '.') {
        rest = strchr(rest, '.') + 1;
        is_named = true;
    }
    const bool has_ending = strcmp(rest, "parquet") == 0 || (is_named && strcmp(rest, "json") == 0);
    found.kind =
        has_ending && found.part >= 1 && found.part <= found.part_count ? CHECKPOINT : OTHER;
    return found;
}

/* The parts of a checkpoint end up together, and in order. */
static int entry_order(const void *first, const void *second) {
    const entry *a = first;
    const entry *b = second;
    return a->version != b->version         ? KP_ORDER(a->version, b->version)
           : a->part_count != b->part_count ? KP_ORDER(a->part_count, b->part_count)
                                            : strcmp(a->address, b->address);
}

static bool is_log_file(const char *name, bool is_folder) {
    return !is_folder && (entry_at(name).kind != OTHER || strcmp(name, "_last_checkpoint") == 0);
}

static kp_status list_entries(kp_lake_storage *storage, listing *log, kp_error *error) {
    kp_paths files = {0};
    kp_status status = kp_lake_list(storage, KP_DELTA_LOG, is_log_file, &files, error);
    log->entries.count = 0;
    for (size_t index = 0; status == KP_OK && index < files.count; index++) {
        const entry found = entry_at(files.items[index]);
        if (found.kind == OTHER) {
            log->pointer = found.address;
        } else if (!KP_PUSH(log->entries, found)) {
            status = KP_FAIL_MEMORY(error);
        }
    }
    free((void *)files.items);
    KP_SORT(log->entries, entry_order);
    return status;
}

kp_status kp_delta_has_log(kp_lake_storage *storage, bool *has_log, kp_error *error) {
    listing log = {0};
    const kp_status status = list_entries(storage, &log, error);
    *has_log = log.entries.count > 0;
    free(log.entries.items);
    return status;
}

static uint64_t last_listed(const listing *log) {
    return log->entries.count > 0 ? log->entries.items[log->entries.count - 1].version : 0;
}

/* A checksum, a compacted file, a part of a checkpoint and _last_checkpoint each show that their
 * version exists, so the loss of the last commits doesn't pass for an older table. */
static kp_status find_latest(kp_lake_storage *storage, listing *log, uint64_t *latest,
                             kp_error *error) {
    KP_TRY(list_entries(storage, log, error));
    json_int_t pointed = 0;
    /* It is only a hint, which writers replace in place, so it may be unreadable. */
    if (log->pointer != NULL &&
        kp_lake_storage_open(storage, &log->pointer, 1, 0, error) == KP_OK) {
        json_t *pointer = json_loadf(storage->stream, JSON_DISABLE_EOF_CHECK, NULL);
        pointed = KP_MAX(json_integer_value(json_object_get(pointer, "version")), 0);
        json_decref(pointer);
    }
    /* A writer may have committed since the listing. */
    KP_TRY((uint64_t)pointed > last_listed(log) ? list_entries(storage, log, error) : KP_OK);
    *latest = KP_MAX((uint64_t)pointed, last_listed(log));
    return KP_OK;
}

/* Whether the entry at this place is the last part of a checkpoint that has all of them. */
static bool ends_checkpoint(const listing *log, size_t place) {
    const entry *last = &log->entries.items[place];
    if (last->kind != CHECKPOINT || last->part != last->part_count || last->part > place + 1) {
        return false;
    }
    const entry *first = last - (last->part - 1);
    return first->version == last->version && first->part_count == last->part_count;
}

/* Forgets what came after the version that the container asks for, which `version` then is. */
static kp_status go_back(const char *asked, listing *log, uint64_t *version, kp_error *error) {
    const uint64_t number = strtoull(asked, NULL, 10);
    if (asked[strspn(asked, DIGITS)] != '\0' || number > *version) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "it has no version '%.200s'; as the snapshot, give a number up to %" PRIu64,
                       asked, *version);
    }
    *version = number;
    while (log->entries.count > 0 && last_listed(log) > number) {
        log->entries.count--;
    }
    return KP_OK;
}

static kp_status choose(kp_lake_storage *storage, listing *log, kp_delta_segment *segment,
                        kp_error *error) {
    const char *asked = storage->source->container->snapshot;
    KP_TRY(find_latest(storage, log, &segment->version, error));
    KP_TRY(asked != NULL ? go_back(asked, log, &segment->version, error) : KP_OK);
    const entry *entries = log->entries.items;
    size_t end = log->entries.count;
    while (end > 0 && !ends_checkpoint(log, end - 1)) {
        end--;
    }
    for (size_t place = end > 0 ? end - entries[end - 1].part : 0; place < end; place++) {
        KP_TRY_ALLOC(KP_PUSH(segment->checkpoint, entries[place].address), error);
    }
    uint64_t next = end > 0 ? entries[end - 1].version + 1 : 0;
    for (size_t place = end; place < log->entries.count; place++) {
        if (entries[place].kind == COMMIT && entries[place].version == next) {
            KP_TRY_ALLOC(KP_PUSH(segment->commits, entries[place].address), error);
            next++;
        }
    }
    return next > segment->version
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_DATA,
                         "its log lacks the commit %020" PRIu64
                         ".json, and has no whole checkpoint from there on; restore the table%s",
                         next, asked != NULL ? ", or choose a later snapshot" : "");
}

kp_status kp_delta_segment_find(kp_lake_storage *storage, kp_delta_segment *segment,
                                kp_error *error) {
    listing log = {0};
    const kp_status status = choose(storage, &log, segment, error);
    free(log.entries.items);
    return status;
}
