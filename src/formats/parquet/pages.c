#include "formats/parquet/pages.h"

#include "base/memory.h"
#include "formats/parquet/format.h"

#include <inttypes.h>
#include <isa-l/crc.h>

enum { HEADER_GUESS = 8 << 10 };

kp_status kp_allowance_hold(kp_allowance *allowance, size_t *held, size_t size, kp_error *error) {
    const size_t more = size - *held; /* wraps, to give some back */
    if (atomic_fetch_add(&allowance->used, more) + more > allowance->most && size > *held) {
        atomic_fetch_sub(&allowance->used, more);
        return KP_FAIL_LIMIT(error, "reading pages this large", ", or use fewer --threads");
    }
    *held = size;
    return KP_OK;
}

kp_status kp_page_buffer_fit(kp_page_buffer *buffer, size_t size, kp_allowance *allowance,
                             kp_error *error) {
    if (buffer->data == NULL || size > buffer->capacity) {
        /* A chunk's pages differ a little in size. */
        KP_TRY(kp_allowance_hold(allowance, &buffer->capacity,
                                 KP_MAX(size + size / 16, buffer->capacity), error));
        free(buffer->data);
        buffer->data = malloc(buffer->capacity + KP_PAGE_PADDING);
    }
    KP_TRY_ALLOC(buffer->data, error);
    memset(buffer->data + size, 0, KP_PAGE_PADDING);
    return KP_OK;
}

void kp_chunk_pages_open(kp_chunk_pages *pages, kp_page_reader *shared, const kp_chunk *chunk) {
    const uint64_t end = KP_MIN(chunk->start + chunk->size + KP_UNCOUNTED_HEADER, shared->data_end);
    *pages = (kp_chunk_pages){shared,
                              chunk->codec,
                              chunk->start,
                              end,
                              chunk->start + shared->window,
                              .ahead = pages->ahead};
}

static uint64_t take_size(kp_cursor *in, kp_thrift_field *field) {
    const uint64_t size = (uint64_t)kp_thrift_number(in, field);
    in->failed |= size > INT32_MAX;
    return size;
}

enum { KIND = 1, SIZE, PACKED_SIZE, CHECKSUM, DATA, DICTIONARY = 7, DATA_V2 };

static void read_details(kp_cursor *in, int64_t which, kp_page *page) {
    enum { SLOTS = 1, ENCODING, DEFINITIONS, REPETITIONS };
    enum { V2_ENCODING = 4, V2_DEFINITIONS, V2_REPETITIONS, V2_IS_PACKED };
    for (kp_thrift_field field = {0}; kp_thrift_next(in, &field);) {
        if (field.id == SLOTS) {
            page->slots = take_size(in, &field);
        } else if (field.id == (which == DATA_V2 ? V2_ENCODING : ENCODING)) {
            page->encoding = kp_thrift_number(in, &field);
        } else if (which == DATA && (field.id == DEFINITIONS || field.id == REPETITIONS)) {
            page->level_encodings[field.id == DEFINITIONS] = kp_thrift_number(in, &field);
        } else if (which == DATA_V2 && (field.id == V2_DEFINITIONS || field.id == V2_REPETITIONS)) {
            page->level_sizes[field.id == V2_DEFINITIONS] = take_size(in, &field);
        } else if (which == DATA_V2 && field.id == V2_IS_PACKED) {
            page->is_packed = kp_thrift_number(in, &field) != 0;
        }
    }
}

/* Whether the header agrees with itself. */
static bool read_header(kp_cursor *in, kp_page *page) {
    *page = (kp_page){.kind = -1,
                      .encoding = -1,
                      .slots = UINT64_MAX,
                      .packed_size = UINT64_MAX,
                      .size = UINT64_MAX,
                      .is_packed = true};
    int64_t described = KP_PAGE_INDEX;
    for (kp_thrift_field field = {0}; kp_thrift_next(in, &field);) {
        if (field.id == KIND) {
            page->kind = kp_thrift_number(in, &field);
        } else if (field.id == SIZE || field.id == PACKED_SIZE) {
            *(field.id == SIZE ? &page->size : &page->packed_size) = take_size(in, &field);
        } else if (field.id == CHECKSUM) {
            page->checksum = (uint32_t)kp_thrift_number(in, &field);
            page->has_checksum = true;
        } else if ((field.id == DATA || field.id == DICTIONARY || field.id == DATA_V2) &&
                   kp_thrift_enter(&field)) {
            described = field.id == DATA      ? KP_PAGE_DATA
                        : field.id == DATA_V2 ? KP_PAGE_DATA_V2
                                              : KP_PAGE_DICTIONARY;
            read_details(in, field.id, page);
        }
    }
    return page->kind == described && page->size <= INT32_MAX && page->packed_size <= INT32_MAX &&
           (page->slots <= INT32_MAX || described == KP_PAGE_INDEX) &&
           page->level_sizes[0] + page->level_sizes[1] <= KP_MIN(page->size, page->packed_size);
}

static kp_text ahead_from(const kp_chunk_pages *pages, uint64_t offset) {
    const uint64_t skipped = offset - pages->ahead_start;
    return offset >= pages->ahead_start && skipped < pages->ahead_size
               ? (kp_text){pages->ahead.data + skipped, pages->ahead_size - (size_t)skipped}
               : (kp_text){"", 0};
}

