#include "source/files.h"

#include "duckdb/url_failure.h"
#include "io/braces.h"
#include "model/address.h"
#include "model/location.h"
#include "model/paths.h"
#include "source/left_out.h"
#include "source/objects/access.h"
#include "source/objects/listing.h"
#include "source/spark_stream_log.h"
#include "source/table_formats.h"

#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct listing {
    kp_source *source;
    kp_paths files;
    kp_paths left_out;       /* for their names */
    size_t matched;          /* all the files found so far, the excluded too */
    size_t base_size;        /* of the folder that the user spelt out, in the path being listed */
    const kp_paths *objects; /* what stands for the disk while an S3 path is listed; or NULL */
    const char *vetted;      /* the last object that was named by itself, and is in no table */
    kp_error *error;
} listing;

static kp_status add_file(listing *list, const char *path, bool is_left_out) {
    kp_paths *paths = is_left_out ? &list->left_out : &list->files;
    list->matched += !is_left_out;
    KP_TRY_ALLOC(kp_is_excluded(list->source->container, path, list->base_size) ||
                     KP_PUSH(*paths, path),
                 list->error);
    return KP_OK;
}

static kp_status add_named_file(listing *list, const char *path) {
    list->base_size = (size_t)(kp_base_name(path) - path);
    return add_file(list, path, false);
}

static bool may_be_data(const char *name, bool is_folder) {
    return kp_is_visible(name, is_folder) ||
           (name[0] == '_' && !(is_folder && kp_is_scratch_folder(kp_text_of(name))));
}

static bool has_folder(const char *path, bool (*is_such)(kp_text name)) {
    for (const char *slash; (slash = strchr(path, '/')) != NULL; path = slash + 1) {
        if (is_such((kp_text){path, (size_t)(slash - path)})) {
            return true;
        }
    }
    return false;
}

static bool is_hidden_folder(kp_text name) {
    return name.data[0] == '_' && memchr(name.data, '=', name.size) == NULL;
}

/* `pattern` is NULL for the files whose names tell their format. */
static kp_status add_found(listing *list, const char *path, const char *below,
                           const char *pattern) {
    const bool has_format = kp_format_by_name(path) != NULL;
    if (pattern != NULL && !kp_path_end_matches(pattern, below)) {
        return KP_OK;
    }
    if (has_folder(below, is_hidden_folder) || !kp_is_visible(kp_base_name(path), false)) {
        return add_file(list, path, true);
    }
    return add_file(list, path,
                    pattern == NULL && !has_format && list->source->container->format == NULL);
}

/* The first `shown_size` bytes of the folder's path may hide nothing. */
static kp_status add_below(listing *list, const char *folder, size_t shown_size,
                           const char *pattern) {
    kp_paths found = {0};
    kp_status status = KP_OK;
    if (list->objects == NULL) {
        status = kp_folder_list(folder, may_be_data, list->source->setup.roots,
                                &list->source->arena, &found, list->error);
    } else if (!kp_objects_below(list->objects, folder, may_be_data, &found)) {
        status = KP_FAIL_MEMORY(list->error);
    }
    for (size_t index = 0; status == KP_OK && index < found.count; index++) {
        status = add_found(list, found.items[index], found.items[index] + shown_size, pattern);
    }
    free((void *)found.items);
    return status;
}

static kp_status add_folder(listing *list, const char *folder) {
    const size_t before = list->matched;
    list->base_size = strlen(folder) - kp_ends_with(folder, "/");
    KP_TRY(add_below(list, folder, list->base_size, NULL));
    return list->matched > before
               ? KP_OK
               : KP_FAIL(list->error, KP_ERROR_USAGE,
                         "the folder %s has no %s files; if their names don't tell, give "
                         "--input-format",
                         folder, kp_any_of_formats(kp_file_format_titles()).text);
}

/* A match that is a folder ends in a slash. `rest` is what follows the pattern's `**`, or NULL. */
static kp_status add_match(listing *list, const char *match, const char *rest) {
    if (has_folder(match + KP_MIN(list->base_size, strlen(match)), kp_is_scratch_folder)) {
        return KP_OK;
    }
    kp_text plain = kp_text_of(match);
    while (plain.size > 1 && plain.data[plain.size - 1] == '/') {
        plain.size--;
    }
    const char *path = kp_arena_text(&list->source->arena, plain);
    KP_TRY_ALLOC(path, list->error);
    const char *name = kp_base_name(path);
    if (rest != NULL) {
        return add_below(list, path, plain.size, rest);
    }
    const bool is_spelt_out = list->base_size >= plain.size;
    if (match[plain.size] == '/') {
        return is_spelt_out || name[0] != '.'
                   ? add_below(list, path, is_spelt_out ? plain.size : (size_t)(name - path), NULL)
                   : KP_OK;
    }
    return kp_is_visible(name, false) || kp_format_by_name(name) != NULL
               ? add_file(list, path, false)
               : KP_OK;
}

