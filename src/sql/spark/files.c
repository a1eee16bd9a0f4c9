#include "sql/spark/files.h"

#include "io/braces.h"
#include "model/location.h"
#include "source/archives.h"
#include "source/files.h"
#include "source/foreign.h"
#include "source/found_files.h"
#include "source/partitions.h"
#include "sql/spark/addresses.h"
#include "sql/spark/zstd_frames.h"

#include <limits.h>
#include <unistd.h>

const char *kp_spark_path(const char *path, kp_arena *arena) {
    char folder[PATH_MAX] = "";
    if (kp_is_url(path)) {
        return path;
    }
    return path[0] == '/' || getcwd(folder, sizeof folder) != NULL
               ? kp_arena_printf(arena, "file:%s%s%s", folder, strlen(folder) > 1 ? "/" : "", path)
               : NULL;
}

const char *kp_spark_decode(kp_text encoded, kp_arena *arena) {
    return kp_percent_decode(encoded, arena).data;
}

const char *kp_spark_decoded(kp_spark_sql *sql, const char *encoded) {
    return kp_sparkf(sql,
                     "url_decode(replace(regexp_replace(%s, r'%%(?!\\p{XDigit}{2})', '%%25'), '+', "
                     "'%%2B'))",
                     encoded);
}

const char *kp_spark_file_name(kp_source *source, const char *uri) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    return kp_sparkf(sql, "regexp_replace(%s, r'^file:(?://)?+(?:%s)?', '')",
                     kp_spark_decoded(sql, uri),
                     kp_spark_pattern(sql, kp_text_of(kp_spark_of(source)->base)));
}

static kp_status list_here(kp_source *source, kp_spark_files *files, const kp_input_format **format,
                           kp_error *error) {
    KP_TRY(kp_files_list(source, format, error));
    files->count = source->file_count;
    files->names = (const char **)source->files;
    source->file_rows = KP_NEW(&source->arena, uint64_t, KP_CACHED + 1);
    KP_TRY_ALLOC(source->file_rows, error);
    if (files->names[0][0] != '/') {
        const char *here = kp_spark_path("", &source->arena);
        KP_TRY_ALLOC(here, error);
        kp_spark_of(source)->base = here + strlen("file:");
    }
    return KP_OK;
}

/* A file: address is the same file as its path. */
static kp_status leave_out_batch(kp_source *source, kp_spark_files *files, kp_error *error) {
    kp_spark_table *table = kp_spark_of(source);
    const char **addresses = KP_NEW(&source->arena, const char *, files->count);
    KP_TRY_ALLOC(addresses, error);
    for (size_t index = 0; index < files->count; index++) {
        const char *name = files->names[index];
        addresses[index] = strncmp(name, "file:/", 6) == 0 ? name + strlen("file:") : name;
    }
    table->listed = (kp_source){.container = source->container,
                                .setup = source->setup,
                                .files = addresses,
                                .addresses = addresses,
                                .file_count = files->count};
    const bool *is_in_batch = NULL;
    KP_TRY(kp_files_in_batch(&table->listed, &is_in_batch, error));
    size_t kept = 0;
    for (size_t index = 0; index < files->count; index++) {
        files->names[kept] = files->names[index];
        kept += is_in_batch == NULL || !is_in_batch[index];
    }
    files->count = kept;
    return KP_OK;
}

const char *kp_spark_glob_of(kp_spark_sql *sql, const char *path) {
    const char *pattern = kp_literal_pattern(path, &sql->arena);
    sql->failed |= pattern == NULL;
    return pattern != NULL ? pattern : "";
}

kp_status kp_spark_list_files(kp_source *source, kp_spark_files *files,
                              const kp_input_format **format, kp_error *error) {
    const kp_container *container = source->container;
    bool has_address = false;
    for (size_t index = 0; index < container->path_count; index++) {
        if (strcmp(container->paths[index], "-") == 0) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "Spark can't read standard input; save it where the cluster can read "
                           "it, or use the local engine");
        }
        has_address |= kp_is_url(container->paths[index]);
    }
    *files = (kp_spark_files){0};
    kp_spark_of(source)->base = "";
    KP_TRY((has_address ? kp_spark_list_addresses : list_here)(source, files, format, error));
    KP_TRY(leave_out_batch(source, files, error));
    kp_spark_of(source)->file_names = files->names;
    kp_spark_of(source)->file_count = files->count;
    files->paths = KP_NEW(&source->arena, const char *, files->count);
    KP_TRY_ALLOC(files->paths, error);
    for (size_t index = 0; index < files->count; index++) {
        const char *name = files->names[index];
        if (kp_text_valid_prefix(kp_text_of(name)) < strlen(name)) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "Spark can't read %s, whose name is not UTF-8; rename it", name);
        }
        if (kp_is_named_zip(name) || kp_archive_holding(source, name) != NULL) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "Spark can't read %s, since it opens no zip archive; unpack it, or use "
                           "the local engine",
                           name);
        }
        KP_TRY(kp_refuse_foreign_file(name, NULL, error));
        /* It takes xz for text, and doesn't notice a bzip2 file that is cut after a block. */
        if (kp_ends_with(name, ".xz") || kp_ends_with(name, ".bz2")) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "Spark can't be trusted to unpack %s; pack it with gzip, or use the "
                           "local engine",
                           name);
        }
        KP_TRY(kp_spark_verify_zstd_frames(name, has_address, error));
        files->paths[index] = has_address ? name : kp_spark_path(name, &source->arena);
        KP_TRY_ALLOC(files->paths[index], error);
    }
    return KP_OK;
}

kp_status kp_spark_read_files(kp_source *source, kp_spark_files files, const char *format,
                              json_t *options, const char *fact, kp_spark_view *view,
                              kp_error *error) {
    json_t *paths = json_array();
    bool is_made = json_object_set_new(options, "recursiveFileLookup", json_string("true")) == 0;
    for (size_t index = 0; index < files.count; index++) {
        is_made &=
            json_array_append_new(paths, json_string(kp_spark_glob_of(kp_spark_sql_of(source),
                                                                      files.paths[index]))) == 0;
    }
    kp_spark_sql_of(source)->failed |= !is_made;
    const json_t *answer = NULL;
    KP_TRY(
        kp_spark_request(source,
                         json_pack("{ss ss so so s[ss]}", "op", "read", "format", format, "paths",
                                   paths, "options", options, "facts", "file_path", fact),
                         &answer, error));
    const size_t seen = (size_t)json_integer_value(json_object_get(answer, "file_count"));
    if (seen != files.count) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "Spark would read %zu of the %zu files of %s, since it passes over names "
                       "that start with _ or a dot, and repeats; rename those, or leave them out",
                       seen, files.count, source->container->name);
    }
    return kp_spark_take_view(source, answer, view, error);
}
