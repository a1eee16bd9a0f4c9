#include "server/failing_rows.h"

#include <math.h>

enum { MOST_FOLLOWED = 200, MOST_OPEN = 10, MOST_SEARCHED = 1000000 };
enum { FILE_CELL = 2, ROW_CELL, LINE_CELL, FIRST_DATA_CELL }; /* of a failed row */

typedef struct row {
    json_t *entry;
    const kp_text *cells;
    const kp_text *misread; /* those that the first release would have stored; or NULL */
    struct anomaly *owner;
    bool is_met; /* again, by the search */
} row;

typedef struct anomaly {
    int64_t id;
    int64_t operation; /* the last scan to see it */
    bool is_open;
    bool may_reopen;
    row own;
    size_t taken; /* the place of its row now, from 1; or 0 */
    double best;  /* of the rows that the search has kept for it */
    size_t as_good;
} anomaly;

typedef struct follower {
    srv_work *work;
    srv_checked *checked;
    srv_likeness likeness;
    anomaly *anomalies;
    size_t anomaly_count;
    KP_VECTOR(row) rows; /* those that were shown, then those that the search has kept */
    size_t shown;
    size_t *places; /* of each column among a failed row's cells, or 0 */
    kp_text *cells; /* of the failed row in hand */
} follower;

/* Gives the cells in the order of today's columns. */
static bool read_row(const follower *job, const json_t *columns, json_t *entry, row *made) {
    const srv_likeness *likeness = &job->likeness;
    kp_text *cells = KP_NEW(&job->work->arena, kp_text, likeness->column_count);
    json_t *by_name = srv_hold(job->work, json_object());
    bool is_read = cells != NULL;
    for (size_t place = 0; is_read && place < json_array_size(columns); place++) {
        is_read = json_object_set(by_name, json_string_value(json_array_get(columns, place)),
                                  json_array_get(json_object_get(entry, "cells"), place)) == 0;
    }
    for (size_t place = 0; is_read && place < likeness->column_count; place++) {
        const json_t *cell =
            json_object_get(by_name, json_string_value(json_array_get(likeness->columns, place)));
        cells[place] = cell != NULL ? (kp_text){json_string_value(cell), json_string_length(cell)}
                                    : SRV_NO_CELL;
    }
    *made = (row){.entry = entry, .cells = cells};
    return is_read;
}

static bool add_row(follower *job, json_t *entry) {
    row made;
    return read_row(job, job->likeness.columns, entry, &made) && KP_PUSH(job->rows, made);
}

/* Where several anomalies are of one row, the first keeps it: one that a person has touched. */
static kp_status load_anomalies(follower *job) {
    srv_work *work = job->work;
    json_t *known = NULL;
    KP_TRY(srv_get_json(
        work,
        KP_SQL("SELECT json_group_array(json_object('id', id, 'is_open', is_open, 'may_reopen', "
               "status = 'Resolved', 'operation', operation, 'evidence', json((SELECT body FROM "
               "evidence WHERE anomaly = id)))) FROM (SELECT * FROM (SELECT * FROM anomalies WHERE "
               "check_id = ? AND type = 'record' AND (is_open OR persists) AND former_check IS "
               "NULL ORDER BY is_open DESC, operation DESC LIMIT ?) ORDER BY status = 'Active' AND "
               "description IS NULL, operation DESC, id)",
               KP_NUMBER(job->checked->check), KP_NUMBER(MOST_FOLLOWED)),
        &known));
    job->anomaly_count = json_array_size(known);
    job->anomalies = KP_NEW(&work->arena, anomaly, job->anomaly_count);
    KP_TRY_ALLOC(job->anomalies, &work->error);
    for (size_t index = 0; index < job->anomaly_count; index++) {
        anomaly *loaded = &job->anomalies[index];
        const json_t *stored = json_array_get(known, index);
        *loaded = (anomaly){.id = srv_integer(stored, "id"),
                            .operation = srv_integer(stored, "operation"),
                            .is_open = srv_integer(stored, "is_open") != 0,
                            .may_reopen = srv_integer(stored, "may_reopen") != 0};
        const json_t *evidence = json_object_get(stored, "evidence");
        KP_TRY_ALLOC(read_row(job, json_object_get(evidence, "columns"),
                              json_array_get(json_object_get(evidence, "record_anomalies"), 0),
                              &loaded->own),
                     &work->error);
    }
    return KP_OK;
}

static double score(const follower *job, const anomaly *old, const row *now) {
    const double exact = srv_likeness_score(&job->likeness, old->own.cells, now->cells);
    return now->misread != NULL
               ? fmax(exact, srv_likeness_score(&job->likeness, old->own.cells, now->misread))
               : exact;
}

