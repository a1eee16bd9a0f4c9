/* The command line, sorted into a command, flags and DATA. All text stays in argv. */
#ifndef KP_CLI_ARGUMENTS_H
#define KP_CLI_ARGUMENTS_H

#include "base/error.h"
#include "base/vector.h"
#include "cli/flags.h"

typedef struct cli_given_flag {
    cli_flag_id id;
    const char *value; /* "" for a switch */
} cli_given_flag;

typedef struct cli_arguments {
    cli_command command;
    KP_VECTOR(const char *) data;
    KP_VECTOR(cli_given_flag) given; /* in order */
    const char *values[FLAG_COUNT];  /* the last of each flag; NULL when it was not given */
    /* All of each flag, followed by a NULL; no `items` when it was not given. */
    KP_VECTOR(const char *) lists[FLAG_COUNT];
} cli_arguments;

/* `arguments` starts zeroed, and is freed even after a failure. */
KP_MUST_CHECK kp_status cli_arguments_parse(cli_arguments *arguments, int argc, char **argv,
                                            kp_error *error);

void cli_arguments_free(cli_arguments *arguments);

#endif
