/* Each token's look-ups wait for those of the one before, which leaves most of a core idle. So
 * several lanes decode a block side by side, each from a bit that is only a guess. A Huffman code
 * soon falls into step from any start (Klein and Wiseman, "Parallel Huffman Decoding with
 * Applications to JPEG Files"), and from there a lane's tokens are the true ones.
 *
 *     true      |--|----|-|---|--|
 *     lane              |---|----|-|---|--|
 *                                ^ joined
 *
 * Invariant: tokens are kept only from a bit that the true ones have reached exactly, so they are
 * those of a serial decoder. A lane that is never met, as past the block's end, is thrown away. */
#include "io/gzip/tokens.h"

#include "base/error.h"
#include "base/vector.h"
#include "base/wide.h"

enum { STEPS = 16, LONGEST_TOKEN = 48, LANE_ROOM = KP_GAP_TOKENS + KP_LANE_TOKENS };

/* In bits. Joining a lane costs about as much as decoding a few hundred. */
enum { NARROWEST_LANE = 4 << 10, USUAL_LANE = 16 << 10 };

/* A code whose symbols are all of a size may never fall into step. */
enum { MOST_MISSED_LANES = 3 };

typedef struct lane {
    size_t begin;
    size_t end;   /* of its tokens; 0 while it runs */
    size_t count; /* it stops at what is no token */
} lane;

/* With no branch between literals and matches, which nothing predicts. A token that is rare means
 * nothing else. */
static inline uint32_t look_up(const kp_block_codes *codes, uint64_t bits) {
    const uint32_t entry = codes->literals[bits % KP_COUNT(codes->literals)];
    bits >>= entry & KP_BITS_MASK;
    const size_t index = bits % KP_COUNT(codes->distances);
    const uint32_t far = codes->distances[index] & ~(uint32_t)((int16_t)entry >> 15);
    const uint64_t extra =
        (bits & ((UINT64_C(1) << (far & KP_BITS_MASK)) - 1)) >> codes->distance_sizes[index];
    return entry + far + ((uint32_t)extra << 16);
}

static inline uint32_t take_token(const kp_block_codes *codes, const char *bytes, size_t *at) {
    const uint64_t bits = kp_bits_at(bytes, *at);
    uint32_t token = look_up(codes, bits);
    unsigned size = token & KP_BITS_MASK;
    if ((token & KP_IS_RARE) != 0) {
        token = kp_codes_decode(codes, bits, &size);
    }
    *at += size;
    return token;
}

/* Of a pair, only the first: a lane may have paired the same literals otherwise. */
static inline uint32_t take_symbol(const kp_block_codes *codes, const char *bytes, size_t *at) {
    const size_t start = *at;
    const uint32_t token = take_token(codes, bytes, at);
    if (kp_token_length(token) != 2) {
        return token;
    }
    *at = start + codes->literal_code.lengths[token >> 16 & 0xff];
    return token - (1 << KP_LENGTH_SHIFT);
}

KP_WIDE static kp_block_state tokenize_serially(kp_tokenizer *own, kp_bits *in, size_t most) {
    const kp_bits from = *in;
    size_t count = 0;
    kp_block_state state = KP_BLOCK_GOES_ON;
    for (size_t at = from.at; count < most && state == KP_BLOCK_GOES_ON;) {
        const bool is_near_end = at + LONGEST_TOKEN > from.end;
        const uint32_t token = is_near_end ? take_symbol(&own->codes, from.bytes, &at)
                                           : take_token(&own->codes, from.bytes, &at);
        if (at > from.end) {
            state = KP_BLOCK_STARVES;
            break;
        }
        in->at = at;
        if (kp_is_token(token)) {
            own->tokens[count++] = htole32(token);
        } else {
            state = token == KP_END_OF_BLOCK ? KP_BLOCK_ENDS : KP_BLOCK_IS_DAMAGED;
        }
    }
    own->count = count;
    return state;
}

/* Gives the bit after it. A lane that has stopped runs on all the same, to keep the loop plain. */
__attribute__((noinline, cold)) static size_t take_rare(kp_tokenizer *own, const char *bytes,
                                                        size_t at, lane *lanes, uint32_t *token) {
    const size_t place = (size_t)(token - own->tokens);
    lane *const taker = &lanes[place / LANE_ROOM];
    unsigned size = 0;
    const uint32_t found = kp_codes_decode(&own->codes, kp_bits_at(bytes, at), &size);
    if (!kp_is_token(found) && taker->end == 0) {
        taker->end = at;
        taker->count = place % LANE_ROOM - KP_GAP_TOKENS;
    }
    *token = htole32(found);
    return at + size;
}