/* The most alike are paired first. */
static void pair(const follower *job) {
    for (;;) {
        double best = 0;
        anomaly *taker = NULL;
        size_t place = 0;
        for (anomaly *old = job->anomalies; old < job->anomalies + job->anomaly_count; old++) {
            for (size_t index = 0; old->taken == 0 && index < job->rows.count; index++) {
                const row *now = &job->rows.items[index];
                const double likeness = now->owner == NULL ? score(job, old, now) : 0;
                if (likeness > best) {
                    best = likeness;
                    taker = old;
                    place = index;
                }
            }
        }
        if (taker == NULL) {
            return;
        }
        taker->taken = place + 1;
        job->rows.items[place].owner = taker;
    }
}

static bool is_sought(const anomaly *old) {
    return old->taken == 0 && old->is_open;
}

static bool is_shown(const follower *job) {
    for (row *now = job->rows.items; now < job->rows.items + job->shown; now++) {
        size_t place = 0;
        while (place < job->likeness.column_count &&
               kp_text_equal(now->cells[place], job->cells[place])) {
            place++;
        }
        if (place == job->likeness.column_count && !now->is_met) {
            return now->is_met = true;
        }
    }
    return false;
}

static json_t *json_of(const char *text, size_t size) {
    return text != NULL ? json_stringn(text, size) : json_null();
}

/* As the anomaly's entry was, with the cells and the place of the failed row in hand. */
static json_t *entry_of(const follower *job, const anomaly *old, const kp_cell *found) {
    json_t *entry = srv_hold(job->work, json_copy(old->own.entry));
    json_t *cells = json_array();
    bool is_made = json_object_set_new(entry, "cells", cells) == 0 &&
                   json_object_set_new(entry, "file",
                                       json_of(found[FILE_CELL].text, found[FILE_CELL].size)) == 0;
    for (size_t place = 0; is_made && place < job->likeness.column_count; place++) {
        is_made = json_array_append_new(
                      cells, json_of(job->cells[place].data, job->cells[place].size)) == 0;
    }
    for (size_t at = ROW_CELL; is_made && at <= LINE_CELL; at++) {
        is_made =
            found[at].text == NULL || json_object_set_new(entry, at == ROW_CELL ? "row" : "line",
                                                          json_loadb(found[at].text, found[at].size,
                                                                     JSON_DECODE_ANY, NULL)) == 0;
    }
    return is_made ? entry : NULL;
}

static void find_places(const follower *job, const kp_cell *found, size_t count) {
    for (size_t place = 0; place < job->likeness.column_count; place++) {
        const char *name = json_string_value(json_array_get(job->likeness.columns, place));
        for (size_t at = FIRST_DATA_CELL; job->places[place] == 0 && at < count; at++) {
            job->places[place] = strcmp(found[at].name, name) == 0 ? at : 0;
        }
    }
}

/* Keeps, for each anomaly, the rows that are more like its own than any before, and a few as like.
 */
static bool consider(void *context, const kp_cell *found, size_t count) {
    follower *job = context;
    if (job->places == NULL) {
        job->places = KP_NEW(&job->work->arena, size_t, job->likeness.column_count);
        job->cells = KP_NEW(&job->work->arena, kp_text, job->likeness.column_count);
        if (job->places == NULL || job->cells == NULL) {
            return false;
        }
        find_places(job, found, count);
    }
    for (size_t place = 0; place < job->likeness.column_count; place++) {
        const size_t at = job->places[place];
        job->cells[place] = at != 0 ? (kp_text){found[at].text, found[at].size} : (kp_text){0};
    }
    if (is_shown(job)) {
        return true;
    }
    const anomaly *keeper = NULL;
    for (anomaly *old = job->anomalies; old < job->anomalies + job->anomaly_count; old++) {
        const double likeness = is_sought(old) ? score(job, old, &(row){.cells = job->cells}) : 0;
        old->as_good = likeness > old->best ? 0 : old->as_good;
        if (likeness > 0 && likeness >= old->best && old->as_good++ < MOST_OPEN) {
            old->best = likeness;
            keeper = old;
        }
    }
    json_t *entry = keeper != NULL ? entry_of(job, keeper, found) : NULL;
    return keeper == NULL || (entry != NULL && add_row(job, entry));
}

