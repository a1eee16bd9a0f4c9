#include "server/suites.h"

#include "server/advice.h"
#include "server/targets.h"

static kp_status add_check(srv_work *work, kp_suite *suite, json_t *definition, bool with_places) {
    json_t *check = NULL;
    KP_TRY(srv_library_check(work, definition, with_places, &check));
    const char *json = srv_dump(work, check, 0);
    KP_TRY_ALLOC(json, &work->error);
    return kp_suite_add_check(suite, json, &work->error);
}

static kp_status set_data(srv_work *work, kp_suite *suite, const json_t *container) {
    const char *json = srv_dump(work, container, 0);
    KP_TRY_ALLOC(json, &work->error);
    return kp_suite_set_data(suite, json, &work->error);
}

static kp_status make_suite(srv_work *work, const json_t *definitions, bool with_places,
                            kp_suite **suite) {
    KP_TRY_ALLOC(definitions, &work->error);
    KP_TRY(kp_suite_new(suite, &work->error));
    for (size_t index = 0; index < json_array_size(definitions); index++) {
        KP_TRY(add_check(work, *suite, json_array_get(definitions, index), with_places));
    }
    return KP_OK;
}

kp_status srv_suite_verify(srv_work *work, const char *data, const json_t *definitions,
                           const kp_run_options *options) {
    kp_suite *suite = NULL;
    kp_status status = make_suite(work, definitions, data != NULL, &suite);
    if (status == KP_OK && data != NULL) {
        status = set_data(work, suite, srv_library_container(work, data));
        status = status == KP_OK ? kp_suite_verify(suite, options, &work->error) : status;
    }
    kp_suite_free(suite);
    return status;
}

kp_status srv_suite_each_failed_row(srv_work *work, const char *data, json_t *definition,
                                    const kp_run_options *options, kp_row_fn take, void *context) {
    kp_run_options with_lines = *options;
    with_lines.failed_row_lines = true;
    kp_suite *suite = NULL;
    kp_status status = make_suite(work, srv_hold(work, json_pack("[O]", definition)), true, &suite);
    if (status == KP_OK) {
        status = set_data(work, suite, srv_library_table(work, data));
    }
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

/* With the work's error as its cause. */
static kp_status fail(srv_work *work, srv_result *result) {
    json_t *cause = srv_advice(work, work->error.message);
    json_t *evidence =
        srv_hold(work, json_pack("{ss sO s[]}", "result", "error", "message", cause, "warnings"));
    KP_TRY_ALLOC(evidence, &work->error);
    *result = (srv_result){KP_VERDICT_ERROR, cause, .evidence = evidence};
    return KP_OK;
}

kp_status srv_report_failure(srv_work *work, size_t count, srv_report *report) {
    srv_result failed = {0};
    KP_TRY(fail(work, &failed));
    failed.is_unread = true;
    KP_TRY_ALLOC(begin_report(work, count, report) &&
                     json_array_append(report->errors, failed.cause) == 0,
                 &work->error);
    for (size_t index = 0; index < count; index++) {
        report->results[index] = failed;
    }
    return KP_OK;
}

static kp_status run_suite(srv_work *work, kp_suite *suite, const char *data,
                           const kp_run_options *options, srv_report *report) {
    kp_report *made = NULL;
    KP_TRY(set_data(work, suite, srv_library_table(work, data)));
    KP_TRY(kp_suite_run(suite, options, &made, &work->error));
    const bool is_kept = keep_report(work, made, report);
    kp_report_free(made);
    KP_TRY_ALLOC(is_kept, &work->error);
    return KP_OK;
}

/* A check that the library can't be given, since its target has been deleted, is in error alone. */
static kp_status run_each(srv_work *work, kp_suite *suite, const char *data,
                          const json_t *definitions, const kp_run_options *options,
                          srv_report *report) {
    const size_t count = json_array_size(definitions);
    srv_result *results = KP_NEW(&work->arena, srv_result, count);
    json_t *causes = srv_hold(work, json_array());
    KP_TRY_ALLOC(definitions && results && causes, &work->error);
    for (size_t index = 0; index < count; index++) {
        const kp_status status = add_check(work, suite, json_array_get(definitions, index), true);
        KP_TRY(status != KP_ERROR_USAGE ? status : fail(work, &results[index]));
        KP_TRY_ALLOC(status == KP_OK || json_array_append(causes, results[index].cause) == 0,
                     &work->error);
    }
    if (json_array_size(causes) < count) {
        KP_TRY(run_suite(work, suite, data, options, report));
    } else {
        KP_TRY_ALLOC(begin_report(work, 0, report), &work->error);
    }
    const srv_result *next = report->results;
    for (srv_result *result = results; result < results + count; result++) {
        *result = result->cause != NULL ? *result : *next++;
    }
    report->results = results;
    report->count = count;
    KP_TRY_ALLOC(json_array_extend(report->errors, causes) == 0, &work->error);
    return KP_OK;
}

kp_status srv_suite_run(srv_work *work, const char *data, const json_t *definitions,
                        const kp_run_options *options, srv_report *report) {
    kp_suite *suite = NULL;
    kp_status status = kp_suite_new(&suite, &work->error);
    if (status == KP_OK) {
        status = run_each(work, suite, data, definitions, options, report);
    }
    *report = status == KP_OK ? *report : (srv_report){0};
    kp_suite_free(suite);
    return status;
}
