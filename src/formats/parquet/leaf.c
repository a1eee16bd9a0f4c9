#include "formats/parquet/leaf.h"

#include "formats/parquet/logical.h"

enum { REPETITION, DEFINITION };

#define FAIL_LEVELS(error) KP_FAIL_DAMAGED(error, "a page's levels are malformed")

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

static bool is_sparse(const kp_leaf *leaf) {
    return leaf->is_picked && leaf->pages.shared->is_sparse;
}

static kp_status apply_type(const kp_leaf *leaf, const kp_decoder *decoder, size_t count,
                            size_t room, kp_arena *arena, kp_column_builder *values,
                            kp_error *error) {
    const kp_page_reader *shared = leaf->pages.shared;
    return kp_apply_logical_type(decoder, shared->calendar, &shared->zone, count, room, arena,
                                 values, error);
}

/* ---- Pages ---- */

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
    KP_TRY(apply_type(leaf, &decoder, count, count, &leaf->dictionary_arena, &entries, error));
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
    leaf->is_dictionary_put_off = is_sparse(leaf) && kp_reads_are_cheap(leaf->pages.shared);
    return leaf->is_dictionary_put_off ? KP_OK : load_dictionary(leaf, error);
}

static kp_runs take_levels(const kp_page *page, size_t which, uint32_t highest, kp_cursor *in) {
    const unsigned width = highest > 0 ? 32 - (unsigned)__builtin_clz(highest) : 0;
    if (page->kind == KP_PAGE_DATA_V2 || highest == 0) {
        return kp_runs_of(kp_cursor_take(in, page->level_sizes[which]), width);
    }
    if (page->level_encodings[which] == KP_ENCODING_BIT_PACKED) {
        return kp_runs_of_bits(kp_cursor_take(in, (page->slots * width + 7) / 8), width, true);
    }
    in->failed |= page->level_encodings[which] != KP_ENCODING_RLE;
    return kp_runs_of(kp_cursor_take(in, kp_cursor_fixed(in, 4)), width);
}

static bool has_plain_values(const kp_leaf *leaf, int64_t encoding) {
    return encoding == KP_ENCODING_PLAIN && leaf->node->physical != KP_PHYSICAL_BOOLEAN;
}

/* Snappy's damage may show only at the end of a page. So a page is left unfinished only if an
 * earlier read finished it, or if the next slice of this read will. */
