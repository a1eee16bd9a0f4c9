#include "formats/parquet/encodings.h"

#include "base/wide.h"

#include <inttypes.h>

enum { PIECE = 256 };

/* Lengths come before the bytes that they measure, so all must be passed to find those. */
static kp_deltas take_lengths(kp_decoder *decoder, uint64_t slots) {
    kp_cursor *in = &decoder->in;
    const kp_deltas first = kp_deltas_of((kp_text){(const char *)in->at, kp_cursor_left(in)});
    kp_deltas rest = first;
    rest.in.failed |= in->failed || rest.left > slots;
    uint32_t longest = 0;
    while (rest.left > 0 && !rest.in.failed) {
        int64_t lengths[PIECE];
        const size_t count = (size_t)KP_MIN(rest.left, PIECE);
        kp_deltas_take(&rest, lengths, count);
        for (size_t at = 0; at < count && !rest.in.failed; at++) {
            longest = KP_MAX(longest, (uint32_t)lengths[at]);
        }
    }
    *in = rest.in;
    decoder->longest += longest;
    return first;
}

static bool suits(int64_t encoding, const kp_schema_node *leaf) {
    switch (encoding) {
    case KP_ENCODING_PLAIN:
    case KP_ENCODING_PLAIN_DICTIONARY:
    case KP_ENCODING_RLE_DICTIONARY:
        return true;
    case KP_ENCODING_RLE:
        return leaf->physical == KP_PHYSICAL_BOOLEAN;
    case KP_ENCODING_DELTA_BINARY_PACKED:
        return leaf->physical == KP_PHYSICAL_INT32 || leaf->physical == KP_PHYSICAL_INT64;
    case KP_ENCODING_DELTA_LENGTH_BYTE_ARRAY:
    case KP_ENCODING_DELTA_BYTE_ARRAY:
        return leaf->physical >= KP_PHYSICAL_BYTES;
    default:
        return encoding == KP_ENCODING_BYTE_STREAM_SPLIT && leaf->width > 0;
    }
}

/* A fault in a head is left for the first value to find, since a page of NULLs may have no head. */
kp_status kp_decoder_begin(kp_decoder *decoder, const kp_schema_node *leaf, int64_t encoding,
                           kp_text bytes, uint64_t slots, kp_error *error) {
    if (!suits(encoding, leaf)) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "its encoding, number %" PRId64
                       ", is unknown for its type; write the file with the default encodings",
                       encoding);
    }
    *decoder = (kp_decoder){leaf, encoding, .in = kp_cursor_of(bytes)};
    kp_cursor *in = &decoder->in;
    if (kp_decodes_codes(decoder)) {
        const uint64_t width = kp_cursor_fixed(in, 1);
        decoder->runs = kp_runs_of(kp_cursor_take(in, kp_cursor_left(in)), width);
    } else if (encoding == KP_ENCODING_RLE) {
        decoder->runs = kp_runs_of(kp_cursor_take(in, kp_cursor_fixed(in, 4)), 1);
    } else if (leaf->physical == KP_PHYSICAL_BOOLEAN) {
        decoder->runs = kp_runs_of_bits(bytes, 1, false);
    } else if (encoding == KP_ENCODING_DELTA_BINARY_PACKED) {
        decoder->numbers = kp_deltas_of(bytes);
    } else if (encoding == KP_ENCODING_DELTA_LENGTH_BYTE_ARRAY) {
        decoder->numbers = take_lengths(decoder, slots);
        decoder->longest = 0;
    } else if (encoding == KP_ENCODING_DELTA_BYTE_ARRAY) {
        decoder->prefixes = take_lengths(decoder, slots);
        decoder->numbers = take_lengths(decoder, slots);
        decoder->longest = KP_MIN(decoder->longest, kp_cursor_left(in));
    } else if (encoding == KP_ENCODING_BYTE_STREAM_SPLIT) {
        in->failed = bytes.size % leaf->width != 0;
    }
    return KP_OK;
}

#define WIDEN_EACH(c_type, member)                                  \
    for (size_t at = 0; at < count; at++) {                         \
        c_type stored;                                              \
        memcpy(&stored, bytes + at * sizeof stored, sizeof stored); \
        numbers[at] = (kp_value){.member = stored}.integer;         \
    }

