/* The one algorithm behind every structure_<instruction set>.c, each of which includes it.
 *
 * A block of 64 bytes becomes a few 64-bit masks, bit i for byte i. The running parity of the quote
 * mask tells which bytes are inside quotes (Langdale and Lemire, "Parsing Gigabytes of JSON per
 * Second"). In CSV that is only a guess, since a quote opens only at the start of a cell. So the
 * guess is verified, and a block with a stray quote or an escape is settled quote by quote.
 *
 *     text       a,"b,""c",5" d
 *     quotes     ..1..11.1..1..
 *     acting     ..1..11.1.....     the last one opens nothing
 *     inside     ..111.11......     holds opening quotes, but not closing ones
 *
 * The including file first defines:
 *
 *     VARIANT      the name of the kp_variant_fn to define
 *     TARGET       the attributes of a function that uses the instruction set
 *     block        64 bytes in registers
 *     load         the block at any address
 *     equal        the mask of the bytes that equal a given one
 *     within       the mask of the bytes from one ASCII character to another
 *     non_ascii    the mask of the bytes above 127
 *
 * It may also define first_bit, prefix_xor and write_offsets, with HAS_FIRST_BIT and so on. */
#ifndef KP_FORMATS_TEXT_STRUCTURE_ALGORITHM_H
#define KP_FORMATS_TEXT_STRUCTURE_ALGORITHM_H

#include "formats/text/structure_variant.h"

#include <endian.h>

#define INLINE TARGET static inline __attribute__((always_inline))
#define RARE TARGET static __attribute__((noinline))

INLINE uint32_t count_bits(uint64_t mask) {
    return (uint32_t)__builtin_popcountll(mask);
}

#ifndef HAS_FIRST_BIT
/* Any number for an empty mask. */
INLINE uint32_t first_bit(uint64_t mask) {
    return (uint32_t)__builtin_ctzll(mask | (uint64_t)1 << 63);
}
#endif

#ifndef HAS_PREFIX_XOR
/* Bit i of the result is the parity of bits 0 to i. */
INLINE uint64_t prefix_xor(uint64_t mask) {
#pragma GCC unroll 6
    for (unsigned shift = 1; shift < 64; shift *= 2) {
        mask ^= mask << shift;
    }
    return mask;
}
#endif

/* Writes `offset` + i for each bit i, and maybe a little rubbish after them: writing
 * a fixed number is cheaper than a branch that depends on the data. Gives their end. */
INLINE uint32_t *write_few_offsets(uint32_t *out, uint64_t mask, uint32_t offset, size_t at_once) {
    uint32_t *const end = out + count_bits(mask);
    do {
#pragma GCC unroll 6
        for (size_t i = 0; i < at_once; i++) {
            *out++ = offset + first_bit(mask);
            mask &= mask - 1;
        }
    } while (mask != 0);
    return end;
}

#ifndef HAS_WRITE_OFFSETS
INLINE void write_offsets(uint32_t *out, uint64_t mask, uint32_t offset) {
    (void)write_few_offsets(out, mask, offset, 6);
}
#endif

INLINE void append_offsets(kp_offsets *offsets, uint64_t mask, uint32_t offset) {
    for (; mask != 0; mask &= mask - 1) {
        offsets->items[offsets->count++] = offset + first_bit(mask);
    }
}

INLINE void note_non_ascii(kp_offsets *spans, uint64_t mask, uint32_t offset) {
    if (mask == 0) {
        return;
    }
    const uint32_t begin = offset + first_bit(mask);
    const uint32_t end = offset + KP_BLOCK_SIZE - (uint32_t)__builtin_clzll(mask);
    if (spans->count > 0 && spans->items[spans->count - 1] == begin) {
        spans->items[spans->count - 1] = end;
    } else {
        spans->items[spans->count++] = begin;
        spans->items[spans->count++] = end;
    }
}

/* The bytes that follow those of `mask`. */
INLINE uint64_t following(uint64_t mask, uint64_t *carry) {
    const uint64_t result = mask << 1 | *carry;
    *carry = mask >> 63;
    return result;
}

INLINE uint64_t inside_of(uint64_t quotes, uint64_t in_quotes) {
    return prefix_xor(quotes) ^ (0 - in_quotes);
}

/* ---- CSV ---- */

typedef struct csv_masks {
    uint64_t quotes;
    uint64_t escapes;
    uint64_t separators; /* delimiters, CRs and LFs, whether quoted or not */
    uint64_t after_separators;
} csv_masks;

