#ifndef KP_SQL_INDEXES_H
#define KP_SQL_INDEXES_H

#include "sql/remote.h"

/* Fails, with the CREATE INDEX that would mend it, unless an index leads with all the fields, in
 * any order, or each leads one. The table has an `indexes_sql`. */
KP_MUST_CHECK kp_status kp_indexes_verify(kp_source *source, const kp_check *check,
                                          kp_error *error);

#endif
