/* A folder may hold thousands of archives, so only one is open at each depth of nesting. Members
 * are read in the order of their paths, which opens each archive once more. */
#include "source/archives.h"

#include "base/memory.h"
#include "base/text_index.h"
#include "io/spool.h"
#include "io/url.h"
#include "model/address.h"
#include "source/objects/object.h"
#include "source/table_formats.h"

#include <errno.h>
#include <unistd.h>

enum {
    DEEPEST = 3,
    MAGIC_SIZE = 4,
    /* Archives within an archive may come to as much as Deflate alone can make of its bytes. */
    MOST_SWELLING = 1032,
    MEMBER_WEIGHT = 16 << 10,
};

typedef struct known_archive {
    kp_archive archive;
    kp_input input;
    size_t depth;
    uint64_t allowance; /* of an outermost one: the bytes left for those within it */
} known_archive;

typedef struct known_member {
    known_archive *holder;
    size_t entry;
} known_member;

struct kp_archives {
    size_t shares;
    kp_arena arena;
    kp_spool spool;
    KP_VECTOR(known_archive *) all;
    kp_text_index by_path; /* of those */
    KP_VECTOR(known_member) members;
    kp_text_index member_paths;
    struct {
        const known_archive *archive;
        kp_zip *zip;
    } open[DEEPEST];
    struct {
        const char *path; /* or NULL */
        int descriptor;
        char start[MAGIC_SIZE];
        size_t size;
    } stream; /* that was looked into, and is no archive */
};

static const char standard_input[] = "standard input";

static kp_archives *earlier_archives(const kp_source *source) {
    const kp_source *first = source->setup.first_reading;
    return first != NULL ? first->archives : NULL;
}

static kp_status need_archives(kp_source *source, kp_error *error) {
    if (source->archives == NULL) {
        source->archives = kp_archives_share(earlier_archives(source));
    }
    if (source->archives == NULL) {
        source->archives = malloc(sizeof *source->archives);
        KP_TRY_ALLOC(source->archives, error);
        *source->archives = (kp_archives){
            1, .spool = {source->setup.temp_dir, -1,
                         .memory_limit = kp_memory_for_reading(source->setup.memory_limit)}};
    }
    return KP_OK;
}

static const known_member *member_at(const kp_archives *archives, const char *path) {
    const size_t place = archives != NULL
                             ? kp_text_index_find(&archives->member_paths, kp_text_of(path))
                             : KP_NOT_INDEXED;
    return place != KP_NOT_INDEXED ? &archives->members.items[place] : NULL;
}

static const kp_archive *archive_at(const kp_archives *archives, const char *path) {
    const size_t place = kp_text_index_find(&archives->by_path, kp_text_of(path));
    return place != KP_NOT_INDEXED ? &archives->all.items[place]->archive : NULL;
}

static kp_status open_zip(kp_archives *archives, const known_archive *known, kp_zip **zip,
                          kp_error *error) {
    __typeof__(*archives->open) *slot = &archives->open[known->depth];
    if (slot->archive != known) {
        kp_zip_close(slot->zip);
        slot->archive = NULL;
        KP_TRY(kp_zip_open(&known->input, &slot->zip, error));
        slot->archive = known;
    }
    *zip = slot->zip;
    return KP_OK;
}

static kp_status spend(const known_archive *known, uint64_t bytes, kp_error *error) {
    known_archive *outermost = (known_archive *)known->archive.outermost;
    if (__builtin_sub_overflow(outermost->allowance, bytes, &outermost->allowance)) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "the archives within %s swell to over a thousand times its size; if they "
                       "are sound, unpack it first",
                       outermost->archive.path);
    }
    return KP_OK;
}

/* What `zip orders.csv.zip -` calls its one member tells no format, and pandas has called it as the
 * archive. So it becomes orders.csv, as if by gzip. `name` stays NULL for any other. */
static bool rename_only_member(const char *path, kp_zip_entries entries, kp_arena *arena,
                               const char **name) {
    if (entries.count != 1 || !kp_is_named_zip(path) || kp_format_by_name(entries.items->name)) {
        return true;
    }
    const char *own = kp_base_name(path);
    const char *stem = kp_arena_text(arena, (kp_text){own, strlen(own) - strlen(KP_ZIP_ENDING)});
    const bool says_nothing = strchr(entries.items->name, '.') == NULL ||
                              strcmp(kp_base_name(entries.items->name), own) == 0;
    *name = stem != NULL && says_nothing && kp_format_by_name(stem) != NULL ? stem : NULL;
    return stem != NULL;
}

