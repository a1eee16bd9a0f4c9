/* Reading the characters, escapes and classes of a Java pattern. */
#ifndef KP_EXPR_REGEX_READER_H
#define KP_EXPR_REGEX_READER_H

#include "expr/values/characters.h"

#include <unicode/uset.h>

/* In the order of their letters in KP_PATTERN_FLAG_LETTERS. */
enum {
    KP_IGNORE_CASE = 1,
    KP_MULTILINE = 2,
    KP_DOT_MATCHES_ALL = 4,
    KP_UNIX_LINES = 8,
    KP_UNICODE_CASE = 16,
    KP_COMMENTS = 32,
    KP_UNICODE_CLASSES = 64,
};
#define KP_PATTERN_FLAG_LETTERS "imsduxU"

enum {
    KP_PATTERN_END = -1,
    KP_QUOTED = 1 << 30, /* marks a character between \Q and \E, so that it equals no operator */
    KP_MOST_PATTERN_DEPTH = 50,
};

typedef struct kp_pattern_reader {
    int32_t *characters; /* followed by KP_PATTERN_END */
    size_t at;
    unsigned flags;
    size_t depth;
    USet *doubtful; /* characters of a text on which Java might give another answer */
    kp_error *error;
} kp_pattern_reader;

/* What Java rejects, and what it takes but we can't translate exactly. */
#define KP_BAD_PATTERN(reader, ...) \
    KP_FAIL((reader)->error, KP_ERROR_DATA, "the regular expression is not valid: " __VA_ARGS__)
#define KP_REFUSE_PATTERN(reader, ...)       \
    KP_FAIL((reader)->error, KP_ERROR_USAGE, \
            "the regular expression is not supported: " __VA_ARGS__)

/* Sets `characters`, for the caller to free. */
KP_MUST_CHECK kp_status kp_pattern_open(kp_pattern_reader *reader, kp_text pattern);

/* The next character, after any white space and comments that (?x) allows. */
int32_t kp_pattern_peek(kp_pattern_reader *reader);
int32_t kp_pattern_take(kp_pattern_reader *reader);
bool kp_pattern_accept(kp_pattern_reader *reader, int32_t character);

/* The character that is `ahead` places on, with nothing skipped. */
int32_t kp_pattern_raw(const kp_pattern_reader *reader, size_t ahead);

/* Reads one character, written as it is or as an escape. */
KP_MUST_CHECK kp_status kp_pattern_read_character(kp_pattern_reader *reader, int32_t *character);

/* Reads whatever matches one character, such as a, ., \d, \p{L} or [a-z], into an empty set. */
KP_MUST_CHECK kp_status kp_pattern_read_set(kp_pattern_reader *reader, USet *set);

/* Makes `set` what \p{name} stands for. False for a name that we don't know. */
bool kp_pattern_property(const char *name, unsigned flags, USet *set);

#endif
