/* Where the paths in a table's metadata lead, and the bytes there, on a disk or in S3. */
#ifndef KP_FORMATS_LAKE_STORAGE_H
#define KP_FORMATS_LAKE_STORAGE_H

#include "io/folder.h"
#include "io/input.h"
#include "source/source.h"

#include <jansson.h>

/* Every file that describes the table is read through this. Close it after use. */
typedef struct kp_lake_storage {
    kp_source *source;
    const char *folder; /* as the user named it */
    const char *alias;  /* what the table's own paths call that folder, or NULL */
    bool is_remote;     /* so a path on a disk is not one of this machine's */
    kp_arena arena;     /* for what is needed only until the table is open */

    kp_input input; /* the one open file */
    kp_input_reader reader;
    FILE *stream; /* of that, for Jansson */
    uint64_t offset;
    kp_error failure;
} kp_lake_storage;

#define KP_LAKE_DAMAGED(error, format, ...) \
    KP_FAIL(error, KP_ERROR_DATA, format "; restore the table", __VA_ARGS__)

#define KP_LAKE_LACKED(error, format, ...)                                                       \
    KP_FAIL(                                                                                     \
        error, KP_ERROR_DATA,                                                                    \
        format                                                                                   \
        ", which keyproof lacks; check it with --engine spark, as a --table of Spark's catalog", \
        __VA_ARGS__)

/* A member of a JSON object; no `data` unless it is a string. */
static inline kp_text kp_lake_text(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return (kp_text){json_string_value(value), json_string_length(value)};
}

static inline bool kp_lake_has_text(const json_t *object, const char *key, const char *text) {
    return kp_text_equal(kp_lake_text(object, key), kp_text_of(text));
}

/* For a failure of Jansson on this file. */
KP_MUST_CHECK kp_status kp_lake_fail_to_parse(const json_error_t *cause, const char *file,
                                              kp_error *error);

/* The address of an absolute path. One file has one address, however the table spells it. NULL when
 * out of memory. */
const char *kp_lake_address(kp_lake_storage *storage, const char *path);

/* Refuses an address that the table may not name. */
KP_MUST_CHECK kp_status kp_lake_admit(const kp_lake_storage *storage, const char *address,
                                      kp_error *error);

/* Appends the files in one of the table's own folders, such as "/metadata/", if it has that. */
KP_MUST_CHECK kp_status kp_lake_list(kp_lake_storage *storage, const char *name,
                                     kp_entry_filter wanted, kp_paths *files, kp_error *error);

/* Notes a file that describes the table, so that no output replaces it. */
KP_MUST_CHECK kp_status kp_lake_protect(const kp_lake_storage *storage, const char *address,
                                        kp_error *error);

/* Makes `input` and `stream` those of one of these files, which were all admitted. Those after it
 * are fetched meanwhile. */
KP_MUST_CHECK kp_status kp_lake_storage_open(kp_lake_storage *storage, const char *const *addresses,
                                             size_t count, size_t index, kp_error *error);

/* Fails when a read of `stream` has. */
KP_MUST_CHECK kp_status kp_lake_stream_status(const kp_lake_storage *storage, kp_error *error);

void kp_lake_storage_close(kp_lake_storage *storage);

#endif
