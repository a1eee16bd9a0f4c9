/* Bytes that are appended, then read at any offset. The first stay in memory, and the rest go to a
 * temporary file, whose last used pages are cached. One thread at a time. */
#ifndef KP_FORMATS_WORKBOOK_PAGED_H
#define KP_FORMATS_WORKBOOK_PAGED_H

#include "base/buffer.h"
#include "io/spool.h"

/* Ready for use with the first three members set. */
typedef struct kp_paged {
    kp_spool spool;
    const char *name; /* of the file that the bytes are from */
    size_t most_in_memory;
    kp_buffer memory;
    kp_buffer pending; /* what follows the spool's bytes */
    struct kp_cached_page *cache;
} kp_paged;

static inline uint64_t kp_paged_size(const kp_paged *paged) {
    return paged->memory.size + paged->spool.size + paged->pending.size;
}

KP_MUST_CHECK kp_status kp_paged_append(kp_paged *paged, const void *bytes, size_t size,
                                        kp_error *error);

/* Copies bytes that it has. Nothing may be appended after that. */
KP_MUST_CHECK kp_status kp_paged_read(kp_paged *paged, uint64_t offset, void *bytes, size_t size,
                                      kp_error *error);

void kp_paged_free(kp_paged *paged);

#endif
