#include "model/location.h"
#include "server/health.h"
#include "server/items.h"
#include "server/sync.h"
#include "server/webhooks.h"

#define SQLITE_SCHEME "sqlite:///"

typedef struct change {
    const char *place; /* NULL when it stays */
    srv_inventory inventory;
    const char *webhook_host;
} change;

kp_status srv_list_datastores(srv_request *request) {
    static const srv_filter filters[] = {
        {"name", "name = ?"}, {"search", "instr(lower(name), lower(?))"}, {0}};
    return srv_answer_list(request, &(srv_listing){.kind = &srv_datastores, .filters = filters});
}

static json_t *place_at(const char *path, const char *root) {
    const bool is_absolute = path[0] == '/' || kp_is_url(path);
    const bool is_root = strcmp(path, ".") == 0;
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/') {
        size--;
    }
    return json_pack("{ss++%}", "path", is_absolute ? "" : root, is_absolute || is_root ? "" : "/",
                     path, is_root ? 0 : size);
}

static json_t *database_at(const char *url, const char *root) {
    const bool has_scheme = strncmp(url, SQLITE_SCHEME, strlen(SQLITE_SCHEME)) == 0;
    if (!has_scheme && (kp_is_url(url) || strchr(url, '=') != NULL)) {
        return json_pack("{ss}", "url", url);
    }
    json_t *place = place_at(has_scheme ? url + strlen(SQLITE_SCHEME) : url, root);
    if (json_object_set_new(place, "format", json_string("sqlite")) != 0) {
        json_decref(place);
        return NULL;
    }
    return place;
}

/* A client that edits the URL has never seen its password or its query. */
static kp_status restore_url(srv_request *request, const char **url) {
    srv_work *work = &request->work;
    const char *old = NULL;
    KP_TRY(srv_get_text(work,
                        KP_SQL("SELECT json_extract(place, '$.url') FROM datastores WHERE id = ?",
                               KP_NUMBER(request->id)),
                        &old));
    if (*url != NULL && old != NULL && kp_is_url(*url) && kp_is_url(old)) {
        *url = kp_url_restored(*url, old, &work->arena);
        KP_TRY_ALLOC(*url, &work->error);
    }
    return KP_OK;
}

static kp_status inventory_place(srv_request *request, change *wanted) {
    srv_work *work = &request->work;
    const kp_run_options options = srv_run_options(work->server);
    const char *path = srv_text(request->body, "path");
    const char *url = srv_text(request->body, "url");
    if ((path == NULL) == (url == NULL)) {
        return srv_refuse_key(request, "path",
                              "give a folder's path or a database's url, one of the two");
    }
    if (path != NULL && kp_is_url(path) && !kp_url_is_in_s3(path) && !kp_url_is_on_web(path)) {
        return srv_refuse_key(request, "path", "this is no folder; give a database as url");
    }
    if (path != NULL && !kp_string_equal(kp_url_shown(path, &work->arena), path)) {
        return srv_refuse_key(request, "path",
                              "every token may see a path, so it may have no password or query");
    }
    if (url != NULL && kp_url_is_in_s3(url)) {
        return srv_refuse_key(request, "url", "this is no database; give it as path");
    }
    KP_TRY(restore_url(request, &url));
    json_t *place = srv_hold(work, url != NULL ? database_at(url, options.roots[0])
                                               : place_at(path, options.roots[0]));
    const char *given = srv_dump(work, place, 0);
    KP_TRY_ALLOC(given, &work->error);
    KP_TRY(srv_blame(request, url != NULL ? "url" : "path",
                     srv_inventory_take(work, request->id, given, &options, &wanted->inventory)));
    if (url != NULL) {
        const char *shown = kp_url_shown(url, &work->arena);
        KP_TRY_ALLOC(json_object_set_new(place, "shown_url", json_string(shown)) == 0,
                     &work->error);
    }
    wanted->place = srv_dump(work, place, 0);
    KP_TRY_ALLOC(wanted->place, &work->error);
    return KP_OK;
}

