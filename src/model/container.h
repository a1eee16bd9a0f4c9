/* A container: where one table is, and how to read it. Immutable once made. */
#ifndef KP_MODEL_CONTAINER_H
#define KP_MODEL_CONTAINER_H

#include "base/arena.h"
#include "model/input_format.h"
#include "value/type.h"

/* An entry of `types`: the column's text is compared as this Spark type. */
typedef struct kp_declared_type {
    const char *field;
    const char *name; /* as written, for messages */
    kp_type type;
    bool is_lax; /* a string's leading spaces don't count, nor a number's $, % and commas */
} kp_declared_type;

/* The characters are ASCII and no line ends, and 0 when not given. */
typedef struct kp_csv_options {
    const char *delimiter; /* or NULL */
    char quote;
    char escape;
    bool no_quote; /* `quote` was given as empty: no character quotes */
    bool no_header;
    bool skip_empty_rows;
    bool has_skip;       /* so the header is not sought */
    size_t skip;         /* lines above the header */
    size_t skip_footer;  /* lines at the end, before any blank ones */
    const char *comment; /* what the lines that are no rows start with; or NULL */
    bool pad_short_rows;
} kp_csv_options;

/* Readings that no option asks for. They are tried to settle a doubt: see source/doubt.h. */
enum {
    KP_READING_LEFT_OUT = 1,     /* the files that look like data are read, whatever their names */
    KP_READING_LOOSE_HEADER = 2, /* rows may be above the header, and the header may repeat */
    KP_READING_FIRST_CELL = 4,   /* a header's one name is for the first of several cells */
    KP_READING_LAST_CELL = 8,    /* or for the last, after the row names that R writes */
    KP_READING_BLANK_LINES = 16, /* in a file of one column, every line is a row */
    KP_READING_TITLE_AS_ROWS = 32, /* with a loose header, even lines that look like a title */
    KP_READING_NANOSECONDS = 64,   /* filters keep them even where Spark's answer has none */
    KP_READING_SERIALS =
        128, /* among a sheet's plain numbers, a date is the number it is stored as */
    KP_READING_MERGES = 256,       /* a sheet's merged cell has its value in each of its rows */
    KP_READING_FORMULA_ROWS = 512, /* a sheet's formula with no result makes a row */
    KP_READING_NO_LABELS = 1024, /* `*` leaves out a column that only labels a data frame's rows */
};

/* A `sheet` that no workbook can have. It lets no fields choose among several, and suits any
 * format. */
#define KP_ONLY_SHEET "[only]"

typedef struct kp_container {
    const char *name;
    const char *const *paths; /* files, folders, globs or "-", from the working directory */
    size_t path_count;
    const char *url;      /* PostgreSQL's, which may hold a password; its path never does */
    const char *table;    /* or NULL */
    const char *sheet;    /* or NULL */
    const char *snapshot; /* a version of a Delta or Iceberg table; NULL for the current one */
    struct kp_arrow_data *arrow;   /* for kp_arrow_format */
    const kp_input_format *format; /* NULL when each file's name tells */
    const char *encoding;          /* an iconv name; NULL for UTF-8 */
    kp_csv_options csv;
    const char *records; /* the dotted path to a JSON document's array of records; or NULL */
    kp_strings excluded; /* patterns of the files to leave out */
    bool allow_missing_columns;
    unsigned readings; /* KP_READING_ bits */
    const char *const *null_values;
    size_t null_value_count;
    const kp_declared_type *types;
    size_t type_count;
    size_t described_count; /* the last of those, from another tool's definition; for text alone */
    const struct kp_description *description; /* or NULL */
    const char *index; /* the folder that keeps what was learnt of its files; or NULL */
    bool is_nameless;  /* a table in memory, whose `name` is only for show */
    bool is_history;   /* so the files of the batch are no part of it */
} kp_container;

static inline kp_container kp_with_reading(const kp_container *container, unsigned reading) {
    kp_container other = *container;
    other.readings |= reading;
    return other;
}

/* Makes a copy that also declares a type. False when out of memory. */
KP_MUST_CHECK bool kp_with_type(const kp_container *container, kp_declared_type type,
                                kp_arena *arena, kp_container *other);

/* Whether one of `excluded` matches the end of the path, or of one of its folders below the first
 * `base_size` bytes. */
bool kp_is_excluded(const kp_container *container, const char *path, size_t base_size);

static inline bool kp_is_database(const kp_container *container) {
    return kp_format_has(container->format, KP_IS_DATABASE);
}

#endif
