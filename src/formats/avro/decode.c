/*     int, long, enum   a zigzag varint          bytes, string   a long, then that many bytes
 *     union             a long, then the branch  record          its fields, with nothing between
 *     array, map        runs of items, each after its count, until a count of 0. A negative count
 *                       is followed by the run's size in bytes.
 *
 * So a value is passed over only by walking it. Every step of a loop takes a byte or memory, but
 * for values of no size, which are passed over at once. */
#include "formats/avro/decode.h"

#include "base/ascii.h"
#include "source/typed_forms.h"
#include "value/big_decimal.h"
#include "value/legacy_calendar.h"
#include "value/print.h"

enum { DEEPEST_RECURSION = 1000, MOST_EMPTY_ITEMS = 1 << 16 };

#define DAMAGED(what) "it is damaged: " what "; get the file again"

static const kp_avro_need whole = {.extent = KP_AVRO_WHOLE};

static kp_value fail(kp_avro_decoder *decoder, const char *fault) {
    decoder->fault = decoder->in.failed ? decoder->fault : fault;
    decoder->in.failed = true;
    decoder->in.at = decoder->in.end;
    return KP_NULL_VALUE;
}

static kp_value fail_for_memory(kp_avro_decoder *decoder) {
    decoder->lacks_memory |= !decoder->in.failed;
    return fail(decoder, NULL);
}

kp_status kp_avro_decoder_fault(const kp_avro_decoder *decoder, kp_error *error) {
    if (!decoder->lacks_memory) {
        return KP_FAIL(error, KP_ERROR_DATA, "%s",
                       decoder->fault != NULL ? decoder->fault
                                              : DAMAGED("a block ends before its records do"));
    }
    return kp_explain_long_values(decoder->space, KP_FAIL_MEMORY(error), error);
}

/* kp_cursor_zigzag, with no branch on the length of a number of up to 8 bytes. */
static inline int64_t take_long(kp_cursor *in) {
    uint64_t word = 0;
    if (kp_cursor_left(in) < sizeof word) {
        return kp_cursor_zigzag(in);
    }
    memcpy(&word, in->at, sizeof word);
    const uint64_t ends = ~word & UINT64_C(0x8080808080808080);
    if ((word & 0x80) == 0) {
        in->at++;
        word &= 0x7f;
    } else if (ends != 0) {
        in->at += __builtin_ctzll(ends) / 8 + 1;
        word &= ends ^ (ends - 1);
        word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
        word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
        word = (word & UINT64_C(0x000000000fffffff)) | (word & UINT64_C(0x0fffffff00000000)) >> 4;
    } else {
        return kp_cursor_zigzag(in);
    }
    return (int64_t)(word >> 1 ^ -(word & 1));
}

static inline kp_text take_bytes(kp_cursor *in) {
    return kp_cursor_take(in, (uint64_t)take_long(in));
}

/* The place of a union's branch, or of an enum's symbol. False when there is none. */
static inline bool take_place(kp_avro_decoder *decoder, const kp_avro_node *node, size_t *place) {
    *place = (size_t)take_long(&decoder->in);
    if (*place >= node->count) {
        fail(decoder, DAMAGED("a value is none of those that its union or enum has"));
    }
    return !decoder->in.failed;
}

/* The items in the next run of an array or a map; 0 at its end. */
static size_t take_run(kp_avro_decoder *decoder, const kp_avro_node *node) {
    const int64_t count = take_long(&decoder->in);
    const uint64_t items = count < 0 ? -(uint64_t)count : (uint64_t)count;
    if (count < 0) {
        (void)take_long(&decoder->in);
    }
    const bool are_empty = node->kind == KP_AVRO_ARRAY && node->children[0]->size == 0;
    if (items > (are_empty ? MOST_EMPTY_ITEMS : kp_cursor_left(&decoder->in))) {
        fail(decoder, DAMAGED("an array or a map claims more items than its bytes can hold"));
    }
    return decoder->in.failed ? 0 : (size_t)items;
}

/* Each call is followed by `depth--`. */
static bool go_deeper(kp_avro_decoder *decoder) {
    if (++decoder->depth > DEEPEST_RECURSION) {
        fail(decoder, "a value is nested more than 1,000 deep; write flatter records");
    }
    return !decoder->in.failed;
}

/* ---- Passing over ---- */

static void skip_holder(kp_avro_decoder *decoder, const kp_avro_node *node);

