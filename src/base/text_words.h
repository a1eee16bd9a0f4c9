/* Looking for rare bytes in a text, eight at a time. A test gives 0 for a word that has none. Else
 * its lowest bit is in the first such byte; the borrow spoils only later ones. */
#ifndef KP_BASE_TEXT_WORDS_H
#define KP_BASE_TEXT_WORDS_H

#include "base/text.h"

#include <endian.h>
#include <stdint.h>

#define KP_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* `limit` is at most 128. */
static inline uint64_t kp_word_has_below(uint64_t word, uint8_t limit) {
    return (word - KP_EACH_BYTE(limit)) & ~word & KP_EACH_BYTE(0x80);
}

static inline uint64_t kp_word_has(uint64_t word, uint8_t byte) {
    return kp_word_has_below(word ^ KP_EACH_BYTE(byte), 1);
}

/* From 1 to 8 bytes, with the first one lowest. The loads overlap, but never pass its end. */
static inline uint64_t kp_word_of_short(kp_text text) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    const size_t size = text.size;
    if (size < sizeof(uint32_t)) {
        return bytes[0] | (uint64_t)bytes[size / 2] << size / 2 * 8 |
               (uint64_t)bytes[size - 1] << (size - 1) * 8;
    }
    uint32_t first = 0;
    uint32_t last = 0;
    memcpy(&first, bytes, sizeof first);
    memcpy(&last, bytes + size - sizeof last, sizeof last);
    return le32toh(first) | (uint64_t)le32toh(last) << (size - sizeof last) * 8;
}

/* A short text is filled up with letters, which the test must not seek. */
__attribute__((always_inline)) static inline bool kp_text_has(kp_text text,
                                                              uint64_t (*test)(uint64_t word)) {
    uint64_t word = KP_EACH_BYTE('a');
    if (text.size < sizeof word) {
        for (size_t at = 0; at < text.size; at++) {
            word = word << 8 | (uint8_t)text.data[at];
        }
        return test(word) != 0;
    }
    memcpy(&word, text.data + text.size - sizeof word, sizeof word);
    uint64_t found = test(word);
    for (size_t at = 0; at + sizeof word < text.size; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        found |= test(word);
    }
    return found != 0;
}

#endif
