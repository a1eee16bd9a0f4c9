#include "server/webhooks.h"

#include "server/shapes.h"
#include "server/values.h"

#include <curl/curl.h>

kp_status srv_webhook_host(srv_work *work, const char *url, const char **host) {
    CURLU *parts = curl_url();
    char *scheme = NULL;
    char *name = NULL;
    const bool is_web = parts != NULL && curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
                        curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
                        curl_url_get(parts, CURLUPART_HOST, &name, 0) == CURLUE_OK &&
                        (strcmp(scheme, "http") == 0 || strcmp(scheme, "https") == 0);
    *host = is_web ? json_string_value(srv_message(work, name)) : NULL;
    curl_free(scheme);
    curl_free(name);
    curl_url_cleanup(parts);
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
