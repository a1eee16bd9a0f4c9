/* A table as another tool's definitions describe it, and how a run finds its data. */
#ifndef KP_CHECK_IMPORTED_TABLE_H
#define KP_CHECK_IMPORTED_TABLE_H

#include "check/result.h"

enum { KP_MOST_TABLE_NAMES = 4 };

typedef struct kp_described_table {
    const char *name;                          /* in messages, and a tag of its checks */
    const char *qualified;                     /* schema.table, which is tried first; or NULL */
    const char *known_as[KP_MOST_TABLE_NAMES]; /* what its data may be called; any may be NULL */
    bool is_nameless;                          /* a bare schema, which has only its file's name */
    const char *unreadable;  /* why their own data can't be read, as an error; or NULL */
    const kp_container *own; /* the data that the definitions point to, or NULL */

    /* How to read its cells, where the container doesn't say. */
    kp_declared_type *types;
    size_t type_count;
    kp_strings null_values;
} kp_described_table;

/* What an imported check has that our own do not. */
typedef struct kp_origin {
    const kp_described_table *table; /* NULL for our own */
    const char *refusal;             /* why it can't be run, with its place; or NULL */
    const char *needs_type;          /* the refusal ends when the user declares this field's type */
} kp_origin;

typedef struct kp_table_match {
    const kp_described_table *table;
    const kp_container *found;   /* or NULL */
    const kp_container *to_read; /* `found`, with the table's types and NULL values */
} kp_table_match;

/* The state of one plan. Release it with free(matches.items). */
typedef struct kp_table_matcher {
    const kp_suite *suite;
    kp_report *report;
    kp_error *error;
    /* Gives the suite's data of that name, with no paths when there is none. */
    kp_status (*find)(void *context, const char *name, const kp_container **container);
    void *context;
    KP_VECTOR(kp_table_match) matches;
} kp_table_matcher;

/* Adds to the report the check's result, or a warning that it has no data, or its refusal. */
KP_MUST_CHECK kp_status kp_plan_imported(kp_table_matcher *matcher, const kp_origin *origin,
                                         const kp_check *check);

/* After the last check. Warns of data that none reads, and fails when none is left to run. */
KP_MUST_CHECK kp_status kp_plan_imported_end(const kp_table_matcher *matcher);

#endif
