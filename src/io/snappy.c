/* Snappy's block format: the size, then elements. The low two bits of an element's tag say what
 * it is, and a copy repeats bytes from `offset` back in the output.
 *
 *     llllll00  a literal of l + 1 bytes; from l = 60 on, its length less 1 follows in l - 59 bytes
 *     ooolll01  a copy of l + 4 bytes; the low byte of the offset follows
 *     llllll10  a copy of l + 1 bytes; the offset follows in 2 bytes, or for 11 in 4
 *
 * Keys make many short elements whose kinds can't be predicted, and the time goes in waiting for
 * one tag to find the next. So they are taken in pairs: a copy, and the short literal after it if
 * there is one. For a window of the input, vectors measure the pair that would start at every byte,
 * which leaves one load and one sum from pair to pair, and no branch on a kind.
 *
 * Whole vectors are moved, and bounds are checked only between elements: see KP_SNAPPY_PADDING. */
#include "io/snappy.h"

#include "base/cursor.h"
#include "base/vector.h"
#include "base/wide.h"

enum { STRIDE = 16, WORD = 8, WINDOW = 1024, ALIKE = 4, PATIENCE = 12 };
enum { LONGEST_SHORT_LITERAL = 60, LONGEST_PAIR = 64 + 2 * STRIDE };
enum { LITERAL, NEAR_COPY, COPY, FAR_COPY };

typedef uint8_t one_stride __attribute__((vector_size(STRIDE), aligned(1), may_alias));
typedef uint64_t two_strides __attribute__((vector_size(2 * STRIDE), aligned(1), may_alias));
#define MOVE(type, to, from) (*(type *)(to) = *(const type *)(from))

#define FOUR(each, tag) each(tag), each((tag) + 1), each((tag) + 2), each((tag) + 3)
#define SIXTEEN(each, tag) \
    FOUR(each, tag), FOUR(each, (tag) + 4), FOUR(each, (tag) + 8), FOUR(each, (tag) + 12)
#define SIXTY_FOUR(each, tag)                                                 \
    SIXTEEN(each, tag), SIXTEEN(each, (tag) + 16), SIXTEEN(each, (tag) + 32), \
        SIXTEEN(each, (tag) + 48)
#define EACH_TAG(each) \
    { SIXTY_FOUR(each, 0), SIXTY_FOUR(each, 64), SIXTY_FOUR(each, 128), SIXTY_FOUR(each, 192) }

#define IS_NEAR(tag) (((tag)&3) == NEAR_COPY)
#define LENGTH(tag) (IS_NEAR(tag) ? ((tag) >> 2 & 7) + 4 : ((tag) >> 2) + 1)
#define HIGH_BITS(tag) (IS_NEAR(tag) ? (tag) >> 5 << 8 : 0)
#define PAIR_MASK(tag) (IS_NEAR(tag) ? 0xff : ((tag)&3) == COPY ? 0xffff : 0)

static const struct {
    uint32_t length[256];
    uint32_t high_bits[256]; /* of the offset */
    uint32_t pair_mask[256]; /* of its other bits; none for a literal or a far copy */
} tags = {EACH_TAG(LENGTH), EACH_TAG(HIGH_BITS), EACH_TAG(PAIR_MASK)};

/* For each byte of the window, if a pair started there. */
typedef struct pairs {
    _Alignas(64) uint8_t size[WINDOW]; /* in the input */
    uint8_t literal[WINDOW];           /* its length, of up to two strides; or 0 */
    size_t patience;                   /* the tries at alike pairs that may still fail in a row */
} pairs;

typedef struct position {
    size_t taken;
    size_t made;
} position;

KP_INLINE uint64_t load(const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    __builtin_memcpy(&number, bytes, size);
    return number;
}