static inline void skip(kp_avro_decoder *decoder, const kp_avro_node *node) {
    size_t place = 0;
    if (node->kind == KP_AVRO_UNION) {
        if (!take_place(decoder, node, &place)) {
            return;
        }
        node = node->children[place];
    }
    if (node->size != KP_AVRO_VARYING) {
        (void)kp_cursor_take(&decoder->in, node->size);
    } else if (node->kind == KP_AVRO_STRING || node->kind == KP_AVRO_BYTES) {
        (void)take_bytes(&decoder->in);
    } else if (node->kind <= KP_AVRO_ENUM) {
        (void)take_long(&decoder->in);
    } else {
        skip_holder(decoder, node);
    }
}

static void skip_items(kp_avro_decoder *decoder, const kp_avro_node *node) {
    const kp_avro_node *item = node->children[0];
    for (size_t count = 0; (count = take_run(decoder, node)) > 0;) {
        if (node->kind == KP_AVRO_ARRAY && item->size != KP_AVRO_VARYING) {
            const size_t size =
                item->size > 0 && count > SIZE_MAX / item->size ? SIZE_MAX : count * item->size;
            (void)kp_cursor_take(&decoder->in, size);
            continue;
        }
        for (; count > 0 && !decoder->in.failed; count--) {
            if (node->kind == KP_AVRO_MAP) {
                (void)take_bytes(&decoder->in);
            }
            skip(decoder, item);
        }
    }
}

static void skip_holder(kp_avro_decoder *decoder, const kp_avro_node *node) {
    if (!go_deeper(decoder)) {
        /* It has failed. */
    } else if (node->kind == KP_AVRO_ARRAY || node->kind == KP_AVRO_MAP) {
        skip_items(decoder, node);
    } else if (node->kind == KP_AVRO_UNION) {
        skip(decoder, node);
    } else {
        decoder->depth -= node->kind == KP_AVRO_RECURSION;
        for (size_t index = 0; index < node->count; index++) {
            skip(decoder, node->children[index]);
        }
        decoder->depth += node->kind == KP_AVRO_RECURSION;
    }
    decoder->depth--;
}

void kp_avro_skip(kp_avro_decoder *decoder, const kp_avro_node *node) {
    skip(decoder, node);
}

/* ---- Scalars ---- */

static int64_t rebase(const kp_type *type, int64_t number, const kp_zone *zone) {
    if (type->kind != KP_TYPE_TIMESTAMP || type->unit == KP_NANOSECONDS) {
        return type->kind == KP_TYPE_DATE ? kp_rebase_days(number) : number;
    }
    const int64_t scale = type->unit == KP_MILLISECONDS ? 1000 : 1;
    int64_t microseconds = 0;
    return __builtin_mul_overflow(number, scale, &microseconds)
               ? number
               : kp_rebase_microseconds(microseconds, zone) / scale;
}

static inline kp_value take_integer(kp_avro_decoder *decoder, const kp_avro_node *node) {
    const int64_t number = take_long(&decoder->in);
    if (node->kind == KP_AVRO_INT && number != (int32_t)number) {
        return fail(decoder, DAMAGED("an int has more than 32 bits"));
    }
    return (kp_value){
        .integer = decoder->legacy != NULL ? rebase(&node->type, number, decoder->legacy) : number};
}

static inline kp_value take_string(kp_avro_decoder *decoder) {
    const kp_text text = take_bytes(&decoder->in);
    return kp_text_is_ascii(text) || kp_text_valid_prefix(text) == text.size
               ? (kp_value){.text = text}
               : fail(decoder, "it holds a string that is not UTF-8; write the file again, with "
                               "the text decoded or the field as bytes");
}

static kp_value take_real(kp_cursor *in, const kp_avro_node *node) {
    const uint64_t bits = kp_cursor_fixed(in, node->size);
    float narrow = 0;
    memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
    return node->kind == KP_AVRO_FLOAT ? (kp_value){.real = narrow}
                                       : (kp_value){.integer = (int64_t)bits};
}

