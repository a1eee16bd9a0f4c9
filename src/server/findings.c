#include "server/findings.h"

#include "model/key_list.h"
#include "server/digest.h"

typedef struct finding {
    int64_t anomaly; /* that stands for it, or 0 */
    const char *type;
    const char *identity; /* tells it from the check's other findings */
    json_t *example;      /* cells by column */
    const json_t *evidence;
} finding;

static kp_status store_finding(const srv_findings *job, const srv_checked *checked,
                               const finding *found) {
    srv_work *work = job->work;
    const char *evidence = srv_dump(work, found->evidence, 0);
    const char *example = srv_dump(work, found->example, 0);
    KP_TRY_ALLOC(evidence && example && found->identity, &work->error);
    const char *status = NULL;
    KP_TRY(srv_get_text(
        work, KP_SQL("SELECT status FROM anomalies WHERE id = ?", KP_NUMBER(found->anomaly)),
        &status));
    int64_t id = status != NULL ? found->anomaly : 0;
    KP_TRY(srv_get_number(
        work,
        KP_SQL(
            "INSERT INTO anomalies (id, check_id, container, datastore, type, identity, example, "
            "message, record_count, operation, status, created, last_seen, status_changed) "
            "VALUES (?1, ?2, ?3, ?4, ?5, ?6, (SELECT nullif(json_group_array(json_object('name', "
            "key, 'value', substr(value, 1, 100))), '[]') FROM (SELECT * FROM json_each(?7) "
            "LIMIT 10)), ?8, ?9, ?10, 'Active', ?11, ?11, ?11) ON CONFLICT (id) DO UPDATE SET "
            "(identity, example, message, record_count, operation, last_seen, times_seen, "
            "persists) = (?6, excluded.example, ?8, ?9, ?10, ?11, times_seen + 1, 1) RETURNING id",
            KP_NUMBER_OR_NULL(id), KP_NUMBER(checked->check), KP_NUMBER(checked->container),
            KP_NUMBER(job->datastore), KP_TEXT(found->type), KP_TEXT(found->identity),
            KP_TEXT(example), KP_TEXT(srv_text(found->evidence, "message")),
            KP_NUMBER(srv_integer(found->evidence, "anomalous_records")),
            KP_NUMBER(checked->operation), KP_NUMBER(srv_now())),
        &id));
    if (status == NULL || strcmp(status, "Resolved") == 0) {
        KP_TRY(srv_do(work, KP_SQL("UPDATE anomalies SET (status, status_changed, changed_by) = "
                                   "('Active', last_seen, NULL) WHERE id = ? AND NOT is_open",
                                   KP_NUMBER(id))));
        KP_TRY_ALLOC(json_array_append_new(job->opened, json_integer(id)) == 0, &work->error);
    }
    return srv_do(work, KP_SQL("INSERT OR REPLACE INTO evidence VALUES (?, ?)", KP_NUMBER(id),
                               KP_TEXT(evidence)));
}

/* The `key` of a group or a row by field, since the fields' order means nothing. */
static json_t *key_by_field(srv_work *work, const json_t *result, const json_t *item) {
    const json_t *cells = json_object_get(item, "key");
    json_t *key = srv_hold(work, json_object());
    for (size_t index = 0; index < json_array_size(cells); index++) {
        const json_t *field = json_array_get(json_object_get(result, "fields"), index);
        if (json_object_set(key, json_string_value(field), json_array_get(cells, index)) != 0) {
            return NULL;
        }
    }
    return key;
}

/* The largest group's key, with a whole row as its columns. */
static json_t *example_of(srv_work *work, const json_t *result) {
    json_t *key = key_by_field(work, result, json_array_get(json_object_get(result, "groups"), 0));
    json_t *example = key != NULL ? srv_hold(work, json_object()) : NULL;
    const char *part = NULL;
    json_t *cell = NULL;
    json_object_foreach(key, part, cell) {
        json_t *row = json_is_string(cell) && kp_is_star(part, &(kp_text){0})
                          ? srv_parse(work, json_string_value(cell))
                          : NULL;
        if ((json_is_object(row) ? json_object_update(example, row)
                                 : json_object_set(example, part, cell)) != 0) {
            return NULL;
        }
    }
    return example;
}

/* What was found. Rows that pass may come and go, so N and the rows' places are left out; and so
 * are a Not Null's rows, when they are known to be those of earlier scans. */
static json_t *facts_of(srv_work *work, const json_t *result, bool knows_rows) {
    const char *const lists[] = {"groups", "failing_rows", knows_rows ? NULL : "record_anomalies",
                                 NULL};
    json_t *facts = srv_hold(work, json_pack("[OO?]", json_object_get(result, "anomalous_records"),
                                             json_object_get(result, "distinct_count")));
    for (size_t list = 0; lists[list] != NULL; list++) {
        const json_t *items = json_object_get(result, lists[list]);
        for (size_t index = 0; index < json_array_size(items); index++) {
            const json_t *item = json_array_get(items, index);
            json_t *fact =
                json_pack("[OO?O?]", key_by_field(work, result, item),
                          json_object_get(item, "count"), json_object_get(item, "cells"));
            if (json_array_append_new(facts, fact) != 0) {
                return NULL;
            }
        }
    }
    return facts;
}

