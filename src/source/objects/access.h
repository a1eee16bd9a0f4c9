/* Reaching objects, on S3 or a web server, through DuckDB's httpfs.
 *
 * A database remembers the ETag that an object first had, and fails any range that comes with
 * another. S3 always sends one. A web server need not, so its files are stamped as well. */
#ifndef KP_SOURCE_OBJECTS_ACCESS_H
#define KP_SOURCE_OBJECTS_ACCESS_H

#include "source/source.h"

/* Readies the source's database for this address, with what the environment says of S3. */
KP_MUST_CHECK kp_status kp_objects_connect(kp_source *source, const char *address, kp_error *error);

typedef struct kp_object_stamp {
    uint64_t size;
    int64_t modified;
} kp_object_stamp;

/* Asks the server afresh. */
KP_MUST_CHECK kp_status kp_object_stamp_of(kp_source *source, const char *address,
                                           kp_object_stamp *stamp, kp_error *error);
KP_MUST_CHECK kp_status kp_object_stamp_of_file(kp_source *source, size_t file,
                                                kp_object_stamp *stamp, kp_error *error);

/* Before and after reading a file of the source. They ask S3 nothing. */
KP_MUST_CHECK kp_status kp_object_begin(kp_source *source, size_t file, kp_object_stamp *stamp,
                                        kp_error *error);
KP_MUST_CHECK kp_status kp_object_verify(kp_source *source, size_t file,
                                         const kp_object_stamp *stamp, kp_error *error);

#endif