static bool names_place(const srv_request *request) {
    return srv_member(request->body, "path") != NULL || srv_member(request->body, "url") != NULL;
}

static kp_status refuse_taken_name(srv_request *request) {
    int64_t other = 0;
    KP_TRY(srv_get_number(&request->work,
                          KP_SQL("SELECT id FROM datastores WHERE name = ? AND id <> ?",
                                 KP_TEXT(srv_text(request->body, "name")), KP_NUMBER(request->id)),
                          &other));
    return other == 0 ? KP_OK
                      : srv_refuse_conflict(request, "name_taken", other,
                                            "a datastore has that name already");
}

static kp_status store_webhook(srv_request *request, int64_t id, const char *host) {
    srv_work *work = &request->work;
    KP_TRY(srv_do(work, KP_SQL("UPDATE datastores SET (webhook_url, webhook_host, last_delivery, "
                               "delivery_error) = (?, ?, NULL, NULL) WHERE id = ?",
                               KP_TEXT(srv_text(request->body, "webhook_url")), KP_TEXT(host),
                               KP_NUMBER(id))));
    return host != NULL
               ? KP_OK
               : srv_do(work, KP_SQL("DELETE FROM deliveries WHERE datastore = ?", KP_NUMBER(id)));
}

static kp_status store(srv_request *request, const change *wanted) {
    srv_work *work = &request->work;
    const char *name = srv_text(request->body, "name");
    int64_t id = request->id;
    KP_TRY(refuse_taken_name(request));
    if (id == 0) {
        KP_TRY(srv_get_number(work,
                              KP_SQL("INSERT INTO datastores (name, place, created, synced) "
                                     "VALUES (?1, ?2, ?3, ?3) RETURNING id",
                                     KP_TEXT(name), KP_TEXT(wanted->place), KP_NUMBER(srv_now())),
                              &id));
    } else {
        KP_TRY(srv_need_version(request, &srv_datastores, id, request->body));
        KP_TRY(srv_do(work, KP_SQL("UPDATE datastores SET name = coalesce(?, name), "
                                   "place = coalesce(?, place) WHERE id = ?",
                                   KP_TEXT(name), KP_TEXT(wanted->place), KP_NUMBER(id))));
    }
    if (json_object_get(request->body, "webhook_url") != NULL) {
        KP_TRY(store_webhook(request, id, wanted->webhook_host));
    }
    if (wanted->place != NULL) {
        KP_TRY(srv_inventory_store(work, id, &wanted->inventory));
    }
    return srv_answer_item(request, &srv_datastores, id);
}

/* Makes a new one when the request has no id. */
kp_status srv_save_datastore(srv_request *request) {
    srv_work *work = &request->work;
    const char *url = srv_text(request->body, "webhook_url");
    change wanted = {0};
    if (url != NULL) {
        KP_TRY(
            srv_blame(request, "webhook_url", srv_webhook_host(work, url, &wanted.webhook_host)));
    }
    if (request->id == 0 || names_place(request)) {
        KP_TRY(inventory_place(request, &wanted));
    }
    KP_TRY(SRV_ATOMICALLY(work, store(request, &wanted)));
    const kp_run_options options = srv_run_options(work->server);
    return wanted.place != NULL ? srv_health_try_targets(work, request->id, 0, &options) : KP_OK;
}

kp_status srv_update_datastore(srv_request *request) {
    KP_TRY(srv_need_version(request, &srv_datastores, request->id, request->body));
    return names_place(request) ? srv_as_reader(request, srv_save_datastore)
                                : srv_save_datastore(request);
}

kp_status srv_delete_datastore(srv_request *request) {
    KP_TRY(srv_delete_item(request, &srv_datastores, request->parameters));
    return srv_health_after_deletion(&request->work);
}
