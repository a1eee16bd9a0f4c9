/* How the records of one file are written. prologue.c alone decides it. */
#ifndef KP_SOURCE_TEXT_DIALECT_H
#define KP_SOURCE_TEXT_DIALECT_H

#include <stdbool.h>
#include <stddef.h>

typedef enum kp_layout {
    KP_LAYOUT_CSV,
    KP_LAYOUT_JSON_STREAM, /* objects with only white space between them, as in JSON Lines */
    KP_LAYOUT_JSON_ARRAY,
} kp_layout;

/* All but `layout` is for CSV. The characters differ from each other, or are 0 for none. */
typedef struct kp_dialect {
    kp_layout layout;
    char delimiter;
    char quote;
    char escape;      /* inside quotes, takes the meaning from a quote or an escape after it */
    bool is_spaced;   /* a space after a delimiter is part of it */
    bool has_trailer; /* a row's last cell is no column, and must be empty */
    bool skip_empty_rows;
    size_t width; /* cells in a row; 0 accepts any number */
} kp_dialect;

static inline bool kp_is_line_break(char byte) {
    return byte == '\n' || byte == '\r';
}

static inline bool kp_is_json_space(char byte) {
    return byte == ' ' || byte == '\t' || kp_is_line_break(byte);
}

/* Whether a CSV line may hold this byte and still be blank. */
static inline bool kp_is_padding(const kp_dialect *dialect, char byte) {
    return (byte == ' ' || byte == '\t') && byte != dialect->delimiter;
}

#endif
