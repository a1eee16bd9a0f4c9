#include "server/suites.h"

#include "model/container.h"
#include "server/advice.h"

static kp_status make_suite(srv_work *work, const char *data, const json_t *definitions,
                            kp_suite **suite) {
    KP_TRY_ALLOC(definitions, &work->error);
    KP_TRY(kp_suite_new(suite, &work->error));
    for (size_t index = 0; index < json_array_size(definitions); index++) {
        const char *json = srv_dump(work, json_array_get(definitions, index), 0);
        KP_TRY_ALLOC(json, &work->error);
        KP_TRY(kp_suite_add_check(*suite, json, &work->error));
    }
    return data != NULL ? kp_suite_set_data(*suite, data, &work->error) : KP_OK;
}

/* A container stands for one table, so its checks' fields may not lead them to another sheet. NULL
 * when out of memory. */
static const char *with_own_sheet(srv_work *work, const char *data) {
    json_t *keys = srv_parse(work, data);
    if (keys != NULL && (srv_text(keys, "path") == NULL || srv_text(keys, "sheet") != NULL)) {
        return data;
    }
    return json_object_set_new(keys, "sheet", json_string(KP_ONLY_SHEET)) == 0
               ? srv_dump(work, keys, 0)
               : NULL;
}

kp_status srv_suite_verify(srv_work *work, const char *data, const json_t *definitions,
                           const kp_run_options *options) {
    kp_suite *suite = NULL;
    kp_status status = make_suite(work, data, definitions, &suite);
    if (status == KP_OK && data != NULL) {
        status = kp_suite_verify(suite, options, &work->error);
    }
    kp_suite_free(suite);
    return status;
}

kp_status srv_suite_each_failed_row(srv_work *work, const char *data, json_t *definition,
                                    const kp_run_options *options, kp_row_fn take, void *context) {
    kp_run_options with_lines = *options;
    with_lines.failed_row_lines = true;
    data = with_own_sheet(work, data);
    KP_TRY_ALLOC(data, &work->error);
    kp_suite *suite = NULL;
    kp_status status = make_suite(work, data, srv_hold(work, json_pack("[O]", definition)), &suite);
    if (status == KP_OK) {
        status = kp_suite_each_failed_row(suite, &with_lines, take, context, &work->error);
    }
    kp_suite_free(suite);
    return status;
}

static int64_t figure_of(const kp_result *result, kp_figure figure) {
    uint64_t value = 0;
    (void)kp_result_figure(result, figure, &value);
    return (int64_t)value;
}

static bool build(const kp_result *result, srv_builder *builder) {
    return result == NULL || kp_result_walk(result, KP_WRITE_WHOLE_ROWS, srv_build, builder,
                                            &builder->work->error) == KP_OK;
}

static bool keep_result(srv_work *work, const kp_result *result, json_t *of_read,
                        srv_result *kept) {
    srv_builder evidence = {.work = work};
    srv_builder misread = {.work = work};
    if (!build(result, &evidence) || !build(kp_result_misread(result), &misread)) {
        return false;
    }
    const bool has_cause =
        kp_result_verdict(result) == KP_VERDICT_ERROR && kp_result_message(result) != NULL;
    *kept = (srv_result){.verdict = kp_result_verdict(result),
                         .cause = has_cause ? srv_advice(work, kp_result_message(result)) : NULL,
                         .is_unread = kp_result_is_unread(result),
                         .records = figure_of(result, KP_FIGURE_RECORDS),
                         .anomalous_records = figure_of(result, KP_FIGURE_ANOMALOUS_RECORDS),
                         .container_records = figure_of(result, KP_FIGURE_CONTAINER_RECORDS),
                         .distinct_count = figure_of(result, KP_FIGURE_DISTINCT_COUNT),
                         .evidence = evidence.root,
                         .misread = misread.root};
    return json_object_set(kept->evidence, "warnings",
                           srv_warnings_of_check(work, result, of_read)) == 0 &&
           (!has_cause || json_object_set(kept->evidence, "message", kept->cause) == 0);
}

static bool begin_report(srv_work *work, size_t count, srv_report *report) {
    *report = (srv_report){KP_NEW(&work->arena, srv_result, count), count,
                           srv_hold(work, json_array()), srv_hold(work, json_array())};
    return report->results != NULL && report->errors != NULL && report->warnings != NULL;
}

static bool keep_report(srv_work *work, const kp_report *report, srv_report *kept) {
    size_t count = 0;
    while (kp_report_result(report, count) != NULL) {
        count++;
    }
    json_t *of_read = srv_warnings_of_read(work, report);
    bool is_kept = begin_report(work, count, kept) && of_read != NULL;
    for (size_t index = 0; is_kept && index < count; index++) {
        is_kept =
            keep_result(work, kp_report_result(report, index), of_read, &kept->results[index]);
    }
    for (size_t index = 0; is_kept && kp_report_error(report, index) != NULL; index++) {
        is_kept = srv_add_advice(work, kept->errors, kp_report_error(report, index));
    }
    for (size_t index = 0; is_kept && kp_report_warning(report, index) != NULL; index++) {
        is_kept = srv_add_advice(work, kept->warnings, kp_report_warning(report, index));
    }
    return is_kept;
}

kp_status srv_report_failure(srv_work *work, size_t count, srv_report *report) {
    json_t *cause = srv_advice(work, work->error.message);
    json_t *evidence =
        srv_hold(work, json_pack("{ss sO s[]}", "result", "error", "message", cause, "warnings"));
    KP_TRY_ALLOC(evidence != NULL && begin_report(work, count, report) &&
                     json_array_append(report->errors, cause) == 0,
                 &work->error);
    for (size_t index = 0; index < count; index++) {
        report->results[index] =
            (srv_result){KP_VERDICT_ERROR, cause, .is_unread = true, .evidence = evidence};
    }
    return KP_OK;
}

kp_status srv_suite_run(srv_work *work, const char *data, const json_t *definitions,
                        const kp_run_options *options, srv_report *report) {
    kp_suite *suite = NULL;
    kp_report *made = NULL;
    data = with_own_sheet(work, data);
    kp_status status =
        data != NULL ? make_suite(work, data, definitions, &suite) : KP_FAIL_MEMORY(&work->error);
    if (status == KP_OK) {
        status = kp_suite_run(suite, options, &made, &work->error);
    }
    if (status == KP_OK && !keep_report(work, made, report)) {
        status = KP_FAIL_MEMORY(&work->error);
    }
    *report = status == KP_OK ? *report : (srv_report){0};
    kp_report_free(made);
    kp_suite_free(suite);
    return status;
}
