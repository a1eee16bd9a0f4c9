#include "formats/parquet/slots.h"

/* Leaves `levels` NULL when they are all `usual`. */
static kp_status read_levels(kp_runs *runs, uint32_t highest, uint32_t usual, size_t count,
                             kp_arena *arena, const uint32_t **levels, kp_error *error) {
    if (highest == 0 || kp_runs_take_all(runs, usual, count)) {
        return KP_OK;
    }
    uint32_t *numbers = kp_arena_aligned(arena, count * sizeof *numbers);
    KP_TRY_ALLOC(numbers, error);
    *levels = numbers;
    return kp_runs_take(runs, numbers, count) > highest || runs->in.failed ? KP_FAIL_LEVELS(error)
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
    kp_runs *runs = &leaf->levels[KP_DEFINITION];
    *slots = (presence){NULL, count, count};
    if (highest == 0 || kp_runs_take_all(runs, highest, count)) {
        return KP_OK;
    }
    uint64_t *valid = KP_NEW(arena, uint64_t, KP_BATCH_ROWS / 64 + 1);
    KP_TRY_ALLOC(valid, error);
    if (definitions == NULL && highest == 1 && !runs->is_highest_first) {
        kp_runs_take_bits(runs, valid, count);
        *slots = presence_of(valid, count);
        return runs->in.failed ? KP_FAIL_LEVELS(error) : KP_OK;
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
        KP_TRY(
            kp_leaf_apply_type(leaf, decoder, slots.present, slots.count, arena, &values, error));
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
    KP_TRY(read_levels(&leaf->levels[KP_REPETITION], leaf->node->repetition, 0, count, arena,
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

/* A bad text or code may be the only sign of damage that reaches the picked values too. So values
 * are passed over unseen only if they were seen before, or if any bits make a valid one. */
static bool may_pass_values(const kp_leaf *leaf) {
    const kp_schema_node *node = leaf->node;
    const bool is_plain = kp_leaf_is_plain(leaf, leaf->decoder.encoding);
    if (!kp_leaf_is_sparse(leaf) || !(is_plain || kp_decodes_codes(&leaf->decoder))) {
        return false;
    }
    return leaf->is_verified || leaf->is_partial ||
           (is_plain && kp_decodes_numbers(node) && !node->is_in_milliseconds &&
            node->type->kind != KP_TYPE_NULL);
}

kp_status kp_leaf_pick(kp_leaf *leaf, size_t count, const uint32_t *places, size_t picked,
                       kp_arena *arena, kp_column *column, kp_error *error) {
    presence all;
    leaf->page_slots -= count;
    KP_TRY(read_presence(leaf, count, arena, NULL, &all, error));
    if (may_pass_values(leaf)) {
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
