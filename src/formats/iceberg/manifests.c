/* An Avro file that is cut between two blocks looks whole. So a manifest is held to the counts in
 * its list, and the list to those in the snapshot's summary. */
#include "formats/iceberg/manifests.h"

#include "base/memory.h"
#include "formats/avro/records.h"
#include "formats/iceberg/partition.h"
#include "value/convert.h"
#include "value/take.h"

enum { EXISTING, ADDED, DELETED };
enum { UNKNOWN = -1 };

/* Field ids. */
enum {
    ENTRY_STATUS = 0,
    ENTRY_FILE = 2,
    ENTRY_SEQUENCE = 3,
    FILE_PATH = 100,
    FILE_FORMAT = 101,
    FILE_PARTITION = 102,
    FILE_ROWS = 103,
    FILE_NULL_COUNTS = 110,
    COUNTED_FIELD = 121,
    NULL_COUNT = 122,
    FILE_KEY = 131,
    FILE_CONTENT = 134,
    FILE_EQUALITY_IDS = 135,
    FILE_REFERENCED = 143,
    FILE_VECTOR_OFFSET = 144,
    FILE_VECTOR_SIZE = 145,
    MANIFEST_PATH = 500,
    MANIFEST_SIZE = 501,
    MANIFEST_SPEC = 502,
    MANIFEST_ADDED = 504,
    MANIFEST_EXISTING = 505,
    MANIFEST_SEQUENCE = 515,
    MANIFEST_KEY = 519,
};

typedef struct manifest {
    int64_t size;       /* this and the next may be UNKNOWN */
    int64_t file_count; /* the live ones */
    int64_t spec;
    int64_t sequence;
} manifest;

typedef struct reading {
    kp_lake_storage *storage;
    const kp_iceberg_snapshot *snapshot;
    kp_iceberg_files *files;
    kp_iceberg_partitions partitions;
    KP_VECTOR(manifest) manifests;
    kp_paths addresses; /* of those */
    const manifest *current;
    int64_t file_count; /* of that one so far */
} reading;

typedef struct datum {
    const kp_type *type;
    kp_value value;
} datum;

/* NULL unless the record has this member, and of this kind. An integer may have any width. */
static datum member(datum record, int id, kp_type_kind kind) {
    const size_t place = kp_stored_member(record.type, &(kp_type){.field_id = id}, 0, true);
    if (record.value.is_null || place == record.type->member_count) {
        return (datum){record.type, KP_NULL_VALUE};
    }
    const kp_type *type = &record.type->members[place];
    const bool fits = type->kind == kind || (kind == KP_TYPE_BIGINT && kp_is_integral(*type));
    return (datum){type, fits ? record.value.items[place] : KP_NULL_VALUE};
}

static int64_t number_in(datum record, int id, int64_t otherwise) {
    const kp_value value = member(record, id, KP_TYPE_BIGINT).value;
    return value.is_null ? otherwise : value.integer;
}

static kp_status fail_to_read(const reading *own, const char *part, kp_error *error) {
    return KP_LAKE_DAMAGED(error, "%s has an entry with no valid %s", own->storage->input.name,
                           part);
}

static kp_status vet_key(datum record, int id, kp_error *error) {
    const kp_value key = member(record, id, KP_TYPE_BINARY).value;
    return key.is_null || key.text.size == 0 ? KP_OK
                                             : KP_LAKE_LACKED(error, "%s", "it needs encryption");
}

/* `address` may be NULL. */
static kp_status take_path(const reading *own, kp_value value, const char **path,
                           const char **address, kp_error *error) {
    if (value.is_null || value.text.size == 0 || memchr(value.text.data, 0, value.text.size)) {
        return KP_LAKE_DAMAGED(error, "%s", "it names a file with no valid path");
    }
    *path = kp_arena_text(&own->storage->arena, value.text);
    KP_TRY_ALLOC(*path, error);
    if (address == NULL) {
        return KP_OK;
    }
    *address = kp_lake_address(own->storage, *path);
    KP_TRY_ALLOC(*address, error);
    return kp_lake_admit(own->storage, *address, error);
}