/* The quotes that open or close, by the exact rules. A doubled quote closes and opens again. */
INLINE uint64_t acting_quotes(const csv_masks *masks, kp_carry *carry) {
    uint64_t acting = 0;
    uint64_t may_open = masks->after_separators | carry->after_closing_quote;
    uint64_t left = (masks->quotes | masks->escapes) & ~carry->after_escape;
    bool inside = carry->in_quotes != 0;
    carry->after_escape = 0;
    while (left != 0) {
        const uint64_t bit = left & (0 - left);
        left ^= bit;
        if (inside && (bit & masks->escapes) != 0) {
            left &= ~(bit << 1);
            carry->after_escape = bit >> 63;
        } else if (inside || (bit & masks->quotes & may_open) != 0) {
            acting |= bit;
            may_open |= bit << 1;
            inside = !inside;
        }
    }
    return acting;
}

/* From each of `starts`, only spaces may come before a separator. Returns 1 when spaces run on
 * into the next block. */
RARE uint64_t check_padding(kp_structure *structure, const char *bytes, uint32_t offset,
                            uint64_t starts, uint64_t separators) {
    for (; starts != 0; starts &= starts - 1) {
        uint32_t at = first_bit(starts);
        while (at < KP_BLOCK_SIZE && bytes[at] == ' ' && (separators >> at & 1) == 0) {
            at++;
        }
        if (at == KP_BLOCK_SIZE) {
            return 1;
        }
        if ((separators >> at & 1) == 0) {
            structure->flaw = KP_MIN(structure->flaw, offset + at);
        }
    }
    return 0;
}

/* The mask of the bytes that are inside quotes. */
INLINE uint64_t quoted_bytes(kp_structure *structure, const char *bytes, uint32_t offset,
                             const csv_masks *masks, kp_carry *carry) {
    uint64_t quotes = masks->quotes;
    uint64_t inside = inside_of(quotes, carry->in_quotes);
    const uint64_t may_open =
        masks->after_separators | (quotes & ~inside) << 1 | carry->after_closing_quote;
    if (((quotes & inside & ~may_open) | (masks->escapes & inside) | carry->after_escape) != 0) {
        quotes = acting_quotes(masks, carry);
        inside = inside_of(quotes, carry->in_quotes);
        structure->has_escapes |= (masks->escapes & inside) != 0;
    }
    carry->in_quotes = inside >> 63;

    const uint64_t after_closing = following(quotes & ~inside, &carry->after_closing_quote);
    structure->has_escapes |= (after_closing & quotes) != 0;
    const uint64_t suspects =
        (after_closing & ~(masks->separators | quotes)) | carry->after_padding;
    if (suspects != 0) {
        carry->after_padding = check_padding(structure, bytes, offset, suspects, masks->separators);
    }
    return inside;
}

/* Where a text's marks and record ends go. */
typedef struct csv_output {
    uint32_t *marks;
    uint32_t mark_count;
    uint32_t *record_end;
} csv_output;

INLINE void add_marks(csv_output *out, uint64_t ends, uint64_t breaks, uint32_t offset) {
    write_offsets(out->marks + out->mark_count, ends, offset);
    /* Whether a block has a line break is hard to predict, so one is always written. */
    uint32_t *next = out->record_end;
    out->record_end += count_bits(breaks);
    do {
        *next++ = out->mark_count + count_bits(ends & (breaks ^ (breaks - 1)));
        breaks &= breaks - 1;
    } while (breaks != 0);
    out->mark_count += count_bits(ends);
}

/* From outside quotes, takes the first blocks that are ASCII with no quote, and gives their size.
 * Apart, so that it keeps its registers. */
TARGET static __attribute__((noinline)) uint32_t add_plain_blocks(csv_output *output,
                                                                  char delimiter, char quote,
                                                                  kp_blocks blocks,
                                                                  uint64_t after_cr) {
    csv_output out = *output;
    uint32_t at = 0;
    for (; at < blocks.size; at += KP_BLOCK_SIZE) {
        const block bytes = load(blocks.bytes + at);
        if ((non_ascii(bytes) | equal(bytes, quote)) != 0) {
            break;
        }
        const uint64_t crs = equal(bytes, '\r');
        const uint64_t breaks = crs | (equal(bytes, '\n') & ~following(crs, &after_cr));
        add_marks(&out, equal(bytes, delimiter) | breaks, breaks, blocks.offset + at);
    }
    *output = out;
    return at;
}

