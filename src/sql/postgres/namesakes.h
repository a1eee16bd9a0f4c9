/* dbt's YAML doesn't tell which schema a model is built in, so the table that its name finds may be
 * another one of that name. */
#ifndef KP_SQL_POSTGRES_NAMESAKES_H
#define KP_SQL_POSTGRES_NAMESAKES_H

#include "sql/remote.h"

/* For an open table whose container has a description. */
KP_MUST_CHECK kp_status kp_postgres_doubt_namesakes(kp_source *source, const char *oid,
                                                    kp_error *error);

#endif
