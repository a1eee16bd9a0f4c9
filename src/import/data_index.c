#include "import/data_index.h"

#include "io/braces.h"
#include "io/url.h"
#include "io/zip_paths.h"
#include "model/caseless.h"
#include "model/paths.h"

#include <ctype.h>
#include <fnmatch.h>
#include <ftw.h>
#include <glob.h>
#include <unistd.h>

enum { MOST_NAMED = 10, OPEN_FOLDERS = 16 };

typedef struct kp_data_link {
    size_t entry;
    size_t next; /* or KP_NOT_INDEXED */
} link_of_chain;

/* ---- Listing ---- */

static bool add_entry(kp_data_index *index, const char *path, size_t parent) {
    if (path == NULL || kp_is_excluded(index->data, path, (size_t)(kp_base_name(path) - path))) {
        return path != NULL;
    }
    const kp_data_entry entry = {path, kp_path_last_part(path), parent,
                                 .is_folder = kp_is_folder(path)};
    return kp_text_index_add(&index->by_path, kp_text_of(path), index->entries.count) &&
           KP_PUSH(index->entries, entry);
}

static kp_status add_path(kp_data_index *index, const char *path, kp_error *error) {
    const size_t own = index->entries.count;
    KP_TRY_ALLOC(add_entry(index, kp_arena_string(index->arena, path), KP_NOT_INDEXED), error);
    const bool is_archived = kp_is_archived_folder(path);
    if (own == index->entries.count || !(is_archived || index->entries.items[own].is_folder)) {
        return KP_OK;
    }
    kp_paths names = {0};
    const kp_status status = is_archived ? kp_zip_folder_names(path, index->arena, &names, error)
                                         : kp_folder_names(path, NULL, index->arena, &names, error);
    index->entries.items[own].is_folder |= names.count > 0;
    const char *slash = kp_ends_with(path, "/") ? "" : "/";
    bool kept = true;
    for (size_t i = 0; kept && i < names.count; i++) {
        const char *name = names.items[i];
        kept = name[0] == '.' ||
               add_entry(index, kp_arena_printf(index->arena, "%s%s%s", path, slash, name), own);
    }
    free((void *)names.items);
    KP_TRY(status);
    KP_TRY_ALLOC(kept, error);
    return KP_OK;
}

static bool is_not_hidden(const char *name, bool is_folder) {
    (void)is_folder;
    return name[0] != '.';
}

/* glob() knows no `**`, so it gets the folders before that, and the rest is matched below them. */
static kp_status expand(const char *pattern, kp_arena *arena, kp_paths *paths, kp_error *error) {
    const char *stars = strstr(pattern, "**");
    const bool is_deep = stars != NULL && (stars == pattern || stars[-1] == '/');
    const char *start = !is_deep ? pattern
                        : stars == pattern
                            ? "./"
                            : kp_arena_printf(arena, "%.*s", (int)(stars - pattern), pattern);
    KP_TRY_ALLOC(start, error);
    glob_t matches = {0};
    const int outcome = glob(start, GLOB_ERR, NULL, &matches);
    kp_status status = outcome == 0 || outcome == GLOB_NOMATCH
                           ? KP_OK
                           : KP_FAIL_ERRNO(error, "can't list the files for %s", pattern);
    for (size_t i = 0; status == KP_OK && i < matches.gl_pathc; i++) {
        const char *path = kp_arena_string(arena, matches.gl_pathv[i]);
        status = path == NULL ? KP_FAIL_MEMORY(error)
                 : is_deep    ? kp_folder_list(path, is_not_hidden, NULL, arena, paths, error)
                 : KP_PUSH(*paths, path) ? KP_OK
                                         : KP_FAIL_MEMORY(error);
    }
    globfree(&matches);
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[kept] = paths->items[i];
        kept += (!is_deep || kp_path_end_matches(stars + (stars[2] == '/' ? 3 : 1), path)) &&
                (strstr(path, "/_temporary/") == NULL || strstr(pattern, "_temporary/") != NULL);
    }
    paths->count = kept;
    return status;
}

