#include "server/targets.h"

#include "model/container.h"
#include "server/shapes.h"

static json_t *property(const json_t *definition, const char *key) {
    return srv_member(json_object_get(definition, "properties"), key);
}

bool srv_has_targets(const json_t *definition) {
    return property(definition, "against") != NULL ||
           property(definition, "ref_container_id") != NULL;
}

json_t *srv_target_fields(srv_work *work, const json_t *definition) {
    json_t *named = property(definition, "field_name");
    return json_is_string(named) ? srv_hold(work, json_pack("[O]", named))
           : named != NULL       ? named
                                 : json_object_get(definition, "fields");
}

json_t *srv_own_properties(srv_work *work, const json_t *definition) {
    static const char *const others[] = {"period", "against", SRV_REFERENCE_KEYS};
    json_t *all = json_object_get(definition, "properties");
    json_t *own = srv_hold(work, all != NULL ? json_copy(all) : json_object());
    for (size_t index = 0; index < KP_COUNT(others); index++) {
        (void)json_object_del(own, others[index]);
    }
    return own;
}

static json_t *with_own_properties(srv_work *work, json_t *definition) {
    json_t *copy = srv_hold(work, json_copy(definition));
    return json_object_set(copy, "properties", srv_own_properties(work, definition)) == 0 ? copy
                                                                                          : NULL;
}

json_t *srv_without_targets(srv_work *work, json_t *definition) {
    json_t *own = with_own_properties(work, definition);
    if (!srv_is_exists_in(own)) {
        return own;
    }
    json_t *plain = json_pack("{ss s{}}", "rule", "unique", "properties");
    return json_object_update_new(own, plain) == 0 ? own : NULL;
}

/* Under roots, the library takes any folder for a yes, and uses the run's `index_dir`. */
json_t *srv_library_container(srv_work *work, const char *data) {
    json_t *keys = data != NULL ? srv_parse(work, data) : NULL;
    const bool has_index = srv_flag(keys, "index", false);
    (void)json_object_del(keys, "index");
    return !has_index || json_object_set_new(keys, "index", json_string(".")) == 0 ? keys : NULL;
}

/* A container stands for one table, so its checks' fields may not lead them to another sheet. */
json_t *srv_library_table(srv_work *work, const char *data) {
    json_t *keys = srv_library_container(work, data);
    const bool may_stray = srv_text(keys, "path") != NULL && srv_text(keys, "sheet") == NULL;
    return !may_stray || json_object_set_new(keys, "sheet", json_string(KP_ONLY_SHEET)) == 0 ? keys
                                                                                             : NULL;
}

static kp_status place_target(srv_work *work, const json_t *id, bool with_places, json_t **table) {
    json_t *found = NULL;
    if (!with_places) {
        *table = srv_hold(work, json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(id)));
        KP_TRY_ALLOC(*table, &work->error);
        return KP_OK;
    }
    KP_TRY(srv_get_json(work,
                        KP_SQL("SELECT json_object('name', name, 'data', " CONTAINER_DATA " || '') "
                               "FROM containers WHERE id = ?",
                               KP_NUMBER(json_integer_value(id))),
                        &found));
    if (found == NULL) {
        return KP_FAIL(&work->error, KP_ERROR_USAGE, DELETED_TARGET);
    }
    *table = srv_library_table(work, srv_text(found, "data"));
    KP_TRY_ALLOC(json_object_set(*table, "name", json_object_get(found, "name")) == 0,
                 &work->error);
    return KP_OK;
}

static kp_status add_history(srv_work *work, const json_t *ids, bool with_places, json_t *check) {
    json_t *tables = json_array();
    KP_TRY_ALLOC(json_object_set_new(check, "against", tables) == 0, &work->error);
    for (size_t index = 0; index < json_array_size(ids); index++) {
        json_t *table = NULL;
        KP_TRY(place_target(work, json_array_get(ids, index), with_places, &table));
        KP_TRY_ALLOC(json_array_append(tables, table) == 0, &work->error);
    }
    return KP_OK;
}

kp_status srv_library_check(srv_work *work, json_t *definition, bool with_places, json_t **check) {
    json_t *period = property(definition, "period");
    const json_t *history = property(definition, "against");
    const json_t *target = property(definition, "ref_container_id");
    json_t *table = NULL;
    *check = with_own_properties(work, definition);
    KP_TRY_ALLOC(*check != NULL &&
                     (period == NULL || json_object_set(*check, "period", period) == 0),
                 &work->error);
    KP_TRY(history != NULL ? add_history(work, history, with_places, *check) : KP_OK);
    if (target == NULL) {
        return KP_OK;
    }
    KP_TRY(place_target(work, target, with_places, &table));
    json_t *references =
        json_pack("{sO sO sO*}", "container", table, "fields", srv_target_fields(work, definition),
                  "filter", property(definition, "ref_filter"));
    KP_TRY_ALLOC(json_object_set_new(*check, "references", references) == 0, &work->error);
    return KP_OK;
}
