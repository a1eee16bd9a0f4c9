#include "source/files.h"

#include "base/folder.h"
#include "check/paths.h"
#include "source/table_formats.h"

#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>

static const char *const format_names[] = {[KP_INPUT_CSV] = "CSV",
                                           [KP_INPUT_JSON] = "JSON",
                                           [KP_INPUT_PARQUET] = "Parquet",
                                           [KP_INPUT_RDF] = "RDF"};

/* Writers keep their markers, checksums and unfinished work under such names. */
static bool is_visible(const char *name, bool is_folder) {
    return name[0] != '.' && (name[0] != '_' || (is_folder && strchr(name, '=') != NULL));
}

typedef struct listing {
    kp_source *source;
    kp_paths files;
    kp_error *error;
} listing;

static bool may_be_data(const char *name, bool is_folder) {
    return is_visible(name, is_folder) ||
           (!is_folder && name[0] == '_' && kp_format_by_name(name) != KP_INPUT_BY_NAME);
}

static kp_status list_visible(listing *list, const char *folder) {
    size_t kept = list->files.count;
    KP_TRY(kp_folder_list(folder, may_be_data, &list->source->arena, &list->files, list->error));
    for (size_t index = kept; index < list->files.count; index++) {
        const char *path = list->files.items[index];
        if (is_visible(strrchr(path, '/') + 1, false)) {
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

static kp_status add_matches_below(listing *list, const char *folder, const char *pattern) {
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
        return is_visible(name, true) ? add_folder(list, path) : KP_OK;
    }
    KP_TRY_ALLOC((!is_visible(name, false) && kp_format_by_name(name) == KP_INPUT_BY_NAME) ||
                     KP_PUSH(list->files, path),
                 list->error);
    return KP_OK;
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
    glob_t matches = {0};
    const int outcome = glob(start, GLOB_ERR | GLOB_MARK | GLOB_BRACE, NULL, &matches);
    kp_status status = outcome == 0 || outcome == GLOB_NOMATCH
                           ? KP_OK
                           : KP_FAIL_ERRNO(list->error, "can't list the files for %s", pattern);
    for (size_t index = 0; status == KP_OK && index < matches.gl_pathc; index++) {
        status = rest != NULL ? add_matches_below(list, matches.gl_pathv[index], rest)
                              : add_match(list, matches.gl_pathv[index]);
    }
    globfree(&matches);
    return status;
}

static kp_status add_path(listing *list, const char *path) {
    const size_t before = list->files.count;
    struct stat facts = {0};
    if (strcmp(path, "-") != 0 && stat(path, &facts) != 0) {
        if (strpbrk(path, "*?[{") == NULL) {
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
    return KP_FAIL(
        list->error, KP_ERROR_USAGE,
        S_ISDIR(facts.st_mode)
            ? "the folder %s has no Parquet, CSV, JSON or RDF files; if their names don't "
              "tell, give --input-format"
            : "no file matches %s; check the pattern and the working directory",
        path);
}

/* Every row of a file that is read twice would be a duplicate. */
static kp_status refuse_repeats(const listing *list) {
    const size_t count = list->files.count;
    const char **sorted = KP_NEW(&list->source->arena, const char *, count);
    KP_TRY_ALLOC(sorted, list->error);
    memcpy((void *)sorted, (const void *)list->files.items, count * sizeof *sorted);
    qsort((void *)sorted, count, sizeof *sorted, kp_string_order);
    for (size_t index = 1; index < count; index++) {
        if (strcmp(sorted[index - 1], sorted[index]) == 0) {
            return KP_FAIL(list->error, KP_ERROR_USAGE,
                           "%s is in the data twice; name each file once", sorted[index]);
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
        const char *path = list->files.items[index];
        kp_input_format own = kp_format_by_name(path);
        struct stat facts;
        if (own == KP_INPUT_BY_NAME && strcmp(path, "-") != 0 && !kp_ends_with(path, ".txt") &&
            stat(path, &facts) == 0 && S_ISREG(facts.st_mode)) {
            return KP_FAIL(list->error, KP_ERROR_USAGE,
                           "the name of %s doesn't tell its format; give --input-format csv, "
                           "jsonl, json, parquet or turtle (`format` in a check file)",
                           path);
        }
        own = own != KP_INPUT_BY_NAME ? own : KP_INPUT_CSV;
        if (index > 0 && own != *format) {
            return KP_FAIL(list->error, KP_ERROR_USAGE,
                           "%s is %s but %s is %s, and one container has one format; choose with "
                           "a pattern, or check them apart",
                           list->files.items[0], format_names[*format], path, format_names[own]);
        }
        *format = own;
    }
    return KP_OK;
}

static kp_status list_files(listing *list, kp_input_format *format) {
    kp_source *source = list->source;
    for (size_t index = 0; index < source->container->path_count; index++) {
        KP_TRY(add_path(list, source->container->paths[index]));
    }
    const size_t count = list->files.count;
    if (count == 0 || count > KP_MAX_FILES) {
        return KP_FAIL(list->error, KP_ERROR_USAGE, "%s has %zu files; it needs from 1 to %d",
                       source->container->name, count, KP_MAX_FILES);
    }
    KP_TRY(refuse_repeats(list));
    const char **files = KP_NEW(&source->arena, const char *, count);
    source->file_rows = KP_NEW(&source->arena, uint64_t, count);
    KP_TRY_ALLOC(files && source->file_rows, list->error);
    memcpy((void *)files, (const void *)list->files.items, count * sizeof *files);
    source->files = files;
    source->file_count = count;
    KP_TRY(kp_refuse_table_formats(source, list->error));
    return choose_format(list, format);
}

kp_status kp_files_list(kp_source *source, kp_input_format *format, kp_error *error) {
    listing list = {.source = source, .error = error};
    const kp_status status = list_files(&list, format);
    free((void *)list.files.items);
    return status;
}
