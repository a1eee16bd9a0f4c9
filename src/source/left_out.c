#include "source/left_out.h"

#include "io/braces.h"
#include "io/decompress.h"
#include "model/location.h"
#include "model/paths.h"
#include "source/archives.h"
#include "source/foreign.h"
#include "source/objects/samples.h"

#include <fnmatch.h>
#include <unistd.h>

enum { SAMPLE_SIZE = 4096 };

static bool fits(const char *pattern, const char *name) {
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool kp_is_visible(const char *name, bool is_folder) {
    const bool is_excel_lock =
        strncmp(name, "~$", 2) == 0 && kp_format_has(kp_format_by_name(name), KP_HAS_SHEETS);
    return name[0] != '.' && !is_excel_lock &&
           (name[0] != '_' || (is_folder && strchr(name, '=') != NULL));
}

bool kp_is_scratch_folder(kp_text name) {
    static const char *const starts[] = {
        "_temporary", "_tmp.",    "_tmp_space",  "_task_tmp.", "_spark_metadata", "_delta_log",
        "_impala_",   "_SCRATCH", "_checkpoint", "__MACOSX",   "__magic"};
    for (size_t index = 0; index < KP_COUNT(starts); index++) {
        const size_t size = strlen(starts[index]);
        if (name.size >= size && memcmp(name.data, starts[index], size) == 0) {
            return memchr(name.data, '=', name.size) == NULL;
        }
    }
    return false;
}

static bool is_companion(const char *name) {
    return fits("*.@(crc|md5|sha+([0-9])|sig|asc|dvc|csvt|avsc|manifest|metadata)", name) ||
           fits("*@(_$folder$|:Zone.Identifier)", name) ||
           fits("@(readme|licen[cs]e|copying|notice|changelog|makefile|manifest|checksums|"
                "@(md5|sha+([0-9]))sums)?(.*)",
                name);
}

static bool has_data_ending(const char *name) {
    return fits("*.@([ctp]sv|tab|?(nd)json|parq|pq|ttl|xls|ods|dat|avro|orc|arrow|feather|gz|zst|"
                "bz2|xz|lz4|snappy|deflate|zip|7z|rar|ipc|tar|t[gbx]z|tzst)*",
                name);
}

/* A name that says nothing of what the file is. */
static bool is_plain_name(const char *name) {
    return strchr(name, '.') == NULL || fits("*.@(txt|*[0-9][0-9]|[0-9]|tmp|bak|old|out)", name);
}

static bool names_field(const kp_source *source, kp_text line) {
    for (const char *at = line.data; at < line.data + line.size; at++) {
        const kp_text cell = {at, strcspn(at, ",;\t|\"\r\n")};
        if (kp_checked_field(&source->setup, cell) != NULL) {
            return true;
        }
        at += cell.size;
    }
    return false;
}

/* The separators of a line; prose has more spaces than those. */
static size_t shape_of(kp_text line) {
    size_t separators = 0;
    size_t spaces = 0;
    for (size_t at = 0; at < line.size; at++) {
        separators += strchr(",;\t|\1", line.data[at]) != NULL;
        spaces += line.data[at] == ' ';
    }
    return spaces > 2 * separators ? SIZE_MAX : separators;
}

/* A header with a checked field, or lines that mostly have the same cells. */
static bool is_tabular(const kp_source *source, const char *text) {
    const size_t first = shape_of((kp_text){text, strcspn(text, "\r\n")});
    size_t lines = 0;
    size_t alike = 0;
    for (const char *at = text; *at != '\0'; at += strspn(at, "\r\n")) {
        const kp_text line = {at, strcspn(at, "\r\n")};
        if (names_field(source, line)) {
            return true;
        }
        lines++;
        alike += shape_of(line) == first;
        at += line.size;
    }
    return first != SIZE_MAX && 2 * alike > lines && (lines > 1 || first > 0);
}

/* As a member's name; a field may be a dotted path. */
static bool has_member(const kp_source *source, const char *text) {
    for (size_t index = 0; index < source->setup.checked_field_count; index++) {
        const char *field = source->setup.checked_fields[index];
        char member[256];
        (void)snprintf(member, sizeof member, "\"%.*s\":", (int)strcspn(field, "."), field);
        if (strcasestr(text, member) != NULL) {
            return true;
        }
    }
    return false;
}

/* `start` is terminated. Under any other name, only a file that starts as the table does counts. */
static bool holds_data(const kp_source *source, const char *name, kp_text start) {
    const bool is_named_so = has_data_ending(name);
    const bool may_be_any = is_named_so || is_plain_name(name);
    if (kp_is_packed(start.data) || strlen(start.data) < start.size) {
        return is_named_so || kp_is_packed(start.data) ||
               (may_be_any && (kp_starts_foreign(start) ||
                               fits("@(PAR1|Obj|PK\3\4|\xff\xfe|\xfe\xff)*", start.data)));
    }
    const char *text = start.data + kp_seam_size(start);
    if (text[0] == '{' || text[0] == '[') {
        return has_member(source, text) || (is_named_so && start.size == SAMPLE_SIZE);
    }
    return may_be_any ? is_tabular(source, text) || fits("*.@(gz|zst|bz2|xz|zip)", name) ||
                            fits("@(part|+([0-9]))*([-_0-9rm])", name)
                      : names_field(source, (kp_text){text, strcspn(text, "\r\n")});
}

/* These two give the bytes read, or -1. */
static ssize_t sample_file(const kp_source *source, const char *path, char *start) {
    kp_error refusal;
    int file = -1;
    if (kp_is_url(path) || kp_roots_open(source->setup.roots, path, &file, &refusal) != KP_OK) {
        return -1;
    }
    const ssize_t size = read(file, start, SAMPLE_SIZE);
    close(file);
    return size;
}

static ssize_t sample_member(const kp_source *source, const char *path, char *start) {
    kp_error refusal;
    kp_stream stream;
    kp_status status = kp_member_start(source, path, &stream, &refusal);
    size_t size = 0;
    for (size_t got = 1; status == KP_OK && got > 0 && size < SAMPLE_SIZE; size += got) {
        status = stream.read(stream.context, start + size, SAMPLE_SIZE - size, &got, &refusal);
    }
    kp_zip_finish(stream);
    return status == KP_OK ? (ssize_t)size : -1;
}

static bool is_ruled_out(const char *name, const kp_input_format *format) {
    const kp_input_format *own = kp_format_by_name(name);
    return own != NULL ? own != format
                       : is_companion(name) || (name[0] == '_' && !has_data_ending(name));
}

/* `start` has zeros after its `size` bytes. */
static bool starts_like_data(const kp_source *source, const char *name, const char *start,
                             ssize_t size) {
    /* Of one that can't be looked into, the name must tell. */
    if (size <= 0) {
        return size < 0 && (has_data_ending(name) || is_plain_name(name));
    }
    const kp_input_format *own = kp_format_by_name(name);
    return (own != NULL && !kp_format_has(own, KP_HAS_RECORDS)) ||
           holds_data(source, name, (kp_text){start, (size_t)size});
}

bool kp_looks_like_data(const kp_source *source, const char *path, const kp_input_format *format) {
    if (is_ruled_out(kp_base_name(path), format)) {
        return false;
    }
    char start[SAMPLE_SIZE + 1] = {0};
    const ssize_t size = kp_archive_holding(source, path) != NULL
                             ? sample_member(source, path, start)
                             : sample_file(source, path, start);
    return starts_like_data(source, kp_base_name(path), start, size);
}

typedef struct sifting {
    const kp_source *source;
    kp_paths *kept; /* has room for all */
} sifting;

static void sift_object(void *context, const char *address, kp_text sample) {
    const sifting *own = context;
    char start[SAMPLE_SIZE + 1] = {0};
    const ssize_t size = sample.data != NULL ? (ssize_t)sample.size : -1;
    if (size > 0) {
        memcpy(start, sample.data, sample.size);
    }
    if (starts_like_data(own->source, kp_base_name(address), start, size)) {
        own->kept->items[own->kept->count++] = address;
    }
}

/* Objects come last, since they are sent for all at once. */
static kp_status keep_data(kp_source *source, const kp_input_format *format, kp_paths *paths,
                           kp_error *error) {
    kp_paths objects = {0};
    const size_t count = paths->count;
    bool is_listed = true;
    paths->count = 0;
    for (size_t index = 0; index < count; index++) {
        const char *path = paths->items[index];
        if (kp_is_fetched(source, path)) {
            is_listed &= is_ruled_out(kp_base_name(path), format) || KP_PUSH(objects, path);
        } else if (kp_looks_like_data(source, path, format)) {
            paths->items[paths->count++] = path;
        }
    }
    const kp_status status = !is_listed
                                 ? KP_FAIL_MEMORY(error)
                                 : kp_objects_sample(source, &objects, SAMPLE_SIZE, sift_object,
                                                     &(sifting){source, paths}, error);
    free((void *)objects.items);
    return status;
}

kp_status kp_left_out_weigh(kp_source *source, const kp_input_format *format, kp_paths *left_out,
                            kp_error *error) {
    KP_TRY(keep_data(source, format, left_out, error));
    const size_t count = left_out->count;
    if (count == 0 || (source->container->readings & KP_READING_LEFT_OUT) != 0) {
        return KP_OK;
    }
    const char *first = left_out->items[0];
    const char *others =
        count > 1 ? kp_arena_printf(&source->arena, " (the first of %zu such files)", count) : "";
    const char *cause = kp_format_by_name(first) == NULL
                            ? "its name tells no format"
                            : "names that start with _ are a writer's own";
    const char *pattern = kp_literal_pattern(first, &source->arena);
    KP_TRY_ALLOC(
        others != NULL && pattern != NULL &&
            kp_notes_add(source->setup.warnings, "left out %s%s, since %s", first, others, cause),
        error);
    kp_error foreign;
    if (kp_refuse_foreign_file(first, source->setup.roots, &foreign) == KP_ERROR_USAGE) {
        return kp_doubts_add(source->setup.doubts, (kp_doubt){0}, error,
                             "%s; or leave it out on purpose with --exclude '%s'", foreign.message,
                             pattern);
    }
    const kp_container other = kp_with_reading(source->container, KP_READING_LEFT_OUT);
    return kp_doubts_add(source->setup.doubts, (kp_doubt){.other = &other}, error,
                         "%s%s was left out, since %s, but it may be part of the table; leave it "
                         "out on purpose with --exclude '%s', or rename it",
                         first, others, cause, pattern);
}