/* Until the first lane has reached the second. None passes `end`. */
KP_WIDE static void run_lanes(kp_tokenizer *own, const char *bytes, size_t end, lane *lanes) {
    size_t at[KP_LANES];
#pragma GCC unroll 4
    for (size_t index = 0; index < KP_LANES; index++) {
        at[index] = lanes[index].begin;
    }
    uint32_t *const first = own->tokens + KP_GAP_TOKENS;
    uint32_t *out = first;
    for (size_t farthest = at[KP_LANES - 1]; out < first + KP_LANE_TOKENS &&
                                             at[0] < lanes[1].begin && lanes->end == 0 &&
                                             farthest + (size_t)STEPS * LONGEST_TOKEN <= end;) {
#pragma GCC unroll 1
        for (const uint32_t *const stop = out + STEPS; out < stop; out++) {
#pragma GCC unroll 4
            for (size_t index = 0; index < KP_LANES; index++) {
                uint32_t *const token = out + index * LANE_ROOM;
                const uint32_t found = look_up(&own->codes, kp_bits_at(bytes, at[index]));
                *token = htole32(found);
                at[index] = __builtin_expect((found & KP_IS_RARE) != 0, 0)
                                ? take_rare(own, bytes, at[index], lanes, token)
                                : at[index] + (found & KP_BITS_MASK);
            }
        }
#pragma GCC unroll 4
        for (size_t index = 0; index < KP_LANES; index++) {
            farthest = KP_MAX(farthest, at[index]);
        }
    }
#pragma GCC unroll 4
    for (size_t index = 0; index < KP_LANES; index++) {
        if (lanes[index].end == 0) {
            lanes[index].end = at[index];
            lanes[index].count = (size_t)(out - first);
        }
    }
}

/* Moves whichever is behind, the true tokens or the lane, until they meet. Then adds the rest of
 * the lane. False when they don't, or the block ends first. */
KP_WIDE static bool join_lane(kp_tokenizer *own, kp_bits *in, const lane *next,
                              const uint32_t *tokens) {
    size_t guess = next->begin;
    size_t passed = 0;
    for (size_t added = 0; guess != in->at;) {
        if (guess < in->at ? passed == next->count : added == KP_GAP_TOKENS) {
            own->missed_lanes++;
            return false;
        }
        if (guess < in->at) {
            (void)take_token(&own->codes, in->bytes, &guess);
            passed++;
            continue;
        }
        size_t at = in->at;
        const uint32_t token = take_symbol(&own->codes, in->bytes, &at);
        if (!kp_is_token(token) || at > in->end) {
            return false;
        }
        own->tokens[own->count++] = htole32(token);
        in->at = at;
        added++;
    }
    memmove(own->tokens + own->count, tokens + passed, (next->count - passed) * sizeof *tokens);
    own->count += next->count - passed;
    in->at = next->end;
    return true;
}

static void tokenize_in_lanes(kp_tokenizer *own, kp_bits *in, size_t width) {
    lane lanes[KP_LANES];
    for (size_t index = 0; index < KP_LANES; index++) {
        lanes[index] = (lane){.begin = in->at + index * width};
    }
    run_lanes(own, in->bytes, in->end, lanes);
    if (lanes->count > 0) {
        const size_t filling = (lanes->end - lanes->begin) * KP_LANE_TOKENS / lanes->count;
        own->widest_lane = filling - filling / 4;
    }
    for (size_t index = 0; index < KP_LANES; index++) {
        if (!join_lane(own, in, &lanes[index], own->tokens + index * LANE_ROOM + KP_GAP_TOKENS)) {
            break;
        }
    }
}

void kp_tokenizer_start_block(kp_tokenizer *tokenizer) {
    tokenizer->last_block_bits = tokenizer->block_bits;
    tokenizer->block_bits = 0;
    tokenizer->missed_lanes = 0;
}

/* 0 where lanes would not pay. A writer's blocks are mostly of a size. */
static size_t lane_width(const kp_tokenizer *own, const kp_bits *in) {
    const size_t expected = own->last_block_bits;
    const size_t done = own->block_bits;
    if (own->missed_lanes >= MOST_MISSED_LANES || KP_MAX(expected, done) < NARROWEST_LANE) {
        return 0;
    }
    const size_t wanted = (expected > done ? expected - done : done - expected) / KP_LANES;
    const size_t widest = own->widest_lane > 0 ? own->widest_lane : USUAL_LANE;
    const size_t width = KP_MIN(KP_MAX(wanted, (size_t)NARROWEST_LANE), widest);
    const size_t room = (in->end - in->at) / (KP_LANES + 1);
    return room >= NARROWEST_LANE ? KP_MIN(width, room) : 0;
}

kp_block_state kp_tokenize(kp_tokenizer *tokenizer, kp_bits *in) {
    const size_t start = in->at;
    const size_t width = lane_width(tokenizer, in);
    size_t ahead = start;
    kp_block_state state = KP_BLOCK_GOES_ON;
    tokenizer->count = 0;
    /* Lanes leave what is no token for the next call. */
    if (width > 0 && kp_is_token(take_token(&tokenizer->codes, in->bytes, &ahead))) {
        tokenize_in_lanes(tokenizer, in, width);
    } else {
        state = tokenize_serially(tokenizer, in, KP_GAP_TOKENS);
    }
    tokenizer->block_bits += in->at - start;
    return state;
}
