/* How the records of one file are written. prologue.c alone decides it. */
#ifndef KP_FORMATS_TEXT_DIALECT_H
#define KP_FORMATS_TEXT_DIALECT_H

#include "base/json_in.h"

typedef enum kp_layout {
    KP_LAYOUT_CSV,
    KP_LAYOUT_JSON_STREAM, /* objects with only white space between them, as in JSON Lines */
    KP_LAYOUT_JSON_ARRAY,
} kp_layout;

/* All but `layout` is for CSV. The characters differ from each other, or are 0 for none. */
typedef struct kp_dialect {
    kp_layout layout;
    char delimiter;
    kp_text long_delimiter; /* when it has several bytes, of which `delimiter` is the first */
    kp_text comment;        /* what the lines that are no rows start with; or empty */
    char quote;
    char escape;      /* inside quotes, takes the meaning from a quote or an escape after it */
    bool is_spaced;   /* a space after a delimiter is part of it */
    bool has_trailer; /* a row's last cell is no column, and must be empty */
    bool skip_empty_rows;
    bool pads_short_rows;
    bool doubts_quotes;   /* nobody said that the file has any */
    bool keeps_spaces;    /* see KP_READING_BLANK_LINES */
    kp_text loose_header; /* its line, under KP_READING_LOOSE_HEADER; else empty */
    size_t width;         /* cells in a row; 0 accepts any number */
} kp_dialect;

static inline kp_text kp_separator(const kp_dialect *dialect) {
    return dialect->long_delimiter.size > 0 ? dialect->long_delimiter
                                            : (kp_text){&dialect->delimiter, 1};
}

static inline bool kp_is_comment(const kp_dialect *dialect, kp_text line) {
    return dialect->comment.size > 0 && line.size >= dialect->comment.size &&
           memcmp(line.data, dialect->comment.data, dialect->comment.size) == 0;
}

static inline bool kp_is_line_break(char byte) {
    return byte == '\n' || byte == '\r';
}

/* Whether a CSV line may hold this byte and still be blank. */
static inline bool kp_is_padding(const kp_dialect *dialect, char byte) {
    return (byte == ' ' || byte == '\t') && byte != dialect->delimiter;
}

#endif
