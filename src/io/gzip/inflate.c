/* Blocks become tokens (tokens.c), and tokens become bytes in a window, whose last 32 KB move to
 * its front when it is full.
 *
 * Invariants:
 * - A header or a token is taken whole or not at all, and is never judged by bits past the end.
 * - No match reaches before the start of the stream. */
#include "io/gzip/inflate.h"

#include "base/vector.h"
#include "base/wide.h"

#include <stddef.h>

enum { HISTORY = 32 << 10, WINDOW = HISTORY + (128 << 10), LONGEST_MATCH = 258, COPIED = 32 };

/* The tokens between two looks at the room that is left. */
enum { AT_ONCE = 256 };

enum { STORED, FIXED, DYNAMIC };

struct kp_inflater {
    kp_block_state state; /* of the block, after its tokens in hand */
    bool is_last;
    bool is_stored;
    size_t stored_left;
    size_t next_token;
    size_t size;            /* of the window: all of the stream so far, or at least HISTORY */
    kp_tokenizer tokenizer; /* before the window: see expand() */
    char window[WINDOW + AT_ONCE * LONGEST_MATCH + COPIED];
};

kp_inflater *kp_inflater_new(void) {
    kp_inflater *inflater = calloc(1, sizeof *inflater);
    if (inflater != NULL) {
        kp_inflater_restart(inflater);
    }
    return inflater;
}

void kp_inflater_restart(kp_inflater *inflater) {
    inflater->state = KP_BLOCK_ENDS;
    inflater->is_last = false;
    inflater->size = 0;
    inflater->next_token = inflater->tokenizer.count = 0;
}

/* ---- Tokens to bytes ---- */

/* Hides a value from the compiler, which would turn a choice of it into a branch. */
#define HIDE(value) __asm__("" : "+r"(value))

/* The two may overlap. */
static inline void copy_some(char *to, const char *from) {
    char __attribute__((vector_size(COPIED / 2))) low;
    char __attribute__((vector_size(COPIED / 2))) high;
    memcpy(&low, from, sizeof low);
    memcpy(&high, from + sizeof low, sizeof high);
    memcpy(to, &low, sizeof low);
    memcpy(to + sizeof low, &high, sizeof high);
}

__attribute__((noinline)) static void copy_match(char *to, size_t distance, size_t length) {
    const char *const end = to + length;
    if (distance == 1) {
        memset(to, to[-1], length);
        return;
    }
    /* What repeats at a distance also repeats at twice that. */
    for (; distance < COPIED && to < end; to += distance, distance *= 2) {
        copy_some(to, to - distance);
    }
    for (; to < end; to += COPIED) {
        copy_some(to, to - distance);
    }
}

/* Literals are copied from their token, as a match that reaches back to there. So no branch tells
 * the two apart. False when a match reaches too far, which only a young stream's can. */
static inline bool expand(kp_inflater *own, bool is_young) {
    const size_t count = KP_MIN(own->tokenizer.count - own->next_token, (size_t)AT_ONCE);
    const char *value = (const char *)own + offsetof(kp_inflater, tokenizer.tokens) +
                        own->next_token * sizeof(uint32_t) + sizeof(uint16_t);
    char *out = own->window + own->size;
#pragma GCC unroll 4
    for (size_t left = count; left > 0; left--, value += sizeof(uint32_t)) {
        uint16_t halves[2];
        memcpy(&halves[0], value - sizeof *halves, sizeof *halves);
        memcpy(&halves[1], value, sizeof *halves);
        int64_t length = kp_token_length(le16toh(halves[0]));
        const size_t distance = le16toh(halves[1]);
        if (is_young && length >= KP_SHORTEST_MATCH && distance > (size_t)(out - own->window)) {
            return false;
        }
        const char *from = out - distance;
        HIDE(from);
        from = length >= KP_SHORTEST_MATCH ? from : value;
        HIDE(from);
        HIDE(length);
        if (__builtin_expect(length > COPIED || from + length > out, 0)) {
            copy_match(out, distance, (size_t)length);
        } else {
            copy_some(out, from);
        }
        out += length;
    }
    own->next_token += count;
    own->size = (size_t)(out - own->window);
    return true;
}

KP_WIDE static bool expand_tokens(kp_inflater *own) {
    return own->size < HISTORY ? expand(own, true) : expand(own, false);
}

/* ---- Blocks ---- */

