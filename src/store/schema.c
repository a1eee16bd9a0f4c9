#include "store/schema.h"

#include "store/sql.h"

#include <inttypes.h>

enum {
    APPLICATION_ID = 0x6b707266, /* "kprf" */
    MOST_TRIES = 200,
    PAUSE_MS = 10,
};

static kp_status read_version(kp_store *store, kp_schema schema, int64_t *version,
                              kp_error *error) {
    const kp_statement ask =
        KP_SQL("SELECT CASE WHEN application_id = ? THEN user_version WHEN application_id = 0 AND "
               "NOT EXISTS (SELECT * FROM sqlite_master) THEN 0 ELSE -1 END "
               "FROM pragma_application_id, pragma_user_version",
               KP_NUMBER(APPLICATION_ID));
    KP_TRY(kp_sql_number(store, ask, version, error));
    if (*version < 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s is another program's database; name a state file with --state",
                       store->path);
    }
    if (*version > (int64_t)schema.version) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s is from a newer keyproof: its schema has version %" PRId64
                       ", and this one knows up to %zu; upgrade keyproof",
                       store->path, *version, schema.version);
    }
    return KP_OK;
}

/* SQLite doesn't wait when two processes make this switch at once. */
static kp_status switch_to_wal(kp_store *store, kp_error *error) {
    for (int tries = 1;; tries++) {
        const kp_status status = kp_sql_script(store, "PRAGMA journal_mode = WAL", error);
        if (sqlite3_errcode(store->database) != SQLITE_BUSY || tries == MOST_TRIES) {
            return status;
        }
        (void)sqlite3_sleep(PAUSE_MS);
    }
}

static kp_status take_steps(kp_store *store, kp_schema schema, kp_error *error) {
    int64_t version = 0;
    KP_TRY(read_version(store, schema, &version, error));
    for (size_t step = (size_t)version; step < schema.version; step++) {
        KP_TRY(kp_sql_script(store, schema.steps[step], error));
    }
    char marks[80];
    (void)snprintf(marks, sizeof marks, "PRAGMA application_id = %d; PRAGMA user_version = %zu",
                   APPLICATION_ID, schema.version);
    return kp_sql_script(store, marks, error);
}

kp_status kp_schema_apply(kp_store *store, kp_schema schema, kp_error *error) {
    int64_t version = 0;
    KP_TRY(read_version(store, schema, &version, error));
    /* A restored dump may lack it. */
    KP_TRY(switch_to_wal(store, error));
    if (version == (int64_t)schema.version) {
        return KP_OK;
    }
    KP_TRY(kp_store_begin(store, error));
    return kp_store_end(store, take_steps(store, schema, error), error);
}
