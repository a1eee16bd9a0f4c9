#include "kernel/keys.h"

#include "base/nested.h"

static void skip_nulls(kp_keys *keys, const kp_batch *batch) {
    const kp_key_shape *shape = keys->shape;
    for (size_t word = 0; word * 64 < batch->count; word++) {
        uint64_t all_present = UINT64_MAX;
        uint64_t any_present = 0;
        for (size_t part = 0; part < shape->part_count; part++) {
            const uint64_t *valid = batch->columns[shape->parts[part].column].valid;
            const uint64_t present = valid != NULL ? valid[word] : UINT64_MAX;
            all_present &= present;
            any_present |= present;
        }
        keys->kept.words[word] &= shape->nulls == KP_NULLS_SKIP_ANY ? all_present : any_present;
    }
}

static bool load_texts(kp_keys *keys, kp_kind kind, kp_column *part) {
    const unsigned options = kind == KP_KIND_TEXT ? keys->shape->normalize : 0;
    if (options != 0 || part->valid != NULL || keys->kept_count != keys->count) {
        kp_text *texts = kp_arena_aligned(&keys->arena, keys->count * sizeof *texts);
        if (texts == NULL) {
            return false;
        }
        for (size_t row = 0; row < keys->count; row++) {
            const bool used = kp_mask_has(&keys->kept, row) && !kp_column_is_null(part, row);
            texts[row] = used ? part->texts[row] : (kp_text){0};
        }
        for (size_t row = 0; options != 0 && row < keys->count; row++) {
            if (texts[row].data != NULL &&
                !kp_normalize(&keys->normalizer, options, &texts[row], &keys->arena)) {
                return false;
            }
        }
        part->texts = texts;
    }
    if (kind == KP_KIND_TEXT) {
        const unsigned sought = (KP_NORMALIZE_TRIM | KP_NORMALIZE_NFC) & ~options & ~keys->untidy;
        keys->untidy |= kp_untidy(&keys->normalizer, sought, part->texts, keys->count);
    }
    return true;
}

bool kp_keys_load(kp_keys *keys, const kp_key_shape *shape, const kp_batch *batch,
                  const kp_mask *rows) {
    keys->shape = shape;
    keys->count = batch->count;
    keys->kept = *rows;
    if (shape->nulls != KP_NULLS_VALUE) {
        skip_nulls(keys, batch);
    }
    keys->kept_count = kp_mask_count(&keys->kept);
    kp_arena_reset(&keys->arena);
    if (!KP_RESERVE(keys->parts, shape->part_count)) {
        return false;
    }
    for (size_t index = 0; index < shape->part_count; index++) {
        const kp_key_part *part = &shape->parts[index];
        keys->parts.items[index] = batch->columns[part->column];
        if (part->kind != KP_KIND_FIXED &&
            !load_texts(keys, part->kind, &keys->parts.items[index])) {
            return false;
        }
    }
    return true;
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

kp_text kp_keys_encode(kp_keys *keys, size_t row) {
    const kp_key_shape *shape = keys->shape;
    if (shape->part_count == 1 && shape->parts[0].kind != KP_KIND_BYTES) {
        /* One byte is no number, and this one is neither UTF-8 nor a nested value. */
        const kp_text bytes = part_bytes(keys, 0, row);
        return bytes.data != NULL ? bytes : (kp_text){"\xfe", 1};
    }
    keys->encoded.size = 0;
    for (size_t index = 0; index < shape->part_count; index++) {
        const kp_text bytes = part_bytes(keys, index, row);
        kp_item_add(&keys->encoded, bytes.data != NULL ? KP_ITEM_BYTES : KP_ITEM_NULL, bytes.data,
                    bytes.size);
    }
    return keys->encoded.failed ? (kp_text){0} : kp_buffer_text(&keys->encoded);
}

void kp_keys_free(kp_keys *keys) {
    free(keys->parts.items);
    kp_arena_free(&keys->arena);
    kp_buffer_free(&keys->encoded);
    kp_normalizer_free(&keys->normalizer);
}