static kp_status read_records(reading *own, const char *const *addresses, size_t count,
                              size_t index, kp_avro_record_fn take, kp_error *error) {
    KP_TRY(kp_lake_storage_open(own->storage, addresses, count, index, error));
    return kp_avro_records_read(&own->storage->input,
                                kp_memory_for_reading(own->storage->source->setup.memory_limit),
                                take, own, error);
}

/* ---- The manifest list ---- */

static kp_status add_manifest(reading *own, kp_value listed, manifest made, kp_error *error) {
    const char *path = NULL;
    const char *address = NULL;
    KP_TRY(take_path(own, listed, &path, &address, error));
    KP_TRY_ALLOC(KP_PUSH(own->manifests, made) && KP_PUSH(own->addresses, address), error);
    return KP_OK;
}

static kp_status take_manifest(void *context, const kp_type *schema, const kp_value *record,
                               kp_error *error) {
    reading *own = context;
    const datum entry = {schema, *record};
    const int64_t added = number_in(entry, MANIFEST_ADDED, UNKNOWN);
    const int64_t existing = number_in(entry, MANIFEST_EXISTING, UNKNOWN);
    manifest made = {.size = number_in(entry, MANIFEST_SIZE, UNKNOWN),
                     .spec = number_in(entry, MANIFEST_SPEC, UNKNOWN),
                     .sequence = number_in(entry, MANIFEST_SEQUENCE, 0)};
    if (added < 0 || existing < 0 || __builtin_add_overflow(added, existing, &made.file_count)) {
        made.file_count = UNKNOWN;
    }
    KP_TRY(vet_key(entry, MANIFEST_KEY, error));
    return add_manifest(own, member(entry, MANIFEST_PATH, KP_TYPE_STRING).value, made, error);
}

static kp_value path_in(const json_t *json) {
    return (kp_value){.text = {json_string_value(json), json_string_length(json)}};
}

static kp_status list_manifests(reading *own, kp_error *error) {
    const json_t *entry = own->snapshot->entry;
    const json_t *paths = json_object_get(entry, "manifests");
    if (!json_is_array(paths) || json_object_get(entry, "manifest-list") != NULL) {
        const char *path = NULL;
        const char *address = NULL;
        KP_TRY(take_path(own, path_in(json_object_get(entry, "manifest-list")), &path, &address,
                         error));
        return read_records(own, &address, 1, 0, take_manifest, error);
    }
    /* The first writers listed them in the metadata, and without their specs. */
    const json_t *specs = json_object_get(own->snapshot->metadata, "partition-specs");
    if (json_array_size(specs) > 1) {
        return KP_LAKE_LACKED(error, "%s", "it has several partition specs and no manifest list");
    }
    manifest made = {.size = UNKNOWN,
                     .file_count = UNKNOWN,
                     .spec = kp_iceberg_number(json_array_get(specs, 0), "spec-id")};
    for (size_t index = 0; index < json_array_size(paths); index++) {
        KP_TRY(add_manifest(own, path_in(json_array_get(paths, index)), made, error));
    }
    return KP_OK;
}

/* ---- A manifest ---- */

static int id_order(const void *a, const void *b) {
    return KP_ORDER(*(const int *)a, *(const int *)b);
}

static kp_status take_equality_ids(const reading *own, datum file, kp_iceberg_file *made,
                                   kp_error *error) {
    const datum list = member(file, FILE_EQUALITY_IDS, KP_TYPE_ARRAY);
    if (list.value.is_null || list.value.count == 0 || !kp_is_integral(list.type->members[0])) {
        return fail_to_read(own, "equality_ids", error);
    }
    int *ids = KP_NEW(&own->storage->arena, int, list.value.count);
    KP_TRY_ALLOC(ids, error);
    for (size_t index = 0; index < list.value.count; index++) {
        const kp_value id = list.value.items[index];
        if (id.is_null || id.integer < 0 || id.integer > INT32_MAX) {
            return fail_to_read(own, "equality_ids", error);
        }
        ids[index] = (int)id.integer;
    }
    qsort(ids, list.value.count, sizeof *ids, id_order);
    made->equality_ids = ids;
    made->equality_count = list.value.count;
    return KP_OK;
}

