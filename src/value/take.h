/* Taking pieces off the front of a text. What fails takes nothing. */
#ifndef KP_VALUE_TAKE_H
#define KP_VALUE_TAKE_H

#include "base/text.h"

#include <stdint.h>
#include <strings.h>

static inline void kp_skip(kp_text *text, size_t size) {
    text->data += size;
    text->size -= size;
}

static inline bool kp_is_one_of(char byte, const char *bytes) {
    return byte != '\0' && strchr(bytes, byte) != NULL;
}

static inline bool kp_take_byte(kp_text *text, char byte) {
    const bool found = text->size > 0 && text->data[0] == byte;
    kp_skip(text, found);
    return found;
}

/* Ignores ASCII case. */
static inline bool kp_take_letters(kp_text *text, const char *letters, size_t size) {
    const bool found = text->size >= size && strncasecmp(text->data, letters, size) == 0;
    kp_skip(text, found ? size : 0);
    return found;
}

static inline bool kp_take_word(kp_text *text, const char *word) {
    return kp_take_letters(text, word, strlen(word));
}

static inline bool kp_is_word(kp_text text, const char *word) {
    return kp_take_word(&text, word) && text.size == 0;
}

/* -1 or 1, or 0 when there is no sign. */
static inline int kp_take_sign(kp_text *text) {
    return kp_take_byte(text, '-') ? -1 : kp_take_byte(text, '+');
}

static inline size_t kp_count_digits(kp_text text) {
    size_t count = 0;
    while (count < text.size && text.data[count] >= '0' && text.data[count] <= '9') {
        count++;
    }
    return count;
}

/* Takes as many digits as there are, up to `most`. Fails too when they overflow. */
static inline bool kp_take_number(kp_text *text, size_t fewest, size_t most, int64_t *number) {
    const size_t count =
        kp_count_digits((kp_text){text->data, text->size < most ? text->size : most});
    int64_t value = 0;
    for (size_t index = 0; index < count; index++) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, text->data[index] - '0', &value)) {
            return false;
        }
    }
    if (count < fewest) {
        return false;
    }
    kp_skip(text, count);
    *number = value;
    return true;
}

/* Takes `count` digits that follow a point, and gives what they are in millionths, rounded down. */
static inline int64_t kp_take_millionths(kp_text *text, size_t count) {
    int64_t value = 0;
    for (size_t index = 0; index < 6; index++) {
        value = value * 10 + (index < count ? text->data[index] - '0' : 0);
    }
    kp_skip(text, count);
    return value;
}

#endif
