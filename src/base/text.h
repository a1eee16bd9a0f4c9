/* Views of bytes, and small things to do with names. */
#ifndef KP_BASE_TEXT_H
#define KP_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Not owned and not terminated; may hold zero bytes. A NULL `data` stands for SQL's NULL. */
typedef struct kp_text {
    const char *data;
    size_t size;
} kp_text;

static inline kp_text kp_text_of(const char *string) {
    return (kp_text){string, strlen(string)};
}

/* NULL equals only NULL. */
static inline bool kp_text_equal(kp_text a, kp_text b) {
    if (a.data == NULL || b.data == NULL) {
        return a.data == b.data;
    }
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* NULL equals only NULL. */
static inline bool kp_string_equal(const char *a, const char *b) {
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

/* Orders two kp_text that are not NULL by their bytes, for qsort. */
int kp_text_order(const void *a, const void *b);

/* Orders two `const char *`, for qsort. */
int kp_string_order(const void *a, const void *b);

typedef struct kp_strings {
    const char **items;
    size_t count;
} kp_strings;

bool kp_strings_have(kp_strings strings, const char *wanted);

/* Without outer ASCII white space. */
kp_text kp_text_trim(kp_text text);

/* The length of the longest start of `text` that is valid UTF-8. */
size_t kp_text_valid_prefix(kp_text text);

/* Ignores ASCII case. */
bool kp_ends_with(const char *string, const char *suffix);

/* Whether a field's name ends as `id` or `code` do. */
bool kp_is_named_like_a_key(const char *name);

/* The name that `typed` is most likely a slip for, or NULL when none is close. */
const char *kp_nearest_name(const char *typed, const char *const *names, size_t count);

/* Of the byte-order marks and Ctrl-Zs with which a line starts where files were joined. */
static inline size_t kp_seam_size(kp_text line) {
    size_t size = 0;
    while (size < line.size) {
        if (line.size - size >= 3 && memcmp(line.data + size, "\xef\xbb\xbf", 3) == 0) {
            size += 3;
        } else if (line.data[size] == '\x1a') {
            size++;
        } else {
            break;
        }
    }
    return size;
}

#endif