static kp_status expand_in_archive(const char *pattern, kp_arena *arena, kp_paths *paths,
                                   kp_error *error) {
    char archive[PATH_MAX];
    KP_TRY(kp_zip_folder_list(kp_file_holding(pattern, archive), NULL, arena, paths, error));
    const char *stars = strstr(pattern, "/**/");
    const char *start =
        kp_arena_printf(arena, "%.*s", stars != NULL ? (int)(stars - pattern) : INT_MAX, pattern);
    KP_TRY_ALLOC(start, error);
    const size_t size = strlen(archive);
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[kept] = paths->items[i];
        kept += fnmatch(start + size, path + size, FNM_PATHNAME | FNM_LEADING_DIR) == 0 &&
                (stars == NULL || kp_path_end_matches(stars + strlen("/**/"), path)) &&
                strstr(path + size, "/.") == NULL;
    }
    paths->count = kept;
    return KP_OK;
}

static kp_status add_matches(kp_data_index *index, const char *pattern, kp_error *error) {
    kp_paths matches = {0};
    kp_status status = (kp_local_zip_size(pattern) > 0 ? expand_in_archive : expand)(
        pattern, index->arena, &matches, error);
    if (status == KP_OK && matches.count == 0) {
        status = KP_FAIL(error, KP_ERROR_USAGE, "no file matches %s; check the path", pattern);
    }
    for (size_t i = 0; status == KP_OK && i < matches.count; i++) {
        status = add_path(index, matches.items[i], error);
    }
    free((void *)matches.items);
    return status;
}

static kp_status add_given(kp_data_index *index, const char *path, kp_error *error) {
    const size_t zip_size = kp_local_zip_size(path);
    if (access(path, F_OK) == 0 || (zip_size > 0 && strpbrk(path + zip_size, "*?[{") == NULL) ||
        (kp_is_url(path) && strncmp(path, "s3", 2) != 0)) {
        return add_path(index, path, error);
    }
    kp_paths patterns = {0};
    kp_status status = kp_braces_expand(path, index->arena, &patterns, error);
    for (size_t i = 0; status == KP_OK && i < patterns.count; i++) {
        status = (kp_is_url(path) ? add_path : add_matches)(index, patterns.items[i], error);
    }
    free((void *)patterns.items);
    return status;
}

static bool chain(kp_data_index *index, kp_text_index *chains, kp_text name, size_t entry) {
    size_t *first = kp_text_index_at(chains, name);
    if (first == NULL || !KP_PUSH(index->links, (link_of_chain){entry, *first})) {
        return false;
    }
    *first = index->links.count - 1;
    return true;
}

static bool is_separator(char byte) {
    return strchr(" _-.()", byte) != NULL;
}

/* The size of the number, or of the word for a part or a copy, that ends the name. */
static size_t counter_size(kp_text name) {
    static const char *const words[] = {"part", "copy", "bak"};
    size_t size = 0;
    while (size < name.size && isdigit((unsigned char)name.data[name.size - 1 - size])) {
        size++;
    }
    for (size_t i = 0; size == 0 && i < KP_COUNT(words); i++) {
        const kp_text word = kp_text_of(words[i]);
        if (name.size > word.size && is_separator(name.data[name.size - word.size - 1]) &&
            kp_caseless.equal((kp_text){name.data + name.size - word.size, word.size}, word)) {
            size = word.size;
        }
    }
    return size;
}

static kp_text without_separators(kp_text name) {
    while (name.size > 0 && is_separator(name.data[name.size - 1])) {
        name.size--;
    }
    return name;
}

/* Under what is left of its name without each counter, or without what follows a format's ending.
 */
static bool chain_stems(kp_data_index *index, size_t entry) {
    const kp_text name = index->entries.items[entry].name;
    kp_text stem = kp_without_endings(name);
    for (size_t size = 1; size < stem.size; size++) {
        const kp_text bare = kp_without_endings((kp_text){name.data, size});
        if (bare.size < size && !isalpha((unsigned char)name.data[size])) {
            stem = bare;
            if (!chain(index, &index->by_stem, stem, entry)) {
                return false;
            }
        }
    }
    for (stem = without_separators(stem); counter_size(stem) > 0;) {
        stem = without_separators((kp_text){stem.data, stem.size - counter_size(stem)});
        if (!chain(index, &index->by_stem, stem, entry)) {
            return false;
        }
    }
    return true;
}

