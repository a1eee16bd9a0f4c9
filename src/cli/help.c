#include "cli/help.h"

enum { FLAG_WIDTH = 28, LINE_WIDTH = 80 };

static const char overview[] =
    "keyproof proves that a key is unique, or shows exactly which rows break it.\n"
    "\n"
    "Usage:\n"
    "  keyproof check [DATA...] [-c FILE_OR_FOLDER]... [options]\n"
    "  keyproof duplicates DATA... --key A,B [options]\n"
    "  keyproof COMMAND [options]\n"
    "\n"
    "Commands:\n";

static const char overview_ending[] =
    "\n"
    "Examples:\n"
    "  keyproof check orders.parquet --primary-key order_id,line_number\n"
    "  keyproof check -c checks/ --format json\n"
    "  keyproof duplicates customers.csv --key email\n"
    "  keyproof deploy project/ && keyproof run dq-Pump-uniqueness\n"
    "\n"
    "For a command's options: keyproof check --help. For the version: --version.\n";

static const char about_data[] =
    "DATA is Parquet, CSV, JSON, Avro, .xlsx or RDF: files, folders, .zip archives,\n"
    "globs, URLs, or - for standard input, all taken as one table. It may instead be\n"
    "a Delta or Iceberg table, or a database or an Iceberg REST catalog with --table.\n"
    "Put backticks around a field that has a comma.\n";

const char *const cli_command_summaries[CLI_COMMAND_COUNT] = {
    [CLI_CHECK] = "run Unique, Not Null and Distinct Count checks",
    [CLI_DUPLICATES] = "list every group of rows that share a key, largest first",
    [CLI_DISCOVER] = "find the keys of a table, and suggest checks",
    [CLI_DEPLOY] = "turn a project's SHACL rule sets and views into workflows",
    [CLI_WORKFLOWS] = "list the workflows, with their next and last runs",
    [CLI_RUN] = "run a workflow, or those that are due, and store its records",
    [CLI_RECORDS] = "list the records that runs have stored",
    [CLI_SERVE] = "serve the API and the page, and run the schedules",
    [CLI_TOKEN] = "create, list or revoke the server's tokens",
};

const cli_page cli_pages[CLI_COMMAND_COUNT] = {
    [CLI_CHECK] = {"keyproof check [DATA...] [-c FILE_OR_FOLDER]... [options]", about_data,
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
        {"keyproof duplicates DATA... --key A,B [options]\n"
         "       keyproof duplicates --workflow NAME [options]",
         about_data, "Key",
         "  keyproof duplicates customers.csv --key email --normalize trim,casefold\n"
         "  keyproof duplicates orders/ --key order_id,line_number --format json\n"
         "\n"
         "Exit status: 0 no duplicates, 1 some, 2 the data could not be checked.\n"},
    [CLI_DISCOVER] =
        {"keyproof discover DATA... [options]",
         "Finds every minimal combination of fields that no two rows share, with NULL\n"
         "as a value, and lists the most plausible first.\n",
         "Searching",
         "  keyproof discover orders.parquet --write checks.yaml\n"
         "  keyproof discover users.csv --coverage 0.999 --format json\n"},
    [CLI_DEPLOY] = {"keyproof deploy FOLDER [options]",
                    "FOLDER holds views/, rulesets/ and maybe settings.yaml. Each view that has a\n"
                    "uniqueness constraint gets a workflow, and all other workflows are retired.\n",
                    "Deploying",
                    "  keyproof deploy project/ --dry-run\n"
                    "\n"
                    "Exit status: 0 deployed, 2 refused, with nothing changed.\n"},
    [CLI_WORKFLOWS] = {"keyproof workflows [options]",
                       "Lists the workflows, with their schedules and their last runs, in UTC.\n",
                       "", "  keyproof workflows --format json\n"},
    [CLI_RUN] = {"keyproof run NAME [options]\n"
                 "       keyproof run --due [options]",
                 "Stores a run's records, and prints its result as a line of JSON. For schedules\n"
                 "to work, run 'keyproof serve', or call 'keyproof run --due' every minute.\n",
                 "Running",
                 "  keyproof run dq-Pump-uniqueness --job-run-id release-42\n"
                 "  keyproof run --due --state /var/lib/keyproof/state.db\n"
                 "\n"
                 "Exit status: 0 no duplicates, 1 some, 2 a run failed.\n"},
    [CLI_RECORDS] = {"keyproof records [options]", "Lists the stored records, oldest first.\n",
                     "Only records that have",
                     "  keyproof records --rule-id Serial_Once --validation-type single_violation\n"
                     "  keyproof records --group-violation-type pass --format jsonl\n"},
    [CLI_SERVE] = {"keyproof serve [options]",
                   "Serves the API and the page, and runs scans and workflows on their schedules,\n"
                   "until it is interrupted. Requests need a token from 'keyproof token create'.\n",
                   "Serving",
                   "  keyproof serve --data-root /srv/data --state /var/lib/keyproof/state.db\n"},
    [CLI_TOKEN] =
        {"keyproof token create --role ROLE [options]\n"
         "       keyproof token list [options]\n"
         "       keyproof token revoke NUMBER [options]",
         "A reporter reads. An author also writes checks, scans and triages. An admin\n"
         "also manages datastores. A change applies at once to a server that is running.\n",
         "Creating",
         "  keyproof token create --role author --name nightly-ci --days 365\n"
         "  keyproof token revoke 3\n"},
};

const char *cli_section_title(cli_section section, cli_command command) {
    switch (section) {
    case SECTION_CHECKS:
    case SECTION_OWN:
        return cli_pages[command].first_title;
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
    const kp_format_phrase help = cli_flag_help(flag);
    for (const char *rest = help.text; *rest != '\0'; rest += *rest == ' ') {
        int size = (int)strlen(rest);
        while (size > 0 &&
               (size > LINE_WIDTH - FLAG_WIDTH || (rest[size] != ' ' && rest[size] != '\0'))) {
            size--;
        }
        size = size > 0 ? size : (int)strlen(rest);
        (void)fprintf(stream, "%*s%.*s\n", FLAG_WIDTH - (rest == help.text ? used : 0), "", size,
                      rest);
        rest += size;
    }
}

void cli_write_help(cli_command command, FILE *stream) {
    if (command == CLI_NO_COMMAND) {
        (void)fputs(overview, stream);
        for (cli_command listed = CLI_CHECK; listed < CLI_COMMAND_COUNT; listed++) {
            (void)fprintf(stream, "  %-13s%s\n", cli_command_names[listed],
                          cli_command_summaries[listed]);
        }
        (void)fputs(overview_ending, stream);
        return;
    }
    (void)fprintf(stream, "Usage: %s\n\n%s", cli_pages[command].usage, cli_pages[command].about);
    const cli_flag *previous = NULL;
    for (const cli_flag *flag = cli_flags; flag < cli_flags + FLAG_COUNT; flag++) {
        if (!cli_flag_suits(flag, command)) {
            continue;
        }
        if (previous == NULL || previous->section != flag->section) {
            (void)fprintf(stream, "\n%s:\n", cli_section_title(flag->section, command));
        }
        write_flag(flag, stream);
        previous = flag;
    }
    (void)fprintf(stream, "\nExamples:\n%s", cli_pages[command].ending);
}
