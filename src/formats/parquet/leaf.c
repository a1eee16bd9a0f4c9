#include "formats/parquet/leaf.h"

#include "base/bits.h"
#include "formats/parquet/logical.h"

kp_status kp_leaf_open(kp_leaf *leaf, kp_page_reader *shared, const kp_schema_node *node,
                       const kp_chunk *chunk, kp_leaf_use use, bool is_picked, kp_error *error) {
    leaf->node = node;
    leaf->use = use;
    leaf->chunk = *chunk;
    leaf->slots_left = chunk->slots;
    leaf->page_slots = 0;
    leaf->is_picked = is_picked && use != KP_LEAF_LEVELS;
    leaf->is_partial = false;
    leaf->has_jumped = leaf->has_dictionary = leaf->is_dictionary_put_off = false;
    leaf->index = (kp_cursor){0};
    kp_chunk_pages_open(&leaf->pages, shared, chunk);
    return chunk->physical == node->physical
               ? KP_OK
               : KP_FAIL_DAMAGED(error, "the footer gives it two types");
}

kp_status kp_leaf_apply_type(const kp_leaf *leaf, const kp_decoder *decoder, size_t count,
                             size_t room, kp_arena *arena, kp_column_builder *values,
                             kp_error *error) {
    const kp_page_reader *shared = leaf->pages.shared;
    return kp_apply_logical_type(decoder, shared->calendar, &shared->zone, count, room, arena,
                                 values, error);
}

static kp_status load_dictionary(kp_leaf *leaf, kp_error *error) {
    const kp_schema_node *node = leaf->node;
    const kp_page *page = &leaf->dictionary_header;
    const size_t count = (size_t)page->slots;
    leaf->is_dictionary_put_off = false;
    /* Even so that its checksum is verified. */
    KP_TRY(kp_chunk_pages_load(&leaf->pages, page, false, &leaf->dictionary_page, error));
    if (leaf->use == KP_LEAF_LEVELS) {
        return KP_OK;
    }
    kp_allowance *allowance = leaf->pages.shared->allowance;
    const size_t most_bytes =
        sizeof(kp_text) + (kp_storage_of(node->type) == KP_IN_VALUES ? sizeof(kp_value) : 0);
    KP_TRY(kp_allowance_hold(allowance, &leaf->dictionary_bytes, count * most_bytes, error));
    kp_arena_reset(&leaf->dictionary_arena);
    kp_decoder decoder;
    kp_column_builder entries;
    KP_TRY(kp_decoder_begin(&decoder, node, KP_ENCODING_PLAIN,
                            (kp_text){leaf->dictionary_page.data, (size_t)page->size}, count,
                            error));
    KP_TRY(kp_decoder_take(&decoder, count, count, &leaf->dictionary_arena, &entries, error));
    KP_TRY(
        kp_leaf_apply_type(leaf, &decoder, count, count, &leaf->dictionary_arena, &entries, error));
    size_t longest = 0;
    for (size_t at = 0; entries.texts != NULL && at < count; at++) {
        longest = KP_MAX(longest, entries.texts[at].size);
    }
    leaf->dictionary = (kp_column_dictionary){entries.column, count, longest};
    /* Numbers take less, and need their page no longer unless they lie in it. */
    if (kp_storage_of(node->type) == KP_IN_NUMBERS &&
        (char *)entries.numbers != leaf->dictionary_page.data) {
        KP_TRY(kp_allowance_hold(allowance, &leaf->dictionary_page.capacity, 0, error));
        free(leaf->dictionary_page.data);
        leaf->dictionary_page.data = NULL;
    }
    return kp_allowance_hold(allowance, &leaf->dictionary_bytes,
                             KP_MIN(leaf->dictionary_bytes, kp_arena_size(&leaf->dictionary_arena)),
                             error);
}