KP_WIDE static void take_fixed(const kp_schema_node *leaf, const char *restrict bytes, size_t count,
                               kp_column_builder *values) {
    int64_t *restrict numbers = values->numbers;
    if (leaf->physical == KP_PHYSICAL_INT32) {
        WIDEN_EACH(int32_t, integer)
    } else if (leaf->physical == KP_PHYSICAL_FLOAT) {
        WIDEN_EACH(float, real)
    } else if (kp_decodes_numbers(leaf)) {
        memcpy(numbers, bytes, count * sizeof *numbers);
    } else {
        for (size_t at = 0; at < count; at++) {
            values->texts[at] = (kp_text){bytes + at * leaf->width, leaf->width};
        }
    }
}

static inline size_t size_at(const uint8_t *at) {
    uint32_t size = 0;
    memcpy(&size, at, sizeof size);
    return size;
}

/* Keys often have one size. While they do, no text waits for the size of the one before. */
static inline size_t take_sized(kp_cursor *in, kp_text *restrict texts, size_t most) {
    enum { HEAD = sizeof(uint32_t) };
    const uint8_t *at = in->at;
    const uint8_t *end = in->end;
    const size_t usual = size_at(at);
    const size_t fitting = KP_MIN(most, (size_t)(end - at) / (HEAD + usual));
    size_t count = 0;
#pragma GCC unroll 4
    for (; count < fitting; count++, at += HEAD + usual) {
        if (size_at(at) != usual) {
            break;
        }
        if (texts != NULL) {
            texts[count] = (kp_text){(const char *)at + HEAD, usual};
        }
    }
    for (; count < most && HEAD + size_at(at) <= (size_t)(end - at); count++) {
        const size_t size = size_at(at);
        if (texts != NULL) {
            texts[count] = (kp_text){(const char *)at + HEAD, size};
        }
        at += HEAD + size;
    }
    in->at = at;
    return count;
}

size_t kp_take_sized(kp_cursor *in, kp_text *texts, size_t most) {
    return texts != NULL ? take_sized(in, texts, most) : take_sized(in, NULL, most);
}

static bool take_booleans(kp_runs *runs, int64_t *numbers, size_t count) {
    for (size_t done = 0; done < count && !runs->in.failed; done += PIECE) {
        uint32_t bits[PIECE] = {0};
        const size_t piece = KP_MIN(count - done, PIECE);
        (void)kp_runs_take(runs, bits, piece);
        for (size_t at = 0; at < piece; at++) {
            numbers[done + at] = bits[at] != 0;
        }
    }
    return !runs->in.failed;
}

static kp_status take_streams(kp_decoder *decoder, size_t count, kp_arena *arena,
                              kp_column_builder *values, kp_error *error) {
    const size_t width = decoder->leaf->width;
    const size_t total = kp_cursor_left(&decoder->in) / width;
    if (count > total - decoder->taken) {
        return KP_FAIL_VALUES(error);
    }
    char *restrict joined = kp_arena_bytes(arena, count * width);
    KP_TRY_ALLOC(joined, error);
    for (size_t byte = 0; byte < width; byte++) {
        const char *stream = (const char *)decoder->in.at + byte * total + decoder->taken;
        for (size_t at = 0; at < count; at++) {
            joined[at * width + byte] = stream[at];
        }
    }
    decoder->taken += count;
    take_fixed(decoder->leaf, joined, count, values);
    return KP_OK;
}

static kp_status add_prefixes(kp_decoder *decoder, int64_t *prefixes, kp_text *texts, size_t count,
                              kp_arena *arena, kp_error *error) {
    kp_deltas_take(&decoder->prefixes, prefixes, count);
    kp_text previous = {decoder->previous, decoder->previous_size};
    for (size_t at = 0; at < count; at++) {
        if (decoder->prefixes.in.failed || (uint32_t)prefixes[at] > previous.size) {
            return KP_FAIL_VALUES(error);
        }
        const size_t shared = (uint32_t)prefixes[at];
        char *text = kp_arena_bytes(arena, shared + texts[at].size);
        KP_TRY_ALLOC(text, error);
        memcpy(text, previous.data, shared);
        memcpy(text + shared, texts[at].data, texts[at].size);
        previous = texts[at] = (kp_text){text, shared + texts[at].size};
    }
    memcpy(decoder->previous, previous.data, previous.size);
    decoder->previous_size = previous.size;
    return KP_OK;
}

