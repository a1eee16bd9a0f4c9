/* SQL for the JSON of each kind of item, from a row of its table. SQLite writing the JSON spares a
 * listing any parsing. */
#ifndef KP_SERVER_SHAPES_H
#define KP_SERVER_SHAPES_H

/* clang-format off */

#define TIME(milliseconds) "strftime('%Y-%m-%dT%H:%M:%fZ', " milliseconds " / 1000.0, 'unixepoch')"
#define FLAG(condition) "json(iif(" condition ", 'true', 'false'))"
#define NAMED(table, id) "json((SELECT json_object('id', id, 'name', name) FROM " table " WHERE id = " id "))"

/* An object's members, to go between others. */
#define MEMBERS(object) "substr(" object ", 2, length(" object ") - 2)"

/* Takes the time as its one parameter. */
#define TOKEN_JSON \
    "json_object('id', id, 'name', name, 'role', role," \
    " 'created', " TIME("created") ", 'expires', " TIME("expires") "," \
    " 'status', CASE WHEN revoked THEN 'revoked' WHEN expires <= ?1 THEN 'expired' ELSE 'active' END)"

/* What the library takes for a datastore. A database's may hold a password, so only its `shown_url`
 * goes into answers. */
#define DATASTORE_PLACE "json_remove(place, '$.shown_url')"

#define DATASTORE_JSON \
    "json_object('id', id, 'name', name, 'path', json_extract(place, '$.path')," \
    " 'url', json_extract(place, '$.shown_url'), 'version', version, 'sync_error', sync_error," \
    " 'container_count', (SELECT count(*) FROM containers WHERE datastore = datastores.id)," \
    " 'check_count', (SELECT count(*) FROM containers JOIN checks ON container = containers.id" \
    "                 WHERE datastore = datastores.id AND is_open)," \
    " 'warnings', json(warnings), 'created', " TIME("created") ", 'synced', " TIME("synced") "," \
    " 'webhook', json(iif(webhook_url IS NULL, NULL, json_object('host', webhook_host," \
    "   'waiting', (SELECT count(*) FROM deliveries WHERE datastore = datastores.id)," \
    "   'last_delivery', " TIME("last_delivery") ", 'last_error', delivery_error))))"

#define CONTAINER_JSON \
    "json_object('id', id, 'name', name, 'datastore', " NAMED("datastores", "containers.datastore") "," \
    " 'path', json_extract(location, '$.path'), 'table', json_extract(location, '$.table')," \
    " 'sheet', coalesce(json_extract(read_options, '$.sheet'), json_extract(location, '$.sheet'))," \
    " 'status', status, 'error', error, 'version', version," \
    " 'fields', json(fields), 'read_options', json(read_options)," \
    " 'check_count', (SELECT count(*) FROM checks WHERE container = containers.id AND is_open))"

/* What the library takes for a container. */
#define CONTAINER_DATA "json_patch(location, read_options)"

#define PROPERTY(definition, key) "json_extract(" definition ", '$.properties." key "')"

/* A table whose `value`s are the ids of a check's targets: see server/targets.h. */
#define CHECK_TARGETS \
    "json_each(coalesce(" PROPERTY("checks.definition", "against") ", " PROPERTY("checks.definition", "ref_container_id") ", '[]'))"

#define DELETED_TARGET "a container that this check compares with has been deleted; edit the check to choose another"

/* Of a row of `containers`: a sync keeps it even if its data is gone. */
#define CONTAINER_IS_USED \
    "(read_options <> '{}' OR id IN (SELECT container FROM checks UNION ALL SELECT value FROM checks, " CHECK_TARGETS "))"

/* Of a row of `checks`: its result depends on the container ?1. */
#define CHECK_READS_CONTAINER "(container = ?1 OR ?1 IN (SELECT value FROM " CHECK_TARGETS "))"

/* Of a row of `checks`: a text that differs once its container or a target is read otherwise. */
#define CHECK_READING \
    "(SELECT group_concat(json_remove(" CONTAINER_DATA ", '$.index')) || '' FROM containers WHERE id IN" \
    " (SELECT checks.container UNION SELECT value FROM " CHECK_TARGETS "))"

