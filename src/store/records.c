#include "store/records.h"

#include "store/sql.h"

kp_status kp_store_has_job_run_id(kp_store *store, const char *job_run_id, bool *has,
                                  kp_error *error) {
    int64_t found = 0;
    KP_TRY(kp_sql_number(store,
                         KP_SQL("SELECT 1 FROM runs WHERE job_run_id = ?", KP_TEXT(job_run_id)),
                         &found, error));
    *has = found != 0;
    return KP_OK;
}

kp_status kp_store_start_run(kp_store *store, kp_stored_run *run, kp_error *error) {
    KP_TRY(kp_sql_do(store,
                     KP_SQL("INSERT INTO runs (workflow, job_run_id, started) VALUES (?, ?, ?)",
                            KP_NUMBER(run->workflow->id), KP_TEXT(run->job_run_id),
                            KP_NUMBER(run->started)),
                     error));
    run->id = sqlite3_last_insert_rowid(store->database);
    return KP_OK;
}

kp_status kp_store_finish_run(kp_store *store, const kp_stored_run *run, const char *outcome,
                              const char *result, kp_error *error) {
    return kp_sql_do(store,
                     KP_SQL("UPDATE runs SET outcome = ?, result = ? WHERE id = ?",
                            KP_TEXT(outcome), KP_TEXT(result), KP_NUMBER(run->id)),
                     error);
}

kp_status kp_store_has_reported(kp_store *store, const kp_workflow *workflow,
                                const kp_record *record, int64_t updated, bool *has,
                                kp_error *error) {
    int64_t found = 0;
    KP_TRY(kp_sql_number(
        store,
        KP_SQL("SELECT iif(?1 IS NULL, last_updated >= ?2, content_hash IN (?1, ?8)) "
               "FROM records "
               "WHERE focus_node = ?3 AND workflow = ?4 AND stream = ?5 AND rule_set_id = ?6 "
               "AND rule_set_version = ?7 ORDER BY run DESC LIMIT 1",
               KP_TEXT(record->content_hash), KP_NUMBER(updated), KP_TEXT(record->focus_node),
               KP_NUMBER(workflow->id), KP_TEXT(workflow->stream), KP_TEXT(record->rule_set_id),
               KP_TEXT(record->rule_set_version), KP_TEXT(record->first_hash)),
        &found, error));
    *has = found != 0;
    return KP_OK;
}

kp_status kp_store_post(kp_store *store, const kp_stored_run *run, const kp_record *record,
                        kp_error *error) {
    const kp_workflow *workflow = run->workflow;
    return kp_sql_do(
        store,
        KP_SQL("INSERT INTO records (stream, workflow, mutable_id, rule_set_id, "
               "group_violation_type, focus_node, run, rule_set_version, rule_id, dimensions, "
               "content_hash, body, last_updated, created) "
               "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?13) "
               "ON CONFLICT (stream, mutable_id) WHERE mutable_id IS NOT NULL DO UPDATE SET "
               "(run, rule_set_version, rule_id, dimensions, content_hash, body, last_updated) = "
               "(?7, ?8, ?9, ?10, ?11, ?12, ?13)",
               KP_TEXT(workflow->stream), KP_NUMBER(workflow->id),
               KP_TEXT(workflow->is_mutable ? record->external_id : NULL),
               KP_TEXT(record->rule_set_id), KP_TEXT(record->group_violation_type),
               KP_TEXT(record->focus_node), KP_NUMBER(run->id), KP_TEXT(record->rule_set_version),
               KP_TEXT(record->rule_id), KP_TEXT(record->dimensions), KP_TEXT(record->content_hash),
               KP_TEXT(record->body), KP_NUMBER(run->started)),
        error);
}

kp_status kp_store_drop_stale(kp_store *store, const kp_stored_run *run, kp_error *error) {
    return kp_sql_do(store,
                     KP_SQL("DELETE FROM records INDEXED BY mutable_summaries WHERE workflow = ? "
                            "AND mutable_id IS NOT NULL AND focus_node IS NULL "
                            "AND stream = ? AND run <> ?",
                            KP_NUMBER(run->workflow->id), KP_TEXT(run->workflow->stream),
                            KP_NUMBER(run->id)),
                     error);
}

kp_status kp_store_clear_standing(kp_store *store, const kp_workflow *workflow, kp_error *error) {
    return kp_sql_do(
        store, KP_SQL("DELETE FROM standing_records WHERE workflow = ?", KP_NUMBER(workflow->id)),
        error);
}

