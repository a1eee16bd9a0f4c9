#include "server/definitions.h"

#include "server/items.h"
#include "server/meaning.h"
#include "server/properties.h"
#include "server/suites.h"
#include "server/targets.h"

/* What absent and null stand for. The keys are in the order in which they are blamed. */
static const char default_definition[] =
    "{\"rule\": null, \"fields\": [], \"properties\": {}, \"coverage\": 1.0, \"nulls\": null,"
    " \"normalize\": [], \"fail_on_empty\": false, \"severity\": \"error\","
    " \"anomaly_message_field\": null, \"filter\": null}";
static const char default_details[] =
    "{\"description\": \"\", \"name\": null, \"tags\": [], \"additional_metadata\": null,"
    " \"template_id\": null, \"owner_id\": null, \"default_anomaly_assignee_id\": null}";

static json_t *without_nulls(srv_work *work, json_t *object) {
    json_t *kept = srv_hold(work, json_object());
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach(object, key, member) {
        if (!json_is_null(member) && json_object_set(kept, key, member) != 0) {
            return NULL;
        }
    }
    return kept;
}

static json_t *spell(srv_work *work, const char *key, json_t *given) {
    if (strcmp(key, "fields") == 0) {
        return srv_named_list(work, given);
    }
    if (strcmp(key, "coverage") == 0) {
        return srv_hold(work, json_real(json_number_value(given)));
    }
    if (strcmp(key, "properties") == 0) {
        return without_nulls(work, given);
    }
    const bool may_be_blank =
        strcmp(key, "filter") == 0 || strcmp(key, "anomaly_message_field") == 0;
    return may_be_blank && kp_text_trim(kp_text_of(json_string_value(given))).size == 0
               ? json_null()
               : given;
}

/* `stored` is NULL for a new check. NULL when out of memory. */
static json_t *merge(srv_request *request, const char *defaults, const json_t *stored) {
    json_t *merged = srv_parse(&request->work, defaults);
    for (void *at = json_object_iter(merged); at != NULL; at = json_object_iter_next(merged, at)) {
        const char *key = json_object_iter_key(at);
        json_t *given = json_object_get(request->body, key);
        if (json_is_null(given) || (given == NULL && json_object_get(stored, key) == NULL)) {
            continue;
        }
        json_t *value =
            given != NULL ? spell(&request->work, key, given) : json_object_get(stored, key);
        if (json_object_iter_set(merged, at, value) != 0) {
            return NULL;
        }
    }
    return merged;
}

static bool settle_nulls(json_t *definition) {
    const char *usual = srv_is_exists_in(definition) ? "skip-any" : "value";
    return srv_member(definition, "nulls") != NULL ||
           json_object_set_new(definition, "nulls", json_string(usual)) == 0;
}

static kp_status load(srv_request *request, json_t **stored) {
    KP_TRY(srv_need_version(request, &srv_checks, request->id, request->body));
    KP_TRY(srv_get_json(&request->work,
                        KP_SQL("SELECT json_object('container_id', container, 'status', status, "
                               "'definition', json(definition), 'details', json(details)) "
                               "FROM checks WHERE id = ?",
                               KP_NUMBER(request->id)),
                        stored));
    if (*stored == NULL) {
        return srv_refuse_missing(request, &srv_checks, request->id);
    }
    const char *const fixed[] = {"container_id", "rule"};
    const json_t *holders[] = {*stored, json_object_get(*stored, "definition")};
    for (size_t index = 0; index < KP_COUNT(fixed); index++) {
        const json_t *given = json_object_get(request->body, fixed[index]);
        if (given != NULL && !json_equal(given, json_object_get(holders[index], fixed[index]))) {
            return srv_refuse_key(request, fixed[index],
                                  "a check's rule and container can't change; make a new check");
        }
    }
    return KP_OK;
}

