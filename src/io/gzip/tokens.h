/* From the bits of a deflate block to its tokens. */
#ifndef KP_IO_GZIP_TOKENS_H
#define KP_IO_GZIP_TOKENS_H

#include "io/gzip/codes.h"

/* The bytes past the end of the input that may be read, though they mean nothing. */
enum { KP_INFLATE_PADDING = 1024 };

typedef struct kp_bits {
    const char *bytes;
    size_t at; /* both in bits */
    size_t end;
} kp_bits;

/* A lane's room is no multiple of a page, or all would meet in one set of the cache. */
enum { KP_LANES = 4, KP_LANE_TOKENS = 3200, KP_GAP_TOKENS = 512 };

typedef enum kp_block_state {
    KP_BLOCK_GOES_ON,
    KP_BLOCK_STARVES, /* its next token is not whole */
    KP_BLOCK_ENDS,
    KP_BLOCK_IS_DAMAGED,
} kp_block_state;

typedef struct kp_tokenizer {
    kp_block_codes codes;

    /* These only choose how far lanes lie apart. */
    size_t block_bits; /* so far */
    size_t last_block_bits;
    size_t widest_lane; /* in bits, for the tokens that it has room for */
    size_t missed_lanes;

    /* Little-endian. Each lane has its part, after room for those that lead up to it. */
    uint32_t tokens[KP_LANES * (KP_GAP_TOKENS + KP_LANE_TOKENS)];
    size_t count;
} kp_tokenizer;

/* Follows the setting of `codes`, of a tokenizer that was zeroed at first. */
void kp_tokenizer_start_block(kp_tokenizer *tokenizer);

/* Replaces `tokens` by the next ones, maybe none, and tells what follows them. */
kp_block_state kp_tokenize(kp_tokenizer *tokenizer, kp_bits *in);

#endif