static kp_status list_members(kp_archives *archives, known_archive *known, kp_error *error) {
    kp_archive *archive = &known->archive;
    kp_zip *zip = NULL;
    KP_TRY(open_zip(archives, known, &zip, error));
    if (kp_zip_find(zip, "[Content_Types].xml") != NULL &&
        kp_zip_find(zip, "xl/workbook.xml") != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s is a workbook; %s", archive->path,
                       kp_is_named_zip(archive->path) ? "end its name in .xlsx"
                                                      : "give --input-format xlsx");
    }
    const kp_zip_entries entries = kp_zip_list(zip);
    for (size_t index = 0; known->depth > 0 && index < entries.count; index++) {
        KP_TRY(spend(known, KP_MAX(entries.items[index].size, (uint64_t)MEMBER_WEIGHT), error));
    }
    kp_zip_member *members = NULL;
    const char *only_name = NULL;
    KP_TRY_ALLOC(rename_only_member(archive->path, entries, &archives->arena, &only_name), error);
    KP_TRY(kp_zip_members(zip, archive->path, only_name, &archives->arena, &members, error));
    const char **paths = KP_NEW(&archives->arena, const char *, entries.count);
    KP_TRY_ALLOC(paths, error);
    archive->members = (kp_paths){paths, entries.count, entries.count};
    for (size_t index = 0; index < entries.count; index++) {
        const char *path = paths[index] = members[index].path;
        if (kp_text_index_find(&archives->member_paths, kp_text_of(path)) != KP_NOT_INDEXED) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "two members would be %s; write the archive again with plain names",
                           path);
        }
        KP_TRY_ALLOC(KP_PUSH(archives->members, (known_member){known, members[index].entry}) &&
                         kp_text_index_add(&archives->member_paths, kp_text_of(path),
                                           archives->members.count - 1),
                     error);
    }
    return KP_OK;
}

/* `path` is the archives' own. `holder` is NULL for an outermost one. */
static kp_status add_archive(kp_archives *archives, const char *path, kp_input input,
                             const known_archive *holder, const kp_archive **archive,
                             kp_error *error) {
    known_archive *known = KP_NEW(&archives->arena, known_archive, 1);
    KP_TRY_ALLOC(known, error);
    *known = (known_archive){
        {path, .outermost = holder != NULL ? holder->archive.outermost : &known->archive},
        input,
        .depth = holder != NULL ? holder->depth + 1 : 0,
        .allowance = input.size * MOST_SWELLING + (uint64_t)64 * KP_MB};
    KP_TRY(list_members(archives, known, error));
    KP_TRY_ALLOC(
        KP_PUSH(archives->all, known) &&
            kp_text_index_add(&archives->by_path, kp_text_of(path), archives->all.count - 1),
        error);
    *archive = &known->archive;
    return KP_OK;
}

static kp_status start_member(kp_archives *archives, const known_member *member, bool is_archive,
                              kp_stream *stream, kp_error *error) {
    kp_zip *zip = NULL;
    KP_TRY(open_zip(archives, member->holder, &zip, error));
    const kp_zip_entry *entry = &kp_zip_list(zip).items[member->entry];
    KP_TRY(is_archive ? spend(member->holder, entry->size, error) : KP_OK);
    return kp_zip_start(zip, entry, stream, error);
}

static kp_status copy_member(kp_archives *archives, const known_member *member, const char *path,
                             kp_error *error) {
    if (member->holder->depth + 1 == DEEPEST) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s lies within %d other archives; unpack the outer ones first", path,
                       DEEPEST);
    }
    kp_stream stream = {0};
    KP_TRY(start_member(archives, member, true, &stream, error));
    const kp_status status = kp_spool_add(&archives->spool, stream, path, NULL, error);
    kp_zip_finish(stream);
    return status;
}

kp_status kp_archive_enter(kp_source *source, const char *address, const kp_archive **archive,
                           kp_error *error) {
    KP_TRY(kp_source_poll(source, error));
    KP_TRY(need_archives(source, error));
    kp_archives *archives = source->archives;
    const known_member *member = member_at(archives, address);
    const bool is_fetched = member == NULL && kp_is_url(address);
    const char *path =
        is_fetched && !kp_is_s3(address) ? kp_url_shown(address, &source->arena) : address;
    KP_TRY_ALLOC(path, error);
    *archive = archive_at(archives, path);
    if (*archive != NULL) {
        return KP_OK;
    }
    path = kp_arena_string(&archives->arena, path);
    KP_TRY_ALLOC(path, error);
    kp_input input;
    if (member == NULL && !is_fetched) {
        KP_TRY(kp_input_of_path(path, source->setup.roots, &input, error));
    } else {
        const uint64_t start = archives->spool.size;
        KP_TRY(is_fetched ? kp_download_address(source, address, &archives->spool, error)
                          : copy_member(archives, member, path, error));
        input = kp_spool_since(&archives->spool, start, path);
    }
    return add_archive(archives, path, input, member != NULL ? member->holder : NULL, archive,
                       error);
}

/* ---- By the first bytes ---- */

static void drop_stream(kp_archives *archives) {
    if (archives->stream.path != NULL && archives->stream.descriptor != STDIN_FILENO) {
        close(archives->stream.descriptor);
    }
    archives->stream.path = NULL;
}