static size_t first_link(const kp_text_index *chains, const char *name) {
    return kp_text_index_find(chains, kp_text_of(name));
}

static void mark_declared(kp_data_index *index, const char *name) {
    for (size_t at = first_link(&index->by_name, name); at != KP_NOT_INDEXED;
         at = index->links.items[at].next) {
        kp_data_entry *entry = &index->entries.items[index->links.items[at].entry];
        entry->is_declared = true;
        if (entry->parent != KP_NOT_INDEXED) {
            index->entries.items[entry->parent].holds_tables = true;
        }
    }
}

static bool is_all_rdf(const kp_data_index *index) {
    bool has_rdf = false;
    for (size_t i = 0; i < index->entries.count; i++) {
        const kp_input_format *format = kp_format_by_name(index->entries.items[i].path);
        if (!kp_format_has(format, KP_IS_GRAPH) && format != NULL) {
            return false;
        }
        has_rdf |= kp_format_has(format, KP_IS_GRAPH);
    }
    return has_rdf;
}

kp_status kp_data_index_list(kp_data_index *index, const kp_paths *declared, kp_error *error) {
    if (index->is_listed) {
        return KP_OK;
    }
    index->is_listed = true;
    index->by_name.collation = index->by_stem.collation = &kp_caseless;
    for (size_t i = 0; i < index->data->path_count; i++) {
        const char *path = index->data->paths[i];
        KP_TRY(strcmp(path, "-") != 0 ? add_given(index, path, error) : KP_OK);
    }
    index->is_rdf = is_all_rdf(index);
    /* Backwards, so that each chain is in order. */
    for (size_t i = index->entries.count; i-- > 0;) {
        const kp_text name = index->entries.items[i].name;
        const kp_text bare = kp_without_endings(name);
        KP_TRY_ALLOC(chain_stems(index, i) && chain(index, &index->by_name, name, i) &&
                         (bare.size == name.size || chain(index, &index->by_name, bare, i)),
                     error);
    }
    for (size_t i = 0; i < declared->count; i++) {
        mark_declared(index, declared->items[i]);
    }
    return KP_OK;
}

/* ---- Finding ---- */

bool kp_data_index_find(const kp_data_index *index, const char *name, kp_paths *found) {
    size_t whole = KP_NOT_INDEXED; /* the last folder found, which brings what is in it */
    for (size_t at = first_link(&index->by_name, name); at != KP_NOT_INDEXED;
         at = index->links.items[at].next) {
        const size_t number = index->links.items[at].entry;
        const kp_data_entry *entry = &index->entries.items[number];
        if (entry->parent == KP_NOT_INDEXED) {
            whole = number;
        }
        if ((entry->parent == KP_NOT_INDEXED || entry->parent != whole) &&
            !KP_PUSH(*found, entry->path)) {
            return false;
        }
    }
    return true;
}

/* Not a table's own, nor in the folder of this one. */
static bool is_unclaimed(const kp_data_index *index, const kp_data_entry *entry,
                         const char *table) {
    return !entry->is_declared &&
           (entry->parent == KP_NOT_INDEXED ||
            !kp_caseless.equal(kp_without_endings(index->entries.items[entry->parent].name),
                               kp_text_of(table)));
}

bool kp_data_index_find_lookalikes(const kp_data_index *index, const char *name, kp_paths *found) {
    for (size_t at = first_link(&index->by_stem, name); at != KP_NOT_INDEXED;
         at = index->links.items[at].next) {
        const kp_data_entry *entry = &index->entries.items[index->links.items[at].entry];
        if (!entry->holds_tables && is_unclaimed(index, entry, name) &&
            !KP_PUSH(*found, entry->path)) {
            return false;
        }
    }
    return true;
}

/* ---- What no check reads ---- */

void kp_data_index_account_for(kp_data_index *index, const char *const *paths, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const size_t entry = kp_text_index_find(&index->by_path, kp_text_of(paths[i]));
        if (entry != KP_NOT_INDEXED) {
            index->entries.items[entry].is_accounted_for = true;
        }
    }
}

