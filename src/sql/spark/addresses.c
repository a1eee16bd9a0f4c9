#include "sql/spark/addresses.h"

#include "io/braces.h"
#include "model/paths.h"
#include "source/left_out.h"

#define TABLE_MARKERS "_delta_log,.hoodie,metadata/*.metadata.json"
#define STREAM_MARKER "_spark_metadata"

typedef struct listing {
    kp_source *source;
    const kp_input_format *format;
    kp_paths files;
    kp_paths left_out;
    kp_paths whole;   /* what was named with no pattern, as Spark spells it */
    kp_paths hidden;  /* patterns for data that Spark would pass over */
    kp_paths folders; /* those above the files */
    kp_error *error;
} listing;

/* One alternative of an address, and what it has matched. */
typedef struct matching {
    const char *address;
    size_t plain_depth; /* of its start, before any wildcard */
    size_t depth;
    size_t deepest;    /* of a file */
    const char *first; /* such file */
    size_t matched;    /* the excluded too */
} matching;

/* After the scheme and the authority. */
static const char *path_in(const char *address) {
    const char *rest = strchr(address, ':') + 1;
    return strncmp(rest, "//", 2) == 0 ? strchrnul(rest + 2, '/') : rest;
}

/* How many names end at or before `end`. */
static size_t depth_of(const char *address, const char *end) {
    size_t depth = 0;
    for (const char *at = path_in(address); at < end && *at != '\0'; at++) {
        depth += *at != '/' && (at[1] == '/' || at[1] == '\0');
    }
    return depth;
}

/* The size of the start that has this many names. */
static size_t size_at(const char *address, size_t depth) {
    const char *at = path_in(address);
    for (; depth > 0 && *at != '\0'; depth--) {
        at = strchrnul(at + strspn(at, "/"), '/');
    }
    return (size_t)(at - address);
}

static kp_status admit(listing *list, const char *name, bool is_hidden) {
    const kp_input_format *given = list->source->container->format;
    const kp_input_format *own = given != NULL ? given : kp_format_by_name(name);
    if (own == NULL || is_hidden) {
        KP_TRY_ALLOC((is_hidden && kp_format_by_name(name) == NULL) ||
                         KP_PUSH(list->left_out, name),
                     list->error);
        return KP_OK;
    }
    if (list->files.count > 0 && own != list->format) {
        return KP_FAIL(list->error, KP_ERROR_USAGE,
                       "%s and %s differ in format, and one container has one; choose with a "
                       "pattern, or check them apart",
                       list->files.items[0], name);
    }
    list->format = own;
    KP_TRY_ALLOC(KP_PUSH(list->files, name), list->error);
    return KP_OK;
}

/* Spark lists any folder that a wildcard matches. */
static kp_status add_found(listing *list, matching *match, const char *name) {
    const size_t base_size = size_at(name, match->plain_depth);
    bool is_hidden = false;
    for (const char *at = name + base_size, *slash; (slash = strchr(at, '/')) != NULL;
         at = slash + 1) {
        const kp_text folder = {at, (size_t)(slash - at)};
        if (kp_is_scratch_folder(folder) || at[0] == '.') {
            return KP_OK;
        }
        is_hidden |= at[0] == '_' && memchr(at, '=', folder.size) == NULL;
    }
    const size_t before = list->files.count;
    const size_t own_size = (size_t)(kp_base_name(name) - name);
    const bool is_excluded =
        kp_is_excluded(list->source->container, name, KP_MIN(base_size, own_size));
    KP_TRY(is_excluded ? KP_OK : admit(list, name, is_hidden));
    match->matched += is_excluded || list->files.count > before;
    if (list->files.count > before) {
        match->first = match->first != NULL ? match->first : name;
        match->deepest = KP_MAX(match->deepest, depth_of(name, strchr(name, '\0')));
    }
    return KP_OK;
}

/* Spark lists a stream's folder from its log, which has the paths at the time of writing. */
static kp_status note_whole(listing *list, const matching *match, const char *name) {
    const char *own = path_in(match->address);
    const char *found = path_in(name);
    if (strstr(own, "/.") == NULL && strstr(own, "//") == NULL && strchr(own, '\\') == NULL &&
        strncmp(own, found,
                size_at(match->address, match->depth) - (size_t)(own - match->address)) != 0) {
        return KP_FAIL(list->error, KP_ERROR_DATA,
                       "Spark would read %s for %s, as it does when a stream's folder was moved; "
                       "put it back, or use the local engine",
                       name, match->address);
    }
    const kp_text start = {name, size_at(name, match->depth)};
    if (list->whole.count == 0 ||
        !kp_text_equal(start, kp_text_of(list->whole.items[list->whole.count - 1]))) {
        const char *copy = kp_arena_text(&list->source->arena, start);
        KP_TRY_ALLOC(copy != NULL && KP_PUSH(list->whole, copy), list->error);
    }
    return KP_OK;
}

