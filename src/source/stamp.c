#include "source/stamp.h"

#include "model/address.h"
#include "source/archives.h"
#include "source/objects/connection.h"
#include "value/print.h"

#include <sys/stat.h>
#include <time.h>
#include <xxhash.h>

/* FAT dates files to two seconds, and a few others to one. */
enum { COARSEST_MICROSECONDS = 2000000, NAP_NANOSECONDS = 200000, MOST_NAPS = 100 };

static int64_t microseconds_of(struct timespec time) {
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

void kp_stamps_prepare(kp_source *source) {
    const int64_t start = source->setup.started;
    for (int naps = 0; naps < MOST_NAPS; naps++) {
        struct timespec tick = {0};
        (void)clock_gettime(CLOCK_REALTIME_COARSE, &tick);
        source->settled_before = microseconds_of(tick);
        if (source->settled_before >= start) {
            return;
        }
        (void)nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
}

void kp_stamp_add_number(kp_buffer *out, uint64_t number) {
    kp_buffer_append(out, &number, sizeof number);
}

void kp_stamp_add_text(kp_buffer *out, kp_text text) {
    kp_stamp_add_number(out, text.data != NULL ? text.size : UINT64_MAX);
    kp_buffer_append(out, text.data, text.size);
}

void kp_stamp_add_string(kp_buffer *out, const char *string) {
    kp_stamp_add_text(out, string != NULL ? kp_text_of(string) : (kp_text){0});
}

void kp_stamp_add_value(kp_buffer *out, const kp_type *type, kp_value value) {
    kp_stamp_add_number(out, value.is_null);
    const size_t start = out->size;
    if (!value.is_null) {
        kp_print(out, type, value, KP_STYLE_DISPLAY);
    }
    kp_stamp_add_number(out, out->size - start);
}

void kp_stamp_add_type(kp_buffer *out, const kp_type *type) {
    kp_stamp_add_number(out, type != NULL);
    if (type == NULL) {
        return;
    }
    const int64_t numbers[] = {type->kind,        type->precision,
                               type->scale,       type->first_field,
                               type->last_field,  type->unit,
                               type->is_unsigned, type->is_utc,
                               type->field_id,    (int64_t)type->member_count};
    kp_buffer_append(out, numbers, sizeof numbers);
    kp_stamp_add_string(out, type->name);
    kp_stamp_add_string(out, type->stored_name);
    kp_stamp_add_value(out, type, kp_initial_default(type));
    for (size_t index = 0; index < type->member_count; index++) {
        kp_stamp_add_type(out, &type->members[index]);
    }
}

kp_stamp kp_stamp_of(const kp_buffer *made) {
    const XXH128_hash_t hash = XXH3_128bits(made->data, made->size);
    return (kp_stamp){{hash.low64, hash.high64}};
}

/* A web server's ETag is often only the size and the second of the last change. */
static bool add_object(const kp_source *source, const char *address, kp_buffer *out) {
    const kp_object *object = kp_is_s3(address) && source->connection != NULL
                                  ? kp_object_at(source->connection, address)
                                  : NULL;
    if (object == NULL || !kp_is_strong_etag(object->etag)) {
        return false;
    }
    kp_stamp_add_string(out, object->etag);
    kp_stamp_add_number(out, object->size);
    return true;
}

/* The change time can't be set back, as the modification time can. */
static bool add_local_file(const kp_source *source, const char *path, kp_buffer *out) {
    struct stat facts;
    if (strcmp(path, "-") == 0 || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        microseconds_of(facts.st_ctim) + (facts.st_ctim.tv_nsec == 0 ? COARSEST_MICROSECONDS : 0) >=
            source->settled_before) {
        return false;
    }
    const int64_t numbers[] = {(int64_t)facts.st_ino, facts.st_size,        facts.st_mtim.tv_sec,
                               facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec};
    kp_buffer_append(out, numbers, sizeof numbers);
    return true;
}

bool kp_stamp_file(kp_source *source, size_t file, kp_fields fields, kp_buffer *scratch,
                   kp_stamp *stamp) {
    const kp_archive *archive = kp_archive_holding(source, source->files[file]);
    const char *address = archive != NULL ? archive->outermost->path : source->addresses[file];
    scratch->size = 0;
    kp_stamp_add_string(scratch, source->files[file]);
    const bool has_one =
        (kp_is_url(address) ? add_object : add_local_file)(source, address, scratch) &&
        source->methods->stamp(source, file, fields, scratch);
    *stamp = has_one && !scratch->failed ? kp_stamp_of(scratch) : (kp_stamp){0};
    return !scratch->failed;
}
