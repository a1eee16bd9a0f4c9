/* Snappy's block format: the size, then elements. The low two bits of an element's tag say what
 * it is, and a copy repeats bytes from `offset` back in the output.
 *
 *     llllll00  a literal of l + 1 bytes; from l = 60 on, its length less 1 follows in l - 59 bytes
 *     ooolll01  a copy of l + 4 bytes; the low byte of the offset follows
 *     llllll10  a copy of l + 1 bytes; the offset follows in 2 bytes, or for 11 in 4
 *
 * Keys make many short elements whose kinds can't be predicted. So one path with no branch on the
 * kind takes both, by moving 16 bytes from either the input or the output. It relies on
 * KP_SNAPPY_PADDING: the bounds are checked only after an element, and none on that path is longer.
 */
#include "io/snappy.h"
#include "base/cursor.h"

enum { STRIDE = 16, LONGEST_SHORT_LITERAL = 60 };

/* For each tag: its length in the low byte, and above that the offset's bits that it holds. */
#define ENTRY(tag) (((tag)&3) == 1 ? (((tag) >> 2 & 7) + 4) | (tag) >> 5 << 8 : ((tag) >> 2) + 1)
#define FOUR(tag) ENTRY(tag), ENTRY((tag) + 1), ENTRY((tag) + 2), ENTRY((tag) + 3)
#define SIXTEEN(tag) FOUR(tag), FOUR((tag) + 4), FOUR((tag) + 8), FOUR((tag) + 12)
#define SIXTY_FOUR(tag) SIXTEEN(tag), SIXTEEN((tag) + 16), SIXTEEN((tag) + 32), SIXTEEN((tag) + 48)
static const uint16_t entries[256] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128),
                                      SIXTY_FOUR(192)};

static inline void move_stride(uint8_t *to, const uint8_t *from) {
    uint8_t bytes[STRIDE];
    memcpy(bytes, from, STRIDE);
    memcpy(to, bytes, STRIDE);
}

/* Of up to 64 bytes. Where it overlaps itself, each move doubles what can be copied at once. */
static inline void copy_back(uint8_t *to, size_t offset, size_t length) {
    const uint8_t *from = to - offset;
    const uint8_t *end = to + length;
    for (; to < end && to - from < STRIDE; to += to - from) {
        move_stride(to, from);
    }
    for (; to < end; to += STRIDE, from += STRIDE) {
        move_stride(to, from);
    }
}

bool kp_snappy_unpack(kp_text packed, char *out, size_t size) {
    static const uint32_t masks[] = {0, 0xff, 0xffff, 0xffffffff};
    kp_cursor head = kp_cursor_of(packed);
    if (kp_cursor_varint(&head) != size || head.failed) {
        return false;
    }
    const uint8_t *in = head.at;
    uint8_t *const start = (uint8_t *)out;
    size_t made = 0;
    while (in < head.end && made < size) {
        const size_t tag = *in++;
        const size_t kind = tag & 3;
        const size_t literal = -(size_t)(kind == 0); /* all ones, or none */
        uint32_t trailer = 0;
        memcpy(&trailer, in, sizeof trailer);
        size_t length = entries[tag] & 0xff;
        const size_t offset = (trailer & masks[kind]) + (entries[tag] & 0xff00U);
        const size_t reach = offset | literal;
        if (__builtin_expect(length <= STRIDE && length <= reach && offset <= made && kind != 3,
                             1)) {
            const uintptr_t from =
                ((uintptr_t)in & literal) | ((uintptr_t)(start + made - offset) & ~literal);
            move_stride(start + made,
                        (const uint8_t *)from); /* NOLINT(performance-no-int-to-ptr) */
            in += kind + (((tag >> 2) + 1) & literal);
        } else if (kind != 0) {
            if (offset == 0 || offset > made) {
                return false;
            }
            copy_back(start + made, offset, length);
            in += kind + (kind == 3);
        } else if (length <= LONGEST_SHORT_LITERAL) {
            memcpy(start + made, in, 4 * STRIDE);
            in += length;
        } else {
            const size_t bytes = length - LONGEST_SHORT_LITERAL;
            length = (trailer & (UINT32_MAX >> (32 - 8 * bytes))) + (size_t)1;
            if (bytes + length > (size_t)(head.end - in) || length > size - made) {
                return false;
            }
            memcpy(start + made, in + bytes, length);
            in += bytes + length;
        }
        made += length;
    }
    return in == head.end && made == size;
}
