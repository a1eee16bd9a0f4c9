#include "sql/postgres/postgres.h"

#include "sql/postgres/columns.h"
#include "sql/postgres/condition.h"
#include "sql/postgres/keys.h"
#include "sql/postgres/namesakes.h"
#include "sql/postgres/snapshot.h"
#include "sql/postgres/stream.h"
#include "sql/postgres/values.h"

/* A partition is checked with its table. */
#define TABLES_SQL                                                                             \
    "SELECT CASE WHEN nspname = 'public' AND pg_table_is_visible(c.oid) AND relname NOT LIKE " \
    "'%.%' THEN relname::text ELSE " KP_POSTGRES_FULL_NAME " END "                             \
    "FROM " KP_POSTGRES_RELATIONS                                                              \
    " AND nspname !~ '^(pg_|information_schema$)' AND NOT relispartition "                     \
    "AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT') "  \
    "ORDER BY 1"

#define INDEX_COLUMNS                                                                    \
    "pg_index CROSS JOIN unnest(indkey) WITH ORDINALITY AS k (number, place) LEFT JOIN " \
    "pg_attribute ON attrelid = indrelid AND attnum = number WHERE place <= indnkeyatts"

/* Whether the table, and all that inherit from it, keep their rows in this database. */
#define IS_STORED                                                                              \
    "NOT EXISTS (WITH RECURSIVE family (member) AS (SELECT c.oid UNION SELECT inhrelid FROM "  \
    "pg_inherits JOIN family ON inhparent = member) SELECT FROM family JOIN pg_class AS m ON " \
    "m.oid = member WHERE m.relkind IN ('v', 'f'))"

#define READABLE_COLUMNS                                                                    \
    "(SELECT coalesce(string_agg(quote_ident(attname), ', '), '') FROM pg_attribute WHERE " \
    "attrelid "                                                                             \
    "= c.oid AND attnum > 0 AND NOT attisdropped AND has_column_privilege(c.oid, attnum, "  \
    "'SELECT'))"

enum { OID, FROM, IS_STORED_CELL, CAN_LOCK, MAY_READ_ALL, HAS_HEIRS, ROWS, COLUMNS, FACT_COUNT };

enum { MOST_SNAPSHOTS = 10 };

typedef struct relation {
    kp_source *source;
    size_t matches;
    const char *facts[FACT_COUNT];
} relation;

static bool is_true(const char *fact) {
    return fact[0] == 't';
}

static kp_status take_relation(void *context, const kp_text *cells, kp_error *error) {
    relation *found = context;
    found->matches++;
    for (size_t index = 0; index < FACT_COUNT; index++) {
        found->facts[index] = kp_arena_text(&found->source->arena, cells[index]);
        KP_TRY_ALLOC(found->facts[index], error);
    }
    return KP_OK;
}

/* `test` ends where the name goes, and gets a closing bracket. */
static kp_status seek_relation(relation *found, const char *test, kp_error *error) {
    kp_source *source = found->source;
    kp_buffer sql = {0};
    kp_buffer_printf(&sql,
                     "SELECT c.oid, " KP_POSTGRES_FULL_NAME ", " IS_STORED
                     ", relkind IN ('r', 'p', 'v'), has_table_privilege(c.oid, 'SELECT'), "
                     "relhassubclass, greatest(reltuples, 0)::int8, " READABLE_COLUMNS
                     " FROM " KP_POSTGRES_RELATIONS " AND %s",
                     test);
    kp_postgres_add_literal(source, kp_text_of(source->container->table), &sql);
    kp_buffer_add(&sql, ")");
    const kp_status status =
        kp_postgres_query(source, kp_buffer_string(&sql), take_relation, found, error);
    kp_buffer_free(&sql);
    return status;
}

/* As it is spelled, else as SQL would read the name: in quotes, or in any case. */
static kp_status find_relation(relation *found, kp_error *error) {
    kp_source *source = found->source;
    KP_TRY(seek_relation(found,
                         "ARRAY[CASE WHEN pg_table_is_visible(c.oid) THEN relname::text END, "
                         "nspname || '.' || relname] && array_append(NULL::text[], ",
                         error));
    if (found->matches == 0) {
        /* Text that SQL can't read as a name raises an error, and names no table. */
        const kp_status status = seek_relation(found, "c.oid = to_regclass(", error);
        KP_TRY(((kp_postgres *)source->state)->connection == NULL ? status : KP_OK);
    }
    if (found->matches > 1) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "several tables go by '%s'; quote its parts, as in \"a.b\".\"c\"",
                       source->container->table);
    }
    return found->matches > 0 ? KP_OK : kp_remote_refuse_table(source, error);
}

