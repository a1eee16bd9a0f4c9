/* A value is NOTHING, or SOMETHING and then: a number from its highest byte, with the sign flipped;
 * or the bytes of a text, or the items of a collection, up to END. */
#include "value/packed.h"

#include "base/vector.h"

#include <endian.h>
#include <math.h>

enum { END, NOTHING, SOMETHING, ESCAPE = 1 /* in text, before END or itself, made one more */ };

static const uint64_t SIGN = (uint64_t)1 << 63;

static void add_word(kp_buffer *out, uint64_t word) {
    word = htobe64(word);
    kp_buffer_append(out, &word, sizeof word);
}

static uint64_t take_word(const char **at) {
    uint64_t word = 0;
    memcpy(&word, *at, sizeof word);
    *at += sizeof word;
    return be64toh(word);
}

static void add_text(kp_buffer *out, kp_text text) {
    size_t start = 0;
    for (size_t at = 0; at < text.size; at++) {
        if ((unsigned char)text.data[at] <= ESCAPE) {
            kp_buffer_append(out, text.data + start, at - start);
            kp_buffer_append(out, (char[]){ESCAPE, (char)(text.data[at] + 1)}, 2);
            start = at + 1;
        }
    }
    kp_buffer_append(out, text.data + start, text.size - start);
    kp_buffer_add_byte(out, END);
}

void kp_pack(kp_buffer *out, const kp_type *type, const kp_value *value, kp_packing packing) {
    kp_buffer_add_byte(out, value->is_null ? NOTHING : SOMETHING);
    if (value->is_null) {
        return;
    }
    if (kp_is_collection(*type)) {
        for (size_t index = 0; index < value->count; index++) {
            kp_pack(out, &type->members[index % type->member_count], &value->items[index], packing);
        }
        kp_buffer_add_byte(out, END);
    } else if (kp_storage_of(type) == KP_IN_TEXTS) {
        add_text(out, value->text);
    } else if (kp_is_wide(type)) {
        add_word(out, (uint64_t)(value->decimal >> 64) ^ SIGN);
        add_word(out, (uint64_t)value->decimal);
    } else if (kp_is_floating(*type)) {
        const bool is_merged =
            packing == KP_PACK_KEY || (packing == KP_PACK_SORTED && isnan(value->real));
        const int64_t bits = is_merged ? kp_fixed_from_double(value->real) : value->integer;
        add_word(out, bits < 0 ? ~(uint64_t)bits : (uint64_t)bits ^ SIGN);
    } else {
        add_word(out, (uint64_t)value->integer ^ SIGN);
    }
}

static bool take_text(const char **at, kp_arena *arena, kp_text *text) {
    const size_t plain = (size_t)(strchrnul(*at, ESCAPE) - *at);
    char *bytes = kp_arena_bytes(arena, plain + strlen(*at + plain) + 1);
    *text = (kp_text){bytes != NULL ? memcpy(bytes, *at, plain) : NULL, plain};
    *at += plain;
    for (; bytes != NULL && **at != END; ++*at) {
        const bool is_escaped = **at == ESCAPE;
        *at += is_escaped;
        bytes[text->size++] = (char)(**at - is_escaped);
    }
    ++*at;
    return bytes != NULL;
}

static bool take_items(const char **at, const kp_type *type, kp_arena *arena, kp_value *value) {
    KP_VECTOR(kp_value) items = {0};
    bool has_room = true;
    while (has_room && **at != END) {
        kp_value item;
        has_room = kp_unpack(at, &type->members[items.count % type->member_count], arena, &item) &&
                   KP_PUSH(items, item);
    }
    ++*at;
    kp_value *kept = KP_NEW(arena, kp_value, items.count);
    for (size_t index = 0; kept != NULL && index < items.count; index++) {
        kept[index] = items.items[index];
    }
    *value = (kp_value){.items = kept, .count = items.count};
    free(items.items);
    return has_room && kept != NULL;
}

bool kp_unpack(const char **at, const kp_type *type, kp_arena *arena, kp_value *value) {
    *value = (kp_value){.is_null = *(*at)++ == NOTHING};
    if (value->is_null) {
        return true;
    }
    if (kp_is_collection(*type)) {
        return take_items(at, type, arena, value);
    }
    if (kp_storage_of(type) == KP_IN_TEXTS) {
        return take_text(at, arena, &value->text);
    }
    const uint64_t word = take_word(at);
    if (kp_is_wide(type)) {
        value->decimal = (int64_t)(word ^ SIGN) * ((kp_int128)1 << 64) + take_word(at);
    } else {
        value->integer = (int64_t)(kp_is_floating(*type) && word < SIGN ? ~word : word ^ SIGN);
    }
    return true;
}
