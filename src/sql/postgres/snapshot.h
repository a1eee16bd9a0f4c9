/* One snapshot for all queries on a table, in which none of its rows has gone missing. */
#ifndef KP_SQL_POSTGRES_SNAPSHOT_H
#define KP_SQL_POSTGRES_SNAPSHOT_H

#include "sql/postgres/connection.h"

/* Drops any earlier snapshot. `locked` is a table or a view to lock first if the role may, or NULL.
 */
KP_MUST_CHECK kp_status kp_postgres_take_snapshot(kp_source *source, const char *locked,
                                                  kp_error *error);

/* Locks all that `select` reads of the relation, until the snapshot ends. If the snapshot is then
 * stale, take another. */
KP_MUST_CHECK kp_status kp_postgres_lock_sources(kp_source *source, const char *oid,
                                                 const char *select, bool is_first, bool *is_stale,
                                                 kp_error *error);

KP_MUST_CHECK kp_status kp_postgres_fail_stale(const kp_source *source, kp_error *error);

/* A dialect method: kp_postgres_query, which fails if what it read was stale. */
kp_status kp_postgres_read(kp_source *source, const char *sql, kp_cells_fn take, void *context,
                           kp_error *error);

/* False only if a query shows that no row of the table meets the condition, which may be NULL for a
 * lack of memory. Whoever reads the table next meets the query's failure. */
bool kp_postgres_may_have(kp_source *source, const char *condition);

/* A dialect method: takes the other's table into the source's snapshot, unless it is stale there.
 */
kp_status kp_postgres_join(kp_source *source, kp_source *other, bool *is_joined, kp_error *error);

#endif
