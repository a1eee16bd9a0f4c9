/* The columns of a described table. A value may have several spellings in a file, so a column that
 * a key or a condition uses is read as its type. */
#ifndef KP_IMPORT_COLUMN_H
#define KP_IMPORT_COLUMN_H

#include "model/document.h"

struct kp_described_table;

typedef struct kp_described_column {
    const char *name;     /* as its tool's references give it */
    const char *id;       /* likewise, in a contract; else NULL */
    const char *field;    /* in the data; NULL when that is as it was asked for */
    const char *type;     /* Spark's; NULL when its cells are compared as they are */
    bool is_exact;        /* a double whose values must not be rounded together */
    const char *obstacle; /* why no key can have it, and the remedy; or NULL */
    bool needs_type;      /* that ends when the user declares its type */
} kp_described_column;

/* The first of that name, or NULL. SQL's names, and so dbt's, are caseless. */
const kp_described_column *kp_column_called(const struct kp_described_table *table,
                                            const char *name);

/* Has the table's cells of `field` compared as the column's type, if it has one. */
KP_MUST_CHECK kp_status kp_declare_as(const kp_reader *reader, struct kp_described_table *table,
                                      const char *field, const kp_described_column *column);

/* Likewise for the column of this name, if there is one. */
KP_MUST_CHECK kp_status kp_declare_column(const kp_reader *reader, struct kp_described_table *table,
                                          const char *name);

/* Of an exact field that is among `fields`, in a copy of a table. What is learnt of one side's
 * digits can't keep two tables' numbers apart, so it becomes a decimal, which never rounds. */
KP_MUST_CHECK kp_status kp_declare_unrounded(const kp_reader *reader,
                                             struct kp_described_table *table, kp_strings fields);

#endif
