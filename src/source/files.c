#include "source/files.h"

#include "base/folder.h"
#include "check/address.h"
#include "check/location.h"
#include "check/paths.h"
#include "source/duckdb/url_failure.h"
#include "source/objects/access.h"
#include "source/objects/listing.h"
#include "source/table_formats.h"

#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <sys/stat.h>

static const char *const format_names[] = {[KP_INPUT_CSV] = "CSV",
                                           [KP_INPUT_JSON] = "JSON",
                                           [KP_INPUT_PARQUET] = "Parquet",
                                           [KP_INPUT_RDF] = "RDF",
                                           [KP_INPUT_XLSX] = "a workbook"};

bool kp_is_visible(const char *name, bool is_folder) {
    const bool is_excel_lock =
        strncmp(name, "~$", 2) == 0 && kp_format_by_name(name) == KP_INPUT_XLSX;
    return name[0] != '.' && !is_excel_lock &&
           (name[0] != '_' || (is_folder && strchr(name, '=') != NULL));
}

typedef struct listing {
    kp_source *source;
    kp_paths files;
    const kp_paths *objects; /* what stands for the disk while an S3 path is listed; or NULL */
    const char *vetted;      /* the last object that was named by itself, and is in no table */
    kp_error *error;
} listing;

static bool may_be_data(const char *name, bool is_folder) {
    return kp_is_visible(name, is_folder) ||
           (!is_folder && name[0] == '_' && kp_format_by_name(name) != KP_INPUT_BY_NAME);
}

static kp_status list_visible(listing *list, const char *folder) {
    size_t kept = list->files.count;
    if (list->objects != NULL) {
        KP_TRY_ALLOC(kp_objects_below(list->objects, folder, may_be_data, &list->files),
                     list->error);
    } else {
        KP_TRY(kp_folder_list(folder, may_be_data, list->source->setup.roots, &list->source->arena,
                              &list->files, list->error));
    }
    for (size_t index = kept; index < list->files.count; index++) {
        const char *path = list->files.items[index];
        if (kp_is_visible(strrchr(path, '/') + 1, false)) {
            list->files.items[kept++] = path;
        } else {
            KP_TRY_ALLOC(kp_notes_add(list->source->setup.warnings,
                                      "left out %s, whose name starts with _ as a writer's marker "
                                      "does; name it too if it is data",
                                      path),
                         list->error);
        }
    }
    list->files.count = kept;
    return KP_OK;
}

static kp_status add_folder(listing *list, const char *folder) {
    kp_source *source = list->source;
    const size_t first = list->files.count;
    KP_TRY(list_visible(list, folder));
    if (source->container->format != KP_INPUT_BY_NAME) {
        return KP_OK;
    }
    size_t kept = first;
    const char *stranger = NULL;
    for (size_t index = first; index < list->files.count; index++) {
        const char *path = list->files.items[index];
        if (kp_format_by_name(path) != KP_INPUT_BY_NAME) {
            list->files.items[kept++] = path;
        } else if (stranger == NULL) {
            stranger = path;
        }
    }
    const size_t left_out = list->files.count - kept;
    list->files.count = kept;
    KP_TRY_ALLOC(left_out == 0 ||
                     kp_notes_add(source->setup.warnings,
                                  "%s: left out %zu %s whose name tells no format (%s%s); "
                                  "--input-format reads every file",
                                  folder, left_out, left_out == 1 ? "file" : "files", stranger,
                                  left_out == 1 ? "" : ", ..."),
                 list->error);
    return KP_OK;
}

/* Whether the path, after any number of its folders, matches the pattern. */
static bool tail_matches(const char *pattern, const char *path) {
    for (const char *tail = path; tail != NULL; tail = strchr(tail, '/')) {
        tail += *tail == '/';
        if (fnmatch(pattern, tail, FNM_PATHNAME) == 0) {
            return true;
        }
    }
    return false;
}

static kp_status add_matches_below(listing *list, const char *match, const char *pattern) {
    /* glob() gives a name of one letter a second slash. */
    const kp_text plain = {match, strlen(match) - kp_ends_with(match, "//")};
    const char *folder = kp_arena_text(&list->source->arena, plain);
    KP_TRY_ALLOC(folder, list->error);
    size_t kept = list->files.count;
    KP_TRY(list_visible(list, folder));
    for (size_t index = kept; index < list->files.count; index++) {
        if (tail_matches(pattern, list->files.items[index] + strlen(folder))) {
            list->files.items[kept++] = list->files.items[index];
        }
    }
    list->files.count = kept;
    return KP_OK;
}

static kp_status add_match(listing *list, const char *match) {
    const kp_text text = kp_text_of(match);
    const bool is_folder = text.data[text.size - 1] == '/';
    const char *path = kp_arena_text(&list->source->arena, (kp_text){match, text.size - is_folder});
    KP_TRY_ALLOC(path, list->error);
    const char *name = strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
    if (is_folder) {
        return kp_is_visible(name, true) ? add_folder(list, path) : KP_OK;
    }
    KP_TRY_ALLOC((!kp_is_visible(name, false) && kp_format_by_name(name) == KP_INPUT_BY_NAME) ||
                     KP_PUSH(list->files, path),
                 list->error);
    return KP_OK;
}

