/* What structure.c asks of each instruction set. */
#ifndef KP_FORMATS_TEXT_STRUCTURE_VARIANT_H
#define KP_FORMATS_TEXT_STRUCTURE_VARIANT_H

#include "formats/text/structure.h"

enum { KP_BLOCK_SIZE = 64 };

/* What the last byte of a block means for the next block. Each is 0 or 1. */
typedef struct kp_carry {
    uint64_t in_quotes;
    uint64_t after_cr;
    uint64_t after_separator;
    uint64_t after_delimiter;
    uint64_t after_spacer; /* a space that is part of a delimiter */
    uint64_t after_closing_quote;
    uint64_t after_padding; /* a space that follows a closing quote */
    uint64_t after_escape;
} kp_carry;

/* Whole blocks of a text. */
typedef struct kp_blocks {
    const char *bytes;
    uint32_t offset; /* of `bytes` in the text */
    uint32_t size;
} kp_blocks;

/* Appends to the structure, whose vectors each have capacity for `blocks.size` + KP_BLOCK_SIZE
 * more. */
typedef void kp_variant_fn(kp_structure *structure, const kp_dialect *dialect, kp_blocks blocks,
                           kp_carry *carry);

/* In place of all the variants, for the texts that need it. False when out of memory. */
bool kp_structure_needs_serial(const kp_dialect *dialect, kp_text text);
bool kp_structure_find_serial(kp_structure *structure, const kp_dialect *dialect, kp_text text);

kp_variant_fn kp_structure_add_portable;
kp_variant_fn kp_structure_add_neon;
kp_variant_fn kp_structure_add_avx2;
kp_variant_fn kp_structure_add_avx512;

#endif