static kp_status add_matches(listing *list, const char *const *matches, size_t count,
                             const char *rest) {
    for (size_t index = 0; index < count; index++) {
        KP_TRY(add_match(list, matches[index], rest));
    }
    return KP_OK;
}

static kp_status add_object_matches(listing *list, const char *start, const char *rest) {
    kp_arena arena = {0};
    kp_paths matches = {0};
    const kp_status status = kp_objects_match(list->objects, start, &arena, &matches)
                                 ? add_matches(list, matches.items, matches.count, rest)
                                 : KP_FAIL_MEMORY(list->error);
    free((void *)matches.items);
    kp_arena_free(&arena);
    return status;
}

/* glob() knows no `**`, so it gets the folders before that, and the rest is matched below them. */
static kp_status add_alternative(listing *list, const char *pattern) {
    const size_t plain_size = strcspn(pattern, "*?[");
    const char *slash = memrchr(pattern, '/', plain_size);
    list->base_size = slash != NULL ? (size_t)(slash - pattern) : 0;
    const char *stars = strstr(pattern, "**");
    const char *rest = NULL;
    const char *start = pattern;
    if (stars != NULL && (stars == pattern || stars[-1] == '/')) {
        rest = stars[2] == '/' ? stars + 3 : stars + 1;
        start = stars == pattern ? "./"
                                 : kp_arena_text(&list->source->arena,
                                                 (kp_text){pattern, (size_t)(stars - pattern)});
        KP_TRY_ALLOC(start, list->error);
    }
    if (strstr(rest != NULL ? rest : pattern, "**") != NULL) {
        return KP_FAIL(list->error, KP_ERROR_USAGE,
                       "the pattern %s may have only one `**`, right after a slash or at its start",
                       pattern);
    }
    if (list->objects != NULL) {
        return add_object_matches(list, start, rest);
    }
    glob_t matches = {0};
    const int outcome = glob(start, GLOB_ERR | GLOB_MARK, NULL, &matches);
    const kp_status status =
        outcome == 0 || outcome == GLOB_NOMATCH
            ? add_matches(list, (const char *const *)matches.gl_pathv, matches.gl_pathc, rest)
            : KP_FAIL_ERRNO(list->error, "can't list the files for %s", pattern);
    globfree(&matches);
    return status;
}

static kp_status add_alternatives(listing *list, const char *pattern, kp_paths *alternatives) {
    KP_TRY(kp_braces_expand(pattern, &list->source->arena, alternatives, list->error));
    for (size_t index = 0; index < alternatives->count; index++) {
        const size_t before = list->matched;
        KP_TRY(add_alternative(list, alternatives->items[index]));
        if (list->matched == before) {
            return KP_FAIL(list->error, KP_ERROR_USAGE, "no %s matches %s; %s",
                           list->objects != NULL ? "object" : "file", alternatives->items[index],
                           alternatives->count > 1 ? "restore it, or take it out of the braces"
                           : list->objects != NULL ? "check the bucket and the key"
                                                   : "check the pattern and the working directory");
        }
    }
    return KP_OK;
}

static kp_status add_pattern(listing *list, const char *pattern) {
    kp_paths alternatives = {0};
    const kp_status status = add_alternatives(list, pattern, &alternatives);
    free((void *)alternatives.items);
    return status;
}

static kp_status add_object(listing *list, const char *address) {
    KP_TRY(add_named_file(list, address));
    const size_t folder_size = (size_t)(strrchr(address, '/') - address) + 1;
    if (list->source->container->path_count == 1 ||
        (list->vetted != NULL && strncmp(list->vetted, address, folder_size) == 0)) {
        return KP_OK;
    }
    list->vetted = address;
    return kp_refuse_tables_above(list->source, address, list->error);
}

/* `start` is what was listed. */
static kp_status add_listed(listing *list, const char *address, const char *start, bool exists) {
    const size_t before = list->files.count;
    const bool is_folder = kp_objects_have(list->objects, address, true);
    if (!is_folder && (exists || kp_objects_have(list->objects, address, false))) {
        return add_object(list, address);
    }
    KP_TRY(is_folder ? add_folder(list, address) : add_pattern(list, address));
    KP_TRY(kp_refuse_listed_tables(list->objects, list->files.items + before,
                                   list->files.count - before, list->error));
    return kp_refuse_tables_above(list->source, start, list->error);
}