KP_INLINE void measure(const uint8_t *restrict in, size_t count, pairs *restrict window) {
    window->patience = PATIENCE;
    for (size_t at = 0; at < count; at++) {
        const uint8_t after_near = in[at + 2];
        const uint8_t after_other = in[at + 3];
        const uint8_t is_near = (uint8_t) - ((in[at] & COPY) == 0); /* all ones, or none */
        const uint8_t next = is_near != 0 ? after_near : after_other;
        const uint8_t has_literal = (uint8_t) - ((next & 0x83) == LITERAL);
        const uint8_t length = has_literal & (uint8_t)((next >> 2) + 1);
        window->literal[at] = length;
        window->size[at] = (uint8_t)(3 + is_near + length - has_literal);
    }
}

/* 0 when no pair starts here. */
KP_INLINE size_t pair_offset(const uint8_t *in) {
    return ((uint32_t)load(in + 1, 2) & tags.pair_mask[*in]) | tags.high_bits[*in];
}

/* 0 when ALIKE more pairs of `size` bytes follow this one, and start with its `head` bytes. */
KP_INLINE size_t unlikeness(const uint8_t *in, size_t size, size_t head) {
    uint64_t differences = 0;
    for (size_t pair = 1; pair <= ALIKE; pair++) {
        differences |= load(in + pair * size, sizeof(uint32_t)) ^ load(in, sizeof(uint32_t));
    }
    return differences << (64 - 8 * head);
}

/* Sorted or repeated numbers copy from the one before. That stays in a register here, since a load
 * must wait long for bytes that two stores have just written. */
KP_INLINE position take_numbers(const uint8_t *in, pairs *window, uint8_t *out, position at,
                                position end) {
    uint64_t last = load(out + at.made - WORD, WORD);
    size_t patience = window->patience;
    do {
        const size_t literal = window->literal[at.taken];
        const size_t length = tags.length[in[at.taken]] + literal;
        const uint64_t kept = UINT64_MAX >> 8 * literal;
        const size_t turn = 8 * length % 64;
        const size_t size = window->size[at.taken];
        patience -= patience > 0;
        /* Close numbers differ only in their lowest bytes, so one pair is like the next. */
        while (patience > 0 &&
               (unlikeness(in + at.taken, size, size - literal) | (length ^ WORD)) == 0 &&
               literal > 0 && at.taken + ALIKE * size < end.taken &&
               at.made + (size_t)ALIKE * WORD < end.made) {
            patience = PATIENCE;
            for (size_t pair = 0; pair < ALIKE; pair++, at.made += WORD) {
                at.taken += size;
                last = (last & kept) | (load(in + at.taken - WORD, WORD) & ~kept);
                __builtin_memcpy(out + at.made, &last, WORD);
            }
        }
        two_strides *copies = (two_strides *)(out + at.made);
        copies[0] = copies[1] = (two_strides){last, last, last, last};
        at.taken += size;
        at.made += length;
        last = ((last >> turn | last << (-turn % 64)) & kept) |
               (load(in + at.taken - WORD, WORD) & ~kept);
        __builtin_memcpy(out + at.made - WORD, &last, WORD);
    } while (at.taken < end.taken && at.made < end.made && pair_offset(in + at.taken) == WORD &&
             window->literal[at.taken] < WORD);
    window->patience = patience;
    return at;
}

/* Stops at an element that is no such pair. A word before `in` may be read. */
KP_INLINE position take_pairs(const uint8_t *in, pairs *window, uint8_t *out, position at,
                              position end) {
    while (at.taken < end.taken && at.made < end.made) {
        const size_t offset = pair_offset(in + at.taken);
        const size_t length = tags.length[in[at.taken]];
        const size_t literal = window->literal[at.taken];
        if (__builtin_expect(offset > at.made, 0)) {
            break;
        }
        if (__builtin_expect(offset < STRIDE, 0)) {
            if (offset != WORD || literal >= WORD) {
                break;
            }
            at = take_numbers(in, window, out, at, end);
            continue;
        }
        MOVE(one_stride, out + at.made, out + at.made - offset);
        if (__builtin_expect(length > STRIDE, 0)) {
            for (size_t done = STRIDE; done < length; done += STRIDE) {
                MOVE(one_stride, out + at.made + done, out + at.made + done - offset);
            }
        }
        at.taken += window->size[at.taken];
        MOVE(two_strides, out + at.made + length, in + at.taken - literal);
        at.made += length + literal;
    }
    return at;
}

