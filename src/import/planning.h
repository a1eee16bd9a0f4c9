/* Imported checks in the plan of a run. */
#ifndef KP_IMPORT_PLANNING_H
#define KP_IMPORT_PLANNING_H

#include "import/suite_state.h"

/* Seeks the data that the entry refers to, if any. Do so for all of a run's entries once their own
 * tables are matched, and before any is planned. */
KP_MUST_CHECK kp_status kp_match_reference(kp_table_matcher *matcher, const kp_suite_entry *entry);

/* Adds to the report the check's result, or why there is none. */
KP_MUST_CHECK kp_status kp_plan_imported(kp_table_matcher *matcher, const kp_suite_entry *entry,
                                         const kp_check *check);

#endif
