/* A query finds its tables by today's catalog, but their rows by its snapshot. So a table that was
 * truncated, rewritten or swapped for another since then looks empty, and any check would pass.
 *
 * LOCK TABLE prevents that, since it takes no snapshot. But it needs a grant on the whole table,
 * and doesn't reach materialized views or what a function reads. So the locks are also taken by a
 * query, and the catalog is then asked whether any locked relation has changed since the snapshot.
 */
#include "sql/postgres/snapshot.h"

/* Equal values must come as equal text, whatever the server's or the role's settings. A policy that
 * hides rows becomes an error, since the rest could pass. */
#define BEGIN                                                                             \
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; "                                   \
    "SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = " \
    "'postgres'; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'; "      \
    "SET LOCAL transform_null_equals = off; SET LOCAL row_security = off; "

/* Gives a row if a locked relation is newer than the snapshot, or if a later transaction replaced
 * the row that the snapshot has for it, for a child of it, or for its query. An xmax has only the
 * low 32 bits of a transaction's number. Relations below 16384 are the system's. */
#define STALE_SQL                                                                                \
    "WITH held AS MATERIALIZED (SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND " \
    "relation >= 16384), replaced (xid) AS ("                                                    \
    "SELECT c.xmax FROM pg_class AS c JOIN held ON c.oid = relation WHERE relkind <> 'i' "       \
    "UNION ALL SELECT i.xmax FROM pg_inherits AS i JOIN held ON inhparent = relation "           \
    "UNION ALL SELECT r.xmax FROM pg_rewrite AS r JOIN held ON ev_class = relation) "            \
    "SELECT FROM replaced, txid_snapshot_xmin(txid_current_snapshot()) AS oldest, "              \
    "LATERAL (SELECT (xid::text::int8 - oldest) & 4294967295) AS later (distance) "              \
    "WHERE CASE WHEN xid <> '0' AND distance < 2147483648 "                                      \
    "THEN txid_status(oldest + distance) = 'committed' END "                                     \
    "UNION ALL SELECT FROM held WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation) "   \
    "AND (pg_identify_object('pg_class'::regclass, relation, 0)).type NOT LIKE '%index'"

/* Whether the relation's rows depend on a function that is not built in, and on a foreign table. */
#define REACH_SQL                                                                                  \
    "WITH RECURSIVE used (class, id) AS (SELECT 'pg_class'::regclass::oid, %s::oid UNION "         \
    "SELECT next.* FROM used, LATERAL (SELECT refclassid, refobjid FROM pg_rewrite AS r JOIN "     \
    "pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid WHERE ev_class = id AND "     \
    "ev_type = '1' UNION ALL SELECT class, inhrelid FROM pg_inherits WHERE inhparent = id) AS "    \
    "next "                                                                                        \
    "WHERE class = 'pg_class'::regclass AND NOT EXISTS (SELECT FROM pg_class WHERE oid = id AND "  \
    "relkind = 'm')) "                                                                             \
    "SELECT bool_or(class IN ('pg_proc'::regclass, 'pg_operator'::regclass)), "                    \
    "bool_or(class = 'pg_class'::regclass AND id IN (SELECT ftrelid FROM pg_foreign_table)) FROM " \
    "used"

typedef struct reach {
    bool calls_functions;
    bool is_foreign;
} reach;

static kp_status take_reach(void *context, const kp_text *cells, kp_error *error) {
    (void)error;
    *(reach *)context = (reach){cells[0].data[0] == 't', cells[1].data[0] == 't'};
    return KP_OK;
}

static kp_status note_row(void *context, const kp_text *cells, kp_error *error) {
    (void)cells, (void)error;
    *(bool *)context = true;
    return KP_OK;
}

/* Fails only if the connection is lost, or the run cancelled. */
static kp_status attempt(kp_source *source, const char *sql, bool *is_done, kp_error *error) {
    KP_TRY_ALLOC(sql, error);
    const kp_status status = kp_postgres_query(source, sql, NULL, NULL, error);
    *is_done = status == KP_OK;
    return ((const kp_postgres *)source->state)->connection == NULL ? status : KP_OK;
}

static kp_status begin(kp_source *source, kp_error *error) {
    const kp_postgres *state = source->state;
    const bool is_idle = PQtransactionStatus(state->connection) == PQTRANS_IDLE;
    return kp_postgres_query(source, is_idle ? BEGIN : "ROLLBACK; " BEGIN, NULL, NULL, error);
}