/* The containers whose ids a property holds, as `one` and its `store`; NULL for those deleted. Joins
 * keep these statements within the depth that SQLite can parse. */
#define FROM_TARGETS(definition, key) \
    " FROM json_each(" definition ", '$.properties." key "') LEFT JOIN containers AS one ON one.id = value" \
    " LEFT JOIN datastores AS store ON store.id = one.datastore"
#define TARGET_JSON \
    "json_object('id', value, 'name', one.name," \
    " 'datastore', json(iif(one.id IS NULL, NULL, json_object('id', store.id, 'name', store.name))))"

#define HISTORY_JSON(definition) "(SELECT json_group_array(" TARGET_JSON ")" FROM_TARGETS(definition, "against") ")"

#define REFERENCES_JSON(definition) \
    "coalesce((SELECT json_object('container', " TARGET_JSON ", 'filter', " PROPERTY(definition, "ref_filter") "," \
    " 'fields', json(iif(json_type(" definition ", '$.properties.field_name') = 'text'," \
    "   json_array(" PROPERTY(definition, "field_name") "), " PROPERTY(definition, "field_name") ")))" \
    FROM_TARGETS(definition, "ref_container_id") "), 'null')"

/* With history by names, so that an export finds it on another server. */
#define SHOWN_DEFINITION(definition) \
    "(SELECT iif(count(*) = 0, " definition ", json_replace(" definition ", '$.properties.against', json_group_array(" \
    " coalesce(iif(one.datastore = own.datastore, '', store.name || '/') || one.name, value))))" \
    FROM_TARGETS(definition, "against") " LEFT JOIN containers AS own ON own.id = checks.container)"

#define CHECK_JSON CHECK_JSON_WITH("definition", "details")
#define CHECK_JSON_WITH(definition, details) \
    "'{\"id\":' || checks.id || ',' || " MEMBERS(SHOWN_DEFINITION(definition)) " || ',' || " MEMBERS(details) " || ',' || " \
    "'\"against\":' || " HISTORY_JSON(definition) " || ',\"references\":' || " REFERENCES_JSON(definition) " || ',' || " \
    "substr(json_object('rule_type', json_extract(definition, '$.rule'), 'status', checks.status," \
    " 'period', json(" PROPERTY(definition, "period") ")," \
    " 'container_id', checks.container, 'container', " NAMED("containers", "checks.container") "," \
    " 'datastore', " NAMED("datastores", "(SELECT datastore FROM containers WHERE id = checks.container)") "," \
    " 'created', " TIME("checks.created") ", 'updated', " TIME("updated") "," \
    " 'open_anomaly_count', (SELECT coalesce(sum(total), 0) FROM anomaly_counts" \
    "                        WHERE check_id = checks.id AND is_open)," \
    " 'version', checks.version, 'archived_from', archived_from, 'problem', problem," \
    " 'last_result', json(last_result)), 2)"

/* A check's `definition` or `details`, as they were for an anomaly. */
#define ANOMALY_CHECK(part) "coalesce(json_extract(former_check, '$." part "'), " part ")"
#define ANOMALY_DEFINITION ANOMALY_CHECK("definition")
#define ANOMALY_DETAILS ANOMALY_CHECK("details")

#define TARGET_NAMES(definition, key) \
    "(SELECT group_concat(coalesce(one.name, 'a deleted container'), ', ')" FROM_TARGETS(definition, key) ")"

