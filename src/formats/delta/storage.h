/* Where the paths in a table's log lead, and the bytes there, on a disk or in S3. */
#ifndef KP_FORMATS_DELTA_STORAGE_H
#define KP_FORMATS_DELTA_STORAGE_H

#include "io/spool.h"
#include "source/source.h"

#include <jansson.h>

/* Every file of the log is read through this. Close it after use. */
typedef struct kp_delta_storage {
    kp_source *source;
    const char *folder;
    const char *resolved; /* the folder with its links followed, or NULL */
    kp_arena arena;       /* for what is needed only until the table is open */

    const char *address; /* of the one open file, or NULL */
    FILE *stream;        /* of `input`, for Jansson */
    kp_input input;
    kp_input_reader reader;
    kp_spool spool;
    uint64_t offset;
} kp_delta_storage;

#define KP_DELTA_DAMAGED(error, format, ...) \
    KP_FAIL(error, KP_ERROR_DATA, format "; restore the table", __VA_ARGS__)

/* A member of one of the log's objects; no `data` unless it is a string. */
static inline kp_text kp_delta_text(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return (kp_text){json_string_value(value), json_string_length(value)};
}

/* The address of a URI reference, which if relative starts from `base`. One file has one address,
 * however the log spells it. */
KP_MUST_CHECK kp_status kp_delta_address(kp_delta_storage *storage, const char *base,
                                         kp_text reference, const char **address, kp_error *error);

/* Refuses an address in another kind of storage than the table's. */
KP_MUST_CHECK kp_status kp_delta_admit(const kp_delta_storage *storage, const char *address,
                                       kp_error *error);

/* Makes `stream` that of this file, at its start. */
KP_MUST_CHECK kp_status kp_delta_storage_open(kp_delta_storage *storage, const char *address,
                                              kp_error *error);

void kp_delta_storage_close(kp_delta_storage *storage);

#endif