kp_status kp_store_add_standing(kp_store *store, const kp_stored_run *run, const kp_record *record,
                                kp_error *error) {
    return kp_sql_do(
        store,
        KP_SQL("INSERT INTO standing_records (workflow, run, rule_id, group_violation_type, "
               "focus_node, dimensions, body, created, last_updated) "
               "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8)",
               KP_NUMBER(run->workflow->id), KP_NUMBER(run->id), KP_TEXT(record->rule_id),
               KP_TEXT(record->group_violation_type), KP_TEXT(record->focus_node),
               KP_TEXT(record->dimensions), KP_TEXT(record->body), KP_NUMBER(run->started)),
        error);
}

typedef struct listing {
    kp_record_fn take;
    void *context;
    kp_buffer json;
} listing;

static kp_status take_record(void *context, sqlite3_stmt *row, kp_error *error) {
    listing *list = context;
    const unsigned char *body = sqlite3_column_text(row, 0);
    KP_TRY_ALLOC(body, error);
    list->json.size = 0;
    kp_buffer_printf(&list->json, "%.*s, \"createdTime\": %lld, \"lastUpdatedTime\": %lld}",
                     sqlite3_column_bytes(row, 0) - 1, body, sqlite3_column_int64(row, 1),
                     sqlite3_column_int64(row, 2));
    KP_TRY_ALLOC(kp_buffer_string(&list->json), error);
    return list->take(list->context, list->json.data, error);
}

enum { MOST_PARAMETERS = sizeof(kp_record_filter) / sizeof(const char *) + 2 };

typedef struct selection {
    kp_buffer sql;
    kp_parameter parameters[MOST_PARAMETERS];
    size_t count;
} selection;

/* Only conditions that apply are written, so that SQLite can use their indexes. */
static void select_records(selection *chosen, const char *columns, const kp_record_filter *filter) {
    const struct {
        const char *value;
        const char *condition;
    } tests[] = {
        {filter->rule_id, "rule_id = ?"},
        {filter->job_run_id, "run IN (SELECT id FROM runs WHERE job_run_id = ?)"},
        {filter->validation_type,
         "iif(focus_node IS NULL, 'group_violation', 'single_violation') = ?"},
        {filter->group_violation_type, "group_violation_type = ?"},
        {filter->focus_node, "focus_node = ?"},
        {filter->dimension, "? IN (SELECT value FROM json_each(dimensions))"},
        {filter->workflow, "workflow = (SELECT id FROM workflows WHERE name = ?)"},
    };
    kp_buffer_printf(&chosen->sql, "SELECT %s FROM %s WHERE 1", columns,
                     filter->is_standing ? "standing_records" : "records");
    for (size_t index = 0; index < KP_COUNT(tests); index++) {
        if (tests[index].value != NULL) {
            kp_buffer_printf(&chosen->sql, " AND %s", tests[index].condition);
            chosen->parameters[chosen->count++] = (kp_parameter)KP_TEXT(tests[index].value);
        }
    }
}

static kp_statement statement_of(selection *chosen) {
    return (kp_statement){kp_buffer_string(&chosen->sql), chosen->parameters, chosen->count};
}

kp_status kp_store_count_records(kp_store *store, const kp_record_filter *filter, int64_t *count,
                                 kp_error *error) {
    selection chosen = {0};
    select_records(&chosen, "count(*)", filter);
    const kp_status status = kp_sql_number(store, statement_of(&chosen), count, error);
    kp_buffer_free(&chosen.sql);
    return status;
}

kp_status kp_store_list_records(kp_store *store, const kp_record_filter *filter,
                                kp_record_range range, kp_record_fn take, void *context,
                                kp_error *error) {
    selection chosen = {0};
    select_records(&chosen, "body, created, last_updated", filter);
    kp_buffer_printf(&chosen.sql, " ORDER BY id %s LIMIT ? OFFSET ?",
                     range.is_newest_first ? "DESC" : "ASC");
    chosen.parameters[chosen.count++] = (kp_parameter)KP_NUMBER(range.limit > 0 ? range.limit : -1);
    chosen.parameters[chosen.count++] = (kp_parameter)KP_NUMBER(range.offset);
    listing list = {take, context, {0}};
    const kp_status status = kp_sql_query(store, statement_of(&chosen), take_record, &list, error);
    kp_buffer_free(&chosen.sql);
    kp_buffer_free(&list.json);
    return status;
}
