#include "kernel/keys.h"

#include "kernel/value_sets.h"
#include "value/nested.h"

#include <endian.h>

enum { BYTES_OF_A_PORTION = 512 << 10 };

static void skip_nulls(kp_keys *keys) {
    const kp_key_shape *shape = keys->shape;
    for (size_t word = 0; word * 64 < keys->count; word++) {
        uint64_t all_present = UINT64_MAX;
        uint64_t any_present = 0;
        for (size_t part = 0; part < shape->part_count; part++) {
            const uint64_t *valid = keys->parts.items[part].valid;
            const uint64_t present = valid != NULL ? valid[word] : UINT64_MAX;
            all_present &= present;
            any_present |= present;
        }
        keys->kept.words[word] &= shape->nulls == KP_NULLS_SKIP_ANY ? all_present : any_present;
    }
}

static bool has_tidy_ends(const kp_keys *keys, const kp_text *texts) {
    KP_EACH_KEPT (row, keys) {
        if (!kp_is_surely_tidy(texts[row], true)) {
            return false;
        }
    }
    return true;
}

static unsigned find_untidy(kp_keys *keys, unsigned sought, const kp_column *part) {
    if (part->is_ascii && ((sought & KP_NORMALIZE_TRIM) == 0 || has_tidy_ends(keys, part->texts))) {
        return 0;
    }
    const kp_text *texts = part->texts;
    const bool has_twins = kp_may_have_twins(part);
    const bool is_ascii = part->is_ascii;
    unsigned found = 0;
    kp_twins twins = {0};
    KP_EACH_KEPT (row, keys) {
        if (found == sought) {
            return found;
        }
        if ((!has_twins || kp_twin_of(&twins, part, row) == row) &&
            !kp_is_surely_tidy(texts[row], is_ascii)) {
            found |= kp_untidy(&keys->normalizer, sought & ~found, texts[row]);
        }
    }
    return found;
}

static bool normalize_texts(kp_keys *keys, const kp_column *stored, kp_text *texts) {
    kp_twins twins = {0};
    KP_EACH_KEPT (row, keys) {
        const size_t twin = texts[row].data != NULL ? kp_twin_of(&twins, stored, row) : row;
        texts[row] = texts[twin];
        if (twin == row && texts[row].data != NULL &&
            !kp_normalize(&keys->normalizer, keys->shape->normalize, &texts[row], &keys->arena)) {
            return false;
        }
    }
    return true;
}

static bool load_texts(kp_keys *keys, kp_kind kind, kp_column *part) {
    const unsigned options = kind == KP_KIND_TEXT ? keys->shape->normalize : 0;
    if (options != 0 || kp_next_null(part, 0, keys->count) < keys->count) {
        kp_text *texts = KP_NEW(&keys->arena, kp_text, keys->count);
        if (texts == NULL) {
            return false;
        }
        const kp_column stored = *part;
        KP_EACH_KEPT (row, keys) {
            texts[row] = kp_column_is_null(&stored, row) ? (kp_text){0} : stored.texts[row];
        }
        part->texts = texts;
        if (options != 0 && !normalize_texts(keys, &stored, texts)) {
            return false;
        }
    }
    if (kind == KP_KIND_TEXT) {
        const unsigned sought =
            (KP_NORMALIZE_TRIM | KP_NORMALIZE_NFC | KP_UNTIDY_MARK) & ~options & ~keys->untidy;
        keys->untidy |= find_untidy(keys, sought, part);
    }
    return true;
}

size_t kp_keys_rows(const kp_keys *keys) {
    if (!keys->is_condensed) {
        return keys->kept_count;
    }
    size_t rows = 0;
    KP_EACH_KEPT (row, keys) {
        rows += keys->weights[row];
    }
    return rows;
}

bool kp_keys_load(kp_keys *keys, const kp_key_shape *shape, const kp_batch *batch,
                  const kp_mask *rows) {
    keys->shape = shape;
    keys->count = batch->count;
    keys->kept = *rows;
    kp_arena_reset(&keys->arena);
    bool loaded = KP_RESERVE(keys->parts, shape->part_count);
    for (size_t index = 0; loaded && index < shape->part_count; index++) {
        keys->parts.items[index] = batch->columns[shape->parts[index].column];
        loaded = !shape->compares_sets || shape->parts[index].kind != KP_KIND_TEXT ||
                 kp_arrays_to_sets(&keys->parts.items[index], keys->count, rows, &keys->arena);
    }
    if (loaded && shape->nulls != KP_NULLS_VALUE) {
        skip_nulls(keys);
    }
    keys->kept_count = kp_mask_count(&keys->kept);
    for (keys->end = KP_BATCH_ROWS; keys->end > 0 && keys->kept.words[keys->end / 64 - 1] == 0;) {
        keys->end -= 64;
    }
    for (size_t index = 0; loaded && index < shape->part_count; index++) {
        const kp_kind kind = shape->parts[index].kind;
        loaded = kind == KP_KIND_FIXED || load_texts(keys, kind, &keys->parts.items[index]);
    }
    return loaded;
}

