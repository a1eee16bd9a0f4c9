#include "cli/arguments.h"

#include "base/text.h"
#include "io/url.h"

static kp_text flag_part(const char *word) {
    return (kp_text){word, strcspn(word, "=")};
}

/* The command's own flag of that name, else another command's, else FLAG_COUNT. */
static cli_flag_id find_flag(const char *word, cli_command command) {
    const kp_text typed = flag_part(word);
    cli_flag_id found = FLAG_COUNT;
    for (cli_flag_id id = 0; id < FLAG_COUNT; id++) {
        const cli_flag *flag = &cli_flags[id];
        if ((kp_text_equal(typed, kp_text_of(flag->name)) ||
             (flag->short_name != NULL && kp_text_equal(typed, kp_text_of(flag->short_name)))) &&
            (found == FLAG_COUNT || cli_flag_suits(flag, command))) {
            found = id;
        }
    }
    return found;
}

static kp_status refuse_flag(const char *word, cli_command command, kp_error *error) {
    char typed[128];
    (void)snprintf(typed, sizeof typed, "%.*s", (int)flag_part(word).size, word);
    const char *names[FLAG_COUNT];
    size_t count = 0;
    const char *completed = NULL;
    for (const cli_flag *flag = cli_flags; flag < cli_flags + FLAG_COUNT; flag++) {
        if (cli_flag_suits(flag, command)) {
            names[count++] = flag->name;
            if (completed == NULL && strncmp(flag->name, typed, strlen(typed)) == 0) {
                completed = flag->name;
            }
        }
    }
    const char *nearest = completed != NULL ? completed : kp_nearest_name(typed, names, count);
    if (nearest != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE, "unknown option %s; did you mean %s?", typed,
                       nearest);
    }
    return KP_FAIL(error, KP_ERROR_USAGE, "unknown option %s; see 'keyproof %s --help'", typed,
                   cli_command_names[command]);
}

static bool takes_local_path(cli_flag_id id) {
    const char *value = cli_flags[id].value;
    return id != FLAG_DATA_ROOT &&
           (kp_string_equal(value, "FILE") || kp_string_equal(value, "PATH") ||
            kp_string_equal(value, "DIR"));
}

/* Reads the flag at `words[*at]`, and leaves `at` on its last word. */
static kp_status take_flag(cli_arguments *arguments, char **words, int *at, kp_error *error) {
    const char *word = words[*at];
    const cli_flag_id id = find_flag(word, arguments->command);
    if (id == FLAG_COUNT) {
        return refuse_flag(word, arguments->command, error);
    }
    const cli_flag *flag = &cli_flags[id];
    if (!cli_flag_suits(flag, arguments->command)) {
        cli_command owner = CLI_CHECK;
        while (!cli_flag_suits(flag, owner)) {
            owner++;
        }
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s is an option of 'keyproof %s'; see 'keyproof %s --help'", flag->name,
                       cli_command_names[owner], cli_command_names[arguments->command]);
    }
    const char *equals = strchr(word, '=');
    const char *value = equals != NULL ? equals + 1 : "";
    if (flag->value == NULL && equals != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s takes no value; remove '%s'", flag->name, equals);
    }
    if (flag->value != NULL && equals == NULL) {
        value = words[++*at];
        if (value == NULL || find_flag(value, arguments->command) != FLAG_COUNT) {
            return KP_FAIL(error, KP_ERROR_USAGE, "%s needs a value: %s %s", flag->name, flag->name,
                           flag->value);
        }
    }
    /* Errors about a file repeat its path, and a URL may hold a secret. */
    if (takes_local_path(id) && kp_is_url(value)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s takes a path on this machine, not a URL; copy the file in another step",
                       flag->name);
    }
    if (arguments->values[id] != NULL && !flag->repeats) {
        const bool per_check = flag->section == SECTION_TUNING && arguments->command == CLI_CHECK;
        return KP_FAIL(error, KP_ERROR_USAGE, "%s is given twice; %s", flag->name,
                       per_check ? "it applies to all checks, so use a check file to vary it"
                                 : "keep one");
    }
    arguments->values[id] = value;
    KP_TRY_ALLOC(KP_PUSH(arguments->given, (cli_given_flag){id, value}) &&
                     KP_PUSH(arguments->lists[id], value) && KP_PUSH(arguments->lists[id], NULL),
                 error);
    arguments->lists[id].count--;
    return KP_OK;
}

static cli_command find_command(const char *word) {
    for (cli_command command = CLI_CHECK; word != NULL && command < CLI_COMMAND_COUNT; command++) {
        if (strcmp(word, cli_command_names[command]) == 0) {
            return command;
        }
    }
    return CLI_NO_COMMAND;
}

/* Only help and the version may be asked for without a command. */
static kp_status parse_without_command(cli_arguments *arguments, char **argv, kp_error *error) {
    const char *word = argv[1];
    const cli_flag_id id = strcmp(word, "help") == 0 ? FLAG_HELP : find_flag(word, CLI_NO_COMMAND);
    if (id == FLAG_HELP || id == FLAG_VERSION) {
        arguments->command = find_command(argv[2]);
        arguments->values[id] = "";
        return KP_OK;
    }
    const char *nearest = kp_nearest_name(word, cli_command_names, KP_COUNT(cli_command_names));
    if (nearest != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE, "unknown command '%s'; did you mean '%s'?", word,
                       nearest);
    }
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "unknown command '%s'; start with one such as 'check', or see 'keyproof --help'",
                   word);
}

kp_status cli_arguments_parse(cli_arguments *arguments, int argc, char **argv, kp_error *error) {
    if (argc < 2) {
        return KP_OK;
    }
    arguments->command = find_command(argv[1]);
    if (arguments->command == CLI_NO_COMMAND) {
        return parse_without_command(arguments, argv, error);
    }
    bool flags_ended = false;
    for (int at = 2; at < argc; at++) {
        const char *word = argv[at];
        if (flags_ended || word[0] != '-' || word[1] == '\0') {
            KP_TRY_ALLOC(KP_PUSH(arguments->data, word), error);
        } else if (strcmp(word, "--") == 0) {
            flags_ended = true;
        } else {
            KP_TRY(take_flag(arguments, argv, &at, error));
        }
    }
    return KP_OK;
}

void cli_arguments_free(cli_arguments *arguments) {
    free(arguments->data.items);
    free(arguments->given.items);
    for (cli_flag_id id = 0; id < FLAG_COUNT; id++) {
        free(arguments->lists[id].items);
    }
}