static kp_status look_into(kp_source *source, const char *path, const char *name, kp_error *error) {
    kp_archives *archives = source->archives;
    __typeof__(archives->stream) *stream = &archives->stream;
    drop_stream(archives);
    stream->descriptor = STDIN_FILENO;
    KP_TRY(name == standard_input
               ? KP_OK
               : kp_roots_open(source->setup.roots, path, &stream->descriptor, error));
    stream->path = path;
    stream->size = 0;
    for (ssize_t got = 1; got > 0 && stream->size < MAGIC_SIZE; stream->size += (size_t)got) {
        got = TEMP_FAILURE_RETRY(
            read(stream->descriptor, stream->start + stream->size, MAGIC_SIZE - stream->size));
        if (got < 0) {
            return KP_FAIL_ERRNO(error, "can't read %s", name);
        }
    }
    return KP_OK;
}

kp_status kp_archive_detect(kp_source *source, const char *path, const kp_archive **archive,
                            kp_error *error) {
    KP_TRY(need_archives(source, error));
    kp_archives *archives = source->archives;
    const char *own = kp_arena_string(&archives->arena, path);
    KP_TRY_ALLOC(own, error);
    const char *name = strcmp(path, "-") == 0 ? standard_input : own;
    struct stat facts;
    const bool is_plain = name == own && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    *archive = archive_at(archives, name);
    if (*archive != NULL || (source->setup.first_reading != NULL && !is_plain)) {
        return KP_OK;
    }
    KP_TRY(look_into(source, own, name, error));
    const kp_text start = {archives->stream.start, archives->stream.size};
    const bool is_zip = kp_text_equal(start, kp_text_of("PK\3\4"));
    if (is_plain) {
        drop_stream(archives);
        return is_zip ? kp_archive_enter(source, path, archive, error) : KP_OK;
    }
    if (!is_zip) {
        return KP_OK;
    }
    const uint64_t offset = archives->spool.size;
    const kp_status status =
        kp_spool_add_file(&archives->spool, archives->stream.descriptor, start, name, NULL, error);
    drop_stream(archives);
    KP_TRY(status);
    return add_archive(archives, name, kp_spool_since(&archives->spool, offset, name), NULL,
                       archive, error);
}

bool kp_archive_give_back(const kp_source *source, const char *path, int *descriptor,
                          kp_text *taken) {
    kp_archives *archives = source->archives;
    if (archives == NULL || !kp_string_equal(archives->stream.path, path)) {
        return false;
    }
    archives->stream.path = NULL;
    *descriptor = archives->stream.descriptor;
    *taken = (kp_text){archives->stream.start, archives->stream.size};
    return true;
}

/* ---- Members ---- */

const kp_archive *kp_archive_holding(const kp_source *source, const char *path) {
    const known_member *member = member_at(source->archives, path);
    return member != NULL ? &member->holder->archive : NULL;
}

bool kp_is_fetched(const kp_source *source, const char *path) {
    return kp_is_url(path) && kp_archive_holding(source, path) == NULL;
}

kp_status kp_member_start(const kp_source *source, const char *path, kp_stream *stream,
                          kp_error *error) {
    *stream = (kp_stream){0};
    KP_TRY(kp_source_poll(source, error));
    return start_member(source->archives, member_at(source->archives, path), false, stream, error);
}

static kp_status refuse_stream_output(const kp_source *source, const kp_archive *archive,
                                      kp_error *error) {
    kp_text last = {0};
    for (size_t index = 0; index < archive->members.count; index++) {
        const char *member = archive->members.items[index];
        const char *log = strstr(member + strlen(archive->path), "/_spark_metadata/");
        const kp_text folder = {member, log != NULL ? (size_t)(log - member) : 0};
        if (log == NULL || kp_text_equal(folder, last)) {
            continue;
        }
        last = folder;
        for (size_t file = 0; file < source->file_count; file++) {
            if (strncmp(source->files[file], member, folder.size + 1) == 0) {
                return KP_FAIL(error, KP_ERROR_DATA,
                               "%.*s is a Spark stream's output, whose log says which files count",
                               (int)folder.size, member);
            }
        }
    }
    return KP_OK;
}

kp_status kp_refuse_archived_tables(const kp_source *source, kp_error *error) {
    for (size_t index = 0; source->archives != NULL && index < source->archives->all.count;
         index++) {
        const kp_archive *archive = &source->archives->all.items[index]->archive;
        if (kp_refuse_listed_tables(&archive->members, source->files, source->file_count, error) !=
                KP_OK ||
            refuse_stream_output(source, archive, error) != KP_OK) {
            kp_error_prefix(error, "unpack %s first: ", archive->outermost->path);
            return error->status;
        }
    }
    return KP_OK;
}

kp_archives *kp_archives_share(kp_archives *archives) {
    if (archives != NULL) {
        archives->shares++;
    }
    return archives;
}

void kp_archives_release(kp_archives *archives) {
    if (archives == NULL || --archives->shares > 0) {
        return;
    }
    for (size_t depth = 0; depth < DEEPEST; depth++) {
        kp_zip_close(archives->open[depth].zip);
    }
    drop_stream(archives);
    kp_spool_close(&archives->spool);
    kp_text_index_free(&archives->by_path);
    kp_text_index_free(&archives->member_paths);
    free((void *)archives->all.items);
    free(archives->members.items);
    kp_arena_free(&archives->arena);
    free(archives);
}