static kp_value from_bytes(kp_avro_decoder *decoder, const kp_type *type, kp_text bytes) {
    kp_value value = {.text = bytes};
    if (decoder->in.failed || type->kind == KP_TYPE_BINARY) {
        return value;
    }
    if (type->kind == KP_TYPE_UUID) {
        value = kp_uuid_of(bytes.data);
    } else if (type->kind == KP_TYPE_CALENDAR_INTERVAL) {
        value = kp_stored_interval_of(bytes);
    } else if (kp_is_big_decimal(*type)) {
        value.text = kp_big_trim(bytes);
    } else if (!kp_big_to_int128(kp_big_trim(bytes), &value.decimal) ||
               (kp_storage_of(type) == KP_IN_NUMBERS && value.decimal != (int64_t)value.decimal)) {
        return fail(decoder,
                    "a value has more digits than its decimal type; write it with a wider one");
    }
    return value;
}

/* ---- A record within itself ---- */

static void spell(kp_avro_decoder *decoder, const kp_avro_node *node, kp_buffer *out);

static void spell_name(kp_buffer *out, kp_value name) {
    kp_print_item(out, &KP_TYPE(STRING), name, KP_STYLE_JSON);
    kp_buffer_add_byte(out, ':');
}

static void spell_holder(kp_avro_decoder *decoder, const kp_avro_node *node, kp_buffer *out) {
    const bool is_record = node->kind == KP_AVRO_RECORD;
    kp_buffer_add(out, node->kind == KP_AVRO_ARRAY ? "[" : "{");
    size_t end = is_record ? node->count : take_run(decoder, node);
    for (size_t index = 0; index < end && !decoder->in.failed; index++) {
        kp_buffer_add(out, index > 0 ? "," : "");
        if (node->kind != KP_AVRO_ARRAY) {
            spell_name(out, is_record
                                ? (kp_value){.text = kp_text_of(node->type.members[index].name)}
                                : take_string(decoder));
        }
        spell(decoder, node->children[is_record ? index : 0], out);
        end += !is_record && index + 1 == end ? take_run(decoder, node) : 0;
    }
    kp_buffer_add(out, node->kind == KP_AVRO_ARRAY ? "]" : "}");
}

static void spell(kp_avro_decoder *decoder, const kp_avro_node *node, kp_buffer *out) {
    size_t place = 0;
    if (node->kind <= KP_AVRO_ENUM) {
        const kp_value value = kp_avro_decode(decoder, node, whole);
        kp_print_item(out, &node->type, decoder->in.failed ? KP_NULL_VALUE : value, KP_STYLE_JSON);
    } else if (node->kind < KP_AVRO_UNION) {
        if (go_deeper(decoder)) {
            spell_holder(decoder, node, out);
        }
        decoder->depth--;
    } else if (node->kind == KP_AVRO_RECURSION || take_place(decoder, node, &place)) {
        spell(decoder, node->children[place], out);
    }
    if (out->failed) {
        fail_for_memory(decoder);
    }
}

static kp_value take_recursion(kp_avro_decoder *decoder, const kp_avro_node *node) {
    kp_buffer *out = &decoder->space->scratch;
    out->size = 0;
    spell(decoder, node, out);
    const char *text = kp_arena_text(&decoder->space->arena, kp_buffer_text(out));
    return text != NULL ? (kp_value){.text = {text, out->size}} : fail_for_memory(decoder);
}

/* ---- Values that hold others ---- */

static kp_value *new_items(kp_avro_decoder *decoder, size_t count) {
    kp_value *items = KP_NEW(&decoder->space->arena, kp_value, count);
    if (items == NULL) {
        fail_for_memory(decoder);
    }
    return items;
}

static kp_value take_items(kp_avro_decoder *decoder, const kp_avro_node *node) {
    const bool is_map = node->kind == KP_AVRO_MAP;
    kp_value *items = new_items(decoder, 0);
    size_t count = 0;
    size_t capacity = 0;
    for (size_t run = 0; (run = take_run(decoder, node) << is_map) > 0;) {
        if (count + run > capacity) {
            capacity = 2 * count + run;
            items = KP_COPY(&decoder->space->arena, items, count, capacity - count);
            if (items == NULL) {
                return fail_for_memory(decoder);
            }
        }
        for (const size_t end = count + run; count < end && !decoder->in.failed; count++) {
            items[count] = is_map && count % 2 == 0
                               ? take_string(decoder)
                               : kp_avro_decode(decoder, node->children[0], whole);
        }
    }
    return (kp_value){.items = items, .count = count};
}

static kp_avro_need need_of_member(kp_avro_need need, size_t member) {
    return need.extent == KP_AVRO_WHOLE ? need
           : need.members != NULL       ? need.members[member]
                                        : (kp_avro_need){0};
}