static kp_status add_matches(listing *list, const char *const *matches, size_t count,
                             const char *rest) {
    for (size_t index = 0; index < count; index++) {
        KP_TRY(rest != NULL ? add_matches_below(list, matches[index], rest)
                            : add_match(list, matches[index]));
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
static kp_status add_pattern(listing *list, const char *pattern) {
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
    const int outcome = glob(start, GLOB_ERR | GLOB_MARK | GLOB_BRACE, NULL, &matches);
    const kp_status status =
        outcome == 0 || outcome == GLOB_NOMATCH
            ? add_matches(list, (const char *const *)matches.gl_pathv, matches.gl_pathc, rest)
            : KP_FAIL_ERRNO(list->error, "can't list the files for %s", pattern);
    globfree(&matches);
    return status;
}

static kp_status refuse_folder(const listing *list, const char *folder) {
    return KP_FAIL(list->error, KP_ERROR_USAGE,
                   "the folder %s has no Parquet, CSV, JSON, .xlsx or RDF files; if their names "
                   "don't tell, give --input-format",
                   folder);
}

static kp_status add_object(listing *list, const char *address) {
    KP_TRY_ALLOC(KP_PUSH(list->files, address), list->error);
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
    if (list->files.count == before) {
        return is_folder ? refuse_folder(list, address)
                         : KP_FAIL(list->error, KP_ERROR_USAGE,
                                   "no object matches %s; check the bucket and the key", address);
    }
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
    if (strcmp(path, "-") != 0 && stat(path, &facts) != 0) {
        if (!may_be_pattern) {
            return KP_FAIL_ERRNO(list->error, "can't read %s", path);
        }
        KP_TRY(add_pattern(list, path));
    } else if (S_ISDIR(facts.st_mode)) {
        KP_TRY(add_folder(list, path));
    } else {
        KP_TRY_ALLOC(KP_PUSH(list->files, path), list->error);
    }
    if (list->files.count > before) {
        return KP_OK;
    }
    return S_ISDIR(facts.st_mode)
               ? refuse_folder(list, path)
               : KP_FAIL(list->error, KP_ERROR_USAGE,
                         "no file matches %s; check the pattern and the working directory", path);
}

/* With its folder resolved, so that a.csv and ./a.csv are one. A link to a file is a file of its
 * own, as in stores that keep equal files once. NULL when out of memory. */
static const char *with_real_folder(const char *path, kp_arena *arena) {
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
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
            const char *name = kp_address_shown(sorted[index].given, arena);
            KP_TRY_ALLOC(name, list->error);
            return KP_FAIL(list->error, KP_ERROR_USAGE,
                           "%s is in the data twice; name each file once", name);
        }
    }
    return KP_OK;
}

static kp_status choose_format(const listing *list, kp_input_format *format) {
    *format = list->source->container->format;
    if (*format != KP_INPUT_BY_NAME) {
        return KP_OK;
    }
    for (size_t index = 0; index < list->files.count; index++) {
        const char *path = list->source->files[index];
        kp_input_format own = kp_format_by_name(path);
        struct stat facts;
        if (own == KP_INPUT_BY_NAME && strcmp(path, "-") != 0 && !kp_ends_with(path, ".txt") &&
            (kp_is_url(path) || (stat(path, &facts) == 0 && S_ISREG(facts.st_mode)))) {
            return KP_FAIL(list->error, KP_ERROR_USAGE,
                           "the name of %s doesn't tell its format; give --input-format csv, "
                           "jsonl, json, parquet, xlsx or turtle (`format` in a check file)",
                           path);
        }
        own = own != KP_INPUT_BY_NAME ? own : KP_INPUT_CSV;
        if (index > 0 && own != *format) {
            return KP_FAIL(list->error, KP_ERROR_USAGE,
                           "%s is %s but %s is %s, and one container has one format; choose with "
                           "a pattern, or check them apart",
                           list->source->files[0], format_names[*format], path, format_names[own]);
        }
        *format = own;
    }
    return KP_OK;
}

/* DuckDB takes such a name for a pattern, and the backslash for a slash: it would read another
 * file. */
static kp_status refuse_misread_names(const listing *list) {
    for (size_t index = 0; index < list->files.count; index++) {
        const char *path = list->files.items[index];
        if (!kp_is_url(path) && strchr(path, '\\') != NULL && strpbrk(path, "*?[") != NULL) {
            return KP_FAIL(list->error, KP_ERROR_USAGE,
                           "the path %s has both a backslash and one of * ? [, so it can't be read "
                           "as Parquet; rename it",
                           path);
        }
    }
    return KP_OK;
}

static kp_status list_files(listing *list, kp_input_format *format) {
    kp_source *source = list->source;
    for (size_t index = 0; index < source->container->path_count; index++) {
        const char *path = source->container->paths[index];
        KP_TRY(kp_is_url(path) ? add_url(list, path) : add_path(list, path));
    }
    const size_t count = list->files.count;
    if (count == 0 || count > KP_MAX_FILES) {
        return KP_FAIL(list->error, KP_ERROR_USAGE, "%s has %zu files; it needs from 1 to %d",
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
        files[index] = kp_address_shown(addresses[index], &source->arena);
        KP_TRY_ALLOC(files[index], list->error);
    }
    source->files = files;
    source->addresses = addresses;
    source->file_count = count;
    KP_TRY(kp_refuse_table_formats(source, list->error));
    KP_TRY(choose_format(list, format));
    return *format == KP_INPUT_PARQUET ? refuse_misread_names(list) : KP_OK;
}

kp_status kp_files_list(kp_source *source, kp_input_format *format, kp_error *error) {
    listing list = {.source = source, .error = error};
    const kp_status status = list_files(&list, format);
    free((void *)list.files.items);
    return status;
}