/* What a search finds a check by: its titles as the page words them, its description and its tags. */
#define CHECK_TEXT(definition, details) \
    "(SELECT printf('%s: %s in %s' || char(10) || '%s in %s' || char(10) || '%s' || char(10) || '%s'," \
    " CASE json_extract(" definition ", '$.rule') WHEN 'notNull' THEN 'Not Null'" \
    "   WHEN 'distinctCount' THEN 'Distinct Count' WHEN 'existsIn' THEN 'Exists In ' || " TARGET_NAMES(definition, "ref_container_id") \
    "   ELSE 'Unique' || iif(" PROPERTY(definition, "period") " IS NULL, '', ' over time') ||" \
    "     coalesce(' against ' || " TARGET_NAMES(definition, "against") ", '') END," \
    " (SELECT group_concat(iif(part = '*' OR part LIKE '* except%', 'all columns' || substr(part, 2), part), ', ') FROM" \
    "   (SELECT json_extract(value, '$.name') AS part FROM json_each(" definition ", '$.fields')))," \
    " name, json_extract(" details ", '$.name'), name, json_extract(" details ", '$.description')," \
    " (SELECT group_concat(value, char(10)) FROM json_each(" details ", '$.tags')))" \
    " FROM containers WHERE id = checks.container)"

#define ANOMALY_TEXT \
    "printf('anomaly %d #%d', id, id) || char(10) || message || char(10) || coalesce(description, '') || char(10) ||" \
    " coalesce((SELECT group_concat(json_extract(value, '$.value'), char(10)) FROM json_each(example)), '') ||" \
    " char(10) || (SELECT name FROM datastores WHERE id = anomalies.datastore) || char(10) ||" \
    " (SELECT replace(" CHECK_TEXT(ANOMALY_DEFINITION, ANOMALY_DETAILS) ", char(10)," \
    "   iif(anomalies.type = 'record', ' (one row)', '') || char(10)) FROM checks WHERE id = check_id)"

#define CHECK_HAS_RULE "json_extract(definition, '$.rule') IN (?)"

#define REQUEST_MEMBERS(table) \
    "'type', json_extract(request, '$.type'), 'datastore', " NAMED("datastores", table ".datastore") "," \
    " 'container_names', json(json_extract(request, '$.container_names'))"

#define OPERATION_JSON \
    "json_object('id', id, " REQUEST_MEMBERS("operations") ", 'schedule_id', schedule," \
    " 'result', result, 'message', message, 'status', json(progress), 'created', " TIME("created") "," \
    " 'start_time', " TIME("started") ", 'end_time', " TIME("ended") ")"

#define SCHEDULE_JSON \
    "json_object('id', id, 'name', name, " REQUEST_MEMBERS("schedules") ", 'crontab', cron, 'version', version," \
    " 'deactivated', " FLAG("next_run IS NULL") ", 'next_trigger', " TIME("next_run") ")"

#define SAME_FINDING(id, order) \
    "(SELECT " id " FROM anomalies AS other INDEXED BY anomalies_by_identity WHERE other.check_id =" \
    " anomalies.check_id AND other.identity = anomalies.identity AND other.id " order " anomalies.id)"

#define ANOMALY_JSON \
    "json_object('id', id, 'type', type, 'status', status, 'anomalous_records_count', record_count," \
    " 'failed_checks', json_array(json_object('message', message, 'quality_check'," \
    "   json((SELECT " CHECK_JSON_WITH(ANOMALY_DEFINITION, ANOMALY_DETAILS) \
    "         FROM checks WHERE id = anomalies.check_id))))," \
    " 'version', version, 'example', json(example), 'check_changed', " FLAG("former_check NOTNULL") "," \
    " 'can_reopen', " FLAG("(persists OR is_open) AND former_check IS NULL") "," \
    " 'previous_id', " SAME_FINDING("max(id)", "<") ", 'next_id', " SAME_FINDING("min(id)", ">") "," \
    " 'container', " NAMED("containers", "anomalies.container") "," \
    " 'datastore', " NAMED("datastores", "anomalies.datastore") "," \
    " 'description', description, 'global_tags', json(tags), 'assignee_ids', json(assignees)," \
    " 'created', " TIME("created") ", 'last_seen', " TIME("last_seen") ", 'times_seen', times_seen," \
    " 'operation_id', operation, 'status_changed', " TIME("status_changed") "," \
    " 'status_changed_by', changed_by)"

/* clang-format on */

#endif