INLINE void add_csv_block(kp_structure *structure, csv_output *out, const kp_dialect dialect,
                          const char *text, uint32_t offset, kp_carry *carry) {
    const block bytes = load(text);
    note_non_ascii(&structure->non_ascii, non_ascii(bytes), offset);

    const uint64_t delimiters = equal(bytes, dialect.delimiter);
    const uint64_t crs = equal(bytes, '\r');
    const uint64_t lfs = equal(bytes, '\n');
    uint64_t breaks = crs | (lfs & ~following(crs, &carry->after_cr));
    uint64_t ends = delimiters | breaks;

    csv_masks masks = {.quotes =
                           equal(bytes, dialect.quote) & (dialect.quote != 0 ? UINT64_MAX : 0),
                       .separators = delimiters | crs | lfs};
    masks.after_separators = following(masks.separators, &carry->after_separator);
    if (dialect.is_spaced) {
        const uint64_t spacers = equal(bytes, ' ') & following(delimiters, &carry->after_delimiter);
        masks.after_separators |= following(spacers, &carry->after_spacer);
    }
    if ((masks.quotes | carry->in_quotes | carry->after_closing_quote | carry->after_padding) !=
        0) {
        masks.escapes = dialect.escape != 0 ? equal(bytes, dialect.escape) : 0;
        const uint64_t inside = quoted_bytes(structure, text, offset, &masks, carry);
        append_offsets(&structure->other_breaks, breaks & inside, offset);
        breaks &= ~inside;
        ends &= ~inside;
    }
    add_marks(out, ends, breaks, offset);
}

INLINE void add_csv(kp_structure *structure, const kp_dialect dialect, kp_blocks blocks,
                    kp_carry *carry) {
    csv_output out = {structure->marks.items, (uint32_t)structure->marks.count,
                      structure->record_ends.items + structure->record_ends.count};
    uint32_t at = 0;
    if (!dialect.is_spaced &&
        (carry->in_quotes | carry->after_closing_quote | carry->after_padding) == 0) {
        csv_output plain = out;
        at = add_plain_blocks(&plain, dialect.delimiter, dialect.quote, blocks, carry->after_cr);
        out = plain;
    }
    if (at > 0) {
        const char last = blocks.bytes[at - 1];
        carry->after_cr = last == '\r';
        carry->after_separator = last == dialect.delimiter || kp_is_line_break(last);
    }
    for (; at < blocks.size; at += KP_BLOCK_SIZE) {
        add_csv_block(structure, &out, dialect, blocks.bytes + at, blocks.offset + at, carry);
    }
    structure->marks.count = out.mark_count;
    structure->record_ends.count = (size_t)(out.record_end - structure->record_ends.items);
}

/* ---- JSON ---- */

INLINE uint64_t escaped_bytes(uint64_t backslashes, uint64_t *carry) {
    uint64_t escaping = 0;
    for (uint64_t left = backslashes & ~*carry; left != 0;) {
        const uint64_t bit = left & (0 - left);
        escaping |= bit;
        left &= ~(bit | bit << 1);
    }
    return following(escaping, carry);
}

INLINE void add_json(kp_structure *structure, kp_blocks blocks, kp_carry *carry) {
    uint32_t *mark = structure->marks.items + structure->marks.count;
    uint32_t *other_break = structure->other_breaks.items + structure->other_breaks.count;
    uint64_t *stops = structure->stops.items + blocks.offset / KP_BLOCK_SIZE;
    for (uint32_t at = 0; at < blocks.size; at += KP_BLOCK_SIZE) {
        const uint32_t offset = blocks.offset + at;
        const block bytes = load(blocks.bytes + at);
        note_non_ascii(&structure->non_ascii, non_ascii(bytes), offset);

        const uint64_t backslashes = equal(bytes, '\\');
        uint64_t quotes = equal(bytes, '"');
        if ((backslashes | carry->after_escape) != 0) {
            quotes &= ~escaped_bytes(backslashes, &carry->after_escape);
        }
        const uint64_t inside = inside_of(quotes, carry->in_quotes);
        carry->in_quotes = inside >> 63;

        const uint64_t controls = within(bytes, '\0', ' ' - 1);
        const uint64_t others = ~within(bytes, '0', '9');
        *stops++ = htole64((inside & (quotes | backslashes | controls)) | (~inside & others));

        uint64_t breaks = equal(bytes, '\n');
        if (((controls ^ breaks) | carry->after_cr) != 0) {
            const uint64_t crs = equal(bytes, '\r');
            breaks = crs | (breaks & ~following(crs, &carry->after_cr));
        }
        other_break = write_few_offsets(other_break, breaks, offset, 1);
        if ((breaks & inside) != 0) {
            structure->flaw = KP_MIN(structure->flaw, offset + first_bit(breaks & inside));
        }

        const uint64_t braces = (equal(bytes, '{') | equal(bytes, '}')) & ~inside;
        mark = write_few_offsets(mark, braces, offset, 2);
    }
    structure->marks.count = (size_t)(mark - structure->marks.items);
    structure->other_breaks.count = (size_t)(other_break - structure->other_breaks.items);
}

TARGET void VARIANT(kp_structure *structure, const kp_dialect *dialect, kp_blocks blocks,
                    kp_carry *carry) {
    kp_carry in_registers = *carry;
    if (dialect->layout == KP_LAYOUT_CSV) {
        add_csv(structure, *dialect, blocks, &in_registers);
    } else {
        add_json(structure, blocks, &in_registers);
    }
    *carry = in_registers;
}

#endif