/* Half a window at a time, so that requests stay large. */
static kp_status expect_more(kp_chunk_pages *pages, kp_error *error) {
    const kp_page_reader *shared = pages->shared;
    if (shared->window < 2 * shared->input->least_read || pages->next >= pages->end ||
        pages->expected >= KP_MIN(pages->next + shared->window / 2, pages->end)) {
        return KP_OK;
    }
    pages->expected = KP_MIN(pages->next + shared->window, pages->end);
    return kp_input_expect(shared->input, pages->next, pages->expected - pages->next, error);
}

/* A header doesn't say its size, and statistics can make it long. */
kp_status kp_chunk_pages_next(kp_chunk_pages *pages, kp_page *page, kp_error *error) {
    kp_page_reader *shared = pages->shared;
    const uint64_t left = pages->end - KP_MIN(pages->next, pages->end);
    KP_TRY(expect_more(pages, error));
    for (;;) {
        const kp_text bytes = ahead_from(pages, pages->next);
        kp_cursor in = kp_cursor_of(bytes);
        const bool is_sound = read_header(&in, page);
        if (!in.failed && is_sound &&
            page->packed_size <= left - (bytes.size - kp_cursor_left(&in))) {
            page->start = pages->next + bytes.size - kp_cursor_left(&in);
            /* Until 3.0, Arrow packed pages of version 2 and said that it had not. */
            page->is_packed |= page->size != page->packed_size;
            page->is_packed &= pages->codec != KP_CODEC_NONE;
            pages->next = page->start + page->packed_size;
            return KP_OK;
        }
        if (!in.failed || bytes.size == left) {
            return KP_FAIL_DAMAGED(error, "the page at byte %" PRIu64 " is malformed or missing",
                                   pages->next);
        }
        const size_t size = (size_t)KP_MIN(left, KP_MAX(HEADER_GUESS, 2 * bytes.size));
        pages->ahead_size = 0;
        KP_TRY(kp_page_buffer_fit(&pages->ahead, size, shared->allowance, error));
        KP_TRY(kp_read_at(&shared->reader, shared->input, pages->next, pages->ahead.data, size,
                          error));
        pages->ahead_start = pages->next;
        pages->ahead_size = size;
    }
}

static kp_status read_packed(kp_chunk_pages *pages, const kp_page *page, size_t skipped,
                             size_t size, kp_page_buffer *buffer, kp_error *error) {
    kp_page_reader *shared = pages->shared;
    KP_TRY(kp_page_buffer_fit(buffer, size, shared->allowance, error));
    const kp_text known = ahead_from(pages, page->start + skipped);
    const size_t copied = KP_MIN(known.size, size);
    memcpy(buffer->data, known.data, copied);
    if (copied < size) {
        KP_TRY(kp_read_at(&shared->reader, shared->input, page->start + skipped + copied,
                          buffer->data + copied, size - copied, error));
    }
    return !page->has_checksum || size < page->packed_size ||
                   crc32_gzip_refl(0, (const unsigned char *)buffer->data, size) == page->checksum
               ? KP_OK
               : KP_FAIL_DAMAGED(error, "the page at byte %" PRIu64 " fails its checksum",
                                 page->start);
}

kp_status kp_chunk_pages_fetch(kp_chunk_pages *pages, const kp_page *page, size_t skipped,
                               size_t least, size_t wanted, kp_text *bytes, kp_error *error) {
    kp_page_reader *shared = pages->shared;
    kp_fetched_bytes *held = &shared->fetched;
    const size_t left = (size_t)page->packed_size - skipped;
    if (held->input != shared->input || held->page_start != page->start || held->start > skipped ||
        held->end < skipped + KP_MIN(least, left)) {
        const size_t size = KP_MIN(wanted, left);
        held->input = NULL;
        KP_TRY(read_packed(pages, page, skipped, size, &shared->packed, error));
        *held = (kp_fetched_bytes){shared->input, page->start, skipped, skipped + size};
    }
    *bytes =
        (kp_text){shared->packed.data + (skipped - held->start), KP_MIN(held->end - skipped, left)};
    return KP_OK;
}

kp_status kp_chunk_pages_load(kp_chunk_pages *pages, const kp_page *page, bool levels_only,
                              kp_page_buffer *buffer, kp_error *error) {
    kp_page_reader *shared = pages->shared;
    const size_t size = (size_t)page->packed_size;
    if (!page->is_packed || (levels_only && page->kind == KP_PAGE_DATA_V2)) {
        return page->is_packed || page->size == page->packed_size
                   ? read_packed(pages, page, 0, size, buffer, error)
                   : KP_FAIL_DAMAGED(error, "the page at byte %" PRIu64 " has two sizes",
                                     page->start);
    }
    kp_text packed;
    KP_TRY(kp_chunk_pages_fetch(pages, page, 0, size, size, &packed, error));
    KP_TRY(kp_page_buffer_fit(buffer, (size_t)page->size, shared->allowance, error));
    const size_t levels = (size_t)(page->level_sizes[0] + page->level_sizes[1]);
    memcpy(buffer->data, packed.data, levels);
    packed = (kp_text){packed.data + levels, size - levels};
    return page->size > levels
               ? kp_page_unpack(&shared->codecs, pages->codec, packed, buffer->data + levels,
                                (size_t)page->size - levels, error)
               : KP_OK;
}
