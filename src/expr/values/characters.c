#include "expr/values/characters.h"

size_t kp_character_count(kp_text text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        count += !kp_continues_character(text.data[i]);
    }
    return count;
}

size_t kp_utf16_length(kp_text text) {
    size_t length = 0;
    for (size_t at = 0; at < text.size; at += kp_character_size(text.data[at])) {
        length += kp_character_size(text.data[at]) == 4 ? 2 : 1;
    }
    return length;
}

size_t kp_character_offset(kp_text text, size_t count) {
    if (count >= text.size) {
        return text.size;
    }
    size_t at = 0;
    for (; count > 0 && at < text.size; count--) {
        at += kp_character_size(text.data[at]);
    }
    return at;
}

int32_t kp_next_character(kp_text text, size_t *at) {
    const size_t size = kp_character_size(text.data[*at]);
    int32_t character = (unsigned char)text.data[*at];
    if (size > 1) {
        (void)kp_decode_character((kp_text){text.data + *at, size}, &character);
    }
    *at += size;
    return character;
}

int32_t kp_previous_character(kp_text text, size_t *at) {
    do {
        --*at;
    } while (kp_continues_character(text.data[*at]));
    size_t start = *at;
    return kp_next_character(text, &start);
}
