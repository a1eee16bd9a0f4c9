#include "server/sync.h"

#include "model/input_format.h"
#include "server/advice.h"
#include "server/health.h"
#include "server/shapes.h"
#include "server/sheets.h"

#include <keyproof/catalog.h>

typedef struct lister {
    srv_work *work;
    const kp_run_options *options;
    json_t *names_by_entry; /* of the containers so far */
    int64_t datastore;
    srv_inventory *inventory;
    json_t *tables;    /* each with its `name` and `container` */
    json_t *workbooks; /* by path, the same of their sheets */
} lister;

static kp_status describe(lister *job, const char *name, json_t *location) {
    srv_work *work = job->work;
    const kp_run_options *options = job->options;
    KP_TRY(kp_go_on(options->progress(options->progress_context, name, 0), &work->error));
    json_t *known = NULL;
    KP_TRY(srv_get_json(work,
                        KP_SQL("SELECT json_object('id', id, 'read_options', json(read_options)) "
                               "FROM containers WHERE datastore = ? AND name = ?",
                               KP_NUMBER(job->datastore), KP_TEXT(name)),
                        &known));
    json_t *data = srv_hold(work, json_copy(location));
    KP_TRY_ALLOC(known == NULL ||
                     json_object_update(data, json_object_get(known, "read_options")) == 0,
                 &work->error);
    json_t *health = NULL;
    KP_TRY(srv_health_examine(work, srv_integer(known, "id"), srv_dump(work, data, 0), options,
                              &health));
    KP_TRY_ALLOC(json_object_set(health, "location", location) == 0 &&
                     json_object_set(job->inventory->containers, name, health) == 0,
                 &work->error);
    return KP_OK;
}

/* Of orders.csv and orders.parquet, the second goes by its whole file name. */
static const char *free_name(const lister *job, const json_t *table) {
    const char *name = srv_text(table, "name");
    for (size_t tries = 1; json_object_get(job->inventory->containers, name) != NULL; tries++) {
        name = tries == 1 && srv_text(json_object_get(table, "container"), "sheet") == NULL
                   ? srv_entry_of(json_object_get(table, "container"))
                   : kp_arena_printf(&job->work->arena, "%s (%zu)", srv_text(table, "name"), tries);
    }
    return name;
}

static bool add_table(void *context, const kp_catalog_table *table) {
    const lister *job = context;
    if (table->error != NULL) {
        return srv_add_advice(job->work, job->inventory->warnings, table->error);
    }
    json_t *tables = job->tables;
    if (table->table == NULL && kp_format_has(kp_format_by_name(table->path), KP_HAS_SHEETS)) {
        if (json_object_get(job->workbooks, table->path) == NULL) {
            (void)json_object_set_new(job->workbooks, table->path, json_array());
        }
        tables = json_object_get(job->workbooks, table->path);
    }
    return json_array_append_new(
               tables, json_pack("{ss s{ss* ss* ss* ss* ss*}}", "name", table->name, "container",
                                 "url", table->url, "path", table->path, "format", table->format,
                                 "table", table->table, "sheet", table->sheet)) == 0;
}

static kp_status describe_all(lister *job, bool known_ones) {
    srv_work *work = job->work;
    for (size_t index = 0; index < json_array_size(job->tables); index++) {
        const json_t *table = json_array_get(job->tables, index);
        json_t *location = json_object_get(table, "container");
        const char *known_name = srv_text(table, "known_name");
        if (known_name == NULL && srv_text(location, "sheet") == NULL) {
            known_name = srv_text(job->names_by_entry, srv_entry_of(location));
        }
        if (known_ones != (known_name != NULL)) {
            continue;
        }
        const char *name = known_ones ? known_name : free_name(job, table);
        KP_TRY_ALLOC(name, &work->error);
        KP_TRY(describe(job, name, location));
    }
    return KP_OK;
}

kp_status srv_inventory_take(srv_work *work, int64_t datastore, const char *place,
                             const kp_run_options *options, srv_inventory *inventory) {
    *inventory = (srv_inventory){srv_hold(work, json_object()), srv_hold(work, json_array())};
    lister job = {.work = work, .options = options, .datastore = datastore, .inventory = inventory};
    job.tables = srv_hold(work, json_array());
    job.workbooks = srv_hold(work, json_object());
    KP_TRY_ALLOC(inventory->containers && inventory->warnings && job.tables && job.workbooks,
                 &work->error);
    json_t *parsed = srv_parse(work, place);
    (void)json_object_del(parsed, "shown_url");
    place = srv_dump(work, parsed, 0);
    KP_TRY_ALLOC(place, &work->error);
    KP_TRY(kp_catalog_each_table(place, options, add_table, &job, &work->error));
    const char *path = NULL;
    const json_t *sheets = NULL;
    json_object_foreach(job.workbooks, path, sheets) {
        KP_TRY(srv_sheets_settle(work, datastore, sheets, options, job.tables));
    }
    KP_TRY(srv_get_json(work,
                        KP_SQL("SELECT json_group_object(" LOCATION_ENTRY
                               ", name) FROM containers WHERE datastore = ? AND "
                               "json_type(location, '$.sheet') IS NULL",
                               KP_NUMBER(datastore)),
                        &job.names_by_entry));
    /* Known files go first, so that a newcomer never takes over another's name and checks. */
    KP_TRY(describe_all(&job, true));
    return describe_all(&job, false);
}