static kp_status find_locators(const relation *found, kp_error *error) {
    kp_source *source = found->source;
    kp_remote *remote = source->remote;
    KP_TRY(kp_remote_find_primary_key(
        source,
        kp_arena_printf(&source->arena,
                        "SELECT attname FROM " INDEX_COLUMNS
                        " AND indrelid = %s AND indisprimary ORDER BY place",
                        found->facts[OID]),
        error));
    if (remote->locators.count == 0 && is_true(found->facts[IS_STORED_CELL]) &&
        is_true(found->facts[MAY_READ_ALL])) {
        remote->order = "t.tableoid, t.ctid";
        KP_TRY_ALLOC((!is_true(found->facts[HAS_HEIRS]) ||
                      kp_postgres_add_locator(source, "tableoid", "t.tableoid::regclass")) &&
                         kp_postgres_add_locator(source, "ctid", "t.ctid"),
                     error);
    }
    return KP_OK;
}

static kp_status find_in_snapshot(relation *found, kp_error *error) {
    kp_source *source = found->source;
    const char *const *facts = found->facts;
    KP_TRY(find_relation(found, error));
    bool is_stale = true;
    for (int taken = 0; is_stale && taken < MOST_SNAPSHOTS; taken++) {
        const bool locks = is_true(facts[CAN_LOCK]) && is_true(facts[MAY_READ_ALL]);
        KP_TRY(kp_postgres_take_snapshot(source, locks ? facts[FROM] : NULL, error));
        /* While we waited for the lock, another table may have taken the name. */
        found->matches = 0;
        KP_TRY(find_relation(found, error));
        const char *select =
            kp_arena_printf(&source->arena, "SELECT %s FROM %s", facts[COLUMNS], facts[FROM]);
        KP_TRY_ALLOC(select, error);
        KP_TRY(kp_postgres_lock_sources(source, facts[OID], select, taken == 0, &is_stale, error));
    }
    return is_stale ? kp_postgres_fail_stale(source, error) : KP_OK;
}

static kp_status open_table(kp_source *source, kp_error *error) {
    kp_remote *remote = source->remote;
    relation found = {.source = source};
    KP_TRY(find_in_snapshot(&found, error));
    const char *const *facts = found.facts;
    remote->from = facts[FROM];
    remote->expected_rows = strtoull(facts[ROWS], NULL, 10);
    ((kp_postgres *)source->state)->is_stored = is_true(facts[IS_STORED_CELL]);
    if (is_true(facts[IS_STORED_CELL])) {
        remote->indexes_sql =
            kp_arena_printf(&source->arena,
                            "SELECT indexrelid, attname FROM " INDEX_COLUMNS " AND indrelid = %s "
                            "AND indisvalid AND indpred IS NULL ORDER BY indexrelid, place",
                            facts[OID]);
        KP_TRY_ALLOC(remote->indexes_sql, error);
    }
    if (source->container->description != NULL) {
        KP_TRY(kp_postgres_doubt_namesakes(source, facts[OID], error));
    }
    KP_TRY(kp_postgres_add_columns(source, facts[OID], error));
    return find_locators(&found, error);
}

/* IS NOT DISTINCT FROM would compare every row with every group. */
static void add_same(const char *one, const char *other, kp_buffer *sql) {
    kp_buffer_printf(sql, "ARRAY[%s] = ARRAY[%s]", one, other);
}

static kp_status open_source(kp_source *source, kp_error *error) {
    source->state = KP_NEW(&source->arena, kp_postgres, 1);
    KP_TRY_ALLOC(source->state, error);
    source->remote->tables_sql = TABLES_SQL;
    KP_TRY(kp_postgres_connect(source, error));
    return source->container->table != NULL ? open_table(source, error) : KP_OK;
}

static bool serves(const kp_container *container, const kp_source_setup *setup) {
    (void)setup;
    return container->format == &kp_postgres_format;
}

const kp_dialect_methods kp_postgres_dialect = {
    .name = "PostgreSQL",
    .serves = serves,
    .open = open_source,
    .query = kp_postgres_read,
    .close = kp_postgres_close,
    .stream = kp_postgres_stream,
    .add_key = kp_postgres_add_key,
    .add_bound = kp_postgres_add_bound,
    .compute = kp_postgres_compute,
    .add_condition = kp_postgres_add_condition,
    .add_same = add_same,
    .join = kp_postgres_join,
    .add_lookup = kp_postgres_add_lookup,
    .list_value = kp_postgres_list_value,
    .add_lists = kp_postgres_add_lists,
    .find_arrays = kp_postgres_find_arrays,
};

const kp_input_format kp_postgres_format = {.title = "PostgreSQL", .traits = KP_IS_DATABASE};