/* Sets `id` to the anomaly that stands for the check's failure, or to 0 if it needs a new one. */
static kp_status find_shape(srv_work *work, const srv_checked *checked, int64_t *id) {
    json_t *known = NULL;
    KP_TRY(srv_get_json(
        work,
        KP_SQL("SELECT json_object('id', id, 'dismissed', json(iif(is_open OR status = 'Resolved', "
               "NULL, (SELECT body FROM evidence WHERE anomaly = id)))) FROM anomalies INDEXED BY "
               "anomalies_by_identity WHERE check_id = ? AND identity = '' AND (persists OR "
               "is_open) AND former_check IS NULL ORDER BY is_open DESC, id DESC LIMIT 1",
               KP_NUMBER(checked->check)),
        &known));
    *id = srv_integer(known, "id");
    json_t *dismissed = srv_member(known, "dismissed");
    if (dismissed == NULL) {
        return KP_OK;
    }
    const json_t *before = facts_of(work, dismissed, checked->knows_rows);
    const json_t *now = facts_of(work, checked->result->evidence, checked->knows_rows);
    const json_t *misread = checked->result->misread != NULL
                                ? facts_of(work, checked->result->misread, checked->knows_rows)
                                : now;
    KP_TRY_ALLOC(before && now && misread, &work->error);
    *id = json_equal(before, now) || json_equal(before, misread) ? *id : 0;
    return KP_OK;
}

static kp_status store_shape(const srv_findings *job, const srv_checked *checked) {
    srv_work *work = job->work;
    const json_t *result = checked->result->evidence;
    finding found = {0, "shape", "", example_of(work, result), result};
    KP_TRY(find_shape(work, checked, &found.anomaly));
    KP_TRY(srv_do(work, KP_SQL("UPDATE anomalies INDEXED BY anomalies_by_identity SET persists = 0 "
                               "WHERE check_id = ? AND identity = '' AND persists AND id <> ?",
                               KP_NUMBER(checked->check), KP_NUMBER(found.anomaly))));
    return store_finding(job, checked, &found);
}

/* Its identity is its example, and how many with that example come before it. */
static kp_status store_record(const srv_findings *job, const srv_checked *checked,
                              const srv_record *own) {
    srv_work *work = job->work;
    int copies = 0;
    for (const srv_record *other = checked->records; other < own; other++) {
        copies += json_equal(other->example, own->example);
    }
    const char *identity =
        srv_dump(work, srv_hold(work, json_pack("[Oi]", own->example, copies)), JSON_SORT_KEYS);
    json_t *evidence = srv_hold(work, json_copy(checked->result->evidence));
    json_t *of_row = json_pack("{s[O] si sO}", "record_anomalies", own->entry, "anomalous_records",
                               1, "message", json_object_get(own->entry, "message"));
    KP_TRY_ALLOC(json_object_update_new(evidence, of_row) == 0 && identity, &work->error);
    const srv_digest digest = srv_digest_of(identity);
    return store_finding(job, checked,
                         &(finding){own->anomaly, "record", digest.hex, own->example, evidence});
}

/* Of one anomaly; or, for 0, of all the check's. */
static kp_status close_findings(const srv_findings *job, const srv_checked *checked,
                                int64_t anomaly, const char *status) {
    const kp_parameter check = KP_NUMBER(checked->check);
    const kp_parameter first = KP_NUMBER(anomaly);
    const kp_parameter last = KP_NUMBER(anomaly != 0 ? anomaly : INT64_MAX);
    KP_TRY(srv_do(job->work,
                  KP_SQL("UPDATE anomalies SET (status, status_changed, changed_by) = (?, ?, NULL) "
                         "WHERE check_id = ? AND is_open = 1 AND id BETWEEN ? AND ? AND "
                         "former_check IS NULL AND ?",
                         KP_TEXT(status), KP_NUMBER(srv_now()), check, first, last,
                         KP_NUMBER(job->resolves))));
    return srv_do(job->work, KP_SQL("UPDATE anomalies SET persists = 0 WHERE check_id = ? AND "
                                    "is_open IN (0, 1) AND id BETWEEN ? AND ? AND persists",
                                    check, first, last));
}

kp_status srv_findings_store(const srv_findings *findings, const srv_checked *checked) {
    const kp_verdict verdict = checked->result->verdict;
    if (verdict != KP_VERDICT_FAILED) {
        /* An error, or a check of no rows, shows nothing to be mended. */
        const bool is_mended = verdict == KP_VERDICT_PASSED && checked->result->records > 0;
        return is_mended ? close_findings(findings, checked, 0, "Resolved") : KP_OK;
    }
    KP_TRY(store_shape(findings, checked));
    for (size_t index = 0; index < checked->record_count; index++) {
        const srv_record *row = &checked->records[index];
        if (row->fate == SRV_FAILING) {
            KP_TRY(store_record(findings, checked, row));
        } else if (row->fate != SRV_UNKNOWN) {
            KP_TRY(close_findings(findings, checked, row->anomaly,
                                  row->fate == SRV_MENDED ? "Resolved" : "Duplicate"));
        }
    }
    return KP_OK;
}
