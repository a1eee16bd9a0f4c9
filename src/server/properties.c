#include "server/properties.h"

#include "server/targets.h"

#include <inttypes.h>

static const char *const reference_keys[] = {SRV_REFERENCE_KEYS};

typedef struct settler {
    srv_request *request;
    int64_t container;
    const json_t *given; /* the request's properties */
    const json_t *stored;
    json_t *made;
} settler;

static bool has_qualytics_form(const srv_request *request) {
    bool has_key = false;
    for (size_t index = 0; index < KP_COUNT(reference_keys); index++) {
        has_key |=
            srv_member(srv_member(request->body, "properties"), reference_keys[index]) != NULL;
    }
    return has_key && json_object_get(request->body, "references") == NULL;
}

const char *srv_properties_place(const srv_request *request, const char *key) {
    static const char *const places[][2] = {{"period", "properties.period"},
                                            {"against", "properties.against"},
                                            {"references", "properties"},
                                            {"references.filter", "properties.ref_filter"}};
    const bool is_property =
        strncmp(key, "references", strlen("references")) == 0
            ? has_qualytics_form(request)
            : json_object_get(request->body, key) == NULL &&
                  srv_member(srv_member(request->body, "properties"), key) != NULL;
    for (size_t index = 0; is_property && index < KP_COUNT(places); index++) {
        if (strcmp(places[index][0], key) == 0) {
            return places[index][1];
        }
    }
    return key;
}

/* A NULL value sets nothing. */
static kp_status set(const settler *job, const char *key, json_t *value) {
    KP_TRY_ALLOC(value == NULL || json_object_set(job->made, key, value) == 0,
                 &job->request->work.error);
    return KP_OK;
}

/* NULL when the request clears it, or the check has none. */
static json_t *latest(const settler *job, const char *key) {
    const json_t *body = job->request->body;
    return srv_member(json_object_get(body, key) != NULL         ? body
                      : json_object_get(job->given, key) != NULL ? job->given
                                                                 : job->stored,
                      key);
}

static bool has_id(const json_t *ids, const json_t *id) {
    bool has = json_equal(ids, id);
    for (size_t index = 0; index < json_array_size(ids); index++) {
        has |= json_equal(json_array_get(ids, index), id);
    }
    return has;
}

/* `wanted` and `datastore`, which may be NULL, are each an id or a name. A name is that of a
 * container in the check's datastore, else DATASTORE/NAME, else that of one anywhere. `found` gets
 * its `id`, and its `datastore` unless that is the check's and went unnamed. */
static kp_status find(const settler *job, const char *place, const json_t *wanted,
                      const json_t *datastore, json_t **found) {
    srv_work *work = &job->request->work;
    const char *name = json_string_value(wanted);
    json_t *matches = NULL;
    KP_TRY(srv_get_json(
        work,
        KP_SQL(
            "WITH matches AS (SELECT one.id, store.name || '/' || one.name AS full_name, "
            "iif(store.id = own.datastore AND ?3 = 0 AND ?4 IS NULL, NULL, store.id) AS "
            "datastore, iif(one.name IS NOT ?2, 1, iif(store.id = own.datastore, 0, 2)) AS rank "
            "FROM containers AS one JOIN datastores AS store ON store.id = one.datastore JOIN "
            "containers AS own ON own.id = ?5 WHERE (one.id = ?1 OR ?2 IN (one.name, full_name)) "
            "AND ?3 IN (0, store.id) AND coalesce(?4, store.name) = store.name) "
            "SELECT json_group_array(json_object('id', id, 'datastore', datastore, 'full_name', "
            "full_name)) FROM matches WHERE rank = (SELECT min(rank) FROM matches)",
            KP_NUMBER(json_integer_value(wanted)), KP_TEXT(name),
            KP_NUMBER(json_integer_value(datastore)), KP_TEXT(json_string_value(datastore)),
            KP_NUMBER(job->container)),
        &matches));
    *found = json_array_get(matches, 0);
    if (json_array_size(matches) > 1) {
        return srv_refuse_key(job->request, place,
                              "several datastores have a container '%s'; give its id, or a name "
                              "such as '%s'",
                              name, srv_text(*found, "full_name"));
    }
    if (*found != NULL) {
        return KP_OK;
    }
    /* The rest of a check can be changed after its target has been deleted. */
    if (has_id(json_object_get(job->stored, "against"), wanted) ||
        has_id(json_object_get(job->stored, "ref_container_id"), wanted)) {
        *found = srv_hold(work, json_pack("{sO}", "id", wanted));
        KP_TRY_ALLOC(*found, &work->error);
        return KP_OK;
    }
    const char *where = datastore != NULL ? " in that datastore" : "";
    /* The name is not repeated, since it may be a URL with a password. */
    return name != NULL ? srv_refuse_key(job->request, place,
                                         "no container%s has that name; GET /api/containers lists "
                                         "them, and other data must first be added as a datastore",
                                         where)
                        : srv_refuse_key(job->request, place,
                                         "there is no container %" PRId64
                                         "%s; GET /api/containers lists them",
                                         (int64_t)json_integer_value(wanted), where);
}

