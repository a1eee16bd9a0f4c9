/* An anomaly's rows: those that its scan kept, or all that fail now. */
#include "base/temp_file.h"
#include "server/items.h"
#include "server/suites.h"
#include "value/csv_out.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define CSV_TYPE "text/csv; charset=utf-8"

static kp_status load(srv_request *request, const char **json) {
    KP_TRY(srv_get_text(
        &request->work,
        KP_SQL("SELECT body FROM evidence WHERE anomaly = ?", KP_NUMBER(request->id)), json));
    return *json != NULL ? KP_OK : srv_refuse_missing(request, &srv_anomalies, request->id);
}

kp_status srv_get_evidence(srv_request *request) {
    const char *json = NULL;
    KP_TRY(load(request, &json));
    return srv_answer_text(request, MHD_HTTP_OK, json);
}

static void put_cell(kp_buffer *out, const json_t *cell) {
    kp_csv_put_cell(out, (kp_text){json_string_value(cell), json_string_length(cell)});
}

static void end_line(kp_buffer *out, const json_t *cells) {
    for (size_t index = 0; index < json_array_size(cells); index++) {
        kp_buffer_add_byte(out, ',');
        put_cell(out, json_array_get(cells, index));
    }
    kp_buffer_add_byte(out, '\n');
}

/* `group` is 0 for rows that fail on their own. */
static void put_rows(kp_buffer *out, size_t group, const json_t *rows, bool has_history) {
    for (size_t index = 0; index < json_array_size(rows); index++) {
        const json_t *row = json_array_get(rows, index);
        kp_buffer_printf(out, "%.0zu,", group);
        put_cell(out, json_object_get(row, "file"));
        kp_buffer_printf(out, ",%.0" PRId64 ",%.0" PRId64, srv_integer(row, "row"),
                         srv_integer(row, "line"));
        if (has_history) {
            kp_buffer_add(out, srv_flag(row, "against", false) ? ",true" : ",false");
        }
        end_line(out, json_object_get(row, "cells"));
    }
}

static void offer(srv_request *request, const char *type, const char *ending) {
    request->answer.code = MHD_HTTP_OK;
    request->answer.type = type;
    request->answer.name =
        kp_arena_printf(&request->work.arena, "anomaly-%" PRId64 "-%s", request->id, ending);
}

kp_status srv_download_evidence(srv_request *request) {
    kp_buffer *out = &request->answer.content;
    const char *json = NULL;
    KP_TRY(load(request, &json));
    const json_t *evidence = srv_parse(&request->work, json);
    KP_TRY_ALLOC(evidence, &request->work.error);
    const bool has_history = srv_member(evidence, "against") != NULL;
    kp_buffer_printf(out, "_group,_file,_row,_line%s", has_history ? ",_against" : "");
    end_line(out, json_object_get(evidence, "columns"));
    const json_t *groups = json_object_get(evidence, "groups");
    for (size_t index = 0; index < json_array_size(groups); index++) {
        put_rows(out, index + 1, json_object_get(json_array_get(groups, index), "rows"),
                 has_history);
    }
    put_rows(out, 0, json_object_get(evidence, "failing_rows"), has_history);
    put_rows(out, 0, json_object_get(evidence, "record_anomalies"), has_history);
    offer(request, CSV_TYPE, "rows.csv");
    return KP_OK;
}

static kp_status write_failed_rows(srv_request *request, const json_t *check, const char *path) {
    srv_work *work = &request->work;
    kp_run_options options = srv_run_options(work->server);
    options.example_groups = 0;
    options.failed_rows = path;
    options.failed_row_lines = true;
    srv_report report;
    KP_TRY(srv_suite_run(work, srv_text(check, "data"), json_object_get(check, "definitions"),
                         &options, &report));
    const char *cause = json_string_value(json_array_get(report.errors, 0));
    if (cause != NULL) {
        return srv_refuse(request, MHD_HTTP_CONFLICT, "%s", cause);
    }
    request->answer.file = open(path, O_RDONLY | O_CLOEXEC);
    return request->answer.file >= 0 ? KP_OK : KP_FAIL_ERRNO(&work->error, "can't read %s", path);
}

kp_status srv_download_failed_rows(srv_request *request) {
    srv_work *work = &request->work;
    json_t *check = NULL;
    KP_TRY(srv_get_json(
        work,
        KP_SQL("SELECT json_object('data', " CONTAINER_DATA " || '', 'definitions', "
               "json_array(json(" ANOMALY_DEFINITION "))) FROM anomalies JOIN checks ON "
               "checks.id = check_id JOIN containers ON containers.id = checks.container "
               "WHERE anomalies.id = ?",
               KP_NUMBER(request->id)),
        &check));
    if (check == NULL) {
        return srv_refuse_missing(request, &srv_anomalies, request->id);
    }
    const char *temp_dir = kp_temp_folder(work->server->options.run.temp_dir);
    char *folder = kp_arena_printf(&work->arena, "%s/keyproof-XXXXXX", temp_dir);
    KP_TRY_ALLOC(folder, &work->error);
    if (mkdtemp(folder) == NULL) {
        return KP_FAIL_ERRNO(&work->error, "can't make a folder in %s", temp_dir);
    }
    const char *format = srv_text(request->parameters, "format");
    const char *path = kp_arena_printf(&work->arena, "%s/failed-rows.%s", folder, format);
    const kp_status status =
        path != NULL ? write_failed_rows(request, check, path) : KP_FAIL_MEMORY(&work->error);
    if (path != NULL) {
        (void)unlink(path);
    }
    (void)rmdir(folder);
    KP_TRY(status);
    offer(request,
          strcmp(format, "csv") == 0     ? CSV_TYPE
          : strcmp(format, "jsonl") == 0 ? "application/x-ndjson"
                                         : "application/vnd.apache.parquet",
          strrchr(path, '/') + 1);
    return KP_OK;
}
