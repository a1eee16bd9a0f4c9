/* Folders on a disk are walked there. A part of a bucket and a zip archive are each a sorted list
 * of paths, which stands for the disk while `objects` is set. A zip archive is a folder wherever it
 * is met, and is opened only if it is not excluded. */
#include "source/files.h"

#include "base/text_index.h"
#include "io/braces.h"
#include "model/address.h"
#include "model/location.h"
#include "model/paths.h"
#include "source/archives.h"
#include "source/foreign.h"
#include "source/found_files.h"
#include "source/left_out.h"
#include "source/objects/listing.h"
#include "source/objects/object.h"
#include "source/spark_stream_log.h"
#include "source/table_formats.h"

#include <glob.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct listing {
    kp_source *source;
    kp_paths files;
    kp_paths left_out;       /* for their names */
    kp_paths web_archives;   /* their addresses */
    kp_text_index web_names; /* of those */
    size_t matched;          /* all the files found so far, the excluded too */
    size_t base_size;        /* of the folder that the user spelt out, in the path being listed */
    const kp_paths *objects; /* what stands for the disk in a bucket or an archive; or NULL */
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

static bool is_archive(const listing *list, const char *path) {
    return kp_is_named_zip(path) &&
           (list->objects != NULL ? kp_objects_have(list->objects, path, false)
                                  : !kp_is_folder(path));
}

/* Makes `objects` the archive's members, or NULL when it is excluded. The caller puts them back. */
static kp_status enter(listing *list, const char *path) {
    const size_t base_size = KP_MIN(list->base_size, (size_t)(kp_base_name(path) - path));
    const kp_archive *archive = NULL;
    if (kp_is_excluded(list->source->container, path, base_size)) {
        list->matched++;
    } else {
        KP_TRY(kp_archive_enter(list->source, path, &archive, list->error));
    }
    list->objects = archive != NULL ? &archive->members : NULL;
    return KP_OK;
}

static kp_status add_below(listing *list, const char *folder, size_t shown_size,
                           const char *pattern);

/* `pattern` is NULL for the files whose names tell their format. */
static kp_status add_found(listing *list, const char *path, const char *below,
                           const char *pattern) {
    if (kp_is_named_zip(path)) {
        const bool is_matched = pattern == NULL || kp_path_end_matches(pattern, below);
        return add_below(list, path, (size_t)(below - path), is_matched ? NULL : pattern);
    }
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
    const kp_paths *outer = list->objects;
    const bool is_zip = is_archive(list, folder);
    kp_status status = is_zip ? enter(list, folder) : KP_OK;
    if (is_zip && (status != KP_OK || list->objects == NULL)) {
        /* It has nothing to list. */
    } else if (list->objects == NULL) {
        status = kp_folder_list(folder, may_be_data, list->source->setup.roots,
                                &list->source->arena, &found, list->error);
    } else if (!kp_objects_below(list->objects, folder, may_be_data, &found)) {
        status = KP_FAIL_MEMORY(list->error);
    }
    for (size_t index = 0; status == KP_OK && index < found.count; index++) {
        status = add_found(list, found.items[index], found.items[index] + shown_size, pattern);
    }
    list->objects = outer;
    free((void *)found.items);
    return status;
}

static kp_status add_folder(listing *list, const char *folder) {
    const size_t before = list->matched;
    const size_t left_out_before = list->left_out.count;
    list->base_size = strlen(folder) - kp_ends_with(folder, "/");
    KP_TRY(add_below(list, folder, list->base_size, NULL));
    if (list->matched > before) {
        return KP_OK;
    }
    for (size_t index = left_out_before; index < list->left_out.count; index++) {
        KP_TRY(kp_refuse_foreign_file(list->left_out.items[index], list->source->setup.roots,
                                      list->error));
    }
    return KP_FAIL(list->error, KP_ERROR_USAGE,
                   "the %s %s has no %s files; if their names don't tell, give "
                   "--input-format",
                   kp_is_named_zip(folder) ? "archive" : "folder", folder,
                   kp_any_of_formats(kp_file_format_titles()).text);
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
    if (match[plain.size] == '/' || kp_is_named_zip(path)) {
        return is_spelt_out || name[0] != '.'
                   ? add_below(list, path, is_spelt_out ? plain.size : (size_t)(name - path), NULL)
                   : KP_OK;
    }
    return kp_is_visible(name, false) || kp_format_by_name(name) != NULL
               ? add_file(list, path, false)
               : KP_OK;
}

