/* A Snappy page, read and unpacked a piece at a time: so that each piece is decoded while it is in
 * the processor's cache, and so that a read of a few rows can leave most of the page alone.
 *
 * Call order: open; then reach, with either restart or in the end finish. A byte that was reached
 * must stay as it is, since later ones are copied from it. One thread at a time. */
#ifndef KP_FORMATS_PARQUET_SNAPPY_PAGE_H
#define KP_FORMATS_PARQUET_SNAPPY_PAGE_H

#include "formats/parquet/pages.h"

typedef KP_VECTOR(kp_restart) kp_restart_list;

typedef struct kp_snappy_page {
    kp_chunk_pages *pages;
    kp_page page;
    char *bytes;
    kp_restart first; /* the first element */
    size_t taken;     /* of the packed bytes */
    kp_snappy stream;
    bool is_entangled;      /* a fragment copied from the one before, so no restart is taken */
    kp_restart_list *noted; /* the caller may set it, to get the restarts without their texts */
} kp_snappy_page;

/* Whether the page has values that Snappy packed. */
bool kp_is_snappy_page(const kp_chunk_pages *pages, const kp_page *page);

/* Verifies any checksum, and makes room in the buffer. */
KP_MUST_CHECK kp_status kp_snappy_page_open(kp_snappy_page *own, kp_chunk_pages *pages,
                                            const kp_page *page, kp_page_buffer *buffer,
                                            kp_error *error);

/* The bytes up to here are there, from the last restart on. It may be a little past the end. */
static inline size_t kp_snappy_page_reached(const kp_snappy_page *own) {
    return (size_t)(own->stream.out - own->bytes) + own->stream.made;
}

/* Unpacks at least up to `end`, or to the end of the page. */
KP_MUST_CHECK kp_status kp_snappy_page_reach(kp_snappy_page *own, size_t end, kp_error *error);

/* Passes over the bytes before the restart that are not yet reached, if it can. */
void kp_snappy_page_restart(kp_snappy_page *own, const kp_restart *restart);

/* Unpacks the rest. Some damage shows only here. */
KP_MUST_CHECK kp_status kp_snappy_page_finish(kp_snappy_page *own, kp_error *error);

#endif
