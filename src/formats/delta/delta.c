#include "formats/delta/delta.h"

#include "base/memory.h"
#include "formats/delta/log.h"
#include "formats/delta/schema.h"
#include "model/address.h"
#include "model/location.h"
#include "model/paths.h"

static kp_status find_folder(kp_source *source, const char *path, kp_error *error) {
    kp_text plain = kp_text_of(path);
    while (plain.size > 1 && path[plain.size - 1] == '/') {
        plain.size--;
    }
    kp_delta_storage storage = {.source = source, .folder = kp_arena_text(&source->arena, plain)};
    KP_TRY_ALLOC(storage.folder, error);
    bool has_log = false;
    const kp_status status = kp_delta_has_log(&storage, &has_log, error);
    source->title = has_log ? storage.folder : NULL;
    kp_delta_storage_close(&storage);
    return status;
}

/* The folder is a path or an address, with no slash at its end. */
static kp_status find_table(kp_source *source, kp_error *error) {
    const kp_container *container = source->container;
    const bool is_asked = container->format == &kp_delta_format;
    if (is_asked && container->path_count != 1) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "a Delta table is checked alone; name only its folder");
    }
    if (!is_asked && (container->format != NULL || container->path_count != 1)) {
        return KP_OK;
    }
    const char *path = container->paths[0];
    KP_TRY(kp_roots_admit(source->setup.roots, path, error));
    KP_TRY(kp_is_url(path) ? kp_address_of(path, &source->arena, &path, error) : KP_OK);
    /* Listing a bucket takes a right that reading one object doesn't. */
    const bool may_be_table =
        is_asked || (kp_format_by_name(path) == NULL && strpbrk(path, "*?[{") == NULL);
    if (!kp_is_url(path) || (kp_is_s3(path) && may_be_table)) {
        KP_TRY(find_folder(source, path, error));
    }
    if (!is_asked || source->title != NULL) {
        return KP_OK;
    }
    path = kp_url_shown(path, &source->arena);
    KP_TRY_ALLOC(path, error);
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "%s is not a Delta table; name the folder, on disk or in s3://, whose "
                   "_delta_log holds the commits",
                   path);
}

typedef struct deletion {
    const kp_delta_vector *vector;
    kp_parquet_file *file;
} deletion;

static int deletion_order(const void *a, const void *b) {
    return strcmp(((const deletion *)a)->vector->place, ((const deletion *)b)->vector->place);
}

static kp_status read_deletions(kp_delta_storage *storage, const kp_delta_snapshot *snapshot,
                                kp_parquet_file *files, kp_error *error) {
    kp_source *source = storage->source;
    deletion *deletions = KP_NEW(&storage->arena, deletion, snapshot->files.count);
    KP_TRY_ALLOC(deletions, error);
    size_t count = 0;
    for (size_t index = 0; index < snapshot->files.count; index++) {
        if (snapshot->files.items[index].vector != NULL) {
            deletions[count++] = (deletion){snapshot->files.items[index].vector, &files[index]};
        }
    }
    /* So that a file of many vectors is fetched once. */
    qsort(deletions, count, sizeof *deletions, deletion_order);
    size_t room = kp_memory_for_reading(source->setup.memory_limit) / sizeof(uint64_t);
    for (const deletion *at = deletions; at < deletions + count; at++) {
        if (at->vector->cardinality > room) {
            return KP_FAIL_LIMIT(error, "the list of its deleted rows",
                                 ", or purge them with REORG TABLE");
        }
        room -= at->vector->cardinality;
        uint64_t *rows = KP_NEW(&source->arena, uint64_t, at->vector->cardinality);
        KP_TRY_ALLOC(rows, error);
        KP_TRY(kp_delta_vector_read(storage, at->vector, rows, error));
        at->file->deleted = rows;
        at->file->deleted_count = at->vector->cardinality;
    }
    return KP_OK;
}

static kp_status list_files(kp_delta_storage *storage, const kp_delta_snapshot *snapshot,
                            kp_parquet_table *table, kp_error *error) {
    kp_arena *arena = &storage->source->arena;
    kp_delta_partitioning partitioning;
    KP_TRY(kp_delta_schema_read(snapshot, arena, table, &partitioning, error));
    kp_parquet_file *files = KP_NEW(arena, kp_parquet_file, snapshot->files.count);
    KP_TRY_ALLOC(files, error);
    table->files = files;
    table->file_count = snapshot->files.count;
    for (size_t index = 0; index < table->file_count; index++) {
        const kp_delta_file *file = &snapshot->files.items[index];
        KP_TRY(kp_delta_admit(storage, file->address, error));
        files[index].address = kp_arena_string(arena, file->address);
        KP_TRY_ALLOC(files[index].address, error);
        KP_TRY(kp_delta_partition_read(file, &table->schema, partitioning, arena, &files[index],
                                       error));
    }
    return read_deletions(storage, snapshot, files, error);
}

static kp_status read_log(kp_source *source, const char *folder, kp_parquet_table *table,
                          kp_error *error) {
    char resolved[PATH_MAX];
    kp_delta_storage storage = {.source = source,
                                .folder = folder,
                                .resolved = kp_is_s3(folder) ? NULL : realpath(folder, resolved)};
    kp_delta_snapshot snapshot = {0};
    kp_status status = kp_delta_snapshot_read(&storage, &snapshot, error);
    status = status == KP_OK ? list_files(&storage, &snapshot, table, error) : status;
    kp_delta_snapshot_free(&snapshot);
    kp_delta_storage_close(&storage);
    return status;
}

static kp_status open_table(kp_source *source, kp_error *error) {
    const char *folder = source->title;
    kp_parquet_table table = {0};
    kp_status status = read_log(source, folder, &table, error);
    status = status == KP_OK ? kp_parquet_open_table(source, &table, error) : status;
    if (status != KP_OK && status != KP_ERROR_CANCELLED) {
        kp_error_prefix(error, "can't read the Delta table %s: ", folder);
    }
    return status;
}

static const kp_table_layout layout = {
    "a Delta", "/_delta_log/", NULL,
    "to check its current rows, name that folder alone, with --input-format delta"};

const kp_input_format kp_delta_format = {
    .title = "Delta",
    .names = {"delta"},
    .traits = KP_HAS_OWN_TYPES,
    .open = open_table,
    .layout = &layout,
    .find_table = find_table,
};
