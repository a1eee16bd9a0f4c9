/* The bytes at a URL. An object that changes meanwhile, or that comes short, is an error.
 *
 * Opening one of a list also starts to fetch those after it, so open them in order. */
#ifndef KP_SOURCE_OBJECTS_OBJECT_H
#define KP_SOURCE_OBJECTS_OBJECT_H

#include "io/spool.h"
#include "source/objects/access.h"

/* For a file of the source that is read by ranges, starting at its end. */
KP_MUST_CHECK kp_status kp_object_input(kp_source *source, size_t file, kp_input *input,
                                        kp_error *error);

/* Appends all of a file of the source to the spool, as kp_spool_add does. */
KP_MUST_CHECK kp_status kp_download(kp_source *source, size_t file, const char *encoding,
                                    kp_spool *spool, kp_error *error);

/* Likewise for an object that is not one of them. */
KP_MUST_CHECK kp_status kp_download_address(kp_source *source, const char *address, kp_spool *spool,
                                            kp_error *error);

/* Files that are not the source's `files`, such as a table's commits or manifests. */
typedef struct kp_file_list {
    const char *const *addresses; /* paths on a disk, or what kp_address_of gives */
    size_t count;
    bool is_in_ranges; /* as for kp_object_input; else each is read whole, from its start */
} kp_file_list;

/* The bytes of one of them, within the source's roots, and never unpacked but for a server's
 * Content-Encoding. The input lasts as long as the source and the address, and needs no closing.
 * An object is taken as it is when first asked for, even if a listing saw an earlier version. For
 * one that is not there, kp_server_answered tells 404. */
KP_MUST_CHECK kp_status kp_listed_input(kp_source *source, kp_file_list list, size_t index,
                                        kp_input *input, kp_error *error);

/* Opens the object, which is then known in this version. */
KP_MUST_CHECK kp_status kp_object_size_of(kp_source *source, const char *address, uint64_t *size,
                                          kp_error *error);
KP_MUST_CHECK kp_status kp_object_size_of_file(kp_source *source, size_t file, uint64_t *size,
                                               kp_error *error);

#endif