static kp_status add_s3_path(listing *list, const char *address) {
    kp_source *source = list->source;
    const bool is_plain = strpbrk(address, "*?[{") == NULL && !kp_ends_with(address, "/");
    kp_object_stamp stamp = {0};
    kp_status status = is_plain ? kp_object_stamp_of(source, address, &stamp, list->error) : KP_OK;
    if (status != KP_OK && !kp_server_answered(list->error, 404)) {
        kp_error_prefix(list->error, "can't read %s: ", address);
        return status;
    }
    /* An empty object may only mark a folder. */
    if (stamp.size > 0) {
        return add_object(list, address);
    }
    const bool exists = is_plain && status == KP_OK;
    const char *start = is_plain ? kp_arena_printf(&source->arena, "%s/", address) : address;
    KP_TRY_ALLOC(start, list->error);
    kp_paths objects = {0};
    list->objects = &objects;
    status = kp_objects_list(source, start, &objects, list->error);
    status = status == KP_OK ? add_listed(list, address, start, exists) : status;
    list->objects = NULL;
    free((void *)objects.items);
    return status;
}

static kp_status add_url(listing *list, const char *url) {
    const char *address = NULL;
    KP_TRY(kp_roots_admit(list->source->setup.roots, url, list->error));
    KP_TRY(kp_address_of(url, &list->source->arena, &address, list->error));
    KP_TRY(kp_objects_connect(list->source, address, list->error));
    if (kp_is_s3(address)) {
        return add_s3_path(list, address);
    }
    KP_TRY_ALLOC(KP_PUSH(list->files, address), list->error);
    return KP_OK;
}

static kp_status add_path(listing *list, const char *path) {
    const size_t before = list->files.count;
    struct stat facts = {0};
    const bool may_be_pattern = list->source->setup.roots == NULL && strpbrk(path, "*?[{") != NULL;
    KP_TRY(may_be_pattern ? KP_OK : kp_roots_admit(list->source->setup.roots, path, list->error));
    const bool exists = strcmp(path, "-") == 0 || stat(path, &facts) == 0;
    if (!exists && !may_be_pattern) {
        return KP_FAIL_ERRNO(list->error, "can't read %s", path);
    }
    if (exists && !S_ISDIR(facts.st_mode)) {
        return add_named_file(list, path);
    }
    KP_TRY(exists ? add_folder(list, path) : add_pattern(list, path));
    return kp_keep_committed(list->source, path, &list->files, before, list->error);
}

/* With its folder resolved, so that a.csv and ./a.csv are one. A link to a file is a file of its
 * own, as in stores that keep equal files once. NULL when out of memory. */
static const char *with_real_folder(const char *path, kp_arena *arena) {
    const char *name = kp_base_name(path);
    const char *folder = kp_arena_printf(arena, "%.*s.", (int)(name - path), path);
    char real[PATH_MAX];
    if (folder == NULL) {
        return NULL;
    }
    return kp_is_url(path) || strcmp(path, "-") == 0 || realpath(folder, real) == NULL
               ? path
               : kp_arena_printf(arena, "%s/%s", real, name);
}

typedef struct named_file {
    const char *real; /* first, for kp_string_order */
    const char *given;
} named_file;

/* Every row of a file that is read twice would be a duplicate. */
static kp_status refuse_repeats(const listing *list) {
    kp_arena *arena = &list->source->arena;
    const size_t count = list->files.count;
    const bool may_differ_in_spelling = list->source->container->path_count > 1;
    named_file *sorted = KP_NEW(arena, named_file, count);
    KP_TRY_ALLOC(sorted, list->error);
    for (size_t index = 0; index < count; index++) {
        const char *path = list->files.items[index];
        sorted[index] =
            (named_file){may_differ_in_spelling ? with_real_folder(path, arena) : path, path};
        KP_TRY_ALLOC(sorted[index].real, list->error);
    }
    qsort(sorted, count, sizeof *sorted, kp_string_order);
    for (size_t index = 1; index < count; index++) {
        if (strcmp(sorted[index - 1].real, sorted[index].real) == 0) {
            const char *name = kp_url_shown(sorted[index].given, arena);
            KP_TRY_ALLOC(name, list->error);
            return KP_FAIL(list->error, KP_ERROR_USAGE,
                           "%s is in the data twice; name each file once", name);
        }
    }
    return KP_OK;
}

static kp_status choose_format(const listing *list, const kp_input_format **format) {
    *format = list->source->container->format;
    if (*format != NULL) {
        return KP_OK;
    }
    for (size_t index = 0; index < list->files.count; index++) {
        const char *path = list->source->files[index];
        const kp_input_format *own = kp_format_by_name(path);
        struct stat facts;
        if (own == NULL && strcmp(path, "-") != 0 &&
            !kp_ends_with(path, kp_input_formats[0]->other_ending) &&
            (kp_is_url(path) || (stat(path, &facts) == 0 && S_ISREG(facts.st_mode)))) {
            return KP_FAIL(list->error, KP_ERROR_USAGE,
                           "the name of %s doesn't tell its format; give --input-format %s "
                           "(`format` in a check file)",
                           path, kp_any_of_formats(kp_format_names()).text);
        }
        own = own != NULL ? own : kp_input_formats[0];
        if (index > 0 && own != *format) {
            return KP_FAIL(list->error, KP_ERROR_USAGE,
                           "%s is %s but %s is %s, and one container has one format; choose with "
                           "a pattern or --exclude, or check them apart",
                           list->source->files[0], (*format)->title, path, own->title);
        }
        *format = own;
    }
    return KP_OK;
}

