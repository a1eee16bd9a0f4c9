#include "formats/iceberg/iceberg.h"

#include "formats/iceberg/deletes.h"
#include "formats/iceberg/rest_catalog.h"
#include "formats/iceberg/schema.h"
#include "formats/iceberg/versions.h"
#include "model/address.h"
#include "model/paths.h"

/* The oldest first, so that a row comes before its later copies. */
static int file_order(const void *first, const void *second) {
    const kp_iceberg_file *a = first;
    const kp_iceberg_file *b = second;
    return a->sequence != b->sequence ? KP_ORDER(a->sequence, b->sequence)
                                      : strcmp(a->path, b->path);
}

static kp_status list_files(kp_lake_storage *storage, const kp_iceberg_snapshot *snapshot,
                            kp_iceberg_files *files, kp_parquet_table *table, kp_error *error) {
    kp_arena *arena = &storage->source->arena;
    table->matches_ids = true;
    KP_TRY(kp_iceberg_schema_read(snapshot->schema, arena, &table->schema, error));
    KP_TRY(kp_iceberg_name_mapping_read(snapshot->metadata, arena, &table->name_mapping, error));
    KP_TRY(kp_iceberg_manifests_read(storage, snapshot, &table->schema, files, error));
    kp_iceberg_files *data = &files[KP_ICEBERG_DATA];
    KP_SORT(*data, file_order);
    kp_iceberg_deletes deletes = {storage, snapshot, &table->schema, table->name_mapping,
                                  .files = files};
    KP_TRY(kp_iceberg_deletes_apply(&deletes, error));
    kp_parquet_file *listed = KP_NEW(arena, kp_parquet_file, data->count);
    storage->source->snapshot =
        kp_arena_printf(arena, "%lld", kp_iceberg_number(snapshot->entry, "snapshot-id"));
    KP_TRY_ALLOC(listed != NULL && storage->source->snapshot != NULL, error);
    for (size_t index = 0; index < data->count; index++) {
        listed[index] = data->items[index].listed;
    }
    table->files = listed;
    table->file_count = data->count;
    return KP_OK;
}

/* A table names its files by whole paths. Those of a copy still lead to the original, which is not
 * what its user asked to check. */
static kp_status follow_move(kp_lake_storage *storage, const json_t *metadata, kp_error *error) {
    kp_text location = kp_lake_text(metadata, "location");
    while (location.size > 0 && location.data[location.size - 1] == '/') {
        location.size--;
    }
    if (location.size > 0) {
        const char *plain = kp_arena_text(&storage->arena, location);
        KP_TRY_ALLOC(plain, error);
        storage->alias = kp_lake_address(storage, plain);
        KP_TRY_ALLOC(storage->alias, error);
    }
    return KP_OK;
}

/* The folder of the table whose metadata/ holds the file; else no `data`. */
static kp_text folder_above(const char *file) {
    const size_t size = (size_t)(kp_base_name(file) - file);
    const size_t ending = strlen(KP_ICEBERG_METADATA);
    return size > ending && memcmp(file + size - ending, KP_ICEBERG_METADATA, ending) == 0
               ? (kp_text){file, size - ending}
               : (kp_text){0};
}

static kp_status load_file(kp_lake_storage *storage, json_t **metadata, kp_error *error) {
    const char *file = storage->folder;
    KP_TRY(kp_iceberg_load(storage, file, metadata, error));
    char resolved[PATH_MAX];
    kp_text folder = folder_above(file);
    if (folder.data == NULL && !storage->is_remote && realpath(file, resolved) != NULL) {
        folder = folder_above(resolved);
    }
    if (folder.data == NULL || kp_iceberg_keeps_metadata_elsewhere(*metadata)) {
        return KP_OK;
    }
    storage->folder = kp_arena_text(&storage->arena, folder);
    KP_TRY_ALLOC(storage->folder, error);
    return follow_move(storage, *metadata, error);
}