kp_status kp_postgres_take_snapshot(kp_source *source, const char *locked, kp_error *error) {
    kp_postgres *state = source->state;
    state->has_snapshot = false;
    bool is_done = false;
    if (locked != NULL) {
        KP_TRY(begin(source, error));
        KP_TRY(attempt(
            source, kp_arena_printf(&source->arena, "LOCK TABLE %s IN ACCESS SHARE MODE", locked),
            &is_done, error));
    }
    KP_TRY(is_done ? KP_OK : begin(source, error));
    KP_TRY(kp_postgres_query(source, "SELECT 1; SAVEPOINT fresh", NULL, NULL, error));
    state->has_snapshot = true;
    /* So that the server stops when we are killed. One that is too old for this does without. */
    return attempt(source, "SET LOCAL client_connection_check_interval = 1000; SAVEPOINT fresh",
                   &is_done, error);
}

/* A new savepoint keeps the locks that were taken before it. */
static kp_status try_to_lock(kp_source *source, const char *select, int rows, bool *is_locked,
                             kp_error *error) {
    return attempt(source,
                   kp_arena_printf(&source->arena, "%s LIMIT %d; SAVEPOINT fresh", select, rows),
                   is_locked, error);
}

kp_status kp_postgres_lock_sources(kp_source *source, const char *oid, const char *select,
                                   bool is_first, bool *is_stale, kp_error *error) {
    kp_postgres *state = source->state;
    state->select = select;
    /* What fails here may be a column that no check reads. If not, its check will say so. */
    bool is_locked = false;
    KP_TRY(try_to_lock(source, select, 0, &is_locked, error));
    reach found = {0};
    KP_TRY(kp_postgres_query(source, kp_arena_printf(&source->arena, REACH_SQL, oid), take_reach,
                             &found, error));
    /* A function locks a table only as it runs, and maybe not for the first row. */
    state->locks_late = found.calls_functions || !is_locked;
    if (found.calls_functions || found.is_foreign) {
        KP_TRY(try_to_lock(source, select, 1, &is_locked, error));
    }
    /* Another server's catalog can't be asked, but by now a reload that was under way there is
     * over. */
    *is_stale = found.is_foreign && is_first;
    return kp_postgres_query(source, STALE_SQL, note_row, is_stale, error);
}

kp_status kp_postgres_fail_stale(const kp_source *source, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_SYSTEM,
                   "%s, or a table that it reads, was truncated, replaced or altered during the "
                   "check, so rows could be missed; try again when it is loaded",
                   source->remote->label);
}

kp_status kp_postgres_read(kp_source *source, const char *sql, kp_cells_fn take, void *context,
                           kp_error *error) {
    KP_TRY(kp_postgres_query(source, sql, take, context, error));
    bool is_stale = false;
    if (((const kp_postgres *)source->state)->locks_late) {
        KP_TRY(kp_postgres_follow_up(source, STALE_SQL, note_row, &is_stale, error));
    }
    return is_stale ? kp_postgres_fail_stale(source, error) : KP_OK;
}

bool kp_postgres_may_have(kp_source *source, const char *condition) {
    const char *sql = condition != NULL
                          ? kp_arena_printf(&source->arena, "SELECT FROM %s AS t WHERE %s LIMIT 1",
                                            source->remote->from, condition)
                          : NULL;
    bool has = false;
    kp_error ignored;
    return kp_postgres_read(source, sql, note_row, &has, &ignored) != KP_OK || has;
}

/* The other's connection holds these locks already, so a reload that waits for it would make this
 * one wait for ever. */
kp_status kp_postgres_join(kp_source *source, kp_source *other, bool *is_joined, kp_error *error) {
    const kp_postgres *theirs = other->state;
    *is_joined = source == other;
    if (*is_joined || theirs->locks_late ||
        strcmp(source->container->url, other->container->url) != 0) {
        return KP_OK;
    }
    bool is_locked = false;
    bool is_stale = false;
    KP_TRY(attempt(source,
                   kp_arena_printf(&source->arena, "SET LOCAL lock_timeout = 1000; %s LIMIT 0",
                                   theirs->select),
                   &is_locked, error));
    KP_TRY(is_locked ? kp_postgres_follow_up(source, STALE_SQL, note_row, &is_stale, error)
                     : KP_OK);
    *is_joined = is_locked && !is_stale;
    return *is_joined
               ? kp_postgres_follow_up(source, "SET LOCAL lock_timeout TO DEFAULT; SAVEPOINT fresh",
                                       NULL, NULL, error)
               : KP_OK;
}