static int stop_at_data(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    const char first = path[place->base];
    if (first == '.' || (first == '_' && strchr(path + place->base, '=') == NULL)) {
        return kind == FTW_D ? FTW_SKIP_SUBTREE : FTW_CONTINUE;
    }
    return kind == FTW_F && kp_is_named_data(path) ? FTW_STOP : FTW_CONTINUE;
}

/* A folder that DATA names is told of by its entries. */
static bool is_unread_data(const kp_data_index *index, const kp_data_entry *entry) {
    if (entry->is_accounted_for || entry->name.data[0] == '_') {
        return false;
    }
    if (entry->parent == KP_NOT_INDEXED) {
        return !entry->is_folder;
    }
    return !index->entries.items[entry->parent].is_accounted_for &&
           (kp_local_zip_size(entry->path) > 0
                ? kp_ends_with(entry->path, "/") || kp_is_named_data(entry->path)
                : nftw(entry->path, stop_at_data, OPEN_FOLDERS, FTW_ACTIONRETVAL) == FTW_STOP);
}

bool kp_data_index_find_neighbours(const kp_data_index *index, const char *name, kp_paths *found) {
    for (size_t i = 0; i < index->entries.count; i++) {
        const kp_data_entry *entry = &index->entries.items[i];
        if (is_unclaimed(index, entry, name) && is_unread_data(index, entry) &&
            !KP_PUSH(*found, entry->path)) {
            return false;
        }
    }
    return true;
}

/* The same text for every path to a file. NULL when out of memory. */
static const char *identity_of(const char *path, kp_arena *arena) {
    struct stat facts;
    return path == NULL || stat(path, &facts) != 0
               ? path
               : kp_arena_printf(arena, "%ju:%ju", (uintmax_t)facts.st_dev,
                                 (uintmax_t)facts.st_ino);
}

static bool list_unread(const kp_data_index *index, const kp_paths *definitions,
                        kp_text_index *defining, kp_paths *unread) {
    for (size_t i = 0; i < definitions->count; i++) {
        const char *path = definitions->items[i];
        const char *file = identity_of(path, index->arena);
        const char *folder = identity_of(kp_path_beside(path, ".", index->arena), index->arena);
        if (file == NULL || folder == NULL || !kp_text_index_add(defining, kp_text_of(file), i) ||
            !kp_text_index_add(defining, kp_text_of(folder), i)) {
            return false;
        }
    }
    for (size_t i = 0; i < index->entries.count; i++) {
        const kp_data_entry *entry = &index->entries.items[i];
        if (!is_unread_data(index, entry)) {
            continue;
        }
        const char *file = identity_of(entry->path, index->arena);
        const char *shown = kp_url_shown(entry->path, index->arena);
        if (file == NULL || shown == NULL ||
            (kp_text_index_find(defining, kp_text_of(file)) == KP_NOT_INDEXED &&
             !KP_PUSH(*unread, shown))) {
            return false;
        }
    }
    return true;
}

kp_status kp_data_index_warn(const kp_data_index *index, const kp_paths *definitions,
                             kp_notes *warnings, kp_error *error) {
    kp_text_index defining = {0};
    kp_paths unread = {0};
    bool warned = list_unread(index, definitions, &defining, &unread);
    if (warned && unread.count > 0) {
        kp_buffer list = {0};
        kp_buffer_join(&list, unread.items, KP_MIN(unread.count, (size_t)MOST_NAMED));
        if (unread.count > MOST_NAMED) {
            kp_buffer_printf(&list, " and %zu more", unread.count - MOST_NAMED);
        }
        const char *named = kp_arena_take(index->arena, &list);
        warned = named != NULL &&
                 kp_notes_add(warnings,
                              "no check reads %s; put a table's files in a folder of its name, or "
                              "leave them out with --exclude",
                              named);
    }
    kp_text_index_free(&defining);
    free((void *)unread.items);
    return warned ? KP_OK : KP_FAIL_MEMORY(error);
}

void kp_data_index_free(kp_data_index *index) {
    free(index->entries.items);
    free(index->links.items);
    kp_text_index_free(&index->by_name);
    kp_text_index_free(&index->by_stem);
    kp_text_index_free(&index->by_path);
}