static kp_status take_measured(kp_decoder *decoder, size_t count, kp_arena *arena, kp_text *texts,
                               kp_error *error) {
    int64_t *lengths = kp_arena_aligned(arena, count * sizeof *lengths);
    KP_TRY_ALLOC(lengths, error);
    kp_deltas_take(&decoder->numbers, lengths, count);
    for (size_t at = 0; at < count && !decoder->numbers.in.failed; at++) {
        texts[at] = kp_cursor_take(&decoder->in, (uint32_t)lengths[at]);
    }
    if (decoder->in.failed || decoder->numbers.in.failed) {
        return KP_FAIL_VALUES(error);
    }
    if (decoder->encoding == KP_ENCODING_DELTA_BYTE_ARRAY) {
        KP_TRY(add_prefixes(decoder, lengths, texts, count, arena, error));
    }
    for (size_t at = 0; decoder->leaf->width > 0 && at < count; at++) {
        if (texts[at].size != decoder->leaf->width) {
            return KP_FAIL_VALUES(error);
        }
    }
    return KP_OK;
}

static bool reserve(const kp_schema_node *leaf, size_t room, kp_arena *arena,
                    kp_column_builder *values) {
    return kp_column_reserve(values, kp_decodes_numbers(leaf) ? KP_IN_NUMBERS : KP_IN_TEXTS, room,
                             arena);
}

/* Only those of types that nothing converts in place, since the page must stay as it is. */
static bool can_lend_numbers(const kp_decoder *decoder) {
    const kp_schema_node *leaf = decoder->leaf;
    return decoder->encoding == KP_ENCODING_PLAIN && leaf->physical == KP_PHYSICAL_INT64 &&
           (leaf->type->kind == KP_TYPE_BIGINT || leaf->type->kind == KP_TYPE_DECIMAL) &&
           !leaf->is_in_milliseconds && (uintptr_t)decoder->in.at % alignof(int64_t) == 0;
}

kp_status kp_decoder_take(kp_decoder *decoder, size_t count, size_t room, kp_arena *arena,
                          kp_column_builder *values, kp_error *error) {
    const kp_schema_node *leaf = decoder->leaf;
    if (count == room && can_lend_numbers(decoder)) {
        const kp_text bytes = kp_cursor_take(&decoder->in, (uint64_t)count * sizeof(int64_t));
        values->column = (kp_column){.numbers = (const int64_t *)bytes.data};
        return decoder->in.failed ? KP_FAIL_VALUES(error) : KP_OK;
    }
    KP_TRY_ALLOC(reserve(leaf, room, arena, values), error);
    bool is_read = !decoder->in.failed || count == 0;
    if (count == 0 || !is_read) {
        return is_read ? KP_OK : KP_FAIL_VALUES(error);
    }
    if (leaf->physical == KP_PHYSICAL_BOOLEAN) {
        is_read = take_booleans(&decoder->runs, values->numbers, count);
    } else if (decoder->encoding == KP_ENCODING_BYTE_STREAM_SPLIT) {
        return take_streams(decoder, count, arena, values, error);
    } else if (decoder->encoding == KP_ENCODING_DELTA_BINARY_PACKED) {
        kp_deltas_take(&decoder->numbers, values->numbers, count);
        is_read = !decoder->numbers.in.failed;
        for (size_t at = 0; is_read && leaf->physical == KP_PHYSICAL_INT32 && at < count; at++) {
            values->numbers[at] = (int32_t)values->numbers[at];
        }
    } else if (decoder->encoding != KP_ENCODING_PLAIN) {
        return take_measured(decoder, count, arena, values->texts, error);
    } else if (leaf->width == 0) {
        is_read = kp_take_sized(&decoder->in, values->texts, count) == count;
    } else {
        const kp_text bytes = kp_cursor_take(&decoder->in, (uint64_t)count * leaf->width);
        is_read = !decoder->in.failed;
        take_fixed(leaf, bytes.data, is_read ? count : 0, values);
    }
    return is_read ? KP_OK : KP_FAIL_VALUES(error);
}

kp_status kp_decoder_adopt(kp_decoder *decoder, const kp_text *found, size_t count, size_t room,
                           kp_arena *arena, kp_column_builder *values, kp_error *error) {
    const kp_schema_node *leaf = decoder->leaf;
    KP_TRY_ALLOC(reserve(leaf, room, arena, values), error);
    decoder->is_scattered = true;
    for (size_t at = 0; at < count; at++) {
        if (kp_decodes_numbers(leaf)) {
            take_fixed(leaf, found[at].data, 1,
                       &(kp_column_builder){.numbers = &values->numbers[at]});
        } else {
            values->texts[at] = found[at];
        }
    }
    return KP_OK;
}
