# The API. The server routes, authorises and validates requests by this file, and serves it as JSON.
# description.c spells out the shorthand: `x-role` is the least role that a route needs, `x-body` and
# `x-answer` name the schemas of its request and its answer, and `x-page` that of a list's items.
openapi: 3.1.0
info:
  title: keyproof
  description: Checks, scans, anomalies and workflows. Times are in UTC.
# Relative to this document, so it holds behind a path prefix. Not ".", which some clients take for the host's root.
servers: [{url: ../api}]
x-shared:
  - &page {name: page, in: query, schema: {type: integer, minimum: 1, maximum: 1000000000, default: 1}}
  - &size {name: size, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
  - &id {name: id, in: path, required: true, schema: &an_id {type: integer, minimum: 1, maximum: 9007199254740991}}
  - &datastore {name: datastore, in: query, schema: &ids {type: array, maxItems: 100, items: *an_id}}
  - &container {name: container, in: query, schema: *ids}
  - &tag {name: tag, in: query, description: Any of these, schema: {type: array, maxItems: 100, items: {type: string}}}
  - &rule_type {name: rule_type, in: query, schema: {type: array, maxItems: 100, items: &rule {type: string, enum: [unique, distinctCount, notNull, existsIn]}}}
  - &name {name: name, in: query, schema: {type: string}}
  - &search {name: search, in: query, description: A part of what it is shown with, schema: {type: string}}
  - &archived
    name: archived
    in: query
    description: Archived items are left out, unless this or `status` asks for them
    schema: {type: string, enum: [include, only]}
  - &start_date {name: start_date, in: query, description: Created on or after, schema: {type: string, format: date}}
  - &end_date {name: end_date, in: query, description: Created on or before, schema: {type: string, format: date}}
  - &sort_created {name: sort_created, in: query, schema: {type: string, enum: [asc, desc], default: desc}}
  - &archive {name: archive, in: query, description: Keep it under `status`; else delete it for good, schema: &off {type: boolean, default: false}}
  - &seen {name: version, in: query, schema: &version {description: "The item's version as it was read; if it has changed since, the answer is 409", type: integer, minimum: 1}}
  - &busy {description: Too much work is waiting; try again after `Retry-After` seconds, content: &problem {application/json: {schema: {$ref: "#/components/schemas/Problem"}}}}
  - &conflict {description: It clashes with what is there, content: *problem}
  - &done {204: {description: Done}, 409: *conflict}
  - &text {type: string}
  - &texts {type: array, items: *text}
  - &label {type: string, minLength: 1, maxLength: 255}
  - &labels {type: [array, "null"], maxItems: 1000, items: *label}
  - &maybe_text {type: [string, "null"]}
  - &maybe_flag {type: [boolean, "null"]}
  - &count {type: integer}
  - &maybe_count {type: [integer, "null"]}
  - &time {type: string, format: date-time}
  - &maybe_time {type: [string, "null"], format: date-time}
  - &named {type: object, required: [id, name], properties: {id: *count, name: *text}}
  - &names {type: array, items: {type: object, required: [name], properties: {name: *text}}}
  - &part {type: string, minLength: 1}
  - &period {description: "Of a Unique: the fields that start and end the time in which a row's key holds", type: [array, "null"], minItems: 2, maxItems: 2, items: *part}
  - &id_or_name {minimum: 1, maximum: 9007199254740991, minLength: 1}
  - &wanted
    <<: *id_or_name
    description: A container's id or name. A name is sought in the check's datastore, then as DATASTORE/NAME, then in all.
    type: [integer, string]
  - &history {<<: *id_or_name, description: "Of a Unique: the containers of its history", type: [array, integer, string, "null"], maxItems: 100, items: *wanted}
  - &target_fields {description: The check's own by default, type: [array, "null"], minItems: 1, maxItems: 1000, items: *part}
  - &maybe_id {type: [integer, "null"], minimum: 1, maximum: 9007199254740991}
  - &target
    description: One that has been deleted has only its id
    type: object
    required: [id, name, datastore]
    properties: {id: *count, name: *maybe_text, datastore: {anyOf: [*named, {type: "null"}]}}
  - &verdict {type: string, enum: [passed, failed, unasserted, error]}
  - &unused {description: Accepted for other clients' sake. It has no effect.}

paths:
  /status:
    get:
      operationId: getStatus
      summary: Tell whether the server is up
      x-answer: Status
  /openapi.json:
    get:
      operationId: getDescription
      summary: Get this description
      responses: {200: {description: OK, content: {application/json: {schema: {type: object}}}}}
  /changes:
    get: {operationId: getChanges, summary: Tell whether anything has changed, x-role: reporter, x-answer: Changes}
  /me:
    get: {operationId: getToken, summary: Describe the request's token, x-role: reporter, x-answer: Token}

  /datastores:
    get:
      operationId: listDatastores
      summary: List datastores
      x-role: reporter
      parameters: [*name, *search, *page, *size]
      x-page: Datastore
    post:
      operationId: createDatastore
      summary: Add a datastore, and find its containers
      x-role: admin
      x-body: NewDatastore
      x-answer: Datastore
      responses: {409: *conflict, 429: *busy}
  /datastores/{id}:
    get: {operationId: getDatastore, summary: Get a datastore, x-role: reporter, parameters: [*id], x-answer: Datastore}
    put:
      operationId: updateDatastore
      summary: Change a datastore; keys that are left out are kept
      x-role: admin
      parameters: [*id]
      x-body: DatastoreChange
      x-answer: Datastore
      responses: {409: *conflict, 429: *busy}
    delete:
      operationId: deleteDatastore
      summary: Delete a datastore with its checks, scans and anomalies; the data is not touched
      x-role: admin
      parameters: [*id, *seen]
      responses: *done

  /containers:
    get:
      operationId: listContainers
      summary: List containers, by name
      x-role: reporter
      parameters: [*datastore, *name, *search, *page, *size]
      x-page: Container
  /containers/listing:
    get:
      operationId: nameContainers
      summary: List the ids and names of all containers
      x-role: reporter
      parameters: [*datastore]
      responses: {200: {description: OK, content: {application/json: {schema: {type: array, items: *named}}}}}
  /containers/{id}:
    get: {operationId: getContainer, summary: Get a container, x-role: reporter, parameters: [*id], x-answer: Container}
    put:
      operationId: updateContainer
      summary: Say how a container's files are read
      x-role: admin
      parameters: [*id]
      x-body: ContainerChange
      x-answer: Container
      responses: {409: *conflict, 429: *busy}
    delete:
      operationId: deleteContainer
      summary: Delete a missing container, with its checks and read options
      x-role: admin
      parameters: [*id, *seen]
      responses: *done
  /containers/{id}/suggest-checks:
    post:
      operationId: suggestChecks
      summary: Find a container's keys, suggest checks, and save nothing
      x-role: author
      parameters: [*id]
      x-body: KeySearch
      x-answer: Suggestions
      responses: {429: *busy}

  /quality-checks:
    get:
      operationId: listChecks
      summary: List checks, oldest first
      x-role: reporter
      parameters:
        - *datastore
        - *container
        - *tag
        - *rule_type
        - *search
        - {name: status, in: query, schema: {type: array, maxItems: 100, items: &check_status {type: string, enum: [Active, Draft, Discarded, Invalid]}}}
        - {name: result, in: query, description: Of the latest scan. A check with a problem is in error., schema: {type: array, maxItems: 100, items: {type: string, enum: [passed, failed, unasserted, error, unscanned]}}}
        - *archived
        - *page
        - *size
      x-page: Check
    post:
      operationId: createCheck
      summary: Add a check
      x-role: author
      x-body: NewCheck
      x-answer: Check
      responses: {409: *conflict, 429: *busy}
    delete:
      operationId: deleteChecks
      summary: Archive or delete several checks, all or none
      x-role: author
      x-body: CheckRemovals
      responses: {204: {description: Done}, 404: &missing {description: There is no such item, content: *problem}, 409: *conflict}
  /quality-checks/validate:
    post:
      operationId: validateCheck
      summary: Run a check on its data, and save nothing
      x-role: author
      x-body: TrialCheck
      x-answer: Evidence
      responses: {429: *busy}
  /quality-checks/{id}:
    get: {operationId: getCheck, summary: Get a check, x-role: reporter, parameters: [*id], x-answer: Check}
    put:
      operationId: updateCheck
      summary: Change a check; keys that are left out are kept
      x-role: author
      parameters:
        - *id
        - name: archive_anomalies
          in: query
          description: A change of the check's meaning archives its open anomalies. With false, it is a 409 instead.
          schema: &on {type: boolean, default: true}
      x-body: CheckChange
      x-answer: Check
      responses: {409: *conflict, 429: *busy}
    delete:
      operationId: deleteCheck
      summary: Archive or delete a check
      x-role: author
      parameters:
        - *id
        - *seen
        - *archive
        - {name: status, in: query, schema: &check_archive {type: string, enum: [Discarded, Invalid], default: Discarded}}
        - name: delete_anomalies
          in: query
          description: Archive its open anomalies with it. A deleted check always takes its anomalies along.
          schema: *on
      responses: *done
  /quality-checks/{id}/history:
    get:
      operationId: listResults
      summary: List a check's results, newest first
      x-role: reporter
      parameters: [*id, *page, *size]
      x-page: Result

  /operations:
    get:
      operationId: listOperations
      summary: List scans and syncs
      x-role: reporter
      parameters:
        - *datastore
        - {name: operation_type, in: query, schema: &operation_type {type: string, enum: [scan, sync]}}
        - {name: result, in: query, schema: {type: array, maxItems: 100, items: &operation_result {type: string, enum: [queued, running, success, failure, aborted]}}}
        - {name: finished, in: query, schema: {type: boolean}}
        - *start_date
        - *end_date
        - *sort_created
        - *page
        - *size
      x-page: Operation
  /operations/run:
    post:
      operationId: runOperation
      summary: Start a scan or a sync in the background
      x-role: author
      x-body: NewOperation
      x-answer: Operation
      responses: {429: *busy}
  /operations/schedule:
    get:
      operationId: listSchedules
      summary: List schedules
      x-role: reporter
      parameters: [*datastore, *page, *size]
      x-page: Schedule
    post: {operationId: createSchedule, summary: Run an operation on a schedule, x-role: author, x-body: NewSchedule, x-answer: Schedule}
  /operations/schedule/{id}:
    get: {operationId: getSchedule, summary: Get a schedule, x-role: reporter, parameters: [*id], x-answer: Schedule}
    put:
      operationId: updateSchedule
      summary: Change or pause a schedule; keys that are left out are kept
      x-role: author
      parameters: [*id]
      x-body: ScheduleChange
      x-answer: Schedule
      responses: {409: *conflict}
    delete: {operationId: deleteSchedule, summary: Delete a schedule, x-role: author, parameters: [*id, *seen], responses: *done}
  /operations/abort/{id}:
    put:
      operationId: abortOperation
      summary: Abort an operation, unless it has ended
      x-role: author
      parameters: [*id]
      x-answer: Operation
  /operations/{id}:
    get: {operationId: getOperation, summary: Get an operation, x-role: reporter, parameters: [*id], x-answer: Operation}

  /anomalies:
    get:
      operationId: listAnomalies
      summary: List anomalies
      x-role: reporter
      parameters:
        - *datastore
        - *container
        - {name: quality_check, in: query, schema: *ids}
        - name: status
          in: query
          schema: {type: array, maxItems: 100, items: &anomaly_status {type: string, enum: [Active, Acknowledged, Resolved, Duplicate, Invalid, Discarded]}}
        - {name: anomaly_type, in: query, schema: &anomaly_type {type: string, enum: [shape, record]}}
        - *tag
        - *rule_type
        - *search
        - *archived
        - *start_date
        - *end_date
        - *sort_created
        - *page
        - *size
      x-page: Anomaly
    patch:
      operationId: updateAnomalies
      summary: Change several anomalies, all or none
      x-role: author
      x-body: AnomalyChanges
      responses: {204: {description: Done}, 404: *missing, 409: *conflict}
    delete:
      operationId: deleteAnomalies
      summary: Archive or delete several anomalies, all or none
      x-role: author
      x-body: AnomalyRemovals
      responses: {204: {description: Done}, 404: *missing, 409: *conflict}
  /anomalies/triage:
    post:
      operationId: triageAnomalies
      summary: Give a status to those of several anomalies that it fits
      description: Acknowledged fits an Active anomaly, an archived status an open one, and Active an archived one.
      x-role: author
      x-body: Triage
      x-answer: Triaged
  /anomalies/{id}:
    get: {operationId: getAnomaly, summary: Get an anomaly, x-role: reporter, parameters: [*id], x-answer: Anomaly}
    put:
      operationId: updateAnomaly
      summary: Change an anomaly; keys that are left out are kept
      x-role: author
      parameters: [*id]
      x-body: AnomalyChange
      x-answer: Anomaly
      responses: {409: *conflict}
    delete:
      operationId: deleteAnomaly
      summary: Archive or delete an anomaly
      x-role: author
      parameters:
        - *id
        - *seen
        - *archive
        - {name: status, in: query, schema: &anomaly_archive {type: string, enum: [Resolved, Duplicate, Invalid, Discarded], default: Resolved}}
      responses: *done
  /anomalies/{id}/rows:
    get:
      operationId: getEvidence
      summary: Get the rows that the last scan to see the anomaly kept
      x-role: reporter
      parameters: [*id]
      x-answer: Evidence
  /anomalies/{id}/rows.csv:
    get:
      operationId: downloadEvidence
      summary: Download those rows
      x-role: reporter
      parameters: [*id]
      responses: {200: {description: OK, content: {text/csv: {}}}}
  /anomalies/{id}/failed-rows:
    get:
      operationId: downloadFailedRows
      summary: Read the data again, and download every row that fails the anomaly's check now
      x-role: reporter
      parameters: [*id, {name: format, in: query, schema: {type: string, enum: [csv, jsonl, parquet], default: csv}}]
      responses:
        200: {description: OK, content: {text/csv: {}, application/x-ndjson: {}, application/vnd.apache.parquet: {}}}
        409: {description: The data can't be checked as it is now, content: *problem}
        429: *busy

  /workflows:
    get: {operationId: listWorkflows, summary: List workflows, x-role: reporter, parameters: [*page, *size], x-page: Workflow}
  /workflows/{name}/run:
    post:
      operationId: runWorkflow
      summary: Run a workflow, and answer when it has ended
      x-role: author
      parameters: [{name: name, in: path, required: true, schema: *text}]
      requestBody:
        content: {application/json: {schema: {type: object, additionalProperties: false, properties: {job_run_id: *maybe_text}}}}
      x-answer: WorkflowRun
      responses: {409: {description: It is running already, content: *problem}, 429: *busy}
  /records:
    get:
      operationId: listRecords
      summary: List the records of workflows' runs
      x-role: reporter
      parameters:
        - {name: workflow, in: query, schema: *text}
        - {name: rule_id, in: query, schema: *text}
        - {name: job_run_id, in: query, schema: *text}
        - {name: validation_type, in: query, schema: &validation_type {type: string, enum: [single_violation, group_violation]}}
        - {name: group_violation_type, in: query, schema: &summary_type {type: string, enum: [value_overflow, global_overflow, pass]}}
        - {name: focus_node, in: query, schema: *text}
        - {name: dimension, in: query, schema: *text}
        - {name: standing, in: query, description: "All that each workflow's last completed run found, posted or suppressed", schema: *off}
        - {name: sort_created, in: query, schema: {type: string, enum: [asc, desc], default: asc}}
        - *page
        - *size
      x-page: Record

components:
  securitySchemes:
    token: {type: http, scheme: bearer, bearerFormat: JWT, description: From `keyproof token create`}
  schemas:
    Problem:
      type: object
      required: [detail]
      properties:
        detail: *text
        code: {description: The kind of a conflict, type: string, enum: [stale, identical_check, name_taken, open_twin, would_archive]}
        id: {description: The item that it clashes with, type: integer}
    Changes: {type: object, required: [mark], properties: {mark: {description: Differs whenever the state has changed, type: string}}}
    Invalid:
      type: object
      required: [detail]
      properties:
        detail:
          type: array
          items:
            type: object
            required: [loc, msg, type]
            properties: {loc: {type: array, items: {type: [string, integer]}}, msg: *text, type: *text}
    Status: {type: object, required: [status, version], properties: {status: {type: string, enum: [ok]}, version: *text}}
    Token:
      type: object
      required: [id, name, role, expires]
      properties:
        id: *count
        name: *text
        role: {type: string, enum: [reporter, author, admin]}
        expires: *maybe_time
        data_roots: {description: For an admin, type: array, items: *text}

    NewDatastore:
      type: object
      additionalProperties: false
      description: It needs a path or a url
      required: [name]
      properties: &datastore_keys
        name: *label
        path: {type: string, minLength: 1, description: "A folder, an s3:// prefix or an https:// file within a data root; a relative one starts from the first root"}
        url: {type: string, minLength: 1, description: "A database: postgresql://..., or sqlite:///FILE or an Iceberg REST catalog within a data root. It is returned without its password and its query, and a change that leaves them out keeps them if the user, host and port stay."}
        webhook_url: {type: [string, "null"], maxLength: 2000, description: Is told of new anomalies. Only its host is ever returned.}
    DatastoreChange: {type: object, additionalProperties: false, properties: {<<: *datastore_keys, version: *version}}
    Datastore:
      type: object
      required: [id, name, path, url, container_count, check_count, warnings, synced, webhook, created]
      properties:
        id: *count
        name: *text
        path: *maybe_text
        url: *maybe_text
        container_count: *count
        check_count: *count
        warnings: {description: What the last sync left out, type: array, items: *text}
        synced: *time
        sync_error: {description: Why the last sync failed, type: [string, "null"]}
        version: *count
        created: *time
        webhook:
          type: [object, "null"]
          required: [host, waiting, last_delivery, last_error]
          properties: {host: *text, waiting: *count, last_delivery: *maybe_time, last_error: *maybe_text}

    ContainerChange:
      type: object
      additionalProperties: false
      required: [read_options]
      properties:
        version: *version
        read_options: &read_options
          description: The keys of a container in a check file, but for its path
          type: object
          additionalProperties: false
          properties:
            format: {type: string, enum: [csv, jsonl, json, parquet, avro, turtle, xlsx, delta, iceberg]}
            sheet: *text
            snapshot: *text
            encoding: *text
            delimiter: *text
            quote: *text
            escape: *text
            skip: {type: integer, minimum: 0}
            no_header: {type: boolean}
            skip_empty_rows: {type: boolean}
            skip_footer: {type: integer, minimum: 0}
            comment: *text
            pad_short_rows: {type: boolean}
            records: *text
            exclude: *texts
            allow_missing_columns: {type: boolean}
            null_values: *texts
            types: {type: object, additionalProperties: *text}
            index: {description: "Keep an index of its keys beside the state file, so that scans read only its new files", type: boolean}
    Container:
      type: object
      required: [id, name, datastore, status, error, fields, read_options, check_count]
      properties:
        id: *count
        name: *text
        datastore: *named
        path: *maybe_text
        table: *maybe_text
        sheet: *maybe_text
        status: {type: string, enum: [Available, Unreadable, Missing]}
        error: *maybe_text
        fields: {type: array, items: {type: object, required: [name, type], properties: {name: *text, type: *text}}}
        read_options: *read_options
        version: *count
        check_count: *count
    KeySearch:
      type: object
      additionalProperties: false
      properties:
        max_fields: {description: 3 by default, type: integer, minimum: 1, maximum: 1000}
        coverage: {description: "Below 1, near-keys count too", type: number, minimum: 0, maximum: 1}
        time_limit: {description: Seconds; 20 by default, type: integer, minimum: 1, maximum: 600}
    Suggestions:
      type: object
      required: [records, max_fields, complete, keys, checks, warnings]
      properties:
        records: *count
        max_fields: *count
        complete: {description: False when the search was cut short, type: boolean}
        keys:
          description: The most plausible first
          type: array
          items: {type: object, required: [fields, anomalous_records, doubts], properties: {fields: *texts, anomalous_records: *count, doubts: *texts}}
        checks: {description: Each is a NewCheck but for its container_id and description, type: array, items: {type: object}}
        warnings: *texts

    NewCheck:
      type: object
      additionalProperties: false
      required: [description, rule, fields, container_id]
      properties: &check_keys
        description: *text
        rule: *rule
        container_id: *an_id
        fields: {description: "Each a field, a Spark SQL expression, `*` or `* except (a, b)`", type: array, minItems: 1, maxItems: 1000, items: *part}
        period: *period
        against: *history
        references:
          description: "Of an Exists In: where its keys must be"
          type: [object, "null"]
          additionalProperties: false
          required: [container]
          properties: {container: *wanted, fields: *target_fields, filter: *maybe_text}
        coverage: {type: [number, "null"], minimum: 0, maximum: 1}
        filter: {type: [string, "null"], description: Spark SQL}
        properties:
          type: [object, "null"]
          additionalProperties: false
          properties:
            is_element_context: *maybe_flag
            comparison: {type: [string, "null"], enum: [eq, gt, gte, lt, lte, null]}
            value: {type: [number, "null"], minimum: 0, maximum: 9007199254740991}
            mode: {type: [string, "null"], enum: [auto, approximate, exact, null]}
            period: *period
            against: *history
            ref_container_id: *maybe_id
            ref_container_name: *maybe_text
            ref_datastore_id: *maybe_id
            ref_datastore_name: *maybe_text
            field_name: {<<: *target_fields, type: [string, array, "null"], minLength: 1}
            ref_filter: *maybe_text
        anomaly_message_field: *maybe_text
        name: {type: [string, "null"], maxLength: 255}
        nulls: {type: [string, "null"], enum: [value, skip-any, skip-all, null]}
        normalize: {type: [array, "null"], items: {type: string, enum: [trim, casefold, nfc]}}
        fail_on_empty: *maybe_flag
        severity: {type: [string, "null"], enum: [error, warning, null]}
        tags: *labels
        additional_metadata: {type: [object, "null"]}
        template_id: *maybe_count
        owner_id: *maybe_count
        default_anomaly_assignee_id: *maybe_count
        status: {type: [string, "null"], enum: [Active, Draft, null]}
    TrialCheck: {type: object, additionalProperties: false, required: [rule, fields, container_id], properties: *check_keys}
    CheckChange: {description: The rule and the container can't change, type: object, additionalProperties: false, properties: {<<: *check_keys, version: *version}}
    CheckRemovals:
      type: array
      maxItems: 1000
      items:
        type: object
        additionalProperties: false
        required: [id]
        properties: {id: *an_id, version: *version, archive: *off, status: *check_archive, delete_anomalies: *on}
    Check:
      type: object
      required: [id, rule_type, description, container, datastore, fields, global_tags, status, last_result]
      properties:
        id: *count
        rule_type: *rule
        rule: *rule
        description: *text
        name: *maybe_text
        container_id: *count
        container: *named
        datastore: *named
        fields: *names
        coverage: {type: number}
        filter: *maybe_text
        properties: {description: "It holds the next three as well, in the form that an export keeps", type: object}
        period: *period
        against: {type: array, items: *target}
        references:
          type: [object, "null"]
          required: [container, fields, filter]
          properties: {container: *target, fields: *target_fields, filter: *maybe_text}
        anomaly_message_field: *maybe_text
        nulls: *text
        normalize: *texts
        fail_on_empty: {type: boolean}
        severity: *text
        tags: *texts
        global_tags: *names
        additional_metadata: {type: [object, "null"]}
        template_id: *maybe_count
        owner_id: *maybe_count
        default_anomaly_assignee_id: *maybe_count
        status: *check_status
        created: *time
        updated: *time
        version: *count
        archived_from: {description: Its status before it was archived, type: [string, "null"], enum: [Active, Draft, null]}
        problem: {description: Why the last sync found that it can't run, type: [string, "null"]}
        open_anomaly_count: *count
        last_result:
          description: Null until the check, as it is defined now, has been scanned
          anyOf: [{$ref: "#/components/schemas/Result"}, {type: "null"}]
    Result:
      type: object
      required: [operation_id, time, result, message, records, anomalous_records, duplicate_groups, distinct_count]
      properties:
        operation_id: *count
        time: *time
        result: *verdict
        message: *maybe_text
        records: *maybe_count
        anomalous_records: *maybe_count
        duplicate_groups: *maybe_count
        distinct_count: *maybe_count
        missing_keys: *maybe_count
        clashing_records: {description: The rows whose key is in history, type: [integer, "null"]}
        exact: {description: False for an estimated count, type: [boolean, "null"]}
        comparison: *maybe_text
        value: {description: A Distinct Count's limit at the time, type: [number, "null"]}
        check_changed: {description: The check's meaning has changed since, type: boolean}
        warnings: *texts
    Evidence:
      description: A check's entry in the JSON report, with whole rows. A row's `cells` go with `columns`.
      type: object
      required: [rule, fields, result, message, records, anomalous_records, columns]
      properties:
        rule: *rule
        fields: *texts
        filter: *maybe_text
        result: *verdict
        message: *maybe_text
        records: *maybe_count
        anomalous_records: *maybe_count
        duplicate_groups: *maybe_count
        distinct_count: *maybe_count
        exact: {type: boolean}
        period: *texts
        history: *texts
        against: {type: object, properties: {clashing_records: *maybe_count}}
        references: {type: object, required: [container, fields], properties: {container: *text, fields: *texts, filter: *maybe_text}}
        missing_keys: *maybe_count
        warnings: *texts
        columns: *texts
        groups:
          description: The largest groups of duplicates or of a missing key, each with its first rows
          type: array
          items:
            type: object
            required: [key, count, differing_fields, rows]
            properties:
              key: &cells {type: array, items: *maybe_text}
              count: *count
              against_count: {description: How many of those are in history, type: integer}
              differing_fields: *texts
              uncompared_fields: *texts
              rows: &rows
                type: array
                items:
                  type: object
                  required: [file, row, cells]
                  properties: {file: *text, row: *maybe_count, line: *count, locator: {type: object, additionalProperties: *maybe_text}, against: {description: It is in history, type: boolean}, cells: *cells, key: *cells, message: *text}
        failing_rows: *rows
        record_anomalies: *rows

    NewOperation:
      type: object
      additionalProperties: false
      required: [type, datastore_id]
      properties: &operation_keys
        type: *operation_type
        datastore_id: *an_id
        container_names: &container_names {description: The containers to scan; all by default, type: [array, "null"], maxItems: 10000, items: *text}
        auto_resolve_passed_anomalies: {type: [boolean, "null"], default: true}
        incremental: *unused
        remediation: *unused
        max_records_analyzed_per_partition: *unused
        enrichment_source_record_limit: *unused
        greater_than_time: *unused
        greater_than_batch: *unused
        include: *unused
        prune: *unused
        recreate: *unused
    Operation:
      type: object
      required: [id, type, datastore, container_names, schedule_id, result, message, status, created, start_time, end_time]
      properties:
        id: *count
        type: *operation_type
        datastore: *named
        container_names: &maybe_texts {type: [array, "null"], items: *text}
        schedule_id: *maybe_count
        result: *operation_result
        message: {description: The cause of a failure or the warnings of a success, type: [string, "null"]}
        created: *time
        start_time: *maybe_time
        end_time: *maybe_time
        status:
          type: object
          required: [total_containers, containers_analyzed, records_processed, step, fraction]
          properties:
            total_containers: *count
            containers_analyzed: *count
            records_processed: {description: The containers' rows before any filter, type: integer}
            checks_passed: *count
            checks_failed: *count
            checks_unasserted: *count
            checks_in_error: *count
            anomalies_identified: {description: Those that it opened, type: integer}
            step: *maybe_text
            fraction: {description: Of the step, type: number}
    NewSchedule:
      type: object
      additionalProperties: false
      required: [datastore_id, crontab]
      properties:
        <<: *operation_keys
        crontab: &crontab {type: string, description: Five fields in UTC, examples: ["0 6 * * *"]}
        name: &schedule_name {type: [string, "null"], maxLength: 255}
        deactivated: {type: boolean}
    ScheduleChange:
      type: object
      additionalProperties: false
      properties:
        crontab: *crontab
        name: *schedule_name
        deactivated: {type: boolean}
        type: *operation_type
        datastore_id: *an_id
        container_names: *container_names
        version: *version
    Schedule:
      type: object
      required: [id, name, type, datastore, container_names, crontab, deactivated, next_trigger]
      properties:
        id: *count
        name: *maybe_text
        type: *operation_type
        datastore: *named
        container_names: *maybe_texts
        crontab: *text
        deactivated: {type: boolean}
        next_trigger: *maybe_time
        version: *count

    AnomalyChange:
      type: object
      additionalProperties: false
      properties: &anomaly_keys
        status: *anomaly_status
        description: {description: A note of the team's own, type: [string, "null"]}
        tags: *labels
        assignee_ids: {type: [array, "null"], maxItems: 1000, items: *count}
        version: *version
    Triage:
      type: object
      additionalProperties: false
      required: [status, anomalies]
      properties:
        status: *anomaly_status
        anomalies:
          type: array
          maxItems: 1000
          items: {type: object, additionalProperties: false, required: [id], properties: {id: *an_id, version: *version}}
    Triaged:
      type: object
      required: [changed, skipped]
      properties:
        changed: *count
        skipped:
          type: array
          items: {type: object, required: [id, reason], properties: {id: *count, reason: {type: string, enum: [unfit, stale, open_twin, missing]}}}
    AnomalyChanges:
      type: array
      maxItems: 1000
      items: {type: object, additionalProperties: false, required: [id], properties: {<<: *anomaly_keys, id: *an_id}}
    AnomalyRemovals:
      type: array
      maxItems: 1000
      items: {type: object, additionalProperties: false, required: [id], properties: {id: *an_id, version: *version, archive: *off, status: *anomaly_archive}}
    Anomaly:
      type: object
      required: [id, type, status, anomalous_records_count, failed_checks, container, datastore, created, last_seen]
      properties:
        id: *count
        type: *anomaly_type
        status: *anomaly_status
        anomalous_records_count: *count
        failed_checks:
          type: array
          items: {type: object, required: [quality_check, message], properties: {quality_check: {$ref: "#/components/schemas/Check"}, message: *text}}
        container: *named
        datastore: *named
        description: *maybe_text
        global_tags: *names
        assignee_ids: {type: array, items: *count}
        created: *time
        last_seen: *time
        times_seen: *count
        version: *count
        example:
          description: The key of its largest group, or of its row. Values are cut to 100 characters.
          type: [array, "null"]
          items: {type: object, required: [name, value], properties: {name: *text, value: *maybe_text}}
        check_changed: {description: "Its check's meaning has changed since, so `quality_check` is defined as it was, and scans leave it alone", type: boolean}
        can_reopen: {description: Whether a scan that finds it again will take it for this anomaly, type: boolean}
        previous_id: {description: The anomaly before it of the same finding, type: [integer, "null"]}
        next_id: *maybe_count
        operation_id: {description: The last scan to see it, type: integer}
        status_changed: *time
        status_changed_by: {description: A token's name; null for a scan, type: [string, "null"]}

    Workflow:
      type: object
      required: [name, view, cron, next_run, last_run]
      properties:
        name: *text
        view: *text
        cron: *maybe_text
        next_run: *maybe_time
        last_run: *maybe_time
        last_job_run_id: *maybe_text
        last_outcome: *maybe_text
        last_result: {description: Of the last run, anyOf: [{$ref: "#/components/schemas/WorkflowRun"}, {type: "null"}]}
        last_completed:
          description: The last run that did not end in error
          type: [object, "null"]
          required: [time, job_run_id, result]
          properties: {time: *time, job_run_id: *text, result: {$ref: "#/components/schemas/WorkflowRun"}}
    WorkflowRun:
      description: As `keyproof run` prints it. A run that failed has `error`.
      type: object
      required: [job_run_id, recordsPosted, recordsSuppressed, globalRuleResults]
      properties:
        workflow: *text
        job_run_id: *maybe_text
        recordsPosted: *count
        recordsSuppressed: *count
        globalRuleResults: {type: array, items: {type: object}}
        error: {type: object, required: [code, message], properties: {code: *text, message: *text}}
    Record:
      description: A DataQualityValidationRecord, as `keyproof records` prints it
      type: object
      required: [externalId, ruleSetId, ruleId, jobRunId, validationType, passedValidation, resultMessage, createdTime, lastUpdatedTime]
      properties:
        externalId: *text
        ruleSetId: *text
        ruleId: *text
        jobRunId: *text
        validationType: *validation_type
        groupViolationType: *summary_type
        passedValidation: {type: boolean}
        focusNode: *text
        resultMessage: *text
        validationReport: {type: object}
        createdTime: *count
        lastUpdatedTime: *count
