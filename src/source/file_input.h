/* From a source's file, be it plain, packed, a pipe or a URL, to bytes that can be read at any
 * offset. */
#ifndef KP_SOURCE_FILE_INPUT_H
#define KP_SOURCE_FILE_INPUT_H

#include "io/spool.h"
#include "source/source.h"

typedef struct kp_access {
    const char *encoding; /* an iconv name, to convert from; or NULL */
    bool is_in_ranges;    /* only parts are read, so a URL is not fetched whole, nor unpacked */
} kp_access;

/* What can't be read in place is appended to the spool, which must outlive the input. */
KP_MUST_CHECK kp_status kp_file_input(kp_source *source, size_t file, kp_access access,
                                      kp_spool *spool, kp_input *input, kp_error *error);

/* Likewise in ranges, for any thread, if it is a file on a disk that needs nothing more. */
bool kp_plain_file_input(const kp_source *source, size_t file, kp_input *input);

#endif