static kp_block_state copy_stored(kp_inflater *own, kp_bits *in) {
    const size_t size =
        KP_MIN(KP_MIN(own->stored_left, (in->end - in->at) / 8), WINDOW - own->size);
    memcpy(own->window + own->size, in->bytes + in->at / 8, size);
    own->size += size;
    own->stored_left -= size;
    in->at += size * 8;
    return own->stored_left == 0 ? KP_BLOCK_ENDS
           : in->at == in->end   ? KP_BLOCK_STARVES
                                 : KP_BLOCK_GOES_ON;
}

/* False when the header is not whole. */
static bool start_block(kp_inflater *own, kp_bits *in) {
    size_t at = in->at;
    const bool is_last = kp_take_bits(in->bytes, &at, 1) != 0;
    const unsigned type = kp_take_bits(in->bytes, &at, 2);
    bool is_sound = type == FIXED;
    if (type == STORED) {
        at = (at + 7) / 8 * 8;
        own->stored_left = kp_take_bits(in->bytes, &at, 16);
        is_sound = (own->stored_left ^ kp_take_bits(in->bytes, &at, 16)) == UINT16_MAX;
    } else if (type == FIXED) {
        kp_codes_fix(&own->tokenizer.codes);
    } else if (type == DYNAMIC) {
        is_sound = kp_codes_read(&own->tokenizer.codes, in->bytes, &at);
    }
    if (at > in->end) {
        return false;
    }
    in->at = at;
    own->is_last = is_last;
    own->is_stored = type == STORED;
    own->state = is_sound ? KP_BLOCK_GOES_ON : KP_BLOCK_IS_DAMAGED;
    /* Writers that flush put empty blocks between the others. */
    if (type != STORED && own->tokenizer.block_bits > KP_LONGEST_CODE) {
        kp_tokenizer_start_block(&own->tokenizer);
    }
    return true;
}

static kp_block_state fill_window(kp_inflater *own, kp_bits *in) {
    while (own->size < WINDOW) {
        if (own->next_token < own->tokenizer.count) {
            if (!expand_tokens(own)) {
                return KP_BLOCK_IS_DAMAGED;
            }
        } else if (own->state == KP_BLOCK_GOES_ON && own->is_stored) {
            own->state = copy_stored(own, in);
        } else if (own->state == KP_BLOCK_GOES_ON) {
            own->state = kp_tokenize(&own->tokenizer, in);
            own->next_token = 0;
        } else if (own->state == KP_BLOCK_STARVES) {
            own->state = KP_BLOCK_GOES_ON;
            return KP_BLOCK_STARVES;
        } else if (own->state == KP_BLOCK_IS_DAMAGED || own->is_last) {
            return own->state;
        } else if (!start_block(own, in)) {
            return KP_BLOCK_STARVES;
        }
    }
    return KP_BLOCK_GOES_ON;
}

kp_block_state kp_inflate(kp_inflater *inflater, kp_bits *in, kp_text *made) {
    if (inflater->size >= WINDOW) {
        memcpy(inflater->window, inflater->window + inflater->size - HISTORY, HISTORY);
        inflater->size = HISTORY;
    }
    const size_t start = inflater->size;
    const kp_block_state state = fill_window(inflater, in);
    *made = (kp_text){inflater->window + start, inflater->size - start};
    return state;
}

bool kp_inflater_suits(kp_inflater *inflater, kp_bits start) {
    kp_tokenizer *const tokenizer = &inflater->tokenizer;
    size_t tokens = 0;
    size_t matches = 0;
    size_t size = 0;
    for (kp_block_state state = KP_BLOCK_ENDS; state != KP_BLOCK_STARVES;) {
        if (state == KP_BLOCK_ENDS && !start_block(inflater, &start)) {
            break;
        }
        if (inflater->is_last || inflater->state == KP_BLOCK_IS_DAMAGED) {
            return false;
        }
        if (inflater->is_stored) {
            start.at = KP_MIN(start.at + inflater->stored_left * 8, start.end);
            continue;
        }
        state = kp_tokenize(tokenizer, &start);
        if (state == KP_BLOCK_IS_DAMAGED || tokenizer->missed_lanes > 1) {
            return false;
        }
        tokens += tokenizer->count;
        for (size_t index = 0; index < tokenizer->count; index++) {
            const int64_t length = kp_token_length(le32toh(tokenizer->tokens[index]));
            matches += length >= KP_SHORTEST_MATCH;
            size += (size_t)length;
        }
    }
    return matches > tokens / 4 && size < tokens * COPIED / 2;
}
