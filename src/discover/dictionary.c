#include "discover/dictionary.h"

#include <xxhash.h>

enum { FIRST_SLOT_BITS = 2, LOOK_AHEAD = 16 };

/* A number's tag is a bijection of it, so only texts need comparing. */
typedef struct __attribute__((packed)) kp_dictionary_slot {
    uint64_t tag;
    uint32_t code; /* 0 when free */
} slot;

static slot *home_of(const kp_dictionary *dictionary, uint64_t tag) {
    return &dictionary->slots[tag >> (64 - dictionary->slot_bits)];
}

static slot *next_after(const kp_dictionary *dictionary, slot *taken) {
    const size_t mask = ((size_t)1 << dictionary->slot_bits) - 1;
    return &dictionary->slots[(size_t)(taken + 1 - dictionary->slots) & mask];
}

static bool make_room(kp_dictionary *dictionary) {
    slot *old = dictionary->slots;
    const size_t old_count = old != NULL ? (size_t)1 << dictionary->slot_bits : 0;
    if (dictionary->count < old_count / 4 * 3) {
        return true;
    }
    const unsigned bits = old != NULL ? dictionary->slot_bits + 1 : FIRST_SLOT_BITS;
    slot *made = calloc((size_t)1 << bits, sizeof *made);
    if (made == NULL) {
        return false;
    }
    dictionary->slots = made;
    dictionary->slot_bits = bits;
    dictionary->bytes += (((size_t)1 << bits) - old_count) * sizeof *made;
    for (size_t index = 0; index < old_count; index++) {
        slot *place = home_of(dictionary, old[index].tag);
        while (old[index].code != 0 && place->code != 0) {
            place = next_after(dictionary, place);
        }
        if (old[index].code != 0) {
            *place = old[index];
        }
    }
    free(old);
    return true;
}

static uint64_t tag_of(const kp_dictionary *dictionary, const kp_column *column, size_t row) {
    if (dictionary->kind != KP_KIND_FIXED) {
        const kp_text text = column->texts[row];
        return XXH3_64bits_withSeed(text.data, text.size, dictionary->seed);
    }
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t mixed = ((uint64_t)column->numbers[row] ^ dictionary->seed) * odd;
    return (mixed ^ mixed >> 32) * odd;
}

/* 0 when out of memory. `text` is NULL for a number. */
static uint32_t code_of(kp_dictionary *dictionary, uint64_t tag, const kp_text *text) {
    slot *place = home_of(dictionary, tag);
    for (; place->code != 0; place = next_after(dictionary, place)) {
        if (place->tag == tag &&
            (text == NULL || kp_text_equal(*text, dictionary->texts.items[place->code - 1]))) {
            return place->code;
        }
    }
    if (text != NULL) {
        const kp_text copy = {kp_arena_text(&dictionary->arena, *text), text->size};
        if (copy.data == NULL || !KP_PUSH(dictionary->texts, copy)) {
            return 0;
        }
        dictionary->bytes += sizeof copy + copy.size + 1;
    }
    *place = (slot){tag, ++dictionary->count};
    return make_room(dictionary) ? dictionary->count : 0;
}

bool kp_dictionary_encode(kp_dictionary *dictionary, const kp_column *column, size_t count,
                          uint32_t *codes) {
    uint64_t tags[KP_BATCH_ROWS];
    if (!make_room(dictionary)) {
        return false;
    }
    for (size_t row = 0; row < count; row++) {
        tags[row] = kp_column_is_null(column, row) ? 0 : tag_of(dictionary, column, row);
    }
    for (size_t row = 0; row < count; row++) {
        __builtin_prefetch(home_of(dictionary, tags[KP_MIN(row + LOOK_AHEAD, count - 1)]));
        codes[row] = 0;
        if (!kp_column_is_null(column, row)) {
            codes[row] = code_of(dictionary, tags[row],
                                 dictionary->kind == KP_KIND_FIXED ? NULL : &column->texts[row]);
            if (codes[row] == 0) {
                return false;
            }
        }
    }
    return true;
}

void kp_dictionary_free(kp_dictionary *dictionary) {
    free(dictionary->slots);
    free(dictionary->texts.items);
    kp_arena_free(&dictionary->arena);
}