kp_status srv_check_compose(srv_request *request, srv_check *check) {
    srv_work *work = &request->work;
    json_t *stored = NULL;
    KP_TRY(request->id != 0 ? load(request, &stored)
                            : srv_need_reference(request, &srv_containers, "container_id"));
    json_t *old_definition = json_object_get(stored, "definition");
    const char *status = srv_text(request->body, "status");
    *check = (srv_check){
        .container = srv_integer(stored != NULL ? stored : request->body, "container_id"),
        .status = status != NULL   ? status
                  : stored != NULL ? srv_text(stored, "status")
                                   : "Active",
        .definition = merge(request, default_definition, old_definition),
        .details = merge(request, default_details, json_object_get(stored, "details")),
        .stored = stored};
    json_t *tags = srv_named_list(work, json_object_get(check->details, "tags"));
    KP_TRY_ALLOC(check->definition && json_object_set(check->details, "global_tags", tags) == 0,
                 &work->error);
    KP_TRY(srv_get_text(work,
                        KP_SQL("SELECT " CONTAINER_DATA " FROM containers WHERE id = ?",
                               KP_NUMBER(check->container)),
                        &check->data));
    if (check->data == NULL) {
        return srv_refuse_key(request, "container_id", "it has been deleted");
    }
    KP_TRY_ALLOC(settle_nulls(check->definition), &work->error);
    KP_TRY(srv_properties_settle(request, check));
    bool is_same = false;
    KP_TRY(srv_same_meaning(work, check->definition, old_definition, &is_same));
    check->has_new_meaning = !is_same;
    return KP_OK;
}

static kp_status try_out(srv_work *work, const char *data, json_t *definition) {
    const kp_run_options options = srv_run_options(work->server);
    return srv_suite_verify(work, data, srv_hold(work, json_pack("[O]", definition)), &options);
}

/* The library's errors name no key, so keys are put into a sound check until one breaks it. */
static kp_status blame_own_keys(srv_request *request, json_t *definition, const char *data) {
    srv_work *work = &request->work;
    const char *rule = srv_text(definition, "rule");
    json_t *trial =
        srv_hold(work, json_pack("{ss sO so*}", "rule", rule, "fields",
                                 json_object_get(definition, "fields"), "properties",
                                 strcmp(rule, "distinctCount") == 0
                                     ? json_pack("{ss si}", "comparison", "eq", "value", 0)
                                     : NULL));
    const kp_status plain = try_out(work, data, trial);
    KP_TRY(srv_blame(request, plain == KP_ERROR_USAGE ? "fields" : "container_id", plain));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(definition, key, value) {
        KP_TRY_ALLOC(json_object_set(trial, key, value) == 0, &work->error);
        /* Of the keys that name things in the data, only these are left, and may be null. */
        const bool names_data =
            strcmp(key, "filter") == 0 || strcmp(key, "anomaly_message_field") == 0;
        KP_TRY(srv_blame(request, key,
                         try_out(work, names_data && !json_is_null(value) ? data : NULL, trial)));
    }
    return KP_OK;
}

/* Likewise, once the check is sound without its period and its targets. */
static kp_status blame_properties(srv_request *request, json_t *definition, const char *data) {
    static const struct {
        const char *property;
        const char *key;
    } suspects[] = {{"ref_container_id", "references"},
                    {"ref_filter", "references.filter"},
                    {"period", "period"},
                    {"against", "against"}};
    srv_work *work = &request->work;
    json_t *all = json_object_get(definition, "properties");
    json_t *trial = srv_hold(work, json_copy(definition));
    json_t *some = srv_hold(work, json_copy(all));
    KP_TRY_ALLOC(json_object_set(trial, "properties", some) == 0, &work->error);
    if (srv_is_exists_in(definition) && srv_member(all, "ref_container_id") == NULL) {
        return srv_refuse_key(request, "references",
                              "an Exists In needs the container to look in; give references, or "
                              "properties with ref_container_id");
    }
    for (size_t index = 0; index < KP_COUNT(suspects); index++) {
        (void)json_object_del(some, suspects[index].property);
    }
    for (size_t index = 0; index < KP_COUNT(suspects); index++) {
        json_t *value = srv_member(all, suspects[index].property);
        if (value != NULL) {
            KP_TRY_ALLOC(json_object_set(some, suspects[index].property, value) == 0, &work->error);
            KP_TRY(srv_blame(request, srv_properties_place(request, suspects[index].key),
                             try_out(work, data, trial)));
        }
    }
    return KP_OK;
}

kp_status srv_check_verify(srv_request *request, const srv_check *check, bool with_data) {
    const char *data = with_data ? check->data : NULL;
    const kp_status status = try_out(&request->work, data, check->definition);
    if (status == KP_OK || status == KP_ERROR_CANCELLED) {
        return status;
    }
    json_t *own = srv_without_targets(&request->work, check->definition);
    KP_TRY_ALLOC(own, &request->work.error);
    KP_TRY(blame_own_keys(request, own, data));
    return blame_properties(request, check->definition, data);
}
