/* Finding the containers that a check names as its history or its target. */
#ifndef KP_SUITE_OTHER_TABLES_H
#define KP_SUITE_OTHER_TABLES_H

#include "import/finder.h"

/* Set `finder` in a zeroed one. */
typedef struct kp_other_tables {
    kp_finder *finder;
    KP_VECTOR(const kp_container *) copies; /* for use as history, so that checks share each */
    kp_text_index histories;                /* those, by the address of the original */
} kp_other_tables;

/* Gives each of the check's `others` its container. `is_found` is false when one has no data, which
 * the report then tells. */
KP_MUST_CHECK kp_status kp_other_tables_find(kp_other_tables *tables, kp_result *result,
                                             bool *is_found);

void kp_other_tables_free(kp_other_tables *tables);

#endif
