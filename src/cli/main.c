/* The `keyproof` command: flags become a suite, and the report's outcome becomes the exit status.
 */
#include "base/text.h"
#include "cli/describe.h"
#include "cli/discover.h"
#include "cli/help.h"
#include "cli/serve.h"
#include "cli/settings.h"
#include "cli/tokens.h"
#include "cli/workflows.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* Paths may be any bytes, but what goes into a check or a container is JSON. */
static kp_status verify_texts(const cli_arguments *arguments, kp_error *error) {
    for (size_t i = 0; i < arguments->given.count; i++) {
        const cli_given_flag given = arguments->given.items[i];
        const kp_text value = kp_text_of(given.value);
        if (given.id != FLAG_CHECKS && given.id != FLAG_DATA_ROOT &&
            (cli_flags[given.id].section <= SECTION_OWN || given.id == FLAG_WRITE) &&
            kp_text_valid_prefix(value) < value.size) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "%s '%s' is not UTF-8; type it in UTF-8, whatever the data's encoding",
                           cli_flags[given.id].name, given.value);
        }
    }
    return KP_OK;
}

static bool streams_are_merged(void) {
    struct stat out;
    struct stat err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

static kp_status deliver(const kp_report *report, const cli_settings *settings, kp_error *error) {
    const unsigned flags = cli_wants_colour(stdout) ? KP_WRITE_COLOUR : 0;
    const kp_status status = settings->output != NULL
                                 ? kp_report_save(report, settings->format, settings->output, error)
                                 : kp_report_write(report, settings->format, flags, stdout, error);
    /* The text report holds the causes too, and nobody needs to read them twice. */
    const bool already_shown =
        settings->output == NULL && settings->format == KP_FORMAT_TEXT && streams_are_merged();
    for (size_t i = 0; !already_shown && kp_report_error(report, i) != NULL; i++) {
        cli_print_error(kp_report_error(report, i));
    }
    return status;
}

static kp_status run_suite(const cli_arguments *arguments, const kp_run_options *options,
                           kp_suite **suite, kp_report **report, kp_error *error) {
    if (arguments->values[FLAG_STATE] != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "--state goes with --workflow; add that, or remove it");
    }
    KP_TRY(kp_suite_new(suite, error));
    KP_TRY(cli_describe_checks(arguments, *suite, error));
    KP_TRY(cli_describe_data(arguments, *suite, error));
    return kp_suite_run(*suite, options, report, error);
}

static kp_status run_checks(const cli_arguments *arguments, const cli_settings *settings,
                            kp_outcome *outcome, kp_error *error) {
    kp_suite *suite = NULL;
    kp_report *report = NULL;
    kp_status status = arguments->values[FLAG_WORKFLOW] != NULL
                           ? cli_check_workflow(arguments, settings, &report, error)
                           : run_suite(arguments, &settings->run, &suite, &report, error);
    cli_progress_clear(settings->progress);
    if (status == KP_OK) {
        *outcome = kp_report_outcome(report);
        status = deliver(report, settings, error);
        const char *first = kp_report_error(report, 0);
        const char *advice = first != NULL ? cli_advice_on_tables(arguments, first) : NULL;
        if (advice != NULL) {
            cli_print_error(advice);
        }
    }
    kp_report_free(report);
    kp_suite_free(suite);
    return status;
}

static kp_status dispatch(const cli_arguments *arguments, const cli_settings *settings,
                          kp_outcome *outcome, kp_error *error) {
    *outcome = KP_OUTCOME_PASSED;
    switch (arguments->command) {
    case CLI_CHECK:
    case CLI_DUPLICATES:
        return run_checks(arguments, settings, outcome, error);
    case CLI_DISCOVER:
        return cli_discover(arguments, settings, error);
    case CLI_SERVE:
        return cli_serve(arguments, settings, error);
    case CLI_TOKEN:
        return cli_obey_token(arguments, error);
    default:
        return cli_obey_workflows(arguments, settings, outcome, error);
    }
}

static kp_status run_command(const cli_arguments *arguments, kp_outcome *outcome, kp_error *error) {
    KP_TRY(verify_texts(arguments, error));
    cli_progress progress = cli_progress_start();
    cli_settings settings = {.progress = &progress};
    kp_status status = cli_settings_read(&settings, arguments, error);
    if (status == KP_OK) {
        status = dispatch(arguments, &settings, outcome, error);
    }
    free(settings.spark);
    return status;
}

static kp_status obey(const cli_arguments *arguments, kp_outcome *outcome, kp_error *error) {
    if (arguments->values[FLAG_HELP] != NULL) {
        cli_write_help(arguments->command, stdout);
    } else if (arguments->values[FLAG_VERSION] != NULL) {
        (void)printf("keyproof %s\n", kp_version());
    } else if (arguments->command == CLI_NO_COMMAND) {
        cli_write_help(CLI_NO_COMMAND, stderr);
        return KP_OK;
    } else {
        return run_command(arguments, outcome, error);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return KP_FAIL_ERRNO(error, "can't write to standard output");
    }
    *outcome = KP_OUTCOME_PASSED;
    return KP_OK;
}

int main(int argc, char **argv) {
    /* So that a limit on the size of files is an error like a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);
    cli_arguments arguments = {0};
    kp_error error = {0};
    kp_outcome outcome = KP_OUTCOME_ERROR;
    kp_status status = cli_arguments_parse(&arguments, argc, argv, &error);
    if (status == KP_OK) {
        status = obey(&arguments, &outcome, &error);
    }
    cli_arguments_free(&arguments);
    if (status != KP_OK) {
        cli_print_error(error.message);
        return KP_OUTCOME_ERROR;
    }
    return (int)outcome;
}
