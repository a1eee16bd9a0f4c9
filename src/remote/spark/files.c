#include "remote/spark/files.h"

#include "check/location.h"
#include "check/paths.h"
#include "remote/spark/zstd_frames.h"
#include "source/files.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

#define MARKERS "/{_delta_log,.hoodie,metadata/*.metadata.json}"

typedef KP_VECTOR(const char *) names;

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
    kp_buffer out = {0};
    for (const char *at = encoded.data, *end = at + encoded.size; at < end; at++) {
        const bool escapes = *at == '%' && end - at > 2 && isxdigit((unsigned char)at[1]) &&
                             isxdigit((unsigned char)at[2]);
        kp_buffer_add_byte(&out,
                           (char)(escapes ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at));
        at += escapes ? 2 : 0;
    }
    return kp_arena_take(arena, &out);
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

static kp_status list_here(kp_source *source, kp_spark_files *files, kp_input_format *format,
                           kp_error *error) {
    KP_TRY(kp_files_list(source, format, error));
    files->count = source->file_count;
    files->names = (const char **)source->files;
    source->file_rows = KP_NEW(&source->arena, uint64_t, KP_EXCERPT + 1);
    KP_TRY_ALLOC(source->file_rows, error);
    if (files->names[0][0] != '/') {
        const char *here = kp_spark_path("", &source->arena);
        KP_TRY_ALLOC(here, error);
        kp_spark_of(source)->base = here + strlen("file:");
    }
    return KP_OK;
}

/* Each folder above the file, but for partitions and those above the file before it. */
static bool add_folders(const char *file, const char *before, kp_arena *arena, names *folders) {
    const char *authority = strstr(file, "://");
    const char *start = authority != NULL ? authority + 3 : strchr(file, '/') + 1;
    for (const char *slash; (slash = strchr(start, '/')) != NULL; start = slash + 1) {
        const size_t size = (size_t)(slash - file);
        if (slash > start && strncmp(file, before, size + 1) != 0 &&
            memchr(start, '=', (size_t)(slash - start)) == NULL) {
            const char *folder = kp_arena_text(arena, (kp_text){file, size});
            if (folder == NULL || !KP_PUSH(*folders, folder)) {
                return false;
            }
        }
    }
    return true;
}

/* A pattern for just this path, and then `rest`. */
static json_t *pattern_of(const char *path, const char *rest) {
    kp_buffer pattern = {0};
    for (const char *at = path; *at != '\0'; at++) {
        kp_buffer_printf(&pattern, "%s%c", strchr("*?[]{}\\", *at) != NULL ? "\\" : "", *at);
    }
    kp_buffer_add(&pattern, rest);
    json_t *made = json_string(kp_buffer_string(&pattern));
    kp_buffer_free(&pattern);
    return made;
}

static kp_status seek_markers(kp_source *source, names folders, kp_error *error) {
    json_t *patterns = json_array();
    bool is_made = true;
    for (size_t index = 0; index < folders.count; index++) {
        is_made &= json_array_append_new(patterns, pattern_of(folders.items[index], MARKERS)) == 0;
    }
    const json_t *answer = NULL;
    KP_TRY(kp_spark_request(source, json_pack("{ss so}", "op", "find_first", "patterns", patterns),
                            &answer, error));
    KP_TRY_ALLOC(is_made, error);
    const json_t *found = json_object_get(answer, "index");
    const size_t index = (size_t)json_integer_value(found);
    return found == NULL || index >= folders.count
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_DATA,
                         "%s is a Delta, Iceberg or Hudi table, whose files also hold replaced and "
                         "deleted rows; name it in Spark's catalog with --table",
                         folders.items[index]);
}

static kp_status refuse_table_formats(kp_source *source, kp_spark_files files, kp_error *error) {
    names folders = {0};
    bool is_listed = true;
    for (size_t index = 0; is_listed && index < files.count; index++) {
        is_listed = add_folders(files.names[index], index > 0 ? files.names[index - 1] : "",
                                &source->arena, &folders);
    }
    const kp_status status =
        is_listed ? seek_markers(source, folders, error) : KP_FAIL_MEMORY(error);
    free((void *)folders.items);
    return status;
}

static kp_status admit(kp_source *source, const char *name, kp_input_format *format, names *found,
                       kp_error *error) {
    const kp_input_format given = source->container->format;
    const kp_input_format own = given != KP_INPUT_BY_NAME ? given : kp_format_by_name(name);
    if (own == KP_INPUT_BY_NAME) {
        KP_TRY_ALLOC(kp_notes_add(source->setup.warnings,
                                  "left out %s, whose name tells no format; --input-format reads "
                                  "every file",
                                  name),
                     error);
        return KP_OK;
    }
    if (found->count > 0 && own != *format) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s and %s differ in format, and one container has one; choose with a "
                       "pattern, or check them apart",
                       found->items[0], name);
    }
    *format = own;
    KP_TRY_ALLOC(KP_PUSH(*found, name), error);
    return KP_OK;
}

static kp_status list_address(kp_source *source, const char *address, kp_input_format *format,
                              names *found, kp_error *error) {
    const json_t *answer = NULL;
    KP_TRY(kp_spark_request(
        source,
        json_pack("{ss ss}", "op", "list_files", "pattern", kp_spark_path(address, &source->arena)),
        &answer, error));
    const json_t *uris = json_object_get(answer, "files");
    const size_t before = found->count;
    for (size_t index = 0; index < json_array_size(uris); index++) {
        const json_t *uri = json_array_get(uris, index);
        const char *name = kp_spark_decode(
            (kp_text){json_string_value(uri), json_string_length(uri)}, &source->arena);
        KP_TRY_ALLOC(name, error);
        KP_TRY(admit(source, name, format, found, error));
    }
    if (found->count == before) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s has no Parquet, CSV or JSON files; if their names don't tell, give "
                       "--input-format",
                       address);
    }
    qsort((void *)(found->items + before), found->count - before, sizeof *found->items,
          kp_string_order);
    return KP_OK;
}

static kp_status list_there(kp_source *source, kp_spark_files *files, kp_input_format *format,
                            kp_error *error) {
    names found = {0};
    kp_status status = KP_OK;
    for (size_t index = 0; status == KP_OK && index < source->container->path_count; index++) {
        status = list_address(source, source->container->paths[index], format, &found, error);
    }
    files->names = KP_NEW(&source->arena, const char *, found.count);
    for (; files->names != NULL && files->count < found.count; files->count++) {
        files->names[files->count] = found.items[files->count];
    }
    free((void *)found.items);
    KP_TRY(status);
    KP_TRY_ALLOC(files->names, error);
    return refuse_table_formats(source, *files, error);
}

kp_status kp_spark_list_files(kp_source *source, kp_spark_files *files, kp_input_format *format,
                              kp_error *error) {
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
    KP_TRY((has_address ? list_there : list_here)(source, files, format, error));
    files->paths = KP_NEW(&source->arena, const char *, files->count);
    KP_TRY_ALLOC(files->paths, error);
    for (size_t index = 0; index < files->count; index++) {
        const char *name = files->names[index];
        if (kp_text_valid_prefix(kp_text_of(name)) < strlen(name)) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "Spark can't read %s, whose name is not UTF-8; rename it", name);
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
        is_made &= json_array_append_new(paths, pattern_of(files.paths[index], "")) == 0;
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