/* The row before which the texts of `rows` fill a portion. */
static size_t end_of_portion(const kp_key_shape *shape, const kp_batch *batch,
                             const kp_mask *rows) {
    size_t bytes = 0;
    size_t row = 0;
    kp_twins twins = {0};
    for (; row < batch->count; row++) {
        const size_t before = bytes;
        for (size_t index = 0; kp_mask_has(rows, row) && index < shape->part_count; index++) {
            const kp_column *column = &batch->columns[shape->parts[index].column];
            if (shape->parts[index].kind == KP_KIND_TEXT && !kp_column_is_null(column, row) &&
                (shape->part_count > 1 || kp_twin_of(&twins, column, row) == row)) {
                bytes += column->texts[row].size;
            }
        }
        if (before >= BYTES_OF_A_PORTION && bytes > before) {
            break;
        }
    }
    return row;
}

bool kp_keys_load_portion(kp_keys *keys, const kp_key_shape *shape, const kp_batch *batch,
                          kp_mask *rest) {
    const bool copies = shape->normalize != 0 || shape->compares_sets;
    kp_mask rows;
    kp_mask_fill(&rows, copies ? end_of_portion(shape, batch, rest) : batch->count);
    uint64_t left = 0;
    for (size_t word = 0; word < KP_COUNT(rows.words); word++) {
        rows.words[word] &= rest->words[word];
        rest->words[word] &= ~rows.words[word];
        left |= rest->words[word];
    }
    keys->is_portion = keys->has_rest || left != 0;
    keys->has_rest = left != 0;
    return kp_keys_load(keys, shape, batch, &rows);
}

static kp_text part_bytes(const kp_keys *keys, size_t index, size_t row) {
    const kp_column *part = &keys->parts.items[index];
    if (keys->shape->parts[index].kind != KP_KIND_FIXED) {
        return part->texts[row];
    }
    return kp_column_is_null(part, row)
               ? (kp_text){0}
               : (kp_text){(const char *)&part->numbers[row], sizeof(int64_t)};
}

uint64_t kp_key_in_order(const kp_key_part *part, int64_t number) {
    return htobe64(part->is_real && number < 0 ? ~(uint64_t)number
                                               : (uint64_t)(number ^ INT64_MIN));
}

/* NULL comes first. A text ends in two zeros, and a zero within it is followed by a one. */
static void add_in_order(kp_buffer *out, const kp_key_part *part, kp_text bytes) {
    kp_buffer_add_byte(out, (char)(bytes.data != NULL));
    if (bytes.data != NULL && part->kind == KP_KIND_FIXED) {
        int64_t number = 0;
        memcpy(&number, bytes.data, sizeof number);
        const uint64_t bits = kp_key_in_order(part, number);
        kp_buffer_append(out, &bits, sizeof bits);
    } else if (bytes.data != NULL) {
        for (size_t at = 0; at < bytes.size; at++) {
            kp_buffer_add_byte(out, bytes.data[at]);
            kp_buffer_append(out, "\1", bytes.data[at] == '\0');
        }
        kp_buffer_append(out, "\0", 2);
    }
}

kp_text kp_keys_encode_parts(kp_keys *keys, size_t row) {
    const kp_key_shape *shape = keys->shape;
    if (kp_is_numbers(shape, 1) && !shape->is_ordered) {
        return kp_key_or_null(part_bytes(keys, 0, row));
    }
    keys->encoded.size = 0;
    for (size_t index = 0; index < shape->part_count; index++) {
        const kp_text bytes = part_bytes(keys, index, row);
        if (shape->is_ordered) {
            add_in_order(&keys->encoded, &shape->parts[index], bytes);
        } else {
            kp_item_add(&keys->encoded, bytes.data != NULL ? KP_ITEM_BYTES : KP_ITEM_NULL,
                        bytes.data, bytes.size);
        }
    }
    return keys->encoded.failed ? (kp_text){0} : kp_buffer_text(&keys->encoded);
}

kp_text kp_key_take_part(const kp_key_shape *shape, kp_text *key) {
    if (shape->part_count == 1 && shape->parts->kind != KP_KIND_BYTES) {
        return kp_text_equal(*key, kp_key_or_null((kp_text){0})) ? (kp_text){0} : *key;
    }
    const kp_text item = kp_item_take(key);
    return kp_item_tag_of(item) == KP_ITEM_NULL ? (kp_text){0} : kp_item_body(item);
}

void kp_keys_free(kp_keys *keys) {
    free(keys->parts.items);
    kp_arena_free(&keys->arena);
    kp_buffer_free(&keys->encoded);
    kp_normalizer_free(&keys->normalizer);
}
