#include "formats/delta/snapshot.h"

#include "base/text_index.h"
#include "formats/delta/actions.h"
#include "formats/delta/log.h"
#include "formats/delta/paths.h"

#include <inttypes.h>

enum { NEWEST_READER_VERSION = 3 };

typedef struct replay {
    kp_lake_storage *storage;
    kp_delta_snapshot *snapshot;
    kp_delta_segment segment;
    kp_paths sidecars;
    kp_text_index places; /* in the snapshot's files, by address and deletion vector */
    bool is_in_checkpoint;
} replay;

/* NULL too for JSON's null, which writers put for the actions that a row is not. */
static json_t *member(json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static void replace(json_t **kept, json_t *value) {
    json_decref(*kept);
    *kept = json_incref(value);
}

/* The last action on a path with a deletion vector wins, so one commit can remove a file with its
 * old vector and add it with a new one, in either order. */
static kp_status take_file(replay *own, json_t *action, bool is_added, kp_error *error) {
    kp_lake_storage *storage = own->storage;
    kp_delta_file file = {0};
    KP_TRY(kp_delta_address(storage, storage->folder, kp_lake_text(action, "path"), &file.address,
                            error));
    KP_TRY(
        kp_delta_vector_describe(storage, member(action, "deletionVector"), &file.vector, error));
    kp_text key = kp_text_of(file.address);
    if (file.vector != NULL) {
        kp_buffer joined = {0};
        kp_buffer_append(&joined, key.data, key.size + 1);
        if (file.vector->address != NULL) {
            kp_buffer_printf(&joined, "%s@%" PRIu64, file.vector->address, file.vector->offset);
        } else {
            kp_buffer_append(&joined, file.vector->bytes.data, file.vector->bytes.size);
        }
        key.size = joined.size;
        key.data = kp_arena_take(&storage->arena, &joined);
    }
    size_t *place = key.data != NULL ? kp_text_index_at(&own->places, key) : NULL;
    KP_TRY_ALLOC(place, error);
    if (*place == KP_NOT_INDEXED) {
        *place = own->snapshot->files.count;
        KP_TRY_ALLOC(KP_PUSH(own->snapshot->files, file), error);
    }
    kp_delta_file *kept = &own->snapshot->files.items[*place];
    json_t *values = is_added ? member(action, "partitionValues") : NULL;
    replace(&kept->partition_values, json_object_size(values) > 0 ? values : NULL);
    kept->vector = file.vector;
    kept->is_live = is_added;
    return KP_OK;
}

static kp_status take_sidecar(replay *own, const json_t *sidecar, kp_error *error) {
    kp_lake_storage *storage = own->storage;
    const char *folder =
        kp_arena_printf(&storage->arena, "%s/_delta_log/_sidecars", storage->folder);
    const char *address = NULL;
    KP_TRY_ALLOC(folder, error);
    KP_TRY(kp_delta_address(storage, folder, kp_lake_text(sidecar, "path"), &address, error));
    KP_TRY(kp_lake_admit(storage, address, error));
    KP_TRY_ALLOC(KP_PUSH(own->sidecars, address), error);
    return KP_OK;
}

static kp_status take_action(void *context, json_t *action, kp_error *error) {
    replay *own = context;
    json_t *body = NULL;
    if ((body = member(action, "protocol")) != NULL) {
        replace(&own->snapshot->protocol, body);
    }
    if ((body = member(action, "metaData")) != NULL) {
        replace(&own->snapshot->metadata, body);
    }
    if ((body = member(action, "sidecar")) != NULL && own->is_in_checkpoint) {
        KP_TRY(take_sidecar(own, body, error));
    }
    if ((body = member(action, "remove")) != NULL && !own->is_in_checkpoint) {
        KP_TRY(take_file(own, body, false, error));
    }
    return (body = member(action, "add")) != NULL ? take_file(own, body, true, error) : KP_OK;
}

static kp_status replay_log(replay *own, kp_error *error) {
    KP_TRY(kp_delta_segment_find(own->storage, &own->segment, error));
    own->snapshot->version = own->segment.version;
    own->is_in_checkpoint = true;
    KP_TRY(kp_delta_actions_read(own->storage, &own->segment.checkpoint, take_action, own, error));
    own->is_in_checkpoint = false;
    KP_TRY(kp_delta_actions_read(own->storage, &own->sidecars, take_action, own, error));
    return kp_delta_actions_read(own->storage, &own->segment.commits, take_action, own, error);
}

static kp_status vet_protocol(const json_t *protocol, kp_error *error) {
    static const char *known[] = {"columnMapping",
                                  "deletionVectors",
                                  "timestampNtz",
                                  "typeWidening",
                                  "typeWidening-preview",
                                  "v2Checkpoint",
                                  "vacuumProtocolCheck",
                                  "variantType",
                                  "variantType-preview",
                                  "variantShredding",
                                  "variantShredding-preview"};
    const double version = json_number_value(json_object_get(protocol, "minReaderVersion"));
    if (version < 1) {
        return KP_LAKE_DAMAGED(error, "%s", "its log names no protocol");
    }
    if (version > NEWEST_READER_VERSION) {
        return KP_LAKE_LACKED(error, "it needs reader version %g", version);
    }
    const json_t *features = json_object_get(protocol, "readerFeatures");
    for (size_t index = 0; index < json_array_size(features); index++) {
        const char *name = json_string_value(json_array_get(features, index));
        if (name == NULL || !kp_strings_have((kp_strings){known, KP_COUNT(known)}, name)) {
            return KP_LAKE_LACKED(error, "it needs the reader feature %.200s",
                                  name != NULL ? name : "null");
        }
    }
    return KP_OK;
}

static int file_order(const void *a, const void *b) {
    return strcmp(((const kp_delta_file *)a)->address, ((const kp_delta_file *)b)->address);
}

static kp_status keep_live_files(kp_delta_snapshot *snapshot, kp_error *error) {
    kp_delta_file *files = snapshot->files.items;
    size_t count = 0;
    for (size_t index = 0; index < snapshot->files.count; index++) {
        if (files[index].is_live) {
            files[count++] = files[index];
        }
    }
    snapshot->files.count = count;
    KP_SORT(snapshot->files, file_order);
    for (size_t index = 1; index < count; index++) {
        if (file_order(&files[index - 1], &files[index]) == 0) {
            return KP_LAKE_DAMAGED(error, "its log adds %s twice, with different rows deleted",
                                   kp_base_name(files[index].address));
        }
    }
    return KP_OK;
}

kp_status kp_delta_snapshot_read(kp_lake_storage *storage, kp_delta_snapshot *snapshot,
                                 kp_error *error) {
    replay own = {.storage = storage, .snapshot = snapshot};
    const kp_status status = replay_log(&own, error);
    free((void *)own.segment.checkpoint.items);
    free((void *)own.segment.commits.items);
    free((void *)own.sidecars.items);
    kp_text_index_free(&own.places);
    /* A feature that we lack may be why the log made no sense. */
    if (status == KP_OK || (status == KP_ERROR_DATA && snapshot->protocol != NULL)) {
        KP_TRY(vet_protocol(snapshot->protocol, error));
    }
    KP_TRY(status);
    return keep_live_files(snapshot, error);
}

void kp_delta_snapshot_free(kp_delta_snapshot *snapshot) {
    for (size_t index = 0; index < snapshot->files.count; index++) {
        json_decref(snapshot->files.items[index].partition_values);
    }
    free(snapshot->files.items);
    json_decref(snapshot->protocol);
    json_decref(snapshot->metadata);
}
