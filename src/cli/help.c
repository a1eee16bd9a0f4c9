#include "cli/help.h"

enum { FLAG_WIDTH = 28 };

static const char overview[] =
    "keyproof proves that a key is unique, or shows exactly which rows break it.\n"
    "\n"
    "Usage:\n"
    "  keyproof check [DATA...] [-c FILE_OR_FOLDER]... [options]\n"
    "  keyproof duplicates DATA... --key A,B [options]\n"
    "\n"
    "Commands:\n"
    "  check        run Unique, Not Null and Distinct Count checks\n"
    "  duplicates   list every group of rows that share a key, largest first\n"
    "\n"
    "Examples:\n"
    "  keyproof check orders.parquet --primary-key order_id,line_number\n"
    "  keyproof check -c checks/ --format json\n"
    "  keyproof duplicates customers.csv --key email\n"
    "\n"
    "For a command's options: keyproof check --help. For the version: --version.\n";

static const char about_data[] =
    "DATA is Parquet, CSV or JSON files, folders or globs, or - for standard input,\n"
    "all taken as one table. Put backticks around a field that has a comma.\n";

static const struct {
    const char *usage;
    const char *check_title;
    const char *ending;
} pages[] = {
    [CLI_CHECK] = {"keyproof check [DATA...] [-c FILE_OR_FOLDER]... [options]",
                   "Checks (all but the last may repeat)",
                   "  keyproof check orders.parquet --primary-key order_id,line_number\n"
                   "  keyproof check 'logs/*.csv.gz' --unique event_id --coverage 0.999\n"
                   "  keyproof check users.csv --null NA --distinct-count 'country <= 250'\n"
                   "  keyproof check users.csv --unique email --failed-rows repeats.csv\n"
                   "  keyproof check -c checks/ --only nightly --format json\n"
                   "\n"
                   "Exit status: 0 no check failed, 1 a check failed, 2 something could not be\n"
                   "checked.\n"},
    [CLI_DUPLICATES] =
        {"keyproof duplicates DATA... --key A,B [options]", "Key",
         "  keyproof duplicates customers.csv --key email --normalize trim,casefold\n"
         "  keyproof duplicates orders/ --key order_id,line_number --format json\n"
         "\n"
         "Exit status: 0 no duplicates, 1 some, 2 the data could not be checked.\n"},
};

static const char *section_title(cli_section section, cli_command command) {
    switch (section) {
    case SECTION_CHECKS:
        return pages[command].check_title;
    case SECTION_TUNING:
        return command == CLI_CHECK ? "For each check given by a flag" : "Comparing";
    case SECTION_INPUT:
        return "Reading DATA";
    case SECTION_OUTPUT:
        return "Output";
    case SECTION_OTHER:
        break;
    }
    return "Other";
}

static void write_flag(const cli_flag *flag, FILE *stream) {
    const bool has_short = flag->short_name != NULL;
    const int used =
        fprintf(stream, "  %s%s%s %s", has_short ? flag->short_name : "", has_short ? ", " : "",
                flag->name, flag->value != NULL ? flag->value : "");
    (void)fprintf(stream, "%*s%s\n", FLAG_WIDTH - used, "", flag->help);
}

void cli_write_help(cli_command command, FILE *stream) {
    if (command == CLI_NO_COMMAND) {
        (void)fputs(overview, stream);
        return;
    }
    (void)fprintf(stream, "Usage: %s\n\n%s", pages[command].usage, about_data);
    const cli_flag *previous = NULL;
    for (const cli_flag *flag = cli_flags; flag < cli_flags + FLAG_COUNT; flag++) {
        if (!cli_flag_suits(flag, command)) {
            continue;
        }
        if (previous == NULL || previous->section != flag->section) {
            (void)fprintf(stream, "\n%s:\n", section_title(flag->section, command));
        }
        write_flag(flag, stream);
        previous = flag;
    }
    (void)fprintf(stream, "\nExamples:\n%s", pages[command].ending);
}