static kp_status take_content(const reading *own, datum file, kp_iceberg_file *made,
                              kp_iceberg_content *content, kp_error *error) {
    const int64_t number = number_in(file, FILE_CONTENT, KP_ICEBERG_DATA);
    const kp_value format = member(file, FILE_FORMAT, KP_TYPE_STRING).value;
    const kp_value referenced = member(file, FILE_REFERENCED, KP_TYPE_STRING).value;
    if (format.is_null || number < 0 || number > KP_ICEBERG_EQUALITY_DELETES) {
        return fail_to_read(own, format.is_null ? "file_format" : "content", error);
    }
    *content = (kp_iceberg_content)number;
    if (*content == KP_ICEBERG_POSITION_DELETES && kp_is_word(format.text, "puffin")) {
        *content = KP_ICEBERG_DELETION_VECTOR;
        made->offset = (uint64_t)number_in(file, FILE_VECTOR_OFFSET, UNKNOWN);
        made->size = (uint64_t)number_in(file, FILE_VECTOR_SIZE, UNKNOWN);
        return take_path(own, referenced, &made->referenced, NULL, error);
    }
    if (!kp_is_word(format.text, "parquet")) {
        return KP_LAKE_LACKED(error, "it needs a reader of tables with %.*s files",
                              (int)KP_MIN(format.text.size, 20), format.text.data);
    }
    if (*content == KP_ICEBERG_EQUALITY_DELETES) {
        return take_equality_ids(own, file, made, error);
    }
    return referenced.is_null || referenced.text.size == 0
               ? KP_OK
               : take_path(own, referenced, &made->referenced, NULL, error);
}

static int64_t nulls_in(datum file, int id) {
    const datum counts = member(file, FILE_NULL_COUNTS, KP_TYPE_ARRAY);
    if (counts.value.is_null || counts.type->members[0].kind != KP_TYPE_STRUCT) {
        return UNKNOWN;
    }
    for (size_t index = 0; index < counts.value.count; index++) {
        const datum pair = {&counts.type->members[0], counts.value.items[index]};
        if (number_in(pair, COUNTED_FIELD, UNKNOWN) == id) {
            return number_in(pair, NULL_COUNT, UNKNOWN);
        }
    }
    return UNKNOWN;
}

/* pyiceberg's add_files overlooks NULLs when it works out a file's partition. It then reads them as
 * NULL, and Spark reads the partition's value. */
static kp_status doubt_nulls(const reading *own, datum file, const kp_iceberg_file *made,
                             kp_error *error) {
    for (size_t index = 0; index < made->listed.partition_count; index++) {
        const kp_partition_value *given = &made->listed.partition[index];
        const kp_type *column = &own->partitions.schema->members[given->column];
        if (!given->value.is_null && nulls_in(file, column->field_id) > 0) {
            KP_TRY(kp_doubts_add(
                own->storage->source->setup.doubts,
                (kp_doubt){column->name, KP_DOUBT_OF_NULLS, .reading = "partition"}, error,
                "%s has NULLs in '%s', where its partition has a value; rewrite it "
                "through the table",
                made->listed.address, column->name));
        }
    }
    return KP_OK;
}

static kp_status take_entry(void *context, const kp_type *schema, const kp_value *record,
                            kp_error *error) {
    reading *own = context;
    kp_source *source = own->storage->source;
    const datum entry = {schema, *record};
    const datum file = member(entry, ENTRY_FILE, KP_TYPE_STRUCT);
    const int64_t status = number_in(entry, ENTRY_STATUS, UNKNOWN);
    if (file.value.is_null || status < EXISTING || status > DELETED) {
        return fail_to_read(own, file.value.is_null ? "data_file" : "status", error);
    }
    if (status == DELETED) {
        return KP_OK;
    }
    own->file_count++;
    const bool inherits = status == ADDED || own->current->sequence == 0;
    kp_iceberg_file made = {
        .listed.rows = (uint64_t)KP_MAX(number_in(file, FILE_ROWS, 0), 0),
        .sequence = number_in(entry, ENTRY_SEQUENCE, inherits ? own->current->sequence : UNKNOWN)};
    if (made.sequence < 0) {
        return fail_to_read(own, "sequence_number", error);
    }
    const char *address = NULL;
    kp_iceberg_content content = KP_ICEBERG_DATA;
    KP_TRY(vet_key(file, FILE_KEY, error));
    KP_TRY(
        take_path(own, member(file, FILE_PATH, KP_TYPE_STRING).value, &made.path, &address, error));
    KP_TRY(take_content(own, file, &made, &content, error));
    KP_TRY(content != KP_ICEBERG_DATA ? kp_lake_protect(own->storage, address, error) : KP_OK);
    const datum partition = member(file, FILE_PARTITION, KP_TYPE_STRUCT);
    KP_TRY(
        kp_iceberg_partition_read(&own->partitions, partition.type, partition.value, &made, error));
    made.listed.address = kp_arena_string(&source->arena, address);
    KP_TRY_ALLOC(made.listed.address != NULL && KP_PUSH(own->files[content], made), error);
    return content == KP_ICEBERG_DATA ? doubt_nulls(own, file, &made, error) : KP_OK;
}

