/* How to run and where to report, from the flags that describe neither checks nor data. */
#ifndef KP_CLI_SETTINGS_H
#define KP_CLI_SETTINGS_H

#include "cli/arguments.h"
#include "cli/terminal.h"

typedef struct cli_settings {
    cli_progress *progress;
    kp_run_options run;
    kp_format format;
    const char *output; /* NULL for standard output */
    char *spark;        /* what `run.spark` points to */
} cli_settings;

/* `settings` starts zeroed but for `progress`, and its `spark` is freed even after a failure. */
KP_MUST_CHECK kp_status cli_settings_read(cli_settings *settings, const cli_arguments *arguments,
                                          kp_error *error);

#endif