static kp_status settle_history(const settler *job) {
    srv_work *work = &job->request->work;
    const char *place = srv_properties_place(job->request, "against");
    json_t *wanted = latest(job, "against");
    json_t *ids = srv_hold(work, json_array());
    const size_t count = json_is_array(wanted) ? json_array_size(wanted) : wanted != NULL;
    for (size_t index = 0; index < count; index++) {
        json_t *found = NULL;
        KP_TRY(find(job, place, json_is_array(wanted) ? json_array_get(wanted, index) : wanted,
                    NULL, &found));
        if (srv_integer(found, "id") == job->container) {
            return srv_refuse_key(job->request, place,
                                  "a container can't be its own history; name another, as "
                                  "DATASTORE/NAME if it has the same name");
        }
        json_t *id = json_object_get(found, "id");
        KP_TRY_ALLOC(has_id(ids, id) || json_array_append(ids, id) == 0, &work->error);
    }
    return set(job, "against", count > 0 ? ids : NULL);
}

typedef struct reference {
    json_t *container;
    json_t *datastore;
    json_t *fields; /* a list, or one name */
    json_t *filter;
} reference;

static json_t *either(const json_t *object, const char *key, const char *other) {
    return srv_member(object, srv_member(object, key) != NULL ? key : other);
}

static kp_status store_reference(const settler *job, reference wanted) {
    const char *place = srv_properties_place(job->request, "references");
    json_t *found = NULL;
    if (wanted.container == NULL) {
        return srv_refuse_key(job->request, place,
                              "give the container to look in, as ref_container_id");
    }
    KP_TRY(find(job, place, wanted.container, wanted.datastore, &found));
    KP_TRY(set(job, "ref_container_id", srv_member(found, "id")));
    KP_TRY(set(job, "ref_datastore_id", srv_member(found, "datastore")));
    json_t *fields =
        json_array_size(wanted.fields) == 1 ? json_array_get(wanted.fields, 0) : wanted.fields;
    KP_TRY(set(job, "field_name", fields));
    const char *filter = json_string_value(wanted.filter);
    const bool is_blank = filter == NULL || kp_text_trim(kp_text_of(filter)).size == 0;
    return set(job, "ref_filter", is_blank ? NULL : wanted.filter);
}

static kp_status settle_reference(const settler *job) {
    const json_t *ours = json_object_get(job->request->body, "references");
    if (json_is_object(ours)) {
        return store_reference(job,
                               (reference){srv_member(ours, "container"), NULL,
                                           srv_member(ours, "fields"), srv_member(ours, "filter")});
    }
    if (has_qualytics_form(job->request)) {
        return store_reference(
            job, (reference){either(job->given, "ref_container_id", "ref_container_name"),
                             either(job->given, "ref_datastore_id", "ref_datastore_name"),
                             srv_member(job->given, "field_name"),
                             srv_member(job->given, "ref_filter")});
    }
    for (size_t index = 0; ours == NULL && index < KP_COUNT(reference_keys); index++) {
        KP_TRY(set(job, reference_keys[index], srv_member(job->stored, reference_keys[index])));
    }
    return KP_OK;
}

kp_status srv_properties_settle(srv_request *request, const srv_check *check) {
    srv_work *work = &request->work;
    const settler job = {
        .request = request,
        .container = check->container,
        .given = json_object_get(request->body, "properties"),
        .stored = json_object_get(json_object_get(check->stored, "definition"), "properties"),
        .made = srv_own_properties(work, check->definition)};
    KP_TRY_ALLOC(json_object_set(check->definition, "properties", job.made) == 0, &work->error);
    KP_TRY(set(&job, "period", latest(&job, "period")));
    KP_TRY(settle_history(&job));
    return settle_reference(&job);
}
