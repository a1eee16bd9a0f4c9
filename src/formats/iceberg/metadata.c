#include "formats/iceberg/metadata.h"

#include "base/memory.h"
#include "io/decompress.h"

#include <errno.h>

enum { NEWEST_FORMAT_VERSION = 3, NO_SNAPSHOT = -1 };

/* Jansson takes about this many bytes for each of a file. */
enum { PARSED_SIZE = 8 };

size_t kp_iceberg_most_json(const kp_source *source) {
    return kp_memory_for_reading(source->setup.memory_limit) / PARSED_SIZE;
}

typedef struct loading {
    kp_decompressor *text;
    size_t left;
    kp_status status;
    kp_error *error;
} loading;

static kp_status read_stored(void *storage, char *bytes, size_t capacity, size_t *got,
                             kp_error *error) {
    *got = fread(bytes, 1, capacity, ((kp_lake_storage *)storage)->stream);
    return kp_lake_stream_status(storage, error);
}

static size_t read_text(void *bytes, size_t capacity, void *context) {
    loading *own = context;
    size_t got = 0;
    own->status = kp_decompressor_read(own->text, bytes, capacity, &got, own->error);
    if (own->status == KP_OK && got > own->left) {
        own->status = KP_FAIL_LIMIT(own->error, "its metadata file", ", or expire snapshots");
    }
    own->left -= got;
    return own->status == KP_OK ? got : SIZE_MAX;
}

kp_status kp_iceberg_load(kp_lake_storage *storage, const char *address, json_t **metadata,
                          kp_error *error) {
    KP_TRY(kp_lake_storage_open(storage, &address, 1, 0, error));
    const size_t most = kp_iceberg_most_json(storage->source);
    loading own = {kp_decompressor_new((kp_stream){read_stored, storage}, address, most), most,
                   KP_OK, error};
    KP_TRY_ALLOC(own.text, error);
    json_error_t cause;
    *metadata = json_load_callback(read_text, &own, JSON_ALLOW_NUL, &cause);
    kp_decompressor_free(own.text);
    KP_TRY(own.status);
    return *metadata != NULL ? KP_OK : kp_lake_fail_to_parse(&cause, address, error);
}

const json_t *kp_iceberg_numbered(const json_t *list, const char *key, json_int_t number) {
    for (size_t index = 0; index < json_array_size(list); index++) {
        const json_t *value = json_object_get(json_array_get(list, index), key);
        if (json_is_integer(value) && json_integer_value(value) == number) {
            return json_array_get(list, index);
        }
    }
    return NULL;
}

static kp_status vet_format(const json_t *metadata, kp_error *error) {
    const json_int_t version = kp_iceberg_number(metadata, "format-version");
    if (json_object_get(metadata, "view-uuid") != NULL) {
        return KP_LAKE_LACKED(error, "%s", "it is a view, and so needs a query engine");
    }
    if (version < 1) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "its metadata has no format-version; for plain JSON, give --input-format "
                       "json");
    }
    return version <= NEWEST_FORMAT_VERSION
               ? KP_OK
               : KP_LAKE_LACKED(error, "it needs format version %lld", version);
}

static const json_t *entry_of(const json_t *metadata, const json_t *id) {
    return json_is_integer(id) ? kp_iceberg_numbered(json_object_get(metadata, "snapshots"),
                                                     "snapshot-id", json_integer_value(id))
                               : NULL;
}

static kp_status find_current(kp_iceberg_snapshot *snapshot, kp_error *error) {
    const json_t *metadata = snapshot->metadata;
    const json_t *id = json_object_get(metadata, "current-snapshot-id");
    const json_t *main =
        json_object_get(json_object_get(json_object_get(metadata, "refs"), "main"), "snapshot-id");
    const bool is_empty = id == NULL || json_is_null(id) || json_integer_value(id) == NO_SNAPSHOT;
    if (main != NULL && !is_empty && !json_equal(id, main)) {
        return KP_LAKE_DAMAGED(error, "%s", "its main branch is not at its current snapshot");
    }
    snapshot->entry = entry_of(metadata, main != NULL ? main : id);
    return snapshot->entry != NULL || (is_empty && main == NULL)
               ? KP_OK
               : KP_LAKE_DAMAGED(error, "%s", "its metadata lacks its current snapshot");
}

/* A branch goes on, and so has the table's schema. A tag or an id has that of its day. */
static kp_status find_asked(kp_iceberg_snapshot *snapshot, const char *asked, bool *is_past,
                            kp_error *error) {
    const json_t *metadata = snapshot->metadata;
    const json_t *reference = json_object_get(json_object_get(metadata, "refs"), asked);
    char *end = NULL;
    errno = 0;
    const json_int_t id = strtoll(asked, &end, 10);
    if (*end == '\0' && errno == 0) {
        snapshot->entry =
            kp_iceberg_numbered(json_object_get(metadata, "snapshots"), "snapshot-id", id);
    }
    *is_past = snapshot->entry != NULL || kp_lake_has_text(reference, "type", "tag");
    if (snapshot->entry == NULL && strcmp(asked, "main") == 0) {
        return find_current(snapshot, error);
    }
    if (snapshot->entry == NULL) {
        snapshot->entry = entry_of(metadata, json_object_get(reference, "snapshot-id"));
    }
    return snapshot->entry != NULL
               ? KP_OK
               : KP_FAIL(
                     error, KP_ERROR_USAGE,
                     "it has no snapshot, branch or tag '%.200s'; give one that has not expired",
                     asked);
}

kp_status kp_iceberg_snapshot_find(const json_t *metadata, const char *asked,
                                   kp_iceberg_snapshot *snapshot, kp_error *error) {
    *snapshot = (kp_iceberg_snapshot){.metadata = metadata};
    bool is_past = false;
    KP_TRY(vet_format(metadata, error));
    KP_TRY(asked != NULL ? find_asked(snapshot, asked, &is_past, error)
                         : find_current(snapshot, error));
    if (kp_lake_text(snapshot->entry, "key-id").data != NULL) {
        return KP_LAKE_LACKED(error, "%s", "it needs encryption");
    }
    const json_t *id = is_past ? json_object_get(snapshot->entry, "schema-id") : NULL;
    id = json_is_integer(id) ? id : json_object_get(metadata, "current-schema-id");
    const json_t *schemas = json_object_get(metadata, "schemas");
    snapshot->schema = json_is_integer(id) && schemas != NULL
                           ? kp_iceberg_numbered(schemas, "schema-id", json_integer_value(id))
                           : json_object_get(metadata, "schema");
    return json_array_size(json_object_get(snapshot->schema, "fields")) > 0
               ? KP_OK
               : KP_LAKE_DAMAGED(error, "%s", "its metadata lacks its schema");
}