static kp_value take_value(kp_avro_decoder *decoder, const kp_avro_node *node, kp_avro_need need);

/* With the commonest cases in line. */
static inline kp_value take_member(kp_avro_decoder *decoder, const kp_avro_node *node,
                                   kp_avro_need need) {
    size_t place = 0;
    if (node->kind == KP_AVRO_UNION && !node->has_choice) {
        if (!take_place(decoder, node, &place)) {
            return KP_NULL_VALUE;
        }
        node = node->children[place];
    }
    if (need.extent == KP_AVRO_WHOLE && node->kind == KP_AVRO_STRING) {
        return take_string(decoder);
    }
    return need.extent == KP_AVRO_WHOLE && (node->kind == KP_AVRO_INT || node->kind == KP_AVRO_LONG)
               ? take_integer(decoder, node)
               : take_value(decoder, node, need);
}

static bool take_choice(kp_avro_decoder *decoder, const kp_avro_node *node, size_t place,
                        kp_avro_need need, kp_value *members) {
    size_t member = 0;
    for (size_t index = 0; index < node->count; index++) {
        if (node->children[index]->kind != KP_AVRO_NULL) {
            members[member] = index == place ? take_member(decoder, node->children[place],
                                                           need_of_member(need, member))
                                             : KP_NULL_VALUE;
            member++;
        }
    }
    return node->children[place]->kind != KP_AVRO_NULL;
}

bool kp_avro_decode_members(kp_avro_decoder *decoder, const kp_avro_node *node, kp_avro_need need,
                            kp_value *members) {
    size_t place = 0;
    if (node->kind == KP_AVRO_UNION) {
        return take_place(decoder, node, &place) &&
               (node->has_choice
                    ? take_choice(decoder, node, place, need, members)
                    : kp_avro_decode_members(decoder, node->children[place], need, members));
    }
    for (size_t index = 0; index < node->count; index++) {
        const kp_avro_need own = need_of_member(need, index);
        if (own.extent == KP_AVRO_NOTHING) {
            skip(decoder, node->children[index]);
        } else {
            members[index] = take_member(decoder, node->children[index], own);
        }
    }
    return node->kind == KP_AVRO_RECORD;
}

static kp_value take_struct(kp_avro_decoder *decoder, const kp_avro_node *node, kp_avro_need need) {
    const size_t count = node->type.member_count;
    kp_value *members = decoder->in.failed ? NULL : new_items(decoder, count);
    return members != NULL && kp_avro_decode_members(decoder, node, need, members)
               ? (kp_value){.items = members, .count = count}
               : KP_NULL_VALUE;
}

static kp_value take_value(kp_avro_decoder *decoder, const kp_avro_node *node, kp_avro_need need) {
    kp_cursor *in = &decoder->in;
    size_t place = 0;
    if (need.extent != KP_AVRO_WHOLE && need.members == NULL && node->kind != KP_AVRO_UNION) {
        skip(decoder, node);
        return (kp_value){.is_null = node->kind == KP_AVRO_NULL};
    }
    switch (node->kind) {
    case KP_AVRO_NULL:
        return KP_NULL_VALUE;
    case KP_AVRO_BOOLEAN: {
        const uint64_t byte = kp_cursor_fixed(in, 1);
        return byte <= 1 ? (kp_value){.integer = (int64_t)byte}
                         : fail(decoder, DAMAGED("a boolean is neither 0 nor 1"));
    }
    case KP_AVRO_FLOAT:
    case KP_AVRO_DOUBLE:
        return take_real(in, node);
    case KP_AVRO_BYTES:
        return from_bytes(decoder, &node->type, take_bytes(in));
    case KP_AVRO_FIXED:
        return from_bytes(decoder, &node->type, kp_cursor_take(in, node->size));
    case KP_AVRO_ENUM:
        return take_place(decoder, node, &place) ? (kp_value){.text = node->symbols[place]}
                                                 : KP_NULL_VALUE;
    case KP_AVRO_ARRAY:
    case KP_AVRO_MAP:
        return take_items(decoder, node);
    case KP_AVRO_RECURSION:
        return take_recursion(decoder, node);
    default:
        return node->kind == KP_AVRO_RECORD || node->has_choice ? take_struct(decoder, node, need)
                                                                : take_member(decoder, node, need);
    }
}

kp_value kp_avro_decode(kp_avro_decoder *decoder, const kp_avro_node *node, kp_avro_need need) {
    return take_member(decoder, node, need);
}
