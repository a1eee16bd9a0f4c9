#include "sql/postgres/connection.h"

#include "base/on_demand.h"

#include <poll.h>

enum { POLL_MS = 100, MOST_CELLS = 1664 /* PostgreSQL's own limit */ };

static void ignore_notice(void *context, const char *message) {
    (void)context, (void)message;
}

static kp_status fail_to_connect(const kp_source *source, kp_error *error) {
    const kp_postgres *state = source->state;
    const kp_text cause = kp_text_trim(kp_text_of(PQerrorMessage(state->connection)));
    return KP_FAIL(
        error, KP_ERROR_SYSTEM, "can't connect to %s: %.*s%s", source->container->paths[0],
        (int)cause.size, cause.data,
        PQconnectionNeedsPassword(state->connection) ? "; put it in PGPASSWORD or ~/.pgpass" : "");
}

kp_status kp_postgres_connect(kp_source *source, kp_error *error) {
    kp_postgres *state = source->state;
    KP_TRY(kp_library_load(&kp_library_postgres, "libpq", error));
    /* libpq's own complaint would quote the URL. */
    PQconninfoOption *options = PQconninfoParse(source->container->url, NULL);
    if (options == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the database's URL is malformed; write it as "
                       "postgresql://user@host:5432/database?sslmode=require, with any of @ / ? %% "
                       "in a name or a password percent-encoded");
    }
    PQconninfoFree(options);
    /* The URL overrides what comes before it. */
    const char *const names[] = {"connect_timeout", "fallback_application_name", "dbname",
                                 "client_encoding", NULL};
    const char *const values[] = {getenv("PGCONNECT_TIMEOUT") == NULL ? "20" : NULL, "keyproof",
                                  source->container->url, "UTF8", NULL};
    state->connection = PQconnectdbParams(names, values, 1);
    KP_TRY_ALLOC(state->connection, error);
    if (PQstatus(state->connection) != CONNECTION_OK) {
        return fail_to_connect(source, error);
    }
    PQsetNoticeProcessor(state->connection, ignore_notice, NULL);
    state->is_utf8 =
        kp_string_equal(PQparameterStatus(state->connection, "server_encoding"), "UTF8");
    const char *version = PQparameterStatus(state->connection, "server_version");
    state->version = version != NULL ? strtol(version, NULL, 10) : 0;
    return KP_OK;
}

static void hang_up(kp_postgres *state) {
    PQfinish(state->connection);
    state->connection = NULL;
}

static kp_status lose_connection(kp_source *source, const char *message, kp_error *error) {
    kp_postgres *state = source->state;
    kp_error_set(&state->failure, KP_ERROR_SYSTEM, "lost the connection to %s: %.*s; try again",
                 source->container->paths[0], (int)strcspn(message, "\n"), message);
    hang_up(state);
    *error = state->failure;
    return KP_ERROR_SYSTEM;
}

static kp_status explain(kp_source *source, const PGresult *result, kp_error *error) {
    const kp_postgres *state = source->state;
    const char *code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (code == NULL || message == NULL ||
        kp_string_equal(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED), "FATAL")) {
        return lose_connection(
            source, message != NULL ? message : PQerrorMessage(state->connection), error);
    }
    const char *remedy = strcmp(code, "42501") == 0 ? "; use a role that may read all of its rows"
                         : strcmp(code, "57014") == 0
                             ? "; allow it longer, as with PGOPTIONS='-c statement_timeout=0'"
                             : "";
    return KP_FAIL(error, strncmp(code, "22", 2) == 0 ? KP_ERROR_DATA : KP_ERROR_SYSTEM,
                   "PostgreSQL can't read %s: %s%s", source->remote->label, message, remedy);
}

static kp_status await_result(kp_source *source, kp_error *error) {
    PGconn *connection = ((kp_postgres *)source->state)->connection;
    while (PQisBusy(connection)) {
        KP_TRY(source->setup.poll(source->setup.poll_context, error));
        (void)poll(&(struct pollfd){.fd = PQsocket(connection), .events = POLLIN}, 1, POLL_MS);
        if (!PQconsumeInput(connection)) {
            return lose_connection(source, PQerrorMessage(connection), error);
        }
    }
    return KP_OK;
}

