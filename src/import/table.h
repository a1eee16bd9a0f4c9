/* A table as another tool's definitions describe it, and how a run finds its data. */
#ifndef KP_IMPORT_TABLE_H
#define KP_IMPORT_TABLE_H

#include "import/column.h"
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

    /* What references know of it. */
    const char *other_name; /* beside `name`; or NULL */
    const char *id;         /* in a contract; else NULL */
    const void *scope;      /* the same for the tables of one project, contract or package */
    const char *package;    /* the name of that, or a contract's real path; or NULL */
    bool is_stand_in;       /* it is only referred to */
    bool is_disabled;
    kp_described_column *columns;
    size_t column_count;

    /* How to read its files and their cells, where the container doesn't say. */
    const kp_container *dialect; /* only its options for reading count; or NULL */
    const char *obstacle;        /* why files of text can't be read so, as an error; or NULL */
    kp_declared_type *types;
    size_t type_count;
    kp_strings null_values;
    kp_description description; /* but for the paths in it */
} kp_described_table;

/* The name to seek in a database. */
static inline const char *kp_first_name(const kp_described_table *table) {
    return table->known_as[0] != NULL ? table->known_as[0] : table->known_as[1];
}

/* What an imported check has that our own do not. */
typedef struct kp_origin {
    const kp_described_table *table;      /* NULL for our own */
    const struct kp_reference *reference; /* or NULL */
    const char *kind;                     /* what its tool calls it */
    const char *obstacle;                 /* why it can't be run, and the remedy; or NULL */
    const char *needs_type;               /* that ends when the user declares this field's type */
} kp_origin;

typedef struct kp_table_match {
    bool is_sought;
    const kp_container *found;   /* or NULL */
    const kp_container *to_read; /* `found` as the table describes it, once a check needs that */
    const char *identity;        /* tables that agree in this are one */
    const char *refusal;         /* why the data can't be taken for the table's; or NULL */
    size_t namesake;             /* the match of an earlier source's table of this name, if any */
} kp_table_match;

/* The state of one plan. */
typedef struct kp_table_matcher {
    kp_finder *finder;
    kp_table_match *matches; /* by the table's number; and then again, for those only referred to */
    bool is_alone;           /* only one of the tables has checks */
    kp_text_index owners;    /* the first match that took some data, by tool and data */
    kp_text_index sources;   /* the last match of a dbt source with each identifier */
} kp_table_matcher;

KP_MUST_CHECK kp_status kp_table_matcher_start(kp_table_matcher *matcher, kp_finder *finder);

/* Seeks the table's data. Do so for all of a run's tables before any check is planned, since two of
 * them may claim the same. */
KP_MUST_CHECK kp_status kp_match_table(kp_table_matcher *matcher, const kp_described_table *table);

/* Likewise for a table that a check refers to, after those. It never takes data of another name. */
KP_MUST_CHECK kp_status kp_match_target(kp_table_matcher *matcher, const kp_described_table *table,
                                        kp_table_match **match);

/* The data that was found, as the table describes it. Call it when all are matched. NULL when out
 * of memory. */
const kp_container *kp_reading_of(const kp_table_matcher *matcher, const kp_container *found,
                                  const kp_described_table *table);

void kp_table_matcher_free(kp_table_matcher *matcher);

#endif