/* One that has overflowed serves only a chunk's first pages, which a sparse read may not need. */
static kp_status meet_dictionary(kp_leaf *leaf, const kp_page *page, kp_error *error) {
    if (leaf->has_dictionary || page->slots > 8 * page->size ||
        (page->encoding != KP_ENCODING_PLAIN && page->encoding != KP_ENCODING_PLAIN_DICTIONARY)) {
        return KP_FAIL_DAMAGED(error, "its dictionary is malformed");
    }
    leaf->has_dictionary = true;
    leaf->dictionary_header = *page;
    leaf->is_dictionary_put_off = kp_leaf_is_sparse(leaf) && kp_reads_are_cheap(leaf->pages.shared);
    return leaf->is_dictionary_put_off ? KP_OK : load_dictionary(leaf, error);
}

static kp_runs take_levels(const kp_page *page, size_t which, uint32_t highest, kp_cursor *in) {
    const unsigned width = kp_bit_width(highest);
    if (page->kind == KP_PAGE_DATA_V2 || highest == 0) {
        return kp_runs_of(kp_cursor_take(in, page->level_sizes[which]), width);
    }
    if (page->level_encodings[which] == KP_ENCODING_BIT_PACKED) {
        return kp_runs_of_bits(kp_cursor_take(in, (page->slots * width + 7) / 8), width, true);
    }
    in->failed |= page->level_encodings[which] != KP_ENCODING_RLE;
    return kp_runs_of(kp_cursor_take(in, kp_cursor_fixed(in, 4)), width);
}

/* Snappy's damage may show only at the end of a page. So a page is left unfinished only if an
 * earlier read finished it, or if the next slice of this read will. */
static kp_status unpack_plain(kp_leaf *leaf, const kp_page *page, kp_error *error) {
    const kp_page_reader *shared = leaf->pages.shared;
    const bool has_levels = page->kind == KP_PAGE_DATA && leaf->node->definition > 0;
    KP_TRY(kp_snappy_page_open(&leaf->snappy, &leaf->pages, page, &leaf->page, error));
    const bool may_be_partial =
        leaf->is_picked && kp_reads_are_cheap(shared) &&
        (!has_levels || page->level_encodings[KP_DEFINITION] == KP_ENCODING_RLE);
    if (may_be_partial && shared->is_complete) {
        leaf->noted.count = 0;
        leaf->snappy.noted = &leaf->noted;
        leaf->is_partial = true;
    } else if (may_be_partial && shared->is_sparse) {
        leaf->restarts = kp_restarts_find(shared->restarts, shared->input, page->start);
        /* A file that is being rewritten may have another page there by now. */
        leaf->is_partial = leaf->restarts.count > 0 && leaf->restarts.size == page->size &&
                           leaf->restarts.packed_size == page->packed_size;
    }
    /* For its checksum it was read whole, and the next column's read would take its place. */
    if (!leaf->is_partial || (shared->is_complete && page->has_checksum)) {
        return kp_snappy_page_finish(&leaf->snappy, error);
    }
    if (has_levels) {
        KP_TRY(kp_snappy_page_reach(&leaf->snappy, sizeof(uint32_t), error));
        kp_cursor head = kp_cursor_of((kp_text){leaf->page.data, (size_t)page->size});
        const size_t size = kp_cursor_fixed(&head, sizeof(uint32_t));
        KP_TRY(kp_snappy_page_reach(&leaf->snappy, sizeof(uint32_t) + size, error));
    }
    return KP_OK;
}

