#include "base/text.h"

#include "base/utf8.h"
#include "base/vector.h"

#include <ctype.h>
#include <stdint.h>
#include <strings.h>

int kp_text_order(const void *a, const void *b) {
    const kp_text *left = a;
    const kp_text *right = b;
    const int order = memcmp(left->data, right->data, KP_MIN(left->size, right->size));
    return order != 0 ? order : KP_ORDER(left->size, right->size);
}

static bool is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

kp_text kp_text_trim(kp_text text) {
    while (text.size > 0 && is_space(text.data[0])) {
        text.data++;
        text.size--;
    }
    while (text.size > 0 && is_space(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

size_t kp_text_valid_prefix(kp_text text) {
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t at = 0;
    while (at < text.size) {
        uint64_t word = UINT64_MAX;
        if (text.size - at >= sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
        }
        if ((word & UINT64_C(0x8080808080808080)) == 0) {
            at += sizeof word;
            continue;
        }
        int32_t code_point = 0;
        const size_t size =
            bytes[at] < 0x80
                ? 1
                : kp_decode_character((kp_text){text.data + at, text.size - at}, &code_point);
        if (code_point < 0) {
            break;
        }
        at += size;
    }
    return at;
}

bool kp_ends_with(const char *string, const char *suffix) {
    const size_t size = strlen(string);
    const size_t suffix_size = strlen(suffix);
    return size >= suffix_size && strcasecmp(string + size - suffix_size, suffix) == 0;
}

bool kp_is_named_like_a_key(const char *name) {
    static const char *const endings[] = {"id", "key", "code", "number", "num", "_no"};
    for (size_t index = 0; index < sizeof endings / sizeof *endings; index++) {
        if (kp_ends_with(name, endings[index])) {
            return true;
        }
    }
    return false;
}

enum { LONGEST_COMPARED = 64 };

static size_t edit_distance(const char *a, const char *b) {
    const size_t a_size = strnlen(a, LONGEST_COMPARED);
    const size_t b_size = strnlen(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_size; j++) {
        row[j] = j;
    }
    for (size_t i = 1; i <= a_size; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            const bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            const size_t replaced = diagonal + (same ? 0 : 1);
            const size_t shifted = KP_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = KP_MIN(replaced, shifted);
        }
    }
    return row[b_size];
}

const char *kp_nearest_name(const char *typed, const char *const *names, size_t count) {
    const size_t size = strnlen(typed, LONGEST_COMPARED);
    const char *nearest = NULL;
    size_t least = size <= 2 ? 2 : 3 + size / 6;
    for (size_t i = 0; i < count; i++) {
        const size_t distance = edit_distance(typed, names[i]);
        if (distance < least) {
            least = distance;
            nearest = names[i];
        }
    }
    return nearest;
}

int kp_string_order(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool kp_strings_have(kp_strings strings, const char *wanted) {
    for (size_t index = 0; index < strings.count; index++) {
        if (strcmp(strings.items[index], wanted) == 0) {
            return true;
        }
    }
    return false;
}
