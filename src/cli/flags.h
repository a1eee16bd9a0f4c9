/* The table of flags, which drives parsing, --help, the man page and the shells' completions. */
#ifndef KP_CLI_FLAGS_H
#define KP_CLI_FLAGS_H

#include "model/input_format.h"

#include <stdbool.h>

typedef enum cli_command {
    CLI_NO_COMMAND,
    CLI_CHECK,
    CLI_DUPLICATES,
    CLI_DISCOVER,
    CLI_DEPLOY,
    CLI_WORKFLOWS,
    CLI_RUN,
    CLI_RECORDS,
    CLI_SERVE,
    CLI_TOKEN,
    CLI_COMMAND_COUNT
} cli_command;

extern const char *const cli_command_names[CLI_COMMAND_COUNT];

/* In the order of --help. */
typedef enum cli_flag_id {
    FLAG_UNIQUE,
    FLAG_NOT_NULL,
    FLAG_PRIMARY_KEY,
    FLAG_DISTINCT_COUNT,
    FLAG_REFERENCES,
    FLAG_REFERENCES_TABLE,
    FLAG_CHECKS,
    FLAG_KEY,
    FLAG_WORKFLOW,
    FLAG_ONLY,
    FLAG_VAR,
    FLAG_FAIL_ON_EMPTY,
    FLAG_SKIP_MISSING_TABLES,
    FLAG_BASELINE,
    FLAG_WRITE_BASELINE,

    FLAG_MAX_FIELDS,
    FLAG_NEAR_COVERAGE,
    FLAG_TIME_LIMIT,

    FLAG_FILTER,
    FLAG_COVERAGE,
    FLAG_NULLS,
    FLAG_NORMALIZE,
    FLAG_ELEMENTS,
    FLAG_PERIOD,
    FLAG_AGAINST,
    FLAG_AGAINST_TABLE,
    FLAG_INDEX,

    FLAG_TABLE,
    FLAG_SHEET,
    FLAG_SNAPSHOT,
    FLAG_RECORDS,
    FLAG_INPUT_FORMAT,
    FLAG_EXCLUDE,
    FLAG_ALLOW_MISSING_COLUMNS,
    FLAG_NULL,
    FLAG_TYPE,
    FLAG_DELIMITER,
    FLAG_QUOTE,
    FLAG_ESCAPE,
    FLAG_ENCODING,
    FLAG_SKIP,
    FLAG_SKIP_FOOTER,
    FLAG_COMMENT,
    FLAG_NO_HEADER,
    FLAG_SKIP_EMPTY_ROWS,
    FLAG_PAD_SHORT_ROWS,

    FLAG_DRY_RUN,
    FLAG_DUE,
    FLAG_JOB_RUN_ID,
    FLAG_RULE_ID,
    FLAG_VALIDATION_TYPE,
    FLAG_GROUP_VIOLATION_TYPE,
    FLAG_FOCUS_NODE,
    FLAG_DIMENSION,

    FLAG_ROLE,
    FLAG_NAME,
    FLAG_DAYS,

    FLAG_LISTEN,
    FLAG_DATA_ROOT,
    FLAG_MAX_SCANS,
    FLAG_MAX_CONNECTIONS,
    FLAG_MAX_BODY,
    FLAG_KEEP_HISTORY,

    FLAG_FORMAT,
    FLAG_LIST_FORMAT,
    FLAG_DISCOVERY_FORMAT,
    FLAG_WRITE,
    FLAG_OUTPUT,
    FLAG_EXAMPLES,
    FLAG_FAILED_ROWS,

    FLAG_STATE,
    FLAG_NOW,
    FLAG_ENGINE,
    FLAG_MASTER,
    FLAG_REMOTE,
    FLAG_SPARK_CONF,
    FLAG_THREADS,
    FLAG_MEMORY_LIMIT,
    FLAG_TEMP_DIR,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_COUNT
} cli_flag_id;

typedef enum cli_section {
    SECTION_CHECKS,
    SECTION_TUNING, /* these apply to the checks that flags give */
    SECTION_INPUT,  /* these describe DATA */
    SECTION_OWN,    /* of one of the other commands */
    SECTION_OUTPUT,
    SECTION_OTHER,
} cli_section;

typedef struct cli_flag {
    const char *name;
    const char *value; /* what it takes, as --help shows it; NULL for a switch */
    const char *help;
    cli_section section;
    const char *short_name; /* or NULL */
    const char *key;   /* of a container, or a filter of records, that takes the value as it is */
    unsigned commands; /* a bit for each that takes it; 0 for those that take checks, or DATA */
    bool repeats;
    const char *choices; /* words that a shell offers for the value, between spaces; or NULL */
    kp_format_words (*formats)(void); /* that end its help; or NULL */
} cli_flag;

extern const cli_flag cli_flags[FLAG_COUNT];

kp_format_phrase cli_flag_help(const cli_flag *flag);

/* Its `choices`, or the formats that it takes by name. Empty when it has none. */
kp_format_phrase cli_flag_choices(const cli_flag *flag);

bool cli_flag_suits(const cli_flag *flag, cli_command command);

#endif