static kp_status load_data(kp_leaf *leaf, const kp_page *page, kp_error *error) {
    const bool levels_only = leaf->use == KP_LEAF_LEVELS;
    leaf->is_partial = false;
    leaf->passed = 0;
    KP_TRY(!levels_only && kp_leaf_is_plain(leaf, page->encoding) &&
                   kp_is_snappy_page(&leaf->pages, page)
               ? unpack_plain(leaf, page, error)
               : kp_chunk_pages_load(&leaf->pages, page, levels_only, &leaf->page, error));
    kp_cursor in = kp_cursor_of((kp_text){
        leaf->page.data,
        (size_t)(levels_only && page->kind == KP_PAGE_DATA_V2 ? page->packed_size : page->size)});
    leaf->levels[KP_REPETITION] = take_levels(page, KP_REPETITION, leaf->node->repetition, &in);
    leaf->levels[KP_DEFINITION] = take_levels(page, KP_DEFINITION, leaf->node->definition, &in);
    if (in.failed) {
        return KP_FAIL_LEVELS(error);
    }
    leaf->page_slots = page->slots;
    kp_decoder *decoder = &leaf->decoder;
    *decoder = (kp_decoder){0};
    if (levels_only) {
        return KP_OK;
    }
    KP_TRY(kp_decoder_begin(decoder, leaf->node, page->encoding,
                            kp_cursor_take(&in, kp_cursor_left(&in)), page->slots, error));
    if (page->encoding == KP_ENCODING_DELTA_BYTE_ARRAY) {
        KP_TRY(kp_page_buffer_fit(&leaf->previous, decoder->longest, leaf->pages.shared->allowance,
                                  error));
        decoder->previous = leaf->previous.data;
    } else if (kp_decodes_codes(decoder)) {
        if (!leaf->has_dictionary) {
            return KP_FAIL_DAMAGED(error, "its dictionary is missing");
        }
        KP_TRY(leaf->is_dictionary_put_off ? load_dictionary(leaf, error) : KP_OK);
        decoder->longest = leaf->dictionary.longest;
    }
    return KP_OK;
}

static bool has_pages(const kp_leaf *leaf) {
    return leaf->slots_left > 0 &&
           (!leaf->has_jumped || leaf->pages.next < leaf->chunk.start + leaf->chunk.size);
}

/* Reads headers up to the next data page's. */
static kp_status next_data_page(kp_leaf *leaf, kp_page *page, kp_error *error) {
    do {
        KP_TRY(kp_chunk_pages_next(&leaf->pages, page, error));
        KP_TRY(page->kind == KP_PAGE_DICTIONARY ? meet_dictionary(leaf, page, error) : KP_OK);
    } while (page->kind == KP_PAGE_DICTIONARY || page->kind == KP_PAGE_INDEX);
    if (page->slots > leaf->slots_left) {
        return KP_FAIL_ROWS(error);
    }
    leaf->slots_left -= page->slots;
    return KP_OK;
}

static kp_status load_index(kp_leaf *leaf, kp_error *error) {
    kp_page_reader *shared = leaf->pages.shared;
    const size_t size = (size_t)leaf->chunk.index_size;
    KP_TRY(kp_page_buffer_fit(&leaf->index_bytes, size, shared->allowance, error));
    KP_TRY(kp_read_at(&shared->reader, shared->input, leaf->chunk.index_start,
                      leaf->index_bytes.data, size, error));
    leaf->index = kp_cursor_of((kp_text){leaf->index_bytes.data, size});
    kp_thrift_field field = {0};
    leaf->indexed_pages = kp_thrift_next(&leaf->index, &field) && field.id == 1
                              ? kp_thrift_structs(&leaf->index, &field)
                              : 0;
    return KP_OK;
}

/* The pages that an offset index lists each start with a row. */
static kp_status jump(kp_leaf *leaf, uint64_t *row, uint64_t wanted, kp_error *error) {
    enum { OFFSET = 1, FIRST_ROW = 3 };
    KP_TRY(leaf->index.at == NULL ? load_index(leaf, error) : KP_OK);
    if (leaf->pages.next == leaf->chunk.start) {
        kp_page page;
        KP_TRY(kp_chunk_pages_next(&leaf->pages, &page, error));
        KP_TRY(page.kind == KP_PAGE_DICTIONARY ? meet_dictionary(leaf, &page, error) : KP_OK);
        leaf->pages.next = leaf->has_dictionary ? leaf->pages.next : leaf->chunk.start;
    }
    for (kp_cursor in = leaf->index; leaf->indexed_pages > 0;
         leaf->index = in, leaf->indexed_pages--) {
        uint64_t numbers[FIRST_ROW + 1] = {0};
        for (kp_thrift_field field = {0}; kp_thrift_next(&in, &field);) {
            numbers[field.id >= OFFSET && field.id <= FIRST_ROW ? field.id : 0] =
                (uint64_t)kp_thrift_number(&in, &field);
        }
        if (in.failed || numbers[FIRST_ROW] > wanted) {
            break;
        }
        if (numbers[FIRST_ROW] > *row && numbers[OFFSET] >= leaf->pages.next) {
            *row = numbers[FIRST_ROW];
            leaf->pages.next = numbers[OFFSET];
            leaf->page_slots = 0;
            leaf->has_jumped = true;
        }
    }
    return KP_OK;
}