static kp_status add_listed(listing *list, matching *match, const char *pattern, bool may_lack) {
    kp_source *source = list->source;
    const json_t *answer = NULL;
    KP_TRY(kp_spark_request(
        source,
        json_pack("{ss ss sb}", "op", "list_files", "pattern", pattern, "may_lack", may_lack),
        &answer, list->error));
    const json_t *uris = json_object_get(answer, "files");
    for (size_t index = 0; index < json_array_size(uris); index++) {
        const json_t *uri = json_array_get(uris, index);
        const char *name = kp_spark_decode(
            (kp_text){json_string_value(uri), json_string_length(uri)}, &source->arena);
        KP_TRY_ALLOC(name, list->error);
        KP_TRY(!may_lack && match->plain_depth == match->depth ? note_whole(list, match, name)
                                                               : KP_OK);
        /* A search for hidden folders also finds those like _day=1, which are read already. */
        const size_t before = list->files.count;
        KP_TRY(add_found(list, match, name));
        list->files.count = may_lack ? before : list->files.count;
    }
    return KP_OK;
}

static kp_status suspect(listing *list, const matching *match, const char *pattern) {
    KP_TRY_ALLOC(pattern != NULL && (kp_is_excluded(list->source->container, pattern,
                                                    size_at(pattern, match->plain_depth)) ||
                                     KP_PUSH(list->hidden, pattern)),
                 list->error);
    return KP_OK;
}

/* Spark lists a folder like _old only when a pattern matches it, and a file like _old.csv never. */
static kp_status seek_hidden(listing *list, matching *match) {
    kp_spark_sql *sql = kp_spark_sql_of(list->source);
    const char *name = kp_base_name(match->first);
    const char *ending = strrchr(name, '.');
    const char *own = kp_base_name(match->address);
    if (ending != NULL && own[0] == '*' && match->deepest == match->depth) {
        KP_TRY(suspect(list, match,
                       kp_sparkf(sql, "%.*s_%s%s", (int)(own - match->address), match->address, own,
                                 kp_ends_with(own, "*") ? ending : "")));
    }
    const char *folder =
        kp_sparkf(sql, "%.*s", (int)size_at(match->address, match->depth), match->address);
    for (size_t depth = match->depth, deepest = match->deepest; depth < deepest; depth++) {
        KP_TRY(add_listed(list, match, kp_sparkf(sql, "%s/_*", folder), true));
        KP_TRY(ending != NULL ? suspect(list, match, kp_sparkf(sql, "%s/_*%s", folder, ending))
                              : KP_OK);
        folder = kp_sparkf(sql, "%s/[^_.]*", folder);
    }
    return KP_OK;
}

static kp_status add_alternative(listing *list, const char *given) {
    const char *address = kp_spark_path(given, &list->source->arena);
    KP_TRY_ALLOC(address, list->error);
    matching match = {address, .plain_depth = depth_of(address, address + strcspn(address, "*?[")),
                      .depth = depth_of(address, strchr(address, '\0'))};
    const size_t before = list->files.count;
    KP_TRY(add_listed(list, &match, address, false));
    if (match.matched == 0) {
        return KP_FAIL(list->error, KP_ERROR_USAGE,
                       "%s has no Parquet, CSV or JSON files; if their names don't tell, give "
                       "--input-format",
                       given);
    }
    if (match.first == NULL) {
        return KP_OK;
    }
    qsort((void *)(list->files.items + before), list->files.count - before,
          sizeof *list->files.items, kp_string_order);
    return seek_hidden(list, &match);
}

static kp_status add_address(listing *list, const char *address) {
    kp_paths alternatives = {0};
    kp_status status = kp_braces_expand(address, &list->source->arena, &alternatives, list->error);
    for (size_t index = 0; status == KP_OK && index < alternatives.count; index++) {
        status = add_alternative(list, alternatives.items[index]);
    }
    free((void *)alternatives.items);
    return status;
}

/* Sets `index` to the first of the patterns that matches anything, else to their count. */
static kp_status find_first(const listing *list, const char *const *patterns, size_t count,
                            size_t *index) {
    *index = count;
    if (count == 0) {
        return KP_OK;
    }
    json_t *array = json_array();
    for (size_t at = 0; at < count; at++) {
        kp_spark_sql_of(list->source)->failed |=
            json_array_append_new(array, json_string(patterns[at])) != 0;
    }
    const json_t *answer = NULL;
    KP_TRY(kp_spark_request(list->source,
                            json_pack("{ss so}", "op", "find_first", "patterns", array), &answer,
                            list->error));
    const json_t *found = json_object_get(answer, "index");
    *index = found != NULL ? (size_t)json_integer_value(found) : count;
    return KP_OK;
}

static kp_status doubt_hidden(const listing *list) {
    size_t index = 0;
    KP_TRY(find_first(list, list->hidden.items, list->hidden.count, &index));
    return index >= list->hidden.count
               ? KP_OK
               : kp_doubts_add(list->source->setup.doubts, (kp_doubt){0}, list->error,
                               "Spark passes over %s, since names that start with _ are a writer's "
                               "own, but it may be part of the table; leave it out on purpose with "
                               "--exclude '%s', or rename it",
                               list->hidden.items[index], kp_base_name(list->hidden.items[index]));
}

