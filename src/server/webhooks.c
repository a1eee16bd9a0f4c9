#include "server/webhooks.h"

#include "io/http/origin.h"
#include "server/shapes.h"
#include "server/values.h"

kp_status srv_webhook_host(srv_work *work, const char *url, const char **host) {
    KP_TRY(kp_curl_load(&work->error));
    kp_arena arena = {0};
    kp_origin origin;
    const bool is_web = kp_origin_of(url, &arena, &origin, &work->error) == KP_OK;
    *host = is_web ? json_string_value(srv_message(work, origin.host)) : NULL;
    kp_arena_free(&arena);
    return *host != NULL
               ? KP_OK
               : KP_FAIL(&work->error, KP_ERROR_USAGE,
                         "a webhook needs a whole URL that starts with https:// or http://");
}

/* A receiver gets no cells but those that a check puts in its message, so not `example`. */
kp_status srv_webhook_enqueue(srv_work *work, int64_t datastore, int64_t operation,
                              const json_t *anomaly_ids) {
    const char *ids = srv_dump(work, anomaly_ids, 0);
    KP_TRY_ALLOC(ids, &work->error);
    return srv_do(
        work,
        KP_SQL("INSERT INTO deliveries (datastore, next_attempt, body) SELECT id, ?1, "
               "json_object('event', 'anomalies.opened', 'operation_id', ?2, 'datastore', "
               "json_object('id', id, 'name', name), 'anomalies', json((SELECT "
               "json_group_array(json_remove(" ANOMALY_JSON
               ", '$.example')) FROM anomalies WHERE id IN "
               "(SELECT value FROM json_each(?3))))) "
               "FROM datastores WHERE id = ?4 AND webhook_url IS NOT NULL AND ?3 <> '[]'",
               KP_NUMBER(srv_now()), KP_NUMBER(operation), KP_TEXT(ids), KP_NUMBER(datastore)));
}
