/* What a plan knows of a table that no key of a container can say, since it depends on what the
 * data holds. source/described.c applies it, and sql/postgres/namesakes.c the schemas. */
#ifndef KP_MODEL_DESCRIPTION_H
#define KP_MODEL_DESCRIPTION_H

#include "base/text.h"

typedef struct kp_description {
    kp_strings lookalikes; /* paths named like more of the table, as orders.csv.1 is */
    kp_strings neighbours; /* paths that may be more of it, if they have a checked column */

    bool is_seed;      /* CSV is read as by `dbt seed` */
    bool skips_spaces; /* those that start a CSV cell are no part of it */
    kp_strings exact;  /* fields of type double whose values must not be rounded together */

    kp_strings fields;   /* all of them, if the schema puts them in the order of the columns */
    bool is_by_position; /* so they are found by that order, and not by name */

    /* Of a dbt model that is sought in PostgreSQL by its bare name. */
    const char *custom_schema; /* its `schema` setting, or NULL */
    kp_strings source_schemas; /* those in which a checked source has a table of that name */
} kp_description;

#endif