static kp_status store_container(srv_work *work, int64_t datastore, const char *name,
                                 const json_t *found) {
    const char *location = srv_dump(work, json_object_get(found, "location"), 0);
    KP_TRY_ALLOC(location, &work->error);
    /* A verdict on other data says nothing of this. */
    int64_t moved = 0;
    KP_TRY(srv_get_number(
        work,
        KP_SQL("SELECT id FROM containers WHERE datastore = ? AND name = ? AND location <> ?",
               KP_NUMBER(datastore), KP_TEXT(name), KP_TEXT(location)),
        &moved));
    if (moved != 0) {
        KP_TRY(
            srv_do(work, KP_SQL("UPDATE checks SET last_result = NULL WHERE " CHECK_READS_CONTAINER,
                                KP_NUMBER(moved))));
    }
    int64_t id = 0;
    /* Not an upsert, which would use up an id each time. */
    KP_TRY(srv_get_number(work,
                          KP_SQL("UPDATE containers SET location = ? WHERE datastore = ? AND "
                                 "name = ? RETURNING id",
                                 KP_TEXT(location), KP_NUMBER(datastore), KP_TEXT(name)),
                          &id));
    if (id == 0) {
        KP_TRY(srv_get_number(work,
                              KP_SQL("INSERT INTO containers (datastore, name, location, status, "
                                     "fields) VALUES (?, ?, ?, 'Available', '[]') RETURNING id",
                                     KP_NUMBER(datastore), KP_TEXT(name), KP_TEXT(location)),
                              &id));
    }
    return srv_health_store(work, id, found);
}

/* Those that are kept must not read the datastore's last place. */
static kp_status settle_missing(srv_work *work, int64_t datastore) {
    KP_TRY(srv_do(work, KP_SQL("DELETE FROM containers WHERE datastore = ? AND status = 'Missing' "
                               "AND NOT " CONTAINER_IS_USED,
                               KP_NUMBER(datastore))));
    return srv_do(
        work,
        KP_SQL(
            "UPDATE containers SET location = (SELECT iif(json_type(place, '$.shown_url') IS NULL, "
            "json_patch(place, json_object('path', json_extract(place, '$.path') || '/' "
            "|| " LOCATION_ENTRY ", 'sheet', json_extract(location, '$.sheet'))), "
            "json_set(" DATASTORE_PLACE ", '$.table', " LOCATION_ENTRY ")) FROM datastores "
            "WHERE id = ?1) WHERE datastore = ?1 AND status = 'Missing'",
            KP_NUMBER(datastore)));
}

kp_status srv_inventory_store(srv_work *work, int64_t datastore, const srv_inventory *inventory) {
    const char *warnings = srv_dump(work, inventory->warnings, 0);
    KP_TRY_ALLOC(warnings, &work->error);
    KP_TRY(
        srv_do(work, KP_SQL("UPDATE containers SET status = 'Missing', error = 'the last sync "
                            "did not find it; put it back and sync, or delete it with its checks' "
                            "WHERE datastore = ?",
                            KP_NUMBER(datastore))));
    const char *name = NULL;
    const json_t *found = NULL;
    json_object_foreach(inventory->containers, name, found) {
        KP_TRY(store_container(work, datastore, name, found));
    }
    KP_TRY(settle_missing(work, datastore));
    KP_TRY(srv_health_spread(work, datastore));
    return srv_do(
        work,
        KP_SQL("UPDATE datastores SET warnings = ?, synced = ?, sync_error = NULL WHERE id = ?",
               KP_TEXT(warnings), KP_NUMBER(srv_now()), KP_NUMBER(datastore)));
}

kp_status srv_inventory_store_failure(srv_work *work, int64_t datastore, const char *cause) {
    KP_TRY(srv_do(work, KP_SQL("UPDATE containers SET status = 'Unreadable', error = ? "
                               "WHERE datastore = ? AND status <> 'Missing'",
                               KP_TEXT(cause), KP_NUMBER(datastore))));
    KP_TRY(srv_health_spread(work, datastore));
    return srv_do(work, KP_SQL("UPDATE datastores SET sync_error = ? WHERE id = ?", KP_TEXT(cause),
                               KP_NUMBER(datastore)));
}
