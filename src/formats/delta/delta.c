#include "formats/delta/delta.h"

#include "formats/delta/log.h"
#include "formats/delta/schema.h"

#include <inttypes.h>

static kp_status read_deletions(kp_lake_storage *storage, const kp_delta_snapshot *snapshot,
                                kp_parquet_file *files, kp_error *error) {
    kp_deletion_vector *vectors =
        KP_NEW(&storage->arena, kp_deletion_vector, snapshot->files.count);
    KP_TRY_ALLOC(vectors, error);
    size_t count = 0;
    for (size_t index = 0; index < snapshot->files.count; index++) {
        if (snapshot->files.items[index].vector != NULL) {
            vectors[count] = *snapshot->files.items[index].vector;
            vectors[count++].file = &files[index];
        }
    }
    return kp_deletion_vectors_read(storage, vectors, count, &storage->source->arena, error);
}

static kp_status list_files(kp_lake_storage *storage, const kp_delta_snapshot *snapshot,
                            kp_parquet_table *table, kp_error *error) {
    kp_arena *arena = &storage->source->arena;
    kp_delta_partitioning partitioning;
    KP_TRY(kp_delta_schema_read(snapshot, arena, table, &partitioning, error));
    kp_parquet_file *files = KP_NEW(arena, kp_parquet_file, snapshot->files.count);
    KP_TRY_ALLOC(files, error);
    storage->source->snapshot = kp_arena_printf(arena, "%" PRIu64, snapshot->version);
    KP_TRY_ALLOC(storage->source->snapshot, error);
    table->files = files;
    table->file_count = snapshot->files.count;
    for (size_t index = 0; index < table->file_count; index++) {
        const kp_delta_file *file = &snapshot->files.items[index];
        KP_TRY(kp_lake_admit(storage, file->address, error));
        files[index].address = kp_arena_string(arena, file->address);
        KP_TRY_ALLOC(files[index].address, error);
        KP_TRY(kp_delta_partition_read(file, &table->schema, partitioning, arena, &files[index],
                                       error));
    }
    return read_deletions(storage, snapshot, files, error);
}

static kp_status doubt_version(kp_lake_storage *storage, const json_t *metadata, kp_error *error) {
    const json_t *settings = json_object_get(metadata, "configuration");
    /* Unlike catalogManaged, which replaced it, this is no reader feature. */
    if (storage->source->container->snapshot == NULL &&
        json_object_get(settings, "delta.coordinatedCommits.commitCoordinator-preview") != NULL) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "it uses coordinatedCommits, so its log may lack the last commits; give the "
                       "current version as --snapshot (`snapshot` in a check file)");
    }
    return kp_lake_doubt_format(
        storage, kp_lake_text(settings, "delta.universalFormat.enabledFormats").data, error);
}

static kp_status read_log(kp_lake_storage *storage, kp_parquet_table *table, kp_error *error) {
    char resolved[PATH_MAX];
    if (!storage->is_remote && realpath(storage->folder, resolved) != NULL) {
        storage->alias = kp_arena_string(&storage->arena, resolved);
        KP_TRY_ALLOC(storage->alias, error);
    }
    kp_delta_snapshot snapshot = {0};
    kp_status status = kp_delta_snapshot_read(storage, &snapshot, error);
    status = status == KP_OK ? list_files(storage, &snapshot, table, error) : status;
    status = status == KP_OK ? doubt_version(storage, snapshot.metadata, error) : status;
    kp_delta_snapshot_free(&snapshot);
    return status;
}

static const kp_lake_format lake = {
    &kp_delta_format, "name the folder, on disk or in s3://, whose _delta_log holds the commits",
    kp_delta_has_log, read_log};

static kp_status find_table(kp_source *source, kp_error *error) {
    const char *path = NULL;
    KP_TRY(kp_lake_path(source, &lake, &path, error));
    return path != NULL ? kp_lake_find_folder(source, &lake, path, error) : KP_OK;
}

static kp_status open_table(kp_source *source, kp_error *error) {
    return kp_lake_open(source, &lake, error);
}

static const kp_table_layout layout = {
    "a Delta", KP_DELTA_LOG, NULL,
    "to check its current rows, name that folder alone, with --input-format delta"};

const kp_input_format kp_delta_format = {
    .title = "Delta",
    .names = {"delta"},
    .traits = KP_HAS_OWN_TYPES,
    .open = open_table,
    .layout = &layout,
    .find_table = find_table,
};
