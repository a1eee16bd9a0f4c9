#include "formats/delta/log.h"

#include "duckdb/database.h"
#include "model/address.h"
#include "model/location.h"
#include "model/paths.h"
#include "source/objects/listing.h"

#include <jansson.h>
#include <unistd.h>

enum { VERSION_DIGITS = 20, VECTOR_ID_SIZE = 20 };

static bool any_entry(const char *name, bool is_folder) {
    (void)name;
    (void)is_folder;
    return true;
}

static bool is_commit(const char *name, bool is_folder) {
    return !is_folder && strspn(name, "0123456789") == VERSION_DIGITS &&
           (strcmp(name + VERSION_DIGITS, ".json") == 0 ||
            (strncmp(name + VERSION_DIGITS, ".checkpoint.", strlen(".checkpoint.")) == 0 &&
             (kp_ends_with(name, ".parquet") || kp_ends_with(name, ".json"))));
}

static kp_status list_commits(kp_source *source, const char *log, kp_paths *commits,
                              kp_error *error) {
    if (!kp_is_s3(log)) {
        return access(log, F_OK) != 0 ? KP_OK
                                      : kp_folder_list(log, is_commit, source->setup.roots,
                                                       &source->arena, commits, error);
    }
    kp_paths objects = {0};
    kp_status status = kp_objects_list(source, log, &objects, error);
    if (status == KP_OK && !kp_objects_below(&objects, log, is_commit, commits)) {
        status = KP_FAIL_MEMORY(error);
    }
    free((void *)objects.items);
    return status;
}

static kp_status find_version(kp_source *source, const char *path, kp_delta_table *table,
                              kp_error *error) {
    kp_text plain = kp_text_of(path);
    while (plain.size > 1 && path[plain.size - 1] == '/') {
        plain.size--;
    }
    const char *folder = kp_arena_text(&source->arena, plain);
    const char *log = kp_arena_printf(&source->arena, "%.*s/_delta_log/", (int)plain.size, path);
    KP_TRY_ALLOC(folder != NULL && log != NULL, error);
    kp_paths commits = {0};
    kp_status status = list_commits(source, log, &commits, error);
    if (status == KP_OK && commits.count > 0) {
        const char *last = strrchr(commits.items[commits.count - 1], '/') + 1;
        const char **kept = KP_NEW(&source->arena, const char *, commits.count);
        for (size_t index = 0; kept != NULL && index < commits.count; index++) {
            kept[index] = commits.items[index];
        }
        *table = (kp_delta_table){
            folder, kp_number_in((kp_text){last, VERSION_DIGITS}), {kept, commits.count}};
        status = kept != NULL ? KP_OK : KP_FAIL_MEMORY(error);
    }
    free((void *)commits.items);
    return status;
}

kp_status kp_delta_find(kp_source *source, kp_delta_table *table, kp_error *error) {
    const kp_container *container = source->container;
    const bool is_asked = container->format == KP_INPUT_DELTA;
    *table = (kp_delta_table){0};
    if (is_asked && container->path_count != 1) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "a Delta table is checked alone; name only its folder");
    }
    if (!is_asked && (container->format != KP_INPUT_BY_NAME || container->path_count != 1)) {
        return KP_OK;
    }
    const char *path = container->paths[0];
    KP_TRY(kp_roots_admit(source->setup.roots, path, error));
    KP_TRY(kp_is_url(path) ? kp_address_of(path, &source->arena, &path, error) : KP_OK);
    /* Listing a bucket takes a right that reading one object doesn't. */
    const bool may_be_table =
        is_asked || (kp_format_by_name(path) == KP_INPUT_BY_NAME && strpbrk(path, "*?[{") == NULL);
    if (!kp_is_url(path) || (kp_is_s3(path) && may_be_table)) {
        KP_TRY(find_version(source, path, table, error));
    }
    if (!is_asked || table->folder != NULL) {
        return KP_OK;
    }
    path = kp_url_shown(path, &source->arena);
    KP_TRY_ALLOC(path, error);
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "%s is not a Delta table; name the folder, on disk or in s3://, whose "
                   "_delta_log holds the commits",
                   path);
}

/* Whether a URI reference stays below its base, even when it is decoded twice. */
static bool stays_below(kp_text path) {
    static const char *const escapes[] = {"..", "%2e", "%252e", "%2f.", "%252f."};
    const char *colon = memchr(path.data, ':', path.size);
    bool stays = path.size > 0 && path.data[0] != '/' && path.data[0] != ' ' &&
                 (colon == NULL || memchr(path.data, '=', (size_t)(colon - path.data)) != NULL);
    for (size_t at = 0; stays && at < path.size; at++) {
        stays = (unsigned char)path.data[at] >= ' ' && path.data[at] != '\\';
        for (size_t index = 0; stays && index < KP_COUNT(escapes); index++) {
            const size_t size = strlen(escapes[index]);
            stays = size > path.size - at || strncasecmp(path.data + at, escapes[index], size) != 0;
        }
    }
    return stays;
}

static kp_text text_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return (kp_text){json_string_value(value), json_string_length(value)};
}

