#include "formats/parquet/snappy_page.h"

#include "formats/parquet/format.h"

enum { LONGEST_HEAD = 10, MARGIN = 1 << 10, LEAST_PIECE = 32 << 10, MOST_PIECE = 128 << 10 };

static size_t levels_of(const kp_page *page) {
    return (size_t)(page->level_sizes[0] + page->level_sizes[1]);
}

bool kp_is_snappy_page(const kp_chunk_pages *pages, const kp_page *page) {
    return pages->codec == KP_CODEC_SNAPPY && page->is_packed && page->size > levels_of(page);
}

static void start_at(kp_snappy_page *own, const kp_restart *restart) {
    own->taken = restart->packed_offset;
    own->stream = (kp_snappy){.out = own->bytes + restart->offset};
}

kp_status kp_snappy_page_open(kp_snappy_page *own, kp_chunk_pages *pages, const kp_page *page,
                              kp_page_buffer *buffer, kp_error *error) {
    const size_t levels = levels_of(page);
    const bool is_one_piece =
        page->has_checksum || !kp_reads_are_cheap(pages->shared) || page->packed_size <= MOST_PIECE;
    const size_t size = is_one_piece ? (size_t)page->packed_size : levels + LONGEST_HEAD;
    kp_text packed;
    KP_TRY(kp_chunk_pages_fetch(pages, page, 0, size, size + MARGIN, &packed, error));
    KP_TRY(kp_page_buffer_fit(buffer, (size_t)page->size, pages->shared->allowance, error));
    kp_cursor in = kp_cursor_of(packed);
    memcpy(buffer->data, kp_cursor_take(&in, levels).data, levels);
    const bool is_sound = kp_cursor_varint(&in) == page->size - levels && !in.failed;
    const kp_restart first = {.packed_offset = (uint32_t)(packed.size - kp_cursor_left(&in)),
                              .offset = (uint32_t)levels};
    *own = (kp_snappy_page){.pages = pages, .page = *page, .bytes = buffer->data, .first = first};
    start_at(own, &first);
    return is_sound ? KP_OK : KP_FAIL_UNPACKING(error);
}

/* About what is wanted is read. A piece that is not the last has the next bytes as its padding. */
static kp_status take_piece(kp_snappy_page *own, size_t end, kp_error *error) {
    const kp_page *page = &own->page;
    const size_t missing = end - kp_snappy_page_reached(own);
    const size_t likely = (size_t)(missing * page->packed_size / page->size) + MARGIN;
    kp_text piece;
    KP_TRY(kp_chunk_pages_fetch(own->pages, page, own->taken, KP_SNAPPY_PADDING + 1,
                                KP_MIN(KP_MAX(likely, LEAST_PIECE), MOST_PIECE), &piece, error));
    piece.size -= own->taken + piece.size < page->packed_size ? KP_SNAPPY_PADDING : 0;
    const size_t taken = kp_snappy_continue(&own->stream, piece, own->stream.made + missing);
    if (taken > 0 && taken <= page->packed_size - own->taken) {
        own->taken += taken;
        return KP_OK;
    }
    if (own->stream.out == own->bytes + own->first.offset) {
        return KP_FAIL_UNPACKING(error);
    }
    own->is_entangled = true;
    start_at(own, &own->first);
    return KP_OK;
}

static kp_status take_pieces(kp_snappy_page *own, size_t end, kp_error *error) {
    while (kp_snappy_page_reached(own) < KP_MIN(end, own->page.size)) {
        KP_TRY(take_piece(own, (size_t)KP_MIN(end, own->page.size), error));
    }
    return KP_OK;
}

kp_status kp_snappy_page_reach(kp_snappy_page *own, size_t end, kp_error *error) {
    while (own->noted != NULL && kp_snappy_page_reached(own) < KP_MIN(end, own->page.size)) {
        const size_t next =
            own->first.offset + (own->stream.made / KP_SNAPPY_FRAGMENT + 1) * KP_SNAPPY_FRAGMENT;
        KP_TRY(take_pieces(own, next, error));
        const bool is_restart = kp_snappy_page_reached(own) == next && next < own->page.size &&
                                own->stream.literal_left == 0;
        const kp_restart restart = {(uint32_t)own->taken, (uint32_t)next, UINT32_MAX, 0};
        KP_TRY_ALLOC(!is_restart || KP_PUSH(*own->noted, restart), error);
    }
    return take_pieces(own, end, error);
}

kp_status kp_snappy_page_finish(kp_snappy_page *own, kp_error *error) {
    const size_t size = (size_t)own->page.size;
    KP_TRY(kp_snappy_page_reach(own, size, error));
    return kp_snappy_page_reached(own) == size && own->stream.literal_left == 0 &&
                   own->taken == own->page.packed_size
               ? KP_OK
               : KP_FAIL_UNPACKING(error);
}

void kp_snappy_page_restart(kp_snappy_page *own, const kp_restart *restart) {
    if (restart->offset > kp_snappy_page_reached(own) && !own->is_entangled) {
        start_at(own, restart);
    }
}