kp_status kp_leaf_seek(kp_leaf *leaf, uint64_t *row, uint64_t wanted, kp_error *error) {
    const bool is_flat = leaf->node->repetition == 0;
    if (wanted == *row || (is_flat && wanted - *row < leaf->page_slots)) {
        return KP_OK;
    }
    /* Nothing verifies the index, so it serves only where the headers can't, or cost too much. */
    if (leaf->use == KP_LEAF_SHOWN && leaf->chunk.index_size > 0 &&
        (!is_flat || !kp_reads_are_cheap(leaf->pages.shared))) {
        KP_TRY(jump(leaf, row, wanted, error));
    }
    /* Where a slot is a row, the headers tell which page has it. */
    while (is_flat && wanted - *row >= leaf->page_slots && has_pages(leaf)) {
        kp_page page;
        *row += leaf->page_slots;
        KP_TRY(next_data_page(leaf, &page, error));
        leaf->page_slots = page.slots;
        KP_TRY(wanted - *row < page.slots ? load_data(leaf, &page, error) : KP_OK);
    }
    return !is_flat || wanted - *row < leaf->page_slots ? KP_OK : KP_FAIL_ROWS(error);
}

kp_status kp_leaf_ready(kp_leaf *leaf, size_t most_bytes, size_t *count, kp_error *error) {
    while (leaf->page_slots == 0 && has_pages(leaf)) {
        kp_page page;
        KP_TRY(next_data_page(leaf, &page, error));
        KP_TRY(page.slots > 0 ? load_data(leaf, &page, error) : KP_OK);
    }
    const size_t most =
        KP_MIN(most_bytes / (leaf->decoder.longest + sizeof(kp_value)) + 1, KP_BATCH_ROWS);
    *count = (size_t)KP_MIN(leaf->page_slots, most);
    return KP_OK;
}

void kp_leaf_pass_runs(kp_leaf *leaf) {
    kp_runs *repetitions = &leaf->levels[KP_REPETITION];
    kp_runs *definitions = &leaf->levels[KP_DEFINITION];
    if (leaf->use == KP_LEAF_LEVELS && repetitions->bits == NULL && definitions->bits == NULL &&
        repetitions->repeated > 0) {
        const uint64_t count =
            KP_MIN(leaf->page_slots, KP_MIN(repetitions->left, definitions->left));
        repetitions->left -= count;
        definitions->left -= count;
        leaf->page_slots -= count;
    }
}

kp_status kp_leaf_finish_page(kp_leaf *leaf, kp_error *error) {
    if (!leaf->is_partial || leaf->snappy.noted == NULL) {
        return KP_OK;
    }
    const kp_page_reader *shared = leaf->pages.shared;
    leaf->is_partial = false;
    KP_TRY(kp_snappy_page_finish(&leaf->snappy, error));
    const kp_page *page = &leaf->snappy.page;
    const kp_restarts noted = {leaf->noted.items, leaf->noted.count, page->packed_size, page->size};
    KP_TRY_ALLOC(noted.count == 0 ||
                     kp_restarts_add(shared->restarts, shared->input, page->start, noted),
                 error);
    return KP_OK;
}

void kp_leaf_free(kp_leaf *leaf) {
    free(leaf->pages.ahead.data);
    free(leaf->page.data);
    free(leaf->previous.data);
    free(leaf->noted.items);
    free(leaf->dictionary_page.data);
    free(leaf->index_bytes.data);
    kp_arena_free(&leaf->dictionary_arena);
}
