#include "server/history.h"

#include "server/shapes.h"

enum { HOUR_MS = 3600 * 1000, PRUNED_AT_ONCE = 2000 };

static bool copy_keys(json_t *entry, const json_t *from, const char *const *keys) {
    bool is_copied = true;
    for (; is_copied && *keys != NULL; keys++) {
        json_t *value = json_object_get(from, *keys);
        is_copied = json_object_set(entry, *keys, value != NULL ? value : json_null()) == 0;
    }
    return is_copied;
}

kp_status srv_history_add(srv_work *work, int64_t check, int64_t operation,
                          const json_t *definition, const json_t *result) {
    static const char *const found[] = {
        "result",         "message",      "records", "anomalous_records", "duplicate_groups",
        "distinct_count", "missing_keys", "exact",   "warnings",          NULL};
    static const char *const of_history[] = {"clashing_records", NULL};
    static const char *const limit[] = {"comparison", "value", NULL};
    json_t *entry = srv_hold(work, json_pack("{sI}", "operation_id", (json_int_t)operation));
    KP_TRY_ALLOC(copy_keys(entry, result, found) &&
                     copy_keys(entry, json_object_get(result, "against"), of_history) &&
                     copy_keys(entry, json_object_get(definition, "properties"), limit),
                 &work->error);
    const char *json = srv_dump(work, entry, 0);
    KP_TRY_ALLOC(json, &work->error);
    KP_TRY(srv_get_text(work,
                        KP_SQL("INSERT INTO results (check_id, created, body) VALUES (?1, ?2, "
                               "json_set(?3, '$.time', " TIME("?2") ")) RETURNING body",
                               KP_NUMBER(check), KP_NUMBER(srv_now()), KP_TEXT(json)),
                        &json));
    return srv_do(work, KP_SQL("UPDATE checks SET last_result = ?1, problem = iif(json_extract(?1, "
                               "'$.result') = 'error', problem, NULL) WHERE id = ?2",
                               KP_TEXT(json), KP_NUMBER(check)));
}

#define IS_PAST "BETWEEN iif(?2, 0, (SELECT until FROM kept_history)) + 1 AND ?1 - 1"

kp_status srv_history_prune(srv_work *work, bool *had_work) {
    static const char *const deletions[] = {
        "DELETE FROM operations WHERE id IN (SELECT id FROM operations WHERE ended " IS_PAST
        " LIMIT ?3) RETURNING 1",
        "DELETE FROM results WHERE id IN (SELECT id FROM results AS old WHERE created " IS_PAST
        " AND id < (SELECT max(id) FROM results WHERE check_id = old.check_id) LIMIT ?3) "
        "RETURNING 1"};
    srv_server *server = work->server;
    const int64_t now = srv_now();
    const int64_t age = (int64_t)server->options.history_days * 24 * HOUR_MS;
    *had_work = false;
    if (age == 0 || now < server->next_pruning) {
        return KP_OK;
    }
    for (size_t index = 0; index < KP_COUNT(deletions); index++) {
        int64_t found = 0;
        KP_TRY(srv_get_number(work,
                              KP_SQL(deletions[index], KP_NUMBER(now - age),
                                     KP_NUMBER(server->options.is_history_set),
                                     KP_NUMBER(PRUNED_AT_ONCE)),
                              &found));
        *had_work |= found != 0;
    }
    server->next_pruning = *had_work ? now : now + HOUR_MS;
    return KP_OK;
}
