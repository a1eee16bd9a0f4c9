#ifndef KP_CLI_HELP_H
#define KP_CLI_HELP_H

#include "cli/flags.h"

#include <stdio.h>

/* Without a command, the overview. */
void cli_write_help(cli_command command, FILE *stream);

#endif
