#ifndef KP_CLI_HELP_H
#define KP_CLI_HELP_H

#include "cli/flags.h"

#include <stdio.h>

/* What a command's help says around its flags. The man page says the same. */
typedef struct cli_page {
    const char *usage;
    const char *about;
    const char *first_title;
    const char *ending;
} cli_page;

extern const cli_page cli_pages[CLI_COMMAND_COUNT];
extern const char *const cli_command_summaries[CLI_COMMAND_COUNT];

const char *cli_section_title(cli_section section, cli_command command);

/* Without a command, the overview. */
void cli_write_help(cli_command command, FILE *stream);

#endif
