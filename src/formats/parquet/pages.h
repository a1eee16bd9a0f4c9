/* The pages of one column chunk, from its bytes to verified and unpacked ones. */
#ifndef KP_FORMATS_PARQUET_PAGES_H
#define KP_FORMATS_PARQUET_PAGES_H

#include "formats/parquet/codecs.h"
#include "formats/parquet/footer.h"
#include "formats/parquet/restarts.h"

#include <stdatomic.h>

/* Early versions of parquet-mr left the dictionary's header out of a chunk's size. */
enum { KP_UNCOUNTED_HEADER = 100 };

/* The bytes that the threads of one read may hold in pages and dictionaries. A header's sizes are
 * taken from it before anything is allocated, so no small file can ask for more. */
typedef struct kp_allowance {
    atomic_size_t used;
    size_t most;
} kp_allowance;

/* Changes what `*held` says that its owner has of the allowance. */
KP_MUST_CHECK kp_status kp_allowance_hold(kp_allowance *allowance, size_t *held, size_t size,
                                          kp_error *error);

/* It only grows, and has KP_PAGE_PADDING. Release it with free(data). */
typedef struct kp_page_buffer {
    char *data;
    size_t capacity;
} kp_page_buffer;

/* Some of a page's packed bytes. */
typedef struct kp_fetched_bytes {
    const kp_input *input;
    uint64_t page_start;
    size_t start;
    size_t end;
} kp_fetched_bytes;

/* What the chunks that one thread reads share. */
typedef struct kp_page_reader {
    const kp_input *input;
    uint64_t data_end;
    size_t window; /* how far ahead a chunk is expected; its start has been */
    kp_input_reader reader;
    kp_codecs codecs;
    kp_page_buffer packed;
    kp_fetched_bytes fetched; /* what that holds */
    kp_restart_index *restarts;
    bool is_complete; /* the read wants every row that the file stores */
    bool is_sparse;   /* it wants so few that the values of the others are passed over unseen */
    kp_allowance *allowance;
    const kp_calendar *calendar; /* of the file */
    kp_zone zone;                /* of that */
} kp_page_reader;

static inline bool kp_reads_are_cheap(const kp_page_reader *shared) {
    return shared->input->least_read <= 64 << 10;
}

/* The contents are lost when it grows. */
KP_MUST_CHECK kp_status kp_page_buffer_fit(kp_page_buffer *buffer, size_t size,
                                           kp_allowance *allowance, kp_error *error);

typedef struct kp_page {
    int64_t kind;
    int64_t encoding;
    int64_t level_encodings[2]; /* of repetition, then of definition */
    uint64_t level_sizes[2];    /* likewise; only in version 2, where levels are never packed */
    uint64_t slots;             /* or a dictionary's entries */
    uint64_t start;             /* of its bytes, after the header */
    uint64_t packed_size;
    uint64_t size;
    bool is_packed;
    bool has_checksum;
    uint32_t checksum;
} kp_page;

typedef struct kp_chunk_pages {
    kp_page_reader *shared;
    int64_t codec;
    uint64_t next; /* the next header's offset */
    uint64_t end;
    uint64_t expected;    /* up to here */
    kp_page_buffer ahead; /* bytes that were read with a header */
    uint64_t ahead_start;
    size_t ahead_size;
} kp_chunk_pages;

/* Takes a zeroed one, or one that was used before. Free `ahead.data` at the end. */
void kp_chunk_pages_open(kp_chunk_pages *pages, kp_page_reader *shared, const kp_chunk *chunk);

/* Reads the next header, and moves past its page. */
KP_MUST_CHECK kp_status kp_chunk_pages_next(kp_chunk_pages *pages, kp_page *page, kp_error *error);

/* Gives the page's packed bytes after `skipped`: what the thread has of them if that is `least` or
 * more, else `wanted`; in any case no more than there are. They last until its next fetch or load.
 * The checksum is verified when they are all read at once. */
KP_MUST_CHECK kp_status kp_chunk_pages_fetch(kp_chunk_pages *pages, const kp_page *page,
                                             size_t skipped, size_t least, size_t wanted,
                                             kp_text *bytes, kp_error *error);

/* Puts the page's `size` bytes in the buffer. With `levels_only`, the values may be left out. */
KP_MUST_CHECK kp_status kp_chunk_pages_load(kp_chunk_pages *pages, const kp_page *page,
                                            bool levels_only, kp_page_buffer *buffer,
                                            kp_error *error);

#endif
