/* What the rest of the program knows of a format. Each format's folder defines its descriptor, and
 * formats/table.c lists them. Other code asks for a trait, and not for a name. */
#ifndef KP_MODEL_INPUT_FORMAT_H
#define KP_MODEL_INPUT_FORMAT_H

#include "base/error.h"
#include "base/text.h"

struct kp_source;

typedef enum kp_format_trait {
    KP_HAS_HEADER = 1 << 0,     /* text cells, below a row that names them */
    KP_HAS_DELIMITERS = 1 << 1, /* and the user's file has them in lines, between delimiters */
    KP_HAS_SHEETS = 1 << 2,
    KP_HAS_RECORDS = 1 << 3,    /* JSON values: each record has its own members and types */
    KP_HAS_OWN_TYPES = 1 << 4,  /* typed columns, whose rows are counted before any is read */
    KP_HAS_PAGES = 1 << 5,      /* reading one row again unpacks many */
    KP_HAS_PARTITIONS = 1 << 6, /* folders called name=value give columns */
    KP_IS_GRAPH = 1 << 7,
    KP_IS_IN_MEMORY = 1 << 8, /* a caller's table, which has a name and no files */
    KP_IS_DATABASE = 1 << 9,
    KP_IS_CATALOG = 1 << 10, /* a table that Spark knows by name */
    KP_SKIPS_ROWS = 1 << 11, /* of its pages, quickly, once they are fetched */
} kp_format_trait;

/* How to tell the folder of a table whose files also hold replaced and deleted rows. */
typedef struct kp_table_layout {
    const char *name;   /* with its article */
    const char *folder; /* its own, within a table, between slashes */
    const char *sign;   /* matches the name of a file there; NULL when the folder is enough */
    const char *remedy; /* for one who names its files */
} kp_table_layout;

enum { KP_MOST_FORMATS = 16, KP_FORMAT_WORDS = 4 };

/* The lists of words end with NULL. */
typedef struct kp_input_format {
    const char *title;
    const char *names[KP_FORMAT_WORDS]; /* for --input-format */
    const char *endings[KP_FORMAT_WORDS];
    const char *other_ending; /* tells no format, but is no part of a table's name; or NULL */
    unsigned traits;

    /* Sets `methods`, `state` and the columns of a source whose files, if any, are listed. NULL for
     * a dialect's. */
    kp_status (*open)(struct kp_source *source, kp_error *error);

    /* For a table that is a folder, and lists its files itself; else both NULL. `find_table` sets
     * the source's `title` to the folder, if its container names such a table. */
    const kp_table_layout *layout;
    kp_status (*find_table)(struct kp_source *source, kp_error *error);

    /* With KP_HAS_SHEETS: those of the source's first file that have a value, in its arena. */
    kp_status (*list_sheets)(struct kp_source *source, kp_strings *names, kp_error *error);

    /* For a format whose catalogs are at a web URL: the tables of one, in the source's arena. */
    kp_status (*list_tables)(struct kp_source *source, const char *url, kp_strings *names,
                             kp_error *error);

    const struct kp_file_sink *sink; /* for --failed-rows; or NULL */
} kp_input_format;

/* Those that a user may name, ended by NULL. The first is that of a stream. */
extern const kp_input_format *const kp_input_formats[KP_MOST_FORMATS];

/* For code that makes containers itself, as from a URL. */
extern const kp_input_format kp_arrow_format;
extern const kp_input_format kp_catalog_format;
extern const kp_input_format kp_postgres_format;
extern const kp_input_format kp_sqlite_format;

/* Whether it has any of these traits. Accepts NULL. */
static inline bool kp_format_has(const kp_input_format *format, unsigned traits) {
    return format != NULL && (format->traits & traits) != 0;
}

/* That of a file which is not a database, packed or not. NULL when its ending tells none. */
const kp_input_format *kp_format_by_name(const char *path);

/* The one that --input-format calls so, or NULL. */
const kp_input_format *kp_format_called(const char *name);

/* Whether the path ends in one of these words. */
bool kp_has_ending(const char *path, const char *const *endings);

typedef struct kp_format_words {
    const char *items[KP_MOST_FORMATS * KP_FORMAT_WORDS];
    size_t count;
} kp_format_words;

/* All that --input-format takes. */
kp_format_words kp_format_names(void);

/* Of those that kp_format_by_name gives. */
kp_format_words kp_file_format_titles(void);

typedef struct kp_format_phrase {
    char text[256];
} kp_format_phrase;

kp_format_phrase kp_join_formats(kp_format_words words, const char *joint, const char *last_joint);

static inline kp_format_phrase kp_any_of_formats(kp_format_words words) {
    return kp_join_formats(words, ", ", " or ");
}

#endif
