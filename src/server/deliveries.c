#include "server/deliveries.h"

#include "io/http/client.h"

#include <inttypes.h>

enum { PATIENCE_SECONDS = 10, MOST_IN_FLIGHT = 32, POLL_MS = 100 };

/* After each attempt that fails, but the last. */
static const int64_t pause_seconds[] = {1, 5, 30, 300, 1800};

/* An attempt that is under way. */
typedef struct flight {
    json_t *delivery; /* NULL when the place is free */
    kp_http_call *call;
} flight;

typedef struct sender {
    srv_work *work;
    kp_http *http; /* NULL until a delivery is due */
    size_t count;
    flight flights[MOST_IN_FLIGHT];
} sender;

static kp_status begin_flight(sender *all, flight *own, json_t *delivery) {
    kp_error *error = &all->work->error;
    KP_TRY(all->http == NULL ? kp_http_open((kp_poll){0}, &all->http, error) : KP_OK);
    char id_header[64];
    (void)snprintf(id_header, sizeof id_header, "Keyproof-Delivery: %" PRId64,
                   srv_integer(delivery, "id"));
    const kp_http_request request = {
        .url = srv_text(delivery, "url"),
        .headers = (const char *[]){"Content-Type: application/json", id_header, NULL},
        .body = kp_text_of(srv_text(delivery, "body")),
        .trusts_system_too = true,
        .ignores_redirects = true,
        .most_attempts = 1,
        .most_seconds = PATIENCE_SECONDS};
    KP_TRY(kp_http_start(all->http, &request, &own->call, error));
    own->delivery = json_incref(delivery);
    all->count++;
    return KP_OK;
}

static void end_flight(sender *all, flight *own) {
    kp_http_release(own->call);
    json_decref(own->delivery);
    *own = (flight){0};
    all->count--;
}

/* Each datastore has one attempt at a time, which keeps its deliveries in order. */
static kp_status find_due(const sender *all, json_t **delivery) {
    srv_work *work = all->work;
    json_t *busy = srv_hold(work, json_array());
    for (const flight *own = all->flights; own < all->flights + MOST_IN_FLIGHT; own++) {
        KP_TRY_ALLOC(own->delivery == NULL ||
                         json_array_append(busy, json_object_get(own->delivery, "datastore")) == 0,
                     &work->error);
    }
    const char *busy_ids = srv_dump(work, busy, 0);
    KP_TRY_ALLOC(busy_ids, &work->error);
    return srv_get_json(
        work,
        KP_SQL("SELECT json_object('id', deliveries.id, 'datastore', datastore, 'body', body, "
               "'attempts', attempts, 'url', webhook_url, 'host', webhook_host) FROM deliveries "
               "JOIN datastores ON datastores.id = datastore WHERE deliveries.id = (SELECT id FROM "
               "deliveries WHERE next_attempt <= ? AND datastore NOT IN (SELECT value FROM "
               "json_each(?)) ORDER BY next_attempt, id LIMIT 1)",
               KP_NUMBER(srv_now()), KP_TEXT(busy_ids)),
        delivery);
}

static kp_status start_due(sender *all) {
    for (flight *own = all->flights; own < all->flights + MOST_IN_FLIGHT; own++) {
        if (own->delivery != NULL) {
            continue;
        }
        json_t *delivery = NULL;
        KP_TRY(find_due(all, &delivery));
        if (delivery == NULL) {
            break;
        }
        KP_TRY(begin_flight(all, own, delivery));
    }
    return KP_OK;
}

static kp_status judge(kp_http_call *call, kp_error *error) {
    const kp_http_response *response = NULL;
    KP_TRY(kp_http_wait(call, &response, error));
    return response->status / 100 == 2
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_SYSTEM, "it answered %d", response->status);
}

static kp_status drop(srv_work *work, const json_t *delivery) {
    return srv_do(work, KP_SQL("DELETE FROM deliveries WHERE id = ?",
                               KP_NUMBER(srv_integer(delivery, "id"))));
}

/* The error stays while another delivery that has failed still waits. */
static kp_status note_success(srv_work *work, const json_t *delivery) {
    KP_TRY(drop(work, delivery));
    return srv_do(work, KP_SQL("UPDATE datastores SET last_delivery = ?1, delivery_error = iif("
                               "EXISTS (SELECT 1 FROM deliveries WHERE datastore = ?2 AND attempts "
                               "> 0), delivery_error, NULL) WHERE id = ?2 AND webhook_url = ?3",
                               KP_NUMBER(srv_now()), KP_NUMBER(srv_integer(delivery, "datastore")),
                               KP_TEXT(srv_text(delivery, "url"))));
}

/* An attempt at a URL that has since been replaced doesn't count. */
static kp_status note_failure(srv_work *work, const json_t *delivery, kp_error *failure) {
    const size_t earlier = (size_t)srv_integer(delivery, "attempts");
    kp_error_prefix(failure, "attempt %zu of %zu to deliver to %s failed: ", earlier + 1,
                    KP_COUNT(pause_seconds) + 1, srv_text(delivery, "host"));
    srv_log(work->server, KP_LOG_WARNING, "%s", failure->message);
    int64_t datastore = 0;
    KP_TRY(srv_get_number(
        work,
        KP_SQL("UPDATE datastores SET delivery_error = ? WHERE id = ? AND webhook_url = ? "
               "RETURNING id",
               KP_TEXT(failure->message), KP_NUMBER(srv_integer(delivery, "datastore")),
               KP_TEXT(srv_text(delivery, "url"))),
        &datastore));
    if (datastore == 0) {
        return KP_OK;
    }
    if (earlier >= KP_COUNT(pause_seconds)) {
        return drop(work, delivery);
    }
    return srv_do(
        work, KP_SQL("UPDATE deliveries SET attempts = attempts + 1, next_attempt = ? WHERE id = ?",
                     KP_NUMBER(srv_now() + 1000 * pause_seconds[earlier]),
                     KP_NUMBER(srv_integer(delivery, "id"))));
}

/* Notes an attempt that has ended, or waits a moment. */
static kp_status advance(sender *all) {
    srv_work *work = all->work;
    flight *own = all->flights;
    while (own->delivery == NULL || !kp_http_has_ended(own->call)) {
        if (++own == all->flights + MOST_IN_FLIGHT) {
            kp_http_pause(all->http, POLL_MS);
            return KP_OK;
        }
    }
    kp_error failure;
    const bool has_arrived = judge(own->call, &failure) == KP_OK;
    const kp_status status =
        SRV_ATOMICALLY(work, has_arrived ? note_success(work, own->delivery)
                                         : note_failure(work, own->delivery, &failure));
    end_flight(all, own);
    return status;
}

static kp_status send_all(sender *all) {
    KP_TRY(start_due(all));
    while (all->count > 0 && !all->work->server->is_stopping) {
        KP_TRY(advance(all));
        srv_work_clear(all->work);
        KP_TRY(start_due(all));
    }
    return KP_OK;
}

kp_status srv_webhooks_deliver(srv_work *work, bool *had_work) {
    *had_work = false; /* none is left */
    sender all = {.work = work};
    const kp_status status = send_all(&all);
    for (flight *own = all.flights; own < all.flights + MOST_IN_FLIGHT; own++) {
        if (own->delivery != NULL) {
            end_flight(&all, own);
        }
    }
    kp_http_close(all.http);
    return status;
}
