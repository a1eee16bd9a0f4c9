/* A table as another tool's definitions describe it, and how a run finds its data. */
#ifndef KP_IMPORT_TABLE_H
#define KP_IMPORT_TABLE_H

#include "import/finder.h"
#include "model/description.h"

enum { KP_MOST_TABLE_NAMES = 4 };

typedef enum kp_tool { KP_TOOL_DBT, KP_TOOL_CONTRACT, KP_TOOL_FRICTIONLESS } kp_tool;

typedef struct kp_described_table {
    size_t number; /* among the suite's */
    kp_tool tool;
    const char *name;                          /* in messages, and a tag of its checks */
    const char *qualified;                     /* schema.table, which is tried first; or NULL */
    const char *schema;                        /* of that, or a dbt model's setting; or NULL */
    const char *known_as[KP_MOST_TABLE_NAMES]; /* what its data may be called; any may be NULL */
    bool is_nameless;                          /* a bare schema, which has only its file's name */
    const char *unreadable;  /* why their own data can't be read, as an error; or NULL */
    const kp_container *own; /* the data that the definitions point to, or NULL */

    /* How to read its files and their cells, where the container doesn't say. */
    const kp_container *dialect; /* only its options for reading count; or NULL */
    const char *obstacle;        /* why files of text can't be read so, as an error; or NULL */
    kp_declared_type *types;
    size_t type_count;
    kp_strings null_values;
    kp_description description; /* but for the paths in it */
} kp_described_table;

/* What an imported check has that our own do not. */
typedef struct kp_origin {
    const kp_described_table *table; /* NULL for our own */
    const char *refusal;             /* why it can't be run, with its place; or NULL */
    const char *needs_type;          /* the refusal ends when the user declares this field's type */
} kp_origin;

/* The state of one plan. */
typedef struct kp_table_matcher {
    kp_finder *finder;
    struct kp_table_match *matches; /* by the table's number */
    bool is_alone;                  /* only one of the tables has checks */
    kp_text_index owners;           /* the first table that took some data, by tool and data */
    kp_text_index sources;          /* the last table of a dbt source with each identifier */
} kp_table_matcher;

KP_MUST_CHECK kp_status kp_table_matcher_start(kp_table_matcher *matcher, kp_finder *finder);

/* Seeks the table's data. Do so for all of a run's tables before any check is planned, since two of
 * them may claim the same. */
KP_MUST_CHECK kp_status kp_match_table(kp_table_matcher *matcher, const kp_described_table *table);

/* Adds to the report the check's result, or why there is none. */
KP_MUST_CHECK kp_status kp_plan_imported(kp_table_matcher *matcher, const kp_origin *origin,
                                         const kp_check *check);

void kp_table_matcher_free(kp_table_matcher *matcher);

#endif