/* As glob() with GLOB_MARK. */
static kp_status find_matches(const listing *list, const char *pattern, kp_arena *arena,
                              kp_paths *matches) {
    if (list->objects != NULL) {
        KP_TRY_ALLOC(kp_objects_match(list->objects, pattern, arena, matches), list->error);
        KP_SORT(*matches, kp_string_order);
        return KP_OK;
    }
    glob_t found = {0};
    const int outcome = glob(pattern, GLOB_ERR | GLOB_MARK, NULL, &found);
    kp_status status = outcome == 0 || outcome == GLOB_NOMATCH
                           ? KP_OK
                           : KP_FAIL_ERRNO(list->error, "can't list the files for %s", pattern);
    for (size_t index = 0; status == KP_OK && index < found.gl_pathc; index++) {
        /* For a name with no wildcard, glob() overlooks that a slash asks for a folder. */
        if (kp_ends_with(pattern, "/") && !kp_is_folder(found.gl_pathv[index])) {
            continue;
        }
        const char *match = kp_arena_string(arena, found.gl_pathv[index]);
        status = match != NULL && KP_PUSH(*matches, match) ? KP_OK : KP_FAIL_MEMORY(list->error);
    }
    globfree(&found);
    return status;
}

static kp_status add_matches(listing *list, const char *start, const char *rest);

/* `inside` is what the pattern has after the part that matched the archive. */
static kp_status add_matches_within(listing *list, const char *path, const char *inside,
                                    const char *rest, kp_arena *arena) {
    if (has_folder(path + KP_MIN(list->base_size, strlen(path)), kp_is_scratch_folder)) {
        return KP_OK;
    }
    const char *literal = kp_literal_pattern(path, arena);
    const char *start = literal != NULL ? kp_arena_printf(arena, "%s%s", literal, inside) : NULL;
    KP_TRY_ALLOC(start, list->error);
    const kp_paths *outer = list->objects;
    kp_status status = enter(list, path);
    status = status == KP_OK && list->objects != NULL ? add_matches(list, start, rest) : status;
    list->objects = outer;
    return status;
}

/* Adds what the first `size` bytes of the pattern lead to: its matches if that is all of it, and
 * else those within the archives that it matches. */
static kp_status add_matches_to(listing *list, const char *start, size_t size, const char *rest) {
    kp_arena arena = {0};
    kp_paths matches = {0};
    const char *part = kp_arena_text(&arena, (kp_text){start, size});
    kp_status status =
        part != NULL ? find_matches(list, part, &arena, &matches) : KP_FAIL_MEMORY(list->error);
    for (size_t index = 0; status == KP_OK && index < matches.count; index++) {
        const char *match = matches.items[index];
        status = start[size] == '\0' ? add_match(list, match, rest)
                 : kp_is_named_zip(match)
                     ? add_matches_within(list, match, start + size, rest, &arena)
                     : KP_OK;
    }
    free((void *)matches.items);
    kp_arena_free(&arena);
    return status;
}

static kp_status add_matches(listing *list, const char *start, const char *rest) {
    const size_t first = list->files.count;
    KP_TRY(add_matches_to(list, start, strlen(start), rest));
    const size_t outside = list->files.count;
    for (const char *at = start, *slash; (slash = strchr(at, '/')) != NULL; at = slash + 1) {
        const size_t size = (size_t)(slash - at);
        if (size > 0 && (strcspn(at, "*?[") < size || kp_next_zip_name(at, 0) == size)) {
            KP_TRY(add_matches_to(list, start, (size_t)(slash - start), rest));
        }
    }
    if (list->files.count > outside) {
        qsort((void *)(list->files.items + first), list->files.count - first,
              sizeof *list->files.items, kp_walk_order);
    }
    return KP_OK;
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
    return add_matches(list, start, rest);
}

