/* Batch N has the file `N`, or `N.compact` when that also holds all earlier batches. A line of "v1"
 * is followed by a JSON object for each data file. The paths are those at the time of writing, so
 * only their partitions and names are compared. */
#include "source/spark_stream_log.h"

#include "base/json_in.h"
#include "base/memory.h"
#include "source/objects/listing.h"
#include "source/objects/object.h"
#include "source/partitions.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct stream {
    kp_source *source;
    const char *given;       /* see kp_keep_committed */
    const kp_paths *objects; /* likewise */
    const char *pattern;     /* `given`, with no slash at its end */
    kp_paths beside;         /* the objects of the logs that lie outside `objects` */
    kp_paths asked;          /* those logs */
    kp_arena arena;
    kp_json_parser parser;
    kp_text root;       /* with its slash; empty for the working directory */
    const char *log;    /* NULL when the root has none */
    kp_paths committed; /* what each file may be called below the root, in order */
    kp_error *error;
} stream;

/* ---- On a disk or in a bucket ---- */

static bool has_file(const stream *job, const char *path) {
    return job->objects != NULL ? kp_objects_have(job->objects, path, false)
                                : access(path, F_OK) == 0;
}

/* `log` ends in a slash. Keys are often good for one prefix only, and then find none. */
static kp_status find_log(stream *job, const char *log, bool *exists) {
    if (job->objects == NULL) {
        *exists = access(log, F_OK) == 0;
        return KP_OK;
    }
    if (!kp_listing_covers(job->given, log) &&
        !kp_strings_have((kp_strings){job->asked.items, job->asked.count}, log)) {
        KP_TRY_ALLOC(KP_PUSH(job->asked, log), job->error);
        const kp_status status = kp_objects_list(job->source, log, &job->beside, job->error);
        KP_TRY(kp_server_answered(job->source, 403) ? KP_OK : status);
    }
    *exists = kp_objects_have(job->objects, log, true) || kp_objects_have(&job->beside, log, true);
    return KP_OK;
}

static bool is_file(const char *name, bool is_folder) {
    (void)name;
    return !is_folder;
}

/* Names or paths. */
static kp_status list_log(stream *job, kp_paths *files) {
    if (job->objects == NULL) {
        return kp_folder_names(job->log, job->source->setup.roots, &job->arena, files, job->error);
    }
    KP_TRY_ALLOC(kp_objects_below(job->objects, job->log, is_file, files) &&
                     kp_objects_below(&job->beside, job->log, is_file, files),
                 job->error);
    return KP_OK;
}

static kp_status open_batch(const stream *job, const char *batch, FILE **file) {
    const kp_source_setup *setup = &job->source->setup;
    if (job->objects == NULL) {
        return kp_roots_open_stream(setup->roots, batch, file, job->error);
    }
    kp_spool copy = {setup->temp_dir, -1,
                     .memory_limit = kp_memory_for_reading(setup->memory_limit)};
    kp_status status = kp_download_address(job->source, batch, &copy, job->error);
    if (status == KP_OK && (*file = fdopen(copy.descriptor, "r")) != NULL) {
        rewind(*file);
        return KP_OK;
    }
    kp_spool_close(&copy);
    return status != KP_OK ? status : KP_FAIL_MEMORY(job->error);
}

/* ---- The log ---- */

/* Where the partitions and the name start. */
static const char *below_root(const char *path) {
    const char *start = kp_base_name(path);
    while (start > path) {
        const char *slash = memrchr(path, '/', (size_t)(start - 1 - path));
        const char *folder = slash != NULL ? slash + 1 : path;
        if (memchr(folder, '=', (size_t)(start - folder)) == NULL) {
            break;
        }
        start = folder;
    }
    return start;
}

/* The root itself may be named like a partition, so the file may be at any end of the path. */
static kp_status add_file(stream *job, const char *path) {
    bool is_wanted = strncmp(job->given, job->root.data, strlen(job->given)) == 0 &&
                     strlen(job->given) <= job->root.size;
    bool may_be_missing = true;
    for (const char *end = below_root(path); end != NULL;) {
        const char *here =
            kp_arena_printf(&job->arena, "%.*s%s", (int)job->root.size, job->root.data, end);
        KP_TRY_ALLOC(here != NULL && KP_PUSH(job->committed, end), job->error);
        is_wanted = is_wanted || fnmatch(job->pattern, here, FNM_PATHNAME | FNM_LEADING_DIR) == 0;
        may_be_missing = may_be_missing && !has_file(job, here) &&
                         !kp_is_excluded(job->source->container, here, job->root.size);
        end = strchr(end, '/') != NULL ? strchr(end, '/') + 1 : NULL;
    }
    return !is_wanted || !may_be_missing
               ? KP_OK
               : KP_FAIL(job->error, KP_ERROR_DATA,
                         "%s lists %s, which is missing; restore it, or leave it out "
                         "with --exclude",
                         job->log, below_root(path));
}

static kp_status add_entry(stream *job, const char *line, const char *batch) {
    const kp_status status = kp_json_parse(&job->parser, kp_text_of(line));
    KP_TRY_ALLOC(status != KP_ERROR_MEMORY, job->error);
    kp_text uri = {0};
    bool adds = false;
    for (size_t index = 0; status == KP_OK && index < job->parser.members.count; index++) {
        const kp_json_member *member = &job->parser.members.items[index];
        const kp_text name = kp_json_name(member, &job->arena);
        const kp_text value = kp_json_content(member->value, &job->arena);
        KP_TRY_ALLOC(name.data && value.data, job->error);
        if (kp_text_equal(name, kp_text_of("path")) && member->value.data[0] == '"') {
            uri = value;
        } else if (kp_text_equal(name, kp_text_of("action"))) {
            adds = kp_text_equal(value, kp_text_of("add"));
        }
    }
    if (uri.data == NULL || !adds) {
        return KP_FAIL(job->error, KP_ERROR_DATA,
                       "%s has a line that adds no file, so the stream's files can't be told; "
                       "restore the log, or name the files themselves",
                       batch);
    }
    const char *path = kp_percent_decode(uri, &job->arena).data;
    KP_TRY_ALLOC(path, job->error);
    return add_file(job, path);
}