static bool names_a_file(const kp_source *source, const char *path) {
    const bool is_asked = source->container->format == &kp_iceberg_format;
    return !kp_url_is_on_web(path) && !kp_is_folder(path) &&
           (is_asked ? kp_ends_with(path, ".json") || kp_ends_with(path, ".json.gz")
                     : kp_iceberg_is_named_as_metadata(path, folder_above(path).data != NULL) &&
                           strpbrk(path, "*?[{") == NULL);
}

static kp_status load(kp_lake_storage *storage, json_t **metadata, kp_error *error) {
    const kp_container *container = storage->source->container;
    if (container->table != NULL) {
        const char *url = NULL;
        KP_TRY(kp_address_of(container->paths[0], &storage->arena, &url, error));
        return kp_rest_catalog_load(storage, url, container->table, metadata, error);
    }
    if (names_a_file(storage->source, storage->folder)) {
        return load_file(storage, metadata, error);
    }
    KP_TRY(kp_iceberg_load_current(storage, metadata, error));
    KP_TRY(kp_lake_doubt_format(storage, NULL, error));
    return follow_move(storage, *metadata, error);
}

static kp_status read_table(kp_lake_storage *storage, kp_parquet_table *table, kp_error *error) {
    json_t *metadata = NULL;
    kp_iceberg_snapshot snapshot;
    kp_iceberg_files files[KP_ICEBERG_CONTENTS] = {0};
    kp_status status = load(storage, &metadata, error);
    if (status == KP_OK) {
        status = kp_iceberg_snapshot_find(metadata, storage->source->container->snapshot, &snapshot,
                                          error);
    }
    status = status == KP_OK ? list_files(storage, &snapshot, files, table, error) : status;
    for (size_t content = 0; content < KP_ICEBERG_CONTENTS; content++) {
        free(files[content].items);
    }
    json_decref(metadata);
    return status;
}

static const kp_lake_format lake = {
    &kp_iceberg_format,
    "name its folder or its metadata file, on disk or in s3://, or its REST catalog with --table",
    kp_iceberg_has_versions, read_table};

/* Plain JSON may have such a name too, as 2026-01.metadata.json does. */
static kp_status holds_metadata(kp_source *source, const char *file, bool *holds, kp_error *error) {
    kp_lake_storage storage = {.source = source, .folder = file};
    json_t *json = NULL;
    const kp_status status = kp_iceberg_load(&storage, file, &json, error);
    /* As plain JSON, a file that has lost its bytes would have no rows, and so fail no check. */
    *holds = json_object_get(json, "format-version") != NULL || storage.input.size == 0;
    json_decref(json);
    kp_lake_storage_close(&storage);
    return status == KP_ERROR_DATA ? KP_OK : status;
}

static kp_status find_table(kp_source *source, kp_error *error) {
    const char *path = NULL;
    KP_TRY(kp_lake_path(source, &lake, &path, error));
    const char *table = source->container->table;
    if (path != NULL && (table != NULL || names_a_file(source, path))) {
        bool is_table = table != NULL || source->container->format != NULL;
        KP_TRY(is_table ? KP_OK : holds_metadata(source, path, &is_table, error));
        source->title = !is_table ? NULL : table != NULL ? table : path;
        return KP_OK;
    }
    return path != NULL ? kp_lake_find_folder(source, &lake, path, error) : KP_OK;
}

static kp_status open_table(kp_source *source, kp_error *error) {
    return kp_lake_open(source, &lake, error);
}

static const kp_table_layout layout = {
    "an Iceberg", KP_ICEBERG_METADATA, KP_ICEBERG_METADATA_NAME,
    "to check its current rows, name that folder alone, or its current metadata file"};

const kp_input_format kp_iceberg_format = {
    .title = "Iceberg",
    .names = {"iceberg"},
    .traits = KP_HAS_OWN_TYPES,
    .open = open_table,
    .layout = &layout,
    .find_table = find_table,
    .list_tables = kp_rest_catalog_list,
};