static kp_status unpack_plain(kp_leaf *leaf, const kp_page *page, kp_error *error) {
    const kp_page_reader *shared = leaf->pages.shared;
    const bool has_levels = page->kind == KP_PAGE_DATA && leaf->node->definition > 0;
    KP_TRY(kp_snappy_page_open(&leaf->snappy, &leaf->pages, page, &leaf->page, error));
    const bool may_be_partial =
        leaf->is_picked && kp_reads_are_cheap(shared) &&
        (!has_levels || page->level_encodings[DEFINITION] == KP_ENCODING_RLE);
    if (may_be_partial && shared->is_complete) {
        leaf->noted.count = 0;
        leaf->snappy.noted = &leaf->noted;
        leaf->is_partial = true;
    } else if (may_be_partial && shared->is_sparse) {
        leaf->restarts = kp_restarts_find(shared->restarts, shared->input, page->start);
        leaf->is_partial = leaf->restarts.count > 0;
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
    KP_TRY(!levels_only && has_plain_values(leaf, page->encoding) &&
                   kp_is_snappy_page(&leaf->pages, page)
               ? unpack_plain(leaf, page, error)
               : kp_chunk_pages_load(&leaf->pages, page, levels_only, &leaf->page, error));
    kp_cursor in = kp_cursor_of((kp_text){
        leaf->page.data,
        (size_t)(levels_only && page->kind == KP_PAGE_DATA_V2 ? page->packed_size : page->size)});
    leaf->levels[REPETITION] = take_levels(page, REPETITION, leaf->node->repetition, &in);
    leaf->levels[DEFINITION] = take_levels(page, DEFINITION, leaf->node->definition, &in);
    if (in.failed) {
        return FAIL_LEVELS(error);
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
    kp_runs *repetitions = &leaf->levels[REPETITION];
    kp_runs *definitions = &leaf->levels[DEFINITION];
    if (leaf->use == KP_LEAF_LEVELS && repetitions->bits == NULL && definitions->bits == NULL &&
        repetitions->repeated > 0) {
        const uint64_t count =
            KP_MIN(leaf->page_slots, KP_MIN(repetitions->left, definitions->left));
        repetitions->left -= count;
        definitions->left -= count;
        leaf->page_slots -= count;
    }
}

/* ---- Slots ---- */

/* Leaves `levels` NULL when they are all `usual`. */
static kp_status read_levels(kp_runs *runs, uint32_t highest, uint32_t usual, size_t count,
                             kp_arena *arena, const uint32_t **levels, kp_error *error) {
    if (highest == 0 || kp_runs_take_all(runs, usual, count)) {
        return KP_OK;
    }
    uint32_t *numbers = kp_arena_aligned(arena, count * sizeof *numbers);
    KP_TRY_ALLOC(numbers, error);
    *levels = numbers;
    return kp_runs_take(runs, numbers, count) > highest || runs->in.failed ? FAIL_LEVELS(error)
                                                                           : KP_OK;
}

/* Which of some slots have values. */
typedef struct presence {
    const uint64_t *valid; /* NULL when all do */
    size_t present;
    size_t count;
} presence;

static presence presence_of(const uint64_t *valid, size_t count) {
    size_t present = 0;
    for (size_t word = 0; word < (count + 63) / 64; word++) {
        present += (size_t)__builtin_popcountll(valid[word]);
    }
    return (presence){present < count ? valid : NULL, present, count};
}

/* Levels of one bit are their own mask, unless `definitions` asks for them as numbers too. */
static kp_status read_presence(kp_leaf *leaf, size_t count, kp_arena *arena,
                               const uint32_t **definitions, presence *slots, kp_error *error) {
    const uint32_t highest = leaf->node->definition;
    kp_runs *runs = &leaf->levels[DEFINITION];
    *slots = (presence){NULL, count, count};
    if (highest == 0 || kp_runs_take_all(runs, highest, count)) {
        return KP_OK;
    }
    uint64_t *valid = KP_NEW(arena, uint64_t, KP_BATCH_ROWS / 64 + 1);
    KP_TRY_ALLOC(valid, error);
    if (definitions == NULL && highest == 1 && !runs->is_highest_first) {
        kp_runs_take_bits(runs, valid, count);
        *slots = presence_of(valid, count);
        return runs->in.failed ? FAIL_LEVELS(error) : KP_OK;
    }
    const uint32_t *levels = NULL;
    KP_TRY(read_levels(runs, highest, highest, count, arena, &levels, error));
    for (size_t first = 0; levels != NULL && first < count; first += 64) {
        uint64_t word = 0;
        for (size_t slot = KP_MIN(first + 64, count); slot-- > first;) {
            word = word << 1 | (levels[slot] == highest);
        }
        valid[first / 64] = word;
    }
    *slots = presence_of(valid, count);
    if (definitions != NULL) {
        *definitions = levels;
    }
    return KP_OK;
}

static kp_status look_up(kp_leaf *leaf, uint32_t *codes, uint32_t most, presence slots,
                         kp_arena *arena, kp_column_builder *values, kp_error *error) {
    if (leaf->decoder.runs.in.failed || most >= leaf->dictionary.count) {
        return KP_FAIL_VALUES(error);
    }
    KP_TRY_ALLOC(kp_column_reserve(values, kp_storage_of(leaf->node->type), slots.count, arena),
                 error);
    kp_spread_codes(codes, slots.valid, slots.present, slots.count);
    kp_column_gather(values, &leaf->dictionary.entries, codes, slots.count);
    values->column.codes = codes;
    values->column.dictionary = &leaf->dictionary;
    return KP_OK;
}

/* `numbers` are those of the values to read in their page, or NULL for the next ones. */
static kp_status read_codes(kp_leaf *leaf, const size_t *numbers, presence slots, kp_arena *arena,
                            kp_column_builder *values, kp_error *error) {
    kp_decoder *decoder = &leaf->decoder;
    uint32_t *codes = kp_arena_aligned(arena, slots.count * sizeof *codes);
    KP_TRY_ALLOC(codes, error);
    uint32_t most = numbers == NULL ? kp_runs_take(&decoder->runs, codes, slots.present) : 0;
    for (size_t at = 0; numbers != NULL && at < slots.present; at++) {
        kp_runs_pass(&decoder->runs, numbers[at] - decoder->taken);
        const uint32_t code = kp_runs_take(&decoder->runs, &codes[at], 1);
        most = KP_MAX(most, code);
        decoder->taken = numbers[at] + 1;
    }
    return look_up(leaf, codes, most, slots, arena, values, error);
}

static kp_status find_plain(kp_leaf *leaf, const size_t *numbers, presence slots, kp_arena *arena,
                            kp_column_builder *values, kp_error *error) {
    kp_text *found = kp_arena_aligned(arena, slots.present * sizeof *found);
    KP_TRY_ALLOC(found, error);
    for (size_t at = 0; at < slots.present; at++) {
        KP_TRY(kp_plain_find(&leaf->decoder, leaf->is_partial ? &leaf->snappy : NULL,
                             leaf->restarts, numbers[at], &found[at], error));
    }
    return kp_decoder_adopt(&leaf->decoder, found, slots.present, slots.count, arena, values,
                            error);
}

kp_status kp_leaf_finish_page(kp_leaf *leaf, kp_error *error) {
    if (!leaf->is_partial || leaf->snappy.noted == NULL) {
        return KP_OK;
    }
    const kp_page_reader *shared = leaf->pages.shared;
    leaf->is_partial = false;
    KP_TRY(kp_snappy_page_finish(&leaf->snappy, error));
    KP_TRY_ALLOC(leaf->noted.count == 0 ||
                     kp_restarts_add(shared->restarts, shared->input, leaf->snappy.page.start,
                                     (kp_restarts){leaf->noted.items, leaf->noted.count}),
                 error);
    return KP_OK;
}

/* With `numbers` as for codes. */
static kp_status read_values(kp_leaf *leaf, const size_t *numbers, presence slots, kp_arena *arena,
                             kp_column *column, kp_error *error) {
    kp_decoder *decoder = &leaf->decoder;
    kp_column_builder values = {0};
    if (leaf->use != KP_LEAF_LEVELS && kp_decodes_codes(decoder) && slots.present > 0) {
        KP_TRY(read_codes(leaf, numbers, slots, arena, &values, error));
    } else if (leaf->use != KP_LEAF_LEVELS) {
        KP_TRY(numbers != NULL ? find_plain(leaf, numbers, slots, arena, &values, error)
               : leaf->is_partial
                   ? kp_plain_take(decoder, &leaf->snappy, slots.present, slots.count, arena,
                                   &values, error)
                   : kp_decoder_take(decoder, slots.present, slots.count, arena, &values, error));
        KP_TRY(apply_type(leaf, decoder, slots.present, slots.count, arena, &values, error));
        kp_column_spread(&values, slots.valid, slots.present, slots.count);
    }
    *column = values.column;
    column->valid = slots.valid;
    return KP_OK;
}

kp_status kp_leaf_take(kp_leaf *leaf, size_t count, kp_arena *arena, kp_slots *slots,
                       kp_error *error) {
    *slots = (kp_slots){0};
    leaf->page_slots -= count;
    KP_TRY(read_levels(&leaf->levels[REPETITION], leaf->node->repetition, 0, count, arena,
                       &slots->repetitions, error));
    presence all;
    KP_TRY(read_presence(leaf, count, arena, &slots->definitions, &all, error));
    return read_values(leaf, NULL, all, arena, &slots->values, error);
}

static kp_status read_picked(kp_leaf *leaf, presence all, const uint32_t *places, size_t picked,
                             kp_arena *arena, kp_column *column, kp_error *error) {
    size_t *numbers = kp_arena_aligned(arena, picked * sizeof *numbers);
    uint64_t *valid = KP_NEW(arena, uint64_t, (picked + 63) / 64);
    KP_TRY_ALLOC(numbers && valid, error);
    size_t present = 0;
    size_t word = 0;
    size_t before = 0; /* the values of the words before that one */
    for (size_t at = 0; at < picked; at++) {
        const size_t slot = places != NULL ? places[at] : at;
        for (; word < slot / 64; word++) {
            before += all.valid != NULL ? (size_t)__builtin_popcountll(all.valid[word]) : 64;
        }
        const uint64_t bits = (all.valid != NULL ? all.valid[word] : UINT64_MAX)
                              << (63 - slot % 64);
        numbers[present] = leaf->passed + before + (size_t)__builtin_popcountll(bits << 1);
        present += bits >> 63;
        valid[at / 64] |= bits >> 63 << at % 64;
    }
    return read_values(leaf, numbers, presence_of(valid, picked), arena, column, error);
}

kp_status kp_leaf_pick(kp_leaf *leaf, size_t count, const uint32_t *places, size_t picked,
                       kp_arena *arena, kp_column *column, kp_error *error) {
    presence all;
    leaf->page_slots -= count;
    KP_TRY(read_presence(leaf, count, arena, NULL, &all, error));
    if (is_sparse(leaf) &&
        (kp_decodes_codes(&leaf->decoder) || has_plain_values(leaf, leaf->decoder.encoding))) {
        KP_TRY(picked > 0 ? read_picked(leaf, all, places, picked, arena, column, error) : KP_OK);
        leaf->passed += all.present;
        return KP_OK;
    }
    KP_TRY(read_values(leaf, NULL, all, arena, column, error));
    KP_TRY_ALLOC(picked == 0 || picked == count ||
                     kp_column_pick(column, leaf->node->type, places, picked, arena),
                 error);
    return leaf->page_slots == 0 ? kp_leaf_finish_page(leaf, error) : KP_OK;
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