/* Sets `is_complete` if no row that an open anomaly is left over for can fail unseen. */
static kp_status match(follower *job, const kp_run_options *options, srv_report *counts,
                       bool *is_complete) {
    const srv_checked *checked = job->checked;
    const int64_t failing = checked->result->anomalous_records;
    pair(job);
    bool needs_weights = false;
    for (anomaly *old = job->anomalies; old < job->anomalies + job->anomaly_count; old++) {
        needs_weights |=
            old->taken == 0 && srv_likeness_key(&job->likeness, old->own.cells) == NULL;
    }
    if (needs_weights) {
        KP_TRY(srv_likeness_weigh(job->work, checked->data, options, counts, &job->likeness));
    }
    *is_complete = failing == (int64_t)job->shown;
    bool seeks = false;
    for (anomaly *old = job->anomalies; old < job->anomalies + job->anomaly_count; old++) {
        seeks |= is_sought(old);
    }
    if (seeks && !*is_complete && failing <= MOST_SEARCHED) {
        const kp_status status = srv_suite_each_failed_row(
            job->work, checked->data, checked->definition, options, consider, job);
        KP_TRY(status == KP_ERROR_CANCELLED ? status : KP_OK);
        *is_complete = status == KP_OK;
    }
    *is_complete &= !needs_weights || job->likeness.weights != NULL;
    pair(job);
    return KP_OK;
}

/* Anomalies that are alike are of copies if one scan saw them, and else of one row. */
static srv_fate fate_of(const follower *job, const anomaly *old, bool is_complete) {
    if (old->taken != 0) {
        return SRV_FAILING;
    }
    const bool are_all_shown = job->checked->result->anomalous_records == (int64_t)job->shown;
    if (!is_complete || !(old->is_open || are_all_shown)) {
        return SRV_UNKNOWN;
    }
    for (const row *now = job->rows.items; now < job->rows.items + job->rows.count; now++) {
        if (now->owner != NULL && score(job, old, now) > 0 &&
            now->owner->operation != old->operation) {
            return SRV_COVERED;
        }
    }
    return SRV_MENDED;
}

static bool add_record(const follower *job, srv_record record, const row *now) {
    if (now != NULL) {
        record.entry = now->entry;
        record.example = srv_likeness_example(job->work, &job->likeness, now->cells);
    }
    job->checked->records[job->checked->record_count++] = record;
    return now == NULL || record.example != NULL;
}

/* Rows that were shown get anomalies while there is room among the open ones. */
static bool list_records(const follower *job, bool is_complete) {
    srv_checked *checked = job->checked;
    checked->records = KP_NEW(&job->work->arena, srv_record, job->anomaly_count + job->shown);
    bool is_listed = checked->records != NULL;
    size_t open = 0;
    for (anomaly *old = job->anomalies; old < job->anomalies + job->anomaly_count; old++) {
        const srv_record record = {.anomaly = old->id, .fate = fate_of(job, old, is_complete)};
        open += record.fate == SRV_FAILING ? old->is_open || old->may_reopen
                                           : old->is_open && record.fate == SRV_UNKNOWN;
        is_listed =
            is_listed &&
            add_record(job, record, old->taken != 0 ? &job->rows.items[old->taken - 1] : NULL);
    }
    checked->knows_rows = true;
    for (const row *now = job->rows.items; is_listed && now < job->rows.items + job->shown; now++) {
        checked->knows_rows &= now->owner != NULL;
        is_listed = now->owner != NULL || open++ >= MOST_OPEN ||
                    add_record(job, (srv_record){.fate = SRV_FAILING}, now);
    }
    return is_listed;
}

static kp_status follow(follower *job, const kp_run_options *options, srv_report *counts) {
    srv_work *work = job->work;
    const json_t *result = job->checked->result->evidence;
    KP_TRY(srv_likeness_begin(work, job->checked->container, result, &job->likeness));
    for (size_t index = 0; index < job->shown; index++) {
        KP_TRY_ALLOC(
            add_row(job, json_array_get(json_object_get(result, "record_anomalies"), index)),
            &work->error);
    }
    const json_t *misread = job->checked->result->misread;
    for (size_t index = 0; misread != NULL && index < job->shown; index++) {
        row then;
        KP_TRY_ALLOC(read_row(job, json_object_get(misread, "columns"),
                              json_array_get(json_object_get(misread, "record_anomalies"), index),
                              &then),
                     &work->error);
        job->rows.items[index].misread = then.cells;
    }
    KP_TRY(load_anomalies(job));
    bool is_complete = false;
    KP_TRY(match(job, options, counts, &is_complete));
    KP_TRY_ALLOC(list_records(job, is_complete), &work->error);
    return KP_OK;
}

kp_status srv_failing_rows_follow(srv_work *work, srv_checked *checked,
                                  const kp_run_options *options, srv_report *counts) {
    follower job = {
        .work = work,
        .checked = checked,
        .shown = json_array_size(json_object_get(checked->result->evidence, "record_anomalies"))};
    const kp_status status = job.shown > 0 ? follow(&job, options, counts) : KP_OK;
    free(job.rows.items);
    return status;
}