static kp_status read_batch(stream *job, uint64_t number, bool is_compact) {
    const char *batch = kp_arena_printf(&job->arena, "%s%" PRIu64 "%s", job->log, number,
                                        is_compact ? ".compact" : "");
    KP_TRY_ALLOC(batch, job->error);
    FILE *file = NULL;
    if (open_batch(job, batch, &file) != KP_OK) {
        kp_error_prefix(job->error, "the stream's log says which files count, but ");
        return job->error->status;
    }
    char *line = NULL;
    size_t capacity = 0;
    kp_status status = getline(&line, &capacity, file) >= 2 && strcspn(line, "\r\n") == 2 &&
                               strncmp(line, "v1", 2) == 0
                           ? KP_OK
                           : KP_FAIL(job->error, KP_ERROR_DATA,
                                     "%s is no stream's log of version 1; restore it, or name the "
                                     "files themselves",
                                     batch);
    while (status == KP_OK && getline(&line, &capacity, file) > 0) {
        status = line[strspn(line, "\r\n")] != '\0' ? add_entry(job, line, batch) : KP_OK;
    }
    if (status == KP_OK && !feof(file)) {
        status = KP_FAIL_ERRNO(job->error, "can't read %s", batch);
    }
    free(line);
    (void)fclose(file);
    return status;
}

static kp_status read_log(stream *job) {
    kp_paths names = {0};
    const kp_status status = list_log(job, &names);
    uint64_t end = 0;
    uint64_t compacted = 0; /* one past the last batch that is */
    for (size_t index = 0; index < names.count; index++) {
        char *rest = NULL;
        const char *name = kp_base_name(names.items[index]);
        const uint64_t next = strtoull(name, &rest, 10) + 1;
        const bool is_compact = strcmp(rest, ".compact") == 0;
        if (rest > name && (is_compact || *rest == '\0')) {
            end = KP_MAX(end, next);
            compacted = is_compact ? KP_MAX(compacted, next) : compacted;
        }
    }
    free((void *)names.items);
    KP_TRY(status);
    for (uint64_t number = compacted - (compacted > 0); number < end; number++) {
        KP_TRY(read_batch(job, number, number < compacted));
    }
    return KP_OK;
}

static kp_status open_log(stream *job, const char *path, const char *name) {
    const char *const highest = below_root(path);
    for (size_t size = (size_t)(name - path) + 1; size-- > (size_t)(highest - path);) {
        const kp_text root = {path, size};
        if (size > 0 && path[size - 1] != '/') {
            continue;
        }
        if (job->log != NULL && kp_text_equal(root, job->root)) {
            return KP_OK;
        }
        const char *log = kp_arena_printf(&job->arena, "%.*s_spark_metadata/", (int)size, path);
        KP_TRY_ALLOC(log, job->error);
        bool exists = false;
        KP_TRY(find_log(job, log, &exists));
        if (exists) {
            job->root = root;
            job->log = log;
            job->committed.count = 0;
            KP_TRY(read_log(job));
            KP_SORT(job->committed, kp_string_order);
            return KP_OK;
        }
    }
    job->log = NULL;
    return KP_OK;
}

static bool is_committed(const stream *job, const char *path) {
    const char *below = path + job->root.size;
    return job->committed.count > 0 && bsearch(&below, job->committed.items, job->committed.count,
                                               sizeof below, kp_string_order) != NULL;
}

static kp_status keep_committed(stream *job, kp_paths *files, size_t first) {
    size_t kept = first;
    const char *dropped = NULL;
    kp_text last_folder = {0};
    for (size_t index = first; index < files->count; index++) {
        const char *path = files->items[index];
        const kp_text folder = {path, (size_t)(kp_base_name(path) - path)};
        KP_TRY(kp_text_equal(folder, last_folder) ? KP_OK
                                                  : open_log(job, path, path + folder.size));
        last_folder = folder;
        if (job->log == NULL || is_committed(job, path)) {
            files->items[kept++] = path;
        } else if (dropped == NULL) {
            dropped = path;
        }
    }
    KP_TRY_ALLOC(dropped == NULL ||
                     kp_notes_add(job->source->setup.warnings,
                                  "left out what a Spark stream's _spark_metadata doesn't list: "
                                  "%zu of the files, such as %s",
                                  files->count - kept, dropped),
                 job->error);
    files->count = kept;
    return KP_OK;
}

kp_status kp_keep_committed(kp_source *source, const char *given, const kp_paths *objects,
                            kp_paths *files, size_t first, kp_error *error) {
    stream job = {.source = source, .given = given, .objects = objects, .error = error};
    job.pattern =
        kp_arena_text(&job.arena, (kp_text){given, strlen(given) - kp_ends_with(given, "/")});
    const kp_status status =
        job.pattern != NULL ? keep_committed(&job, files, first) : KP_FAIL_MEMORY(error);
    free((void *)job.committed.items);
    free((void *)job.beside.items);
    free((void *)job.asked.items);
    kp_json_parser_free(&job.parser);
    kp_arena_free(&job.arena);
    return status;
}
