#include "server/advice.h"
#include "server/health.h"
#include "server/items.h"
#include "server/targets.h"

#include <float.h>
#include <keyproof/discover.h>

kp_status srv_list_containers(srv_request *request) {
    static const srv_filter filters[] = {{"datastore", "datastore IN (?)"},
                                         {"name", "name = ?"},
                                         {"search", "instr(lower(name), lower(?))"},
                                         {0}};
    return srv_answer_list(
        request, &(srv_listing){.kind = &srv_containers, .filters = filters, .order = "name, id"});
}

kp_status srv_name_containers(srv_request *request) {
    srv_work *work = &request->work;
    const json_t *wanted = srv_member(request->parameters, "datastore");
    const char *ids = wanted != NULL ? srv_dump(work, wanted, 0) : "[]";
    const char *json = NULL;
    KP_TRY(srv_get_text(work,
                        KP_SQL("SELECT json_group_array(json_object('id', id, 'name', name)) FROM "
                               "(SELECT * FROM containers WHERE ?1 = '[]' OR datastore IN "
                               "(SELECT value FROM json_each(?1)) ORDER BY name, id)",
                               KP_TEXT(ids)),
                        &json));
    return srv_answer_text(request, MHD_HTTP_OK, json);
}

static kp_status store(srv_request *request, const char *read_options, const json_t *health) {
    srv_work *work = &request->work;
    KP_TRY(srv_need_version(request, &srv_containers, request->id, request->body));
    /* The same bytes, read in another way, may earn another verdict. */
    KP_TRY(srv_do(work,
                  KP_SQL("UPDATE checks SET last_result = NULL WHERE " CHECK_READS_CONTAINER " AND "
                         "(SELECT json_remove(read_options, '$.index') FROM containers "
                         "WHERE id = ?1) <> json_remove(?2, '$.index')",
                         KP_NUMBER(request->id), KP_TEXT(read_options))));
    KP_TRY(srv_do(work, KP_SQL("UPDATE containers SET read_options = ? WHERE id = ?",
                               KP_TEXT(read_options), KP_NUMBER(request->id))));
    KP_TRY(srv_health_store(work, request->id, health));
    return srv_answer_item(request, &srv_containers, request->id);
}

kp_status srv_update_container(srv_request *request) {
    srv_work *work = &request->work;
    const kp_run_options options = srv_run_options(work->server);
    const char *read_options =
        srv_dump(work, json_object_get(request->body, "read_options"), JSON_SORT_KEYS);
    json_t *health = NULL;
    const char *data = NULL;
    KP_TRY_ALLOC(read_options, &work->error);
    KP_TRY(srv_get_text(work,
                        KP_SQL("SELECT json_patch(location, ?) FROM containers WHERE id = ?",
                               KP_TEXT(read_options), KP_NUMBER(request->id)),
                        &data));
    if (data == NULL) {
        return srv_refuse_missing(request, &srv_containers, request->id);
    }
    KP_TRY(srv_health_examine(work, request->id, data, &options, &health));
    if (!srv_flag(health, "is_opened", false)) {
        return srv_refuse_key(request, "read_options", "%s", srv_text(health, "error"));
    }
    KP_TRY(SRV_ATOMICALLY(work, store(request, read_options, health)));
    return srv_health_try_targets(work, 0, request->id, &options);
}

kp_status srv_delete_container(srv_request *request) {
    int64_t is_there = 0;
    KP_TRY(srv_get_number(
        &request->work,
        KP_SQL("SELECT status <> 'Missing' FROM containers WHERE id = ?", KP_NUMBER(request->id)),
        &is_there));
    if (is_there) {
        return srv_refuse(request, MHD_HTTP_CONFLICT,
                          "only a container that a sync has found missing can be deleted");
    }
    KP_TRY(srv_delete_item(request, &srv_containers, request->parameters));
    return srv_health_after_deletion(&request->work);
}

static kp_status answer_with(srv_request *request, const kp_discovery *found) {
    srv_work *work = &request->work;
    srv_builder answer = {.work = work};
    bool is_made = kp_discovery_walk(found, srv_build, &answer, &work->error) == KP_OK;
    json_t *warnings = json_object_get(answer.root, "warnings");
    (void)json_array_clear(warnings);
    for (size_t index = 0; is_made && kp_discovery_warning(found, index) != NULL; index++) {
        is_made = srv_add_advice(work, warnings, kp_discovery_warning(found, index));
    }
    KP_TRY_ALLOC(is_made, &work->error);
    return srv_answer_json(request, MHD_HTTP_OK, answer.root);
}

kp_status srv_suggest_checks(srv_request *request) {
    enum { USUAL_SECONDS = 20 };
    srv_work *work = &request->work;
    const kp_run_options options = srv_run_options(work->server);
    const char *data = NULL;
    KP_TRY(srv_get_text(
        work,
        KP_SQL("SELECT json_patch(location, read_options) FROM containers WHERE id = ?",
               KP_NUMBER(request->id)),
        &data));
    if (data == NULL) {
        return srv_refuse_missing(request, &srv_containers, request->id);
    }
    json_t *search = srv_hold(work, json_pack("{si}", "time_limit", USUAL_SECONDS));
    const char *search_json = json_object_update(search, request->body) == 0
                                  ? srv_dump(work, search, JSON_REAL_PRECISION(DBL_DIG))
                                  : NULL;
    data = srv_dump(work, srv_library_container(work, data), 0);
    KP_TRY_ALLOC(search_json && data, &work->error);
    kp_discovery *found = NULL;
    KP_TRY(srv_blame(request, "container",
                     kp_discovery_run(data, search_json, &options, &found, &work->error)));
    const kp_status status = answer_with(request, found);
    kp_discovery_free(found);
    return status;
}