static kp_status read_manifest(reading *own, size_t index, kp_error *error) {
    const manifest *listed = &own->manifests.items[index];
    own->current = listed;
    own->file_count = 0;
    KP_TRY(
        kp_iceberg_partitions_use(&own->partitions, own->snapshot->metadata, listed->spec, error));
    KP_TRY(read_records(own, own->addresses.items, own->addresses.count, index, take_entry, error));
    /* Either will do: a tool that copies a table may leave the sizes as they were. */
    const bool has_size = (uint64_t)listed->size == own->storage->input.size;
    const bool is_unchecked = listed->size == UNKNOWN && listed->file_count == UNKNOWN;
    return has_size || is_unchecked || own->file_count == listed->file_count
               ? KP_OK
               : KP_LAKE_DAMAGED(error, "%s is cut short or was replaced",
                                 own->addresses.items[index]);
}

/* ---- The summary ---- */

static uint64_t total_of(const reading *own, const char *name) {
    const char *text = kp_lake_text(json_object_get(own->snapshot->entry, "summary"), name).data;
    return text != NULL ? (uint64_t)KP_MAX(strtoll(text, NULL, 10), 0) : 0;
}

/* Writers keep the totals by adding and subtracting, so one alone may have drifted. */
static bool falls_short(const reading *own, kp_iceberg_content first, kp_iceberg_content end,
                        uint64_t total_files, uint64_t total_rows) {
    uint64_t files = 0;
    uint64_t rows = 0;
    for (const kp_iceberg_files *list = &own->files[first]; list < own->files + end; list++) {
        files += list->count;
        for (size_t index = 0; index < list->count; index++) {
            rows += list->items[index].listed.rows;
        }
    }
    return files < total_files && rows < total_rows;
}

static kp_status read_all(reading *own, kp_error *error) {
    KP_TRY(list_manifests(own, error));
    for (size_t index = 0; index < own->manifests.count; index++) {
        KP_TRY(read_manifest(own, index, error));
    }
    return falls_short(own, KP_ICEBERG_DATA, KP_ICEBERG_POSITION_DELETES,
                       total_of(own, "total-data-files"), total_of(own, "total-records")) ||
                   falls_short(own, KP_ICEBERG_POSITION_DELETES, KP_ICEBERG_CONTENTS,
                               total_of(own, "total-delete-files"),
                               total_of(own, "total-position-deletes") +
                                   total_of(own, "total-equality-deletes"))
               ? KP_LAKE_DAMAGED(error, "%s",
                                 "its manifests list fewer files and rows than its snapshot counts")
               : KP_OK;
}

kp_status kp_iceberg_manifests_read(kp_lake_storage *storage, const kp_iceberg_snapshot *snapshot,
                                    const kp_type *schema,
                                    kp_iceberg_files files[KP_ICEBERG_CONTENTS], kp_error *error) {
    reading own = {storage, snapshot, files, .partitions = {.storage = storage, .schema = schema}};
    const kp_status status = snapshot->entry != NULL ? read_all(&own, error) : KP_OK;
    kp_iceberg_partitions_free(&own.partitions);
    free(own.manifests.items);
    free((void *)own.addresses.items);
    return status;
}