/* Each folder above the file, but for partitions and those above the file before it. */
static bool add_folders(listing *list, const char *file, const char *before) {
    for (const char *start = path_in(file) + 1, *slash = start - 1; slash != NULL;
         start = slash + 1, slash = strchr(start, '/')) {
        const size_t size = (size_t)(slash - file);
        const bool is_partition =
            slash > start && memchr(start, '=', (size_t)(slash - start)) != NULL;
        if (file[size - 1] != '/' && file[size - 1] != ':' && !is_partition &&
            strncmp(file, before, size + 1) != 0) {
            const char *folder = kp_arena_text(&list->source->arena, (kp_text){file, size});
            if (folder == NULL || !KP_PUSH(list->folders, folder)) {
                return false;
            }
        }
    }
    return true;
}

/* Spark heeds a stream's log only when it is given the stream's own folder. */
static bool needs_no_log(const listing *list, const char *folder) {
    const kp_strings whole = {list->whole.items, list->whole.count};
    return kp_strings_have(whole, folder) ||
           (list->whole.count == list->files.count && kp_strings_have(whole, list->files.items[0]));
}

static kp_status refuse_logged_folders(listing *list) {
    kp_spark_sql *sql = kp_spark_sql_of(list->source);
    for (size_t index = 0; index < list->files.count; index++) {
        KP_TRY_ALLOC(add_folders(list, list->files.items[index],
                                 index > 0 ? list->files.items[index - 1] : ""),
                     list->error);
    }
    const size_t count = list->folders.count;
    const char **patterns = KP_NEW(&list->source->arena, const char *, count);
    KP_TRY_ALLOC(patterns, list->error);
    for (size_t index = 0; index < count; index++) {
        const char *folder = list->folders.items[index];
        patterns[index] = kp_sparkf(sql, "%s/{" TABLE_MARKERS "%s}", kp_spark_glob_of(sql, folder),
                                    needs_no_log(list, folder) ? "" : "," STREAM_MARKER);
    }
    size_t index = 0;
    KP_TRY(find_first(list, patterns, count, &index));
    if (index >= count) {
        return KP_OK;
    }
    const char *folder = list->folders.items[index];
    const char *table = kp_sparkf(sql, "%s/{" TABLE_MARKERS "}", kp_spark_glob_of(sql, folder));
    KP_TRY(find_first(list, &table, 1, &index));
    return index == 0
               ? KP_FAIL(list->error, KP_ERROR_DATA,
                         "%s is a Delta, Iceberg or Hudi table, whose files also hold replaced and "
                         "deleted rows; name it in Spark's catalog with --table",
                         folder)
               : KP_FAIL(list->error, KP_ERROR_DATA,
                         "%s is a stream's folder, whose " STREAM_MARKER " says which files "
                         "count; name that folder itself, and choose rows with --filter",
                         folder);
}

static kp_status list_all(listing *list, kp_spark_files *files) {
    kp_source *source = list->source;
    const kp_container *container = source->container;
    for (size_t index = 0; index < container->path_count; index++) {
        KP_TRY(add_address(list, container->paths[index]));
    }
    if (list->files.count == 0) {
        return KP_FAIL(list->error, KP_ERROR_USAGE,
                       "--exclude leaves out every file of %s; narrow it", container->name);
    }
    KP_TRY(refuse_logged_folders(list));
    KP_TRY(doubt_hidden(list));
    KP_SORT(list->left_out, kp_string_order);
    size_t distinct = 0;
    for (size_t index = 0; index < list->left_out.count; index++) {
        const char *name = list->left_out.items[distinct] = list->left_out.items[index];
        distinct += distinct == 0 || strcmp(name, list->left_out.items[distinct - 1]) != 0;
    }
    list->left_out.count = distinct;
    KP_TRY(kp_left_out_weigh(source, list->format, &list->left_out, list->error));
    const size_t added =
        (container->readings & KP_READING_LEFT_OUT) != 0 ? list->left_out.count : 0;
    files->count = list->files.count + added;
    files->names = KP_NEW(&source->arena, const char *, files->count);
    KP_TRY_ALLOC(files->names, list->error);
    for (size_t index = 0; index < files->count; index++) {
        files->names[index] = index < list->files.count
                                  ? list->files.items[index]
                                  : list->left_out.items[index - list->files.count];
    }
    return KP_OK;
}

kp_status kp_spark_list_addresses(kp_source *source, kp_spark_files *files,
                                  const kp_input_format **format, kp_error *error) {
    listing list = {.source = source, .error = error};
    const kp_status status = list_all(&list, files);
    *format = list.format;
    free((void *)list.files.items);
    free((void *)list.left_out.items);
    free((void *)list.whole.items);
    free((void *)list.hidden.items);
    free((void *)list.folders.items);
    return status;
}