static kp_status hand_on(const PGresult *result, kp_cells_fn take, void *context, kp_error *error) {
    kp_text cells[MOST_CELLS];
    const int width = KP_MIN(PQnfields(result), MOST_CELLS);
    for (int row = 0; take != NULL && row < PQntuples(result); row++) {
        for (int index = 0; index < width; index++) {
            cells[index] = PQgetisnull(result, row, index)
                               ? (kp_text){0}
                               : (kp_text){PQgetvalue(result, row, index),
                                           (size_t)PQgetlength(result, row, index)};
        }
        KP_TRY(take(context, cells, error));
    }
    return KP_OK;
}

static void drain(PGconn *connection) {
    for (PGresult *result = NULL; (result = PQgetResult(connection)) != NULL;) {
        PQclear(result);
    }
}

static kp_status receive(kp_source *source, kp_cells_fn take, void *context, kp_error *error) {
    const kp_postgres *state = source->state;
    for (;;) {
        KP_TRY(await_result(source, error));
        PGresult *result = PQgetResult(state->connection);
        if (result == NULL) {
            return KP_OK;
        }
        const ExecStatusType kind = PQresultStatus(result);
        const bool is_refused =
            kind != PGRES_SINGLE_TUPLE && kind != PGRES_TUPLES_OK && kind != PGRES_COMMAND_OK;
        const kp_status status =
            is_refused ? explain(source, result, error) : hand_on(result, take, context, error);
        PQclear(result);
        /* The query is over, and a request to cancel it could hit the next. */
        if (is_refused && state->connection != NULL) {
            drain(state->connection);
        }
        KP_TRY(status);
    }
}

static void cancel_query(PGconn *connection) {
    PGcancel *request = PQgetCancel(connection);
    char ignored[256];
    (void)PQcancel(request, ignored, sizeof ignored);
    PQfreeCancel(request);
}

/* Leaves the server with nothing to do, and the snapshot fit for other checks. */
static void recover(kp_postgres *state, const kp_error *error) {
    if (PQtransactionStatus(state->connection) == PQTRANS_ACTIVE) {
        cancel_query(state->connection);
    }
    if (error->status == KP_ERROR_CANCELLED) {
        state->failure = *error;
        hang_up(state);
        return;
    }
    drain(state->connection);
}

kp_status kp_postgres_follow_up(kp_source *source, const char *sql, kp_cells_fn take, void *context,
                                kp_error *error) {
    kp_postgres *state = source->state;
    KP_TRY_ALLOC(sql, error);
    if (state->connection == NULL) {
        *error = state->failure;
        return error->status;
    }
    if (!PQsendQuery(state->connection, sql) || !PQsetSingleRowMode(state->connection)) {
        return lose_connection(source, PQerrorMessage(state->connection), error);
    }
    const kp_status status = receive(source, take, context, error);
    if (status != KP_OK && state->connection != NULL) {
        recover(state, error);
    }
    return status;
}

kp_status kp_postgres_query(kp_source *source, const char *sql, kp_cells_fn take, void *context,
                            kp_error *error) {
    const kp_postgres *state = source->state;
    if (state->connection != NULL && state->has_snapshot) {
        PQclear(PQexec(state->connection, "ROLLBACK TO SAVEPOINT fresh"));
    }
    return kp_postgres_follow_up(source, sql, take, context, error);
}

void kp_postgres_add_literal(const kp_source *source, kp_text text, kp_buffer *sql) {
    const kp_postgres *state = source->state;
    char *literal = PQescapeLiteral(state->connection, text.data, text.size);
    /* With the connection lost, the query will say so. */
    sql->failed |= literal == NULL && state->connection != NULL;
    kp_buffer_add(sql, literal != NULL ? literal : "");
    PQfreemem(literal);
}

void kp_postgres_close(kp_source *source) {
    hang_up(source->state);
}