static kp_status add_alternatives(listing *list, const char *pattern, kp_paths *alternatives) {
    KP_TRY(kp_braces_expand(pattern, &list->source->arena, alternatives, list->error));
    for (size_t index = 0; index < alternatives->count; index++) {
        const size_t before = list->matched;
        KP_TRY(add_alternative(list, alternatives->items[index]));
        if (list->matched == before) {
            return KP_FAIL(list->error, KP_ERROR_USAGE, "no %s matches %s; %s",
                           kp_is_s3(pattern) ? "object" : "file", alternatives->items[index],
                           alternatives->count > 1 ? "restore it, or take it out of the braces"
                           : kp_is_s3(pattern)     ? "check the bucket and the key"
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

/* For a path that is the archive's, or leads into it. */
static kp_status add_archived(listing *list, const kp_archive *archive, const char *path) {
    list->objects = &archive->members;
    for (size_t size = strlen(archive->path); (size = kp_next_zip_name(path, size)) > 0;) {
        const char *inner = kp_arena_text(&list->source->arena, (kp_text){path, size});
        KP_TRY_ALLOC(inner, list->error);
        if (is_archive(list, inner)) {
            KP_TRY(kp_archive_enter(list->source, inner, &archive, list->error));
            return add_archived(list, archive, path);
        }
    }
    const char *inside = path + strlen(archive->path);
    if (inside[strspn(inside, "/")] == '\0' || kp_objects_have(list->objects, path, true)) {
        return add_folder(list, path);
    }
    if (kp_objects_have(list->objects, path, false)) {
        return add_named_file(list, path);
    }
    if (list->source->setup.roots == NULL && strpbrk(inside, "*?[{") != NULL) {
        const char *literal = kp_literal_pattern(archive->path, &list->source->arena);
        const char *pattern =
            literal != NULL ? kp_arena_printf(&list->source->arena, "%s%s", literal, inside) : NULL;
        KP_TRY_ALLOC(pattern, list->error);
        return add_pattern(list, pattern);
    }
    return KP_FAIL(list->error, KP_ERROR_USAGE, "%s holds no %s; `unzip -l` shows what it has",
                   archive->path, inside + 1);
}

/* `inside` is empty, or starts with a slash. */
static kp_status add_archive(listing *list, const char *address, const char *inside) {
    KP_TRY_ALLOC(address, list->error);
    if (kp_is_excluded(list->source->container, address,
                       (size_t)(kp_base_name(address) - address))) {
        return KP_OK;
    }
    const kp_archive *archive = NULL;
    KP_TRY(kp_archive_enter(list->source, address, &archive, list->error));
    const char *path = kp_arena_printf(&list->source->arena, "%s%s", archive->path, inside);
    KP_TRY_ALLOC(path, list->error);
    return add_archived(list, archive, path);
}

static kp_status add_object(listing *list, const char *address) {
    if (kp_is_named_zip(address)) {
        return add_archive(list, address, "");
    }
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
    KP_TRY(kp_refuse_tables_above(list->source, start, list->error));
    return kp_keep_committed(list->source, start, list->objects, &list->files, before, list->error);
}

static kp_status add_s3_path(listing *list, const char *address) {
    kp_source *source = list->source;
    const bool is_plain = strpbrk(address, "*?[{") == NULL && !kp_ends_with(address, "/");
    uint64_t object_size = 0;
    kp_status status =
        is_plain ? kp_object_size_of(source, address, &object_size, list->error) : KP_OK;
    if (status != KP_OK && !kp_server_answered(source, 404)) {
        return status;
    }
    /* An empty object may only mark a folder. */
    if (object_size > 0) {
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

/* A prefix in a bucket may be named like an archive. */
static kp_status add_s3_address(listing *list, const char *address) {
    const size_t plain_size = strcspn(address, "*?[{");
    size_t size = (size_t)(strchrnul(address + strlen("s3://"), '/') - address);
    while ((size = kp_next_zip_name(address, size)) > 0 && size < plain_size) {
        const char *archive = kp_arena_text(&list->source->arena, (kp_text){address, size});
        KP_TRY_ALLOC(archive, list->error);
        uint64_t object_size = 0;
        if (kp_object_size_of(list->source, archive, &object_size, list->error) == KP_OK &&
            object_size > 0) {
            return add_archive(list, archive, address + size);
        }
    }
    return add_s3_path(list, address);
}

/* An archive is known by its name, which has no login and no query. So one would be read for
 * another that differs only in those. */
static kp_status add_web_archive(listing *list, const char *address, const char *inside) {
    kp_arena *arena = &list->source->arena;
    const char *name = address != NULL ? kp_url_shown(address, arena) : NULL;
    KP_TRY_ALLOC(name, list->error);
    const size_t place = kp_text_index_find(&list->web_names, kp_text_of(name));
    if (place != KP_NOT_INDEXED && strcmp(list->web_archives.items[place], address) != 0) {
        return KP_FAIL(list->error, KP_ERROR_USAGE,
                       "%s is named with two logins or queries; if they are two archives, download "
                       "them first",
                       name);
    }
    KP_TRY_ALLOC(place != KP_NOT_INDEXED || (kp_text_index_add(&list->web_names, kp_text_of(name),
                                                               list->web_archives.count) &&
                                             KP_PUSH(list->web_archives, address)),
                 list->error);
    return add_archive(list, address, inside);
}

/* Some servers look into their archives themselves. */
static kp_status add_web_address(listing *list, const char *address) {
    kp_arena *arena = &list->source->arena;
    const char *query = address + strcspn(address, "?#");
    const char *path = kp_arena_text(arena, (kp_text){address, (size_t)(query - address)});
    KP_TRY_ALLOC(path, list->error);
    const char *host = strstr(path, "://") + strlen("://");
    const size_t size = kp_next_zip_name(path, (size_t)(strchrnul(host, '/') - path));
    if (size == 0 ||
        (path[size] != '\0' && !kp_is_named_zip(path) &&
         kp_object_size_of(list->source, address, &(uint64_t){0}, list->error) == KP_OK)) {
        KP_TRY_ALLOC(KP_PUSH(list->files, address), list->error);
        return KP_OK;
    }
    return add_web_archive(list, kp_arena_printf(arena, "%.*s%s", (int)size, path, query),
                           path + size);
}

static kp_status add_url(listing *list, const char *url) {
    const char *address = NULL;
    KP_TRY(kp_roots_admit(list->source->setup.roots, url, list->error));
    KP_TRY(kp_address_of(url, &list->source->arena, &address, list->error));
    KP_TRY(kp_objects_connect(list->source, address, list->error));
    return (kp_is_s3(address) ? add_s3_address : add_web_address)(list, address);
}

/* Of several pipes, none is looked into: their writer may be waiting for the first to be read. */
static kp_status add_local_file(listing *list, const char *path, bool is_plain) {
    const kp_container *container = list->source->container;
    const kp_archive *archive = NULL;
    if (kp_format_by_name(path) == NULL && !kp_format_has(container->format, KP_HAS_SHEETS) &&
        (is_plain || container->path_count == 1) &&
        !kp_is_excluded(container, path, (size_t)(kp_base_name(path) - path))) {
        KP_TRY(kp_archive_detect(list->source, path, &archive, list->error));
    }
    KP_TRY(archive != NULL ? kp_refuse_foreign_name(path, list->error) : KP_OK);
    return archive != NULL ? add_archived(list, archive, archive->path)
                           : add_named_file(list, path);
}

static kp_status add_path(listing *list, const char *path) {
    const size_t before = list->files.count;
    struct stat facts = {0};
    const bool may_be_pattern = list->source->setup.roots == NULL && strpbrk(path, "*?[{") != NULL;
    KP_TRY(may_be_pattern ? KP_OK : kp_roots_admit(list->source->setup.roots, path, list->error));
    const size_t zip_size = kp_local_zip_size(path);
    if (zip_size > 0) {
        return add_archive(list, kp_arena_text(&list->source->arena, (kp_text){path, zip_size}),
                           path + zip_size);
    }
    const bool exists = strcmp(path, "-") == 0 || stat(path, &facts) == 0;
    if (!exists && !may_be_pattern) {
        return KP_FAIL_ERRNO(list->error, "can't read %s", path);
    }
    if (exists && !S_ISDIR(facts.st_mode)) {
        return add_local_file(list, path, S_ISREG(facts.st_mode));
    }
    KP_TRY(exists ? add_folder(list, path) : add_pattern(list, path));
    return kp_keep_committed(list->source, path, NULL, &list->files, before, list->error);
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
        list->objects = NULL;
        KP_TRY(kp_is_url(path) ? add_url(list, path) : add_path(list, path));
    }
    KP_TRY(kp_files_leave_out_batch(source, &list->files, list->error));
    KP_TRY(kp_files_publish(source, &list->files, list->error));
    KP_TRY(kp_files_choose_format(source, format, list->error));
    forget_named(list);
    KP_TRY(kp_left_out_weigh(source, *format, &list->left_out, list->error));
    if ((source->container->readings & KP_READING_LEFT_OUT) != 0) {
        for (size_t index = 0; index < list->left_out.count; index++) {
            KP_TRY_ALLOC(KP_PUSH(list->files, list->left_out.items[index]), list->error);
        }
        KP_TRY(kp_files_publish(source, &list->files, list->error));
    }
    return KP_OK;
}

kp_status kp_files_list(kp_source *source, const kp_input_format **format, kp_error *error) {
    listing list = {.source = source, .error = error};
    const kp_status status = list_files(&list, format);
    free((void *)list.files.items);
    free((void *)list.left_out.items);
    free((void *)list.web_archives.items);
    kp_text_index_free(&list.web_names);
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