static kp_status publish(const listing *list) {
    kp_source *source = list->source;
    const size_t count = list->files.count;
    if (count == 0) {
        return KP_FAIL(list->error, KP_ERROR_USAGE,
                       "%s has no files that are not excluded, or that a stream has committed; "
                       "check the path and --exclude",
                       source->container->name);
    }
    if (count > KP_MAX_FILES) {
        return KP_FAIL(list->error, KP_ERROR_USAGE, "%s has %zu files; the limit is %d",
                       source->container->name, count, KP_MAX_FILES);
    }
    KP_TRY(refuse_repeats(list));
    for (size_t index = 0; index < count; index++) {
        KP_TRY(kp_roots_admit(source->setup.roots, list->files.items[index], list->error));
    }
    const char **files = KP_NEW(&source->arena, const char *, count);
    const char **addresses = KP_NEW(&source->arena, const char *, count);
    source->file_rows = KP_NEW(&source->arena, uint64_t, count);
    KP_TRY_ALLOC(files && addresses && source->file_rows, list->error);
    for (size_t index = 0; index < count; index++) {
        addresses[index] = list->files.items[index];
        files[index] = kp_url_shown(addresses[index], &source->arena);
        KP_TRY_ALLOC(files[index], list->error);
    }
    source->files = files;
    source->addresses = addresses;
    source->file_count = count;
    return kp_refuse_table_formats(source, list->error);
}

/* One that is also named by itself is read. */
static void forget_named(listing *list) {
    const kp_container *container = list->source->container;
    const kp_strings named = {(const char **)container->paths, container->path_count};
    size_t kept = 0;
    for (size_t index = 0; index < list->left_out.count; index++) {
        list->left_out.items[kept] = list->left_out.items[index];
        kept += !kp_strings_have(named, list->left_out.items[index]);
    }
    list->left_out.count = kept;
}

static kp_status list_files(listing *list, const kp_input_format **format) {
    kp_source *source = list->source;
    for (size_t index = 0; index < source->container->path_count; index++) {
        const char *path = source->container->paths[index];
        KP_TRY(kp_is_url(path) ? add_url(list, path) : add_path(list, path));
    }
    KP_TRY(publish(list));
    KP_TRY(choose_format(list, format));
    forget_named(list);
    KP_TRY(kp_left_out_weigh(source, *format, &list->left_out, list->error));
    if ((source->container->readings & KP_READING_LEFT_OUT) != 0) {
        for (size_t index = 0; index < list->left_out.count; index++) {
            KP_TRY_ALLOC(KP_PUSH(list->files, list->left_out.items[index]), list->error);
        }
        KP_TRY(publish(list));
    }
    return KP_OK;
}

kp_status kp_files_list(kp_source *source, const kp_input_format **format, kp_error *error) {
    listing list = {.source = source, .error = error};
    const kp_status status = list_files(&list, format);
    free((void *)list.files.items);
    free((void *)list.left_out.items);
    return status;
}

kp_status kp_doubt_missing_column(const kp_source *source, const char *column, const char *file,
                                  kp_error *error) {
    return kp_doubt_gap(source, &(kp_gap){column, column, file}, error);
}

kp_status kp_doubt_gap(const kp_source *source, const kp_gap *gap, kp_error *error) {
    if (source->container->allow_missing_columns) {
        return KP_OK;
    }
    KP_TRY_ALLOC(kp_notes_add(source->setup.warnings,
                              "the column '%s' is missing from %s, and is NULL there", gap->path,
                              gap->file),
                 error);
    return kp_doubts_add(source->setup.doubts, (kp_doubt){.field = gap->column}, error,
                         "%s has no column '%s', which is either NULL in all its rows or there "
                         "under another name; if it is NULL, give --allow-missing-columns",
                         gap->file, gap->path);
}

kp_status kp_place_fault(const kp_source *source, kp_row_id row, const kp_field *field,
                         kp_status status, kp_error *error) {
    if (status == KP_ERROR_DATA) {
        kp_error_prefix(error, "%s, row %" PRIu64 ", field '%s': ", source->files[kp_row_file(row)],
                        kp_row_in_file(row) + 1, field->name);
    }
    return status;
}
