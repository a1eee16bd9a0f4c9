/* One leaf's chunk in one row group: finds its pages and its dictionary, and makes each page ready
 * for slots.h to decode. A slot is a value or a NULL, with its levels.
 *
 * Call order: open; then any of seek, and ready followed by take or pick; free. A leaf may be
 * opened again for another chunk, and keeps its buffers. One thread at a time. */
#ifndef KP_FORMATS_PARQUET_LEAF_H
#define KP_FORMATS_PARQUET_LEAF_H

#include "formats/parquet/plain.h"

typedef enum kp_leaf_use {
    KP_LEAF_LEVELS, /* values are not decoded */
    KP_LEAF_SHOWN,  /* no verdict rests on them, so the offset index may be trusted to find them */
    KP_LEAF_VALUES,
} kp_leaf_use;

enum { KP_REPETITION, KP_DEFINITION };

typedef struct kp_leaf {
    const kp_schema_node *node;
    kp_leaf_use use;
    kp_chunk chunk;
    kp_chunk_pages pages;
    uint64_t slots_left; /* in pages to come, as the footer counts them */
    bool has_jumped;     /* by the index, so that is too many */
    uint64_t page_slots; /* left in this page */
    kp_runs levels[2];   /* of repetition, then of definition */
    kp_decoder decoder;
    kp_page_buffer page;
    kp_page_buffer previous;

    bool is_picked;
    bool is_verified; /* an earlier read decoded its values; the caller may set it */
    size_t passed;    /* this page's values so far, in a sparse read */
    kp_snappy_page snappy;
    bool is_partial;       /* that is unpacked only as needed */
    kp_restarts restarts;  /* which an earlier read found in it */
    kp_restart_list noted; /* by this read */

    kp_column_dictionary dictionary;
    bool has_dictionary;
    bool is_dictionary_put_off; /* until a page needs it */
    kp_page dictionary_header;
    kp_page_buffer dictionary_page;
    kp_arena dictionary_arena;
    size_t dictionary_bytes;

    kp_page_buffer index_bytes;
    kp_cursor index; /* the pages that it lists from here on; no `at` until it is read */
    size_t indexed_pages;
} kp_leaf;

static inline bool kp_leaf_is_sparse(const kp_leaf *leaf) {
    return leaf->is_picked && leaf->pages.shared->is_sparse;
}

/* Whether a page in this encoding holds its values as plain.h needs them. */
static inline bool kp_leaf_is_plain(const kp_leaf *leaf, int64_t encoding) {
    return encoding == KP_ENCODING_PLAIN && leaf->node->physical != KP_PHYSICAL_BOOLEAN;
}

/* Takes a zeroed one, or one that was used before. `is_picked` promises no call of take. */
KP_MUST_CHECK kp_status kp_leaf_open(kp_leaf *leaf, kp_page_reader *shared,
                                     const kp_schema_node *node, const kp_chunk *chunk,
                                     kp_leaf_use use, bool is_picked, kp_error *error);

/* Passes over whole pages that end before the row `wanted`, without reading them. `*row` is the one
 * that the next slot starts, before and after. */
KP_MUST_CHECK kp_status kp_leaf_seek(kp_leaf *leaf, uint64_t *row, uint64_t wanted,
                                     kp_error *error);

/* Sets `count` to the slots that can be taken at once, and that make about `most_bytes` at most if
 * their texts are copied; 0 at the end of the chunk. */
KP_MUST_CHECK kp_status kp_leaf_ready(kp_leaf *leaf, size_t most_bytes, size_t *count,
                                      kp_error *error);

/* As kp_apply_logical_type, with the calendar of the leaf's file. */
KP_MUST_CHECK kp_status kp_leaf_apply_type(const kp_leaf *leaf, const kp_decoder *decoder,
                                           size_t count, size_t room, kp_arena *arena,
                                           kp_column_builder *values, kp_error *error);

/* In a read of all rows, unpacks the rest of the page in hand, and lists its restarts if it is
 * sound. */
KP_MUST_CHECK kp_status kp_leaf_finish_page(kp_leaf *leaf, kp_error *error);

/* Where only levels are read, passes at once over the slots that the runs in hand add to the row.
 */
void kp_leaf_pass_runs(kp_leaf *leaf);

void kp_leaf_free(kp_leaf *leaf);

#define KP_FAIL_LEVELS(error) KP_FAIL_DAMAGED(error, "a page's levels are malformed")
#define KP_FAIL_ROWS(error) \
    KP_FAIL_DAMAGED(error, "its pages don't hold the rows that the footer says")

#endif
