/* One page of a bucket's listing, as ListObjectsV2 gives it. */
#ifndef KP_IO_S3_PAGE_H
#define KP_IO_S3_PAGE_H

#include "io/http/client.h"

typedef struct kp_s3_entry {
    const char *key;
    const char *etag; /* or NULL */
    uint64_t size;    /* or KP_UNKNOWN_SIZE */
} kp_s3_entry;

typedef struct kp_s3_page {
    KP_VECTOR(kp_s3_entry) entries;
    const char *next; /* the token for the next page; NULL on the last */
} kp_s3_page;

/* A page that may hide an object is a KP_ERROR_DATA, whose message goes on from "the listing".
 * Reuses the page's `entries`; free them at the end. */
KP_MUST_CHECK kp_status kp_s3_page_read(kp_text xml, kp_arena *arena, kp_s3_page *page,
                                        kp_error *error);

#endif
