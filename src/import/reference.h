/* The other end of a foreign key. Its table may be described in any file, so a plan settles which
 * it is. */
#ifndef KP_IMPORT_REFERENCE_H
#define KP_IMPORT_REFERENCE_H

#include "import/table.h"

typedef enum kp_naming {
    KP_BY_NAME,
    KP_BY_ID,       /* the table and its columns, in a contract */
    KP_BY_RELATION, /* the table, as dbt's warehouse calls it */
} kp_naming;

typedef struct kp_reference {
    kp_naming naming;
    const char *name;                   /* NULL for the table that refers */
    const char *package;                /* that the table must be of, or NULL */
    const kp_described_table *stand_in; /* for when no file describes it; or NULL */
    kp_strings fields;                  /* one for each of the check's */
    kp_strings columns;                 /* those that dbt's fields and filter use */
    const char *filter;                 /* or NULL */
} kp_reference;

/* Either may be NULL. */
bool kp_references_agree(const kp_reference *a, const kp_reference *b);

/* Whether the table has the name, or the id, that the reference gives. */
bool kp_reference_names(const kp_reference *reference, const kp_described_table *table);

/* The column that one of the reference's fields names, or NULL. */
const kp_described_column *kp_referred_column(const kp_reference *reference,
                                              const kp_described_table *table, const char *field);

#define KP_NO_SUCH_ID "'%s' has no property with the id '%.200s'; mend the reference"

typedef struct kp_target {
    const kp_described_table *table;
    kp_described_table typed; /* a copy, with only the types that the reference needs */
    const char **fields;
    const char *obstacle;   /* why it can't be the target, and the remedy; or NULL */
    const char *needs_type; /* as in kp_origin */
    bool is_undescribed;    /* the obstacle is that its contract or package is not given */
} kp_target;

/* Uses the reader's arena and error. `table` is set unless there is an obstacle. */
KP_MUST_CHECK kp_status kp_reference_resolve(const kp_reader *reader, const kp_suite *suite,
                                             const kp_origin *origin, kp_target *target);

#endif
