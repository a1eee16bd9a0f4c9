/* Where the large Snappy pages of a source can be entered midway, as a read of all rows found. A
 * page that is listed has been unpacked whole, so its bytes are known to be sound. Any thread may
 * add or find at any time. */
#ifndef KP_FORMATS_PARQUET_RESTARTS_H
#define KP_FORMATS_PARQUET_RESTARTS_H

#include "base/arena.h"
#include "base/text_index.h"
#include "base/vector.h"
#include "io/input.h"

#include <pthread.h>

/* An element that starts a fragment. Offsets count from the start of the page. */
typedef struct kp_restart {
    uint32_t packed_offset;
    uint32_t offset;
    uint32_t text; /* of a page of texts, the first that starts here or later; else UINT32_MAX */
    uint32_t text_offset;
} kp_restart;

typedef struct kp_restarts {
    const kp_restart *items;
    size_t count;
    uint64_t packed_size; /* of their page */
    uint64_t size;
} kp_restarts;

/* Set the first two. */
typedef struct kp_restart_index {
    pthread_mutex_t lock;
    size_t most_bytes; /* later pages are left out */
    size_t bytes;
    kp_arena arena;
    kp_text_index places;
    KP_VECTOR(kp_restarts) pages;
} kp_restart_index;

/* None when the page that starts there is not listed. They last as long as the index. */
kp_restarts kp_restarts_find(kp_restart_index *index, const kp_input *input, uint64_t start);

/* Copies them. False when out of memory. */
KP_MUST_CHECK bool kp_restarts_add(kp_restart_index *index, const kp_input *input, uint64_t start,
                                   kp_restarts restarts);

void kp_restart_index_free(kp_restart_index *index);

#endif
