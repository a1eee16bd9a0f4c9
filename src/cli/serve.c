#include "cli/serve.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/values.h"
#include "server/server.h"

#include <limits.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_SCANS = 256, MOST_CONNECTIONS = 10000, MOST_DAYS = 36500 };

static void write_log(kp_log_level level, const char *message) {
    char label[64];
    (void)snprintf(label, sizeof label, "%s %s", kp_time_text_of(kp_now() / 1000).text,
                   level == KP_LOG_ERROR     ? "error: "
                   : level == KP_LOG_WARNING ? "warning: "
                                             : "");
    cli_print_line(label, message);
}

static kp_status read_roots(const cli_arguments *arguments, kp_roots *roots, kp_error *error) {
    static const char *const here[] = {".", NULL};
    *roots =
        arguments->values[FLAG_DATA_ROOT] != NULL ? arguments->lists[FLAG_DATA_ROOT].items : here;
    char folder[PATH_MAX];
    if (*roots == here && kp_string_equal(getcwd(folder, sizeof folder), "/")) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the working directory is /, so every file could be read; name the data's "
                       "folder with --data-root");
    }
    return KP_OK;
}

static kp_status read_options(const cli_arguments *arguments, srv_options *options,
                              kp_error *error) {
    const char *listen = arguments->values[FLAG_LISTEN];
    options->listen = listen != NULL ? listen : "127.0.0.1:8080";
    options->state = cli_state_path(arguments);
    KP_TRY(cli_expect_words(arguments, 0, "", error));
    KP_TRY(cli_read_number(arguments, FLAG_MAX_SCANS, 1, MOST_SCANS, &options->most_scans, error));
    KP_TRY(cli_read_number(arguments, FLAG_MAX_CONNECTIONS, 1, MOST_CONNECTIONS,
                           &options->most_connections, error));
    const char *history = arguments->values[FLAG_KEEP_HISTORY];
    options->is_history_set = history != NULL;
    if (kp_string_equal(history, "forever")) {
        options->history_days = 0;
    } else {
        KP_TRY(cli_read_number(arguments, FLAG_KEEP_HISTORY, 1, MOST_DAYS, &options->history_days,
                               error));
    }
    return cli_read_size(arguments, FLAG_MAX_BODY, &options->most_body_bytes, error);
}

static kp_status serve_until_told(const srv_options *options, kp_error *error) {
    /* A connection takes up to three descriptors, and the usual soft limit is 1,024. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    }
    sigset_t endings;
    (void)sigemptyset(&endings);
    (void)sigaddset(&endings, SIGINT);
    (void)sigaddset(&endings, SIGTERM);
    (void)pthread_sigmask(SIG_BLOCK, &endings, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    srv_server *server = NULL;
    const kp_status status = srv_start(options, &server, error);
    if (status == KP_OK) {
        (void)printf("Serving on %s\n", srv_address(server));
        (void)fflush(stdout);
        (void)sigwait(&endings, &(int){0});
        /* So that a second signal ends a stop that is slow. */
        (void)pthread_sigmask(SIG_UNBLOCK, &endings, NULL);
    }
    srv_stop(server);
    return status;
}

kp_status cli_serve(const cli_arguments *arguments, const cli_settings *settings, kp_error *error) {
    srv_options options = {.most_scans = 2,
                           .most_connections = 256,
                           .most_body_bytes = KP_MB,
                           .history_days = 365,
                           .run = settings->run,
                           .log = write_log};
    KP_TRY(read_options(arguments, &options, error));
    KP_TRY(read_roots(arguments, &options.roots, error));
    return serve_until_told(&options, error);
}