/* Any one element; of a long literal, only its length. False when it is malformed. */
KP_INLINE bool take_element(const uint8_t *in, uint8_t *out, position *at, size_t *literal_left) {
    static const uint32_t masks[] = {0, 0xff, 0xffff, 0xffffffff};
    const size_t tag = in[at->taken++];
    const size_t kind = tag & 3;
    const size_t length = tags.length[tag];
    const size_t trailer = load(in + at->taken, 4);
    uint8_t *to = out + at->made;
    if (kind == LITERAL && length > LONGEST_SHORT_LITERAL) {
        const size_t bytes = length - LONGEST_SHORT_LITERAL;
        *literal_left = (trailer & UINT32_MAX >> (32 - 8 * bytes)) + 1;
        at->taken += bytes;
        return true;
    }
    if (kind == LITERAL) {
        __builtin_memcpy(to, in + at->taken, 4 * STRIDE);
        at->taken += length;
        at->made += length;
        return true;
    }
    const size_t offset = (trailer & masks[kind]) | tags.high_bits[tag];
    if (offset == 0 || offset > at->made) {
        return false;
    }
    /* Where it overlaps itself, the same bytes are stored again and again. */
    for (size_t done = 0; done < length && offset >= STRIDE; done += STRIDE) {
        MOVE(one_stride, to + done, to + done - offset);
    }
    if (offset == 1) {
        __builtin_memset(to, to[-1], 4 * STRIDE);
    } else if (offset < STRIDE) {
        const one_stride pattern = *(const one_stride *)(to - offset);
        for (size_t done = 0; done < length; done += offset) {
            *(one_stride *)(to + done) = pattern;
        }
    }
    at->taken += kind + (kind == FAR_COPY);
    at->made += length;
    return true;
}

KP_WIDE static size_t take_all(kp_snappy *stream, const uint8_t *in, position end) {
    uint8_t *const out = (uint8_t *)stream->out;
    /* The last elements go singly, so as to stop just at the goal if one ends there. */
    const size_t pairs_end = end.made > LONGEST_PAIR ? end.made - LONGEST_PAIR : 0;
    position at = {0, stream->made};
    size_t literal_left = stream->literal_left;
    pairs window;
    window.patience = 0;
    size_t first = 0;
    size_t count = 0; /* of the window's bytes, from that one */
    while (at.taken < end.taken && at.made < end.made) {
        if (literal_left > 0) {
            const size_t room = KP_MIN(end.taken - at.taken, end.made - at.made);
            const size_t size = KP_MIN(literal_left, room);
            memcpy(out + at.made, in + at.taken, size);
            at = (position){at.taken + size, at.made + size};
            literal_left -= size;
            continue;
        }
        if (tags.pair_mask[in[at.taken]] != 0 && at.taken >= WORD && at.made < pairs_end) {
            if (at.taken - first >= count) {
                first = at.taken;
                count = KP_MIN(end.taken - first, (size_t)WINDOW);
                measure(in + first, count, &window);
            }
            const size_t before = at.made;
            at = take_pairs(in + first, &window, out, (position){at.taken - first, at.made},
                            (position){count, pairs_end});
            at.taken += first;
            if (at.made > before) {
                continue;
            }
        }
        if (!take_element(in, out, &at, &literal_left)) {
            return SIZE_MAX;
        }
    }
    stream->made = at.made;
    stream->literal_left = literal_left;
    return at.taken;
}

size_t kp_snappy_continue(kp_snappy *stream, kp_text packed, size_t goal) {
    return take_all(stream, (const uint8_t *)packed.data, (position){packed.size, goal});
}

bool kp_snappy_unpack(kp_text packed, char *out, size_t size) {
    kp_cursor in = kp_cursor_of(packed);
    if (kp_cursor_varint(&in) != size || in.failed) {
        return false;
    }
    kp_snappy stream = {0};
    stream.out = out;
    packed = kp_cursor_take(&in, kp_cursor_left(&in));
    return kp_snappy_continue(&stream, packed, size) == packed.size && stream.made == size &&
           stream.literal_left == 0;
}
