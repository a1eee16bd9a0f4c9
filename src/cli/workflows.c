#include "cli/workflows.h"

#include "base/clock.h"
#include "cli/listing.h"
#include "cli/values.h"

#include <jansson.h>
#include <keyproof/workflows.h>

typedef struct output {
    cli_listing listing;
    cli_progress *progress;
} output;

static bool take_record(void *context, const char *json) {
    output *out = context;
    cli_progress_clear(out->progress);
    return cli_listing_add(&out->listing, json, NULL);
}

static bool take_workflow(void *context, const kp_workflow_result *result) {
    output *out = context;
    const kp_time_text next_time = kp_time_text_of(result->next_run);
    const kp_time_text last_time = kp_time_text_of(result->last_run);
    const char *next = result->next_run != 0 ? next_time.text : NULL;
    const char *last = result->last_run != 0 ? last_time.text : NULL;
    const char *const deployed[] = {result->name, result->action, result->cron, next};
    const char *const listed[] = {result->name, result->cron, next, last, result->last_outcome};
    cli_progress_clear(out->progress);
    return cli_listing_add(&out->listing, result->json, result->action != NULL ? deployed : listed);
}

static void take_log(void *context, kp_log_level level, const char *message) {
    cli_progress_clear(((output *)context)->progress);
    if (level == KP_LOG_ERROR) {
        cli_print_error(message);
    } else {
        cli_print_line(level == KP_LOG_WARNING ? "warning: " : "", message);
    }
}

static kp_status list_records(const cli_arguments *arguments, const kp_workflow_options *options,
                              kp_error *error) {
    json_t *filter = json_object();
    bool is_made = true;
    for (size_t index = 0; index < arguments->given.count; index++) {
        const cli_given_flag given = arguments->given.items[index];
        const char *key = cli_flags[given.id].key;
        is_made &= key == NULL || json_object_set_new(filter, key, json_string(given.value)) == 0;
    }
    char *text = is_made ? json_dumps(filter, 0) : NULL;
    const kp_status status =
        text != NULL ? kp_workflows_records(options, text, error) : KP_FAIL_MEMORY(error);
    free(text);
    json_decref(filter);
    return status;
}

static kp_status run(const cli_arguments *arguments, const kp_workflow_options *options,
                     kp_outcome *outcome, kp_error *error) {
    const char *job_run_id = arguments->values[FLAG_JOB_RUN_ID];
    const bool is_due = arguments->values[FLAG_DUE] != NULL;
    KP_TRY(cli_expect_words(arguments, !is_due,
                            "name a workflow, or give --due; 'keyproof workflows' lists them",
                            error));
    if (is_due && job_run_id != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "--due mints an id for each run; remove --job-run-id, or name a workflow");
    }
    return is_due ? kp_workflows_run_due(options, outcome, error)
                  : kp_workflows_run(options, arguments->data.items[0], job_run_id, outcome, error);
}

static kp_status call(const cli_arguments *arguments, const kp_workflow_options *options,
                      kp_outcome *outcome, kp_error *error) {
    if (arguments->command == CLI_RUN) {
        return run(arguments, options, outcome, error);
    }
    KP_TRY(cli_expect_words(arguments, arguments->command == CLI_DEPLOY,
                            "name the project's folder, as in 'keyproof deploy .'", error));
    if (arguments->command == CLI_DEPLOY) {
        return kp_workflows_deploy(options, arguments->data.items[0],
                                   arguments->values[FLAG_DRY_RUN] != NULL, error);
    }
    return arguments->command == CLI_RECORDS ? list_records(arguments, options, error)
                                             : kp_workflows_list(options, error);
}

kp_status cli_obey_workflows(const cli_arguments *arguments, const cli_settings *settings,
                             kp_outcome *outcome, kp_error *error) {
    output out = {.progress = settings->progress};
    kp_workflow_options options = {.size = sizeof options,
                                   .state = arguments->values[FLAG_STATE],
                                   .run = &settings->run,
                                   .on_result = take_record,
                                   .on_log = take_log,
                                   .context = &out,
                                   .on_workflow = take_workflow};
    KP_TRY(cli_read_now(arguments, &options.now, error));
    KP_TRY(cli_listing_begin(&out.listing, arguments, error));
    const kp_status status = call(arguments, &options, outcome, error);
    KP_TRY(cli_listing_end(&out.listing, status, error));
    if (arguments->values[FLAG_DRY_RUN] != NULL) {
        cli_print_line("", "A dry run: nothing was changed.");
    }
    return KP_OK;
}

kp_status cli_check_workflow(const cli_arguments *arguments, const cli_settings *settings,
                             kp_report **report, kp_error *error) {
    KP_TRY(cli_expect_words(arguments, 0, "", error));
    for (size_t index = 0; index < arguments->given.count; index++) {
        const cli_flag_id id = arguments->given.items[index].id;
        if (cli_flags[id].section <= SECTION_INPUT && id != FLAG_WORKFLOW &&
            id != FLAG_FAIL_ON_EMPTY) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "%s can't go with --workflow, whose view gives the data and the keys; "
                           "remove one of them",
                           cli_flags[id].name);
        }
    }
    const kp_workflow_options options = {
        .size = sizeof options, .state = arguments->values[FLAG_STATE], .run = &settings->run};
    return kp_workflows_check(&options, arguments->values[FLAG_WORKFLOW], report, error);
}