static bool vector_stays_below(const json_t *vector) {
    const kp_text storage = text_at(vector, "storageType");
    const kp_text place = text_at(vector, "pathOrInlineDv");
    if (place.data == NULL || kp_text_equal(storage, kp_text_of("i"))) { /* inline */
        return true;
    }
    return kp_text_equal(storage, kp_text_of("u")) &&
           (place.size <= VECTOR_ID_SIZE ||
            stays_below((kp_text){place.data, place.size - VECTOR_ID_SIZE}));
}

/* Takes the action, which is NULL when it is not JSON. */
static kp_status admit_action(const char *file, json_t *action, kp_error *error) {
    if (action == NULL) {
        return KP_FAIL(error, KP_ERROR_DATA, "%s is not a whole Delta commit; restore it", file);
    }
    const json_t *add = json_object_get(action, "add");
    const kp_text data = text_at(add, "path");
    const kp_text sidecar = text_at(json_object_get(action, "sidecar"), "path");
    const bool stays = (data.data == NULL || stays_below(data)) &&
                       (sidecar.data == NULL || stays_below(sidecar)) &&
                       vector_stays_below(json_object_get(add, "deletionVector"));
    json_decref(action);
    return stays ? KP_OK
                 : KP_FAIL(error, KP_ERROR_USAGE,
                           "%s names a file outside its table, which may be outside the data "
                           "roots; copy the table whole, as a deep clone does",
                           file);
}

static kp_status admit_commit(const char *file, kp_error *error) {
    FILE *stream = fopen(file, "re");
    if (stream == NULL) {
        return KP_FAIL_ERRNO(error, "can't read %s", file);
    }
    kp_status status = KP_OK;
    const size_t flags = JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL;
    for (char next; status == KP_OK && fscanf(stream, " %c", &next) == 1;) {
        (void)ungetc(next, stream);
        status = admit_action(file, json_loadf(stream, flags, NULL), error);
    }
    if (status == KP_OK && ferror(stream)) {
        status = KP_FAIL_ERRNO(error, "can't read %s", file);
    }
    (void)fclose(stream);
    return status;
}

static kp_status admit_row(void *file, const kp_text *cells, kp_error *error) {
    return admit_action(file, json_loadb(cells[0].data, cells[0].size, 0, NULL), error);
}

static kp_status admit_checkpoint(kp_source *source, const char *file, kp_error *error) {
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "SELECT to_json(json_transform(to_json(kp_actions), '{"
                        "\"sidecar\": {\"path\": \"VARCHAR\"}, "
                        "\"add\": {\"path\": \"VARCHAR\", \"deletionVector\": \"JSON\"}}'"
                        "))::VARCHAR FROM read_parquet(");
    kp_sql_add_path(&sql, file, true);
    kp_buffer_add(&sql, ", hive_partitioning = false) AS kp_actions");
    const kp_status status =
        kp_database_query(source->database, kp_buffer_string(&sql), admit_row, (void *)file, error);
    kp_buffer_free(&sql);
    return status;
}

/* Of the log, the mirror gets only what is vetted. The rest are hints, which a reader can lack. */
static kp_status admit_file(kp_source *source, kp_delta_mirror *mirror, const char *file,
                            const char *place, kp_error *error) {
    KP_TRY_ALLOC(place, error);
    KP_TRY(kp_source_poll(source, error));
    if (strncasecmp(place + strlen(mirror->folder), "/_delta_log/", strlen("/_delta_log/")) != 0) {
        return kp_delta_mirror_link(source, mirror, file, place, error);
    }
    const bool is_json = kp_ends_with(file, ".json");
    if (kp_base_name(file)[0] == '.' || !(is_json || kp_ends_with(file, ".parquet"))) {
        return KP_OK;
    }
    KP_TRY(kp_delta_mirror_copy(source, file, place, error));
    return is_json ? admit_commit(place, error) : admit_checkpoint(source, place, error);
}

/* NULL when out of memory. */
static const char *mirrored(const kp_delta_table *table, const kp_delta_mirror *mirror,
                            const char *file, kp_arena *arena) {
    return kp_arena_printf(arena, "%s%s", mirror->folder, file + strlen(table->folder));
}

kp_status kp_delta_admit(kp_source *source, kp_delta_table *table, kp_delta_mirror *mirror,
                         kp_error *error) {
    if (source->setup.roots == NULL) {
        return KP_OK;
    }
    KP_TRY(kp_source_need_database(source, error));
    KP_TRY(kp_delta_mirror_make(source, mirror, error));
    kp_arena arena = {0};
    kp_paths files = {0};
    kp_status status =
        kp_folder_list(table->folder, any_entry, source->setup.roots, &arena, &files, error);
    for (size_t index = 0; status == KP_OK && index < files.count; index++) {
        const char *file = files.items[index];
        status = admit_file(source, mirror, file, mirrored(table, mirror, file, &arena), error);
    }
    free((void *)files.items);
    kp_arena_free(&arena);
    KP_TRY(status);
    for (size_t index = 0; index < table->commits.count; index++) {
        const char **commit = &table->commits.items[index];
        *commit = mirrored(table, mirror, *commit, &source->arena);
        KP_TRY_ALLOC(*commit, error);
    }
    table->folder = mirror->folder;
    return KP_OK;
}
