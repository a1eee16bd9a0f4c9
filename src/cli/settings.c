#include "cli/settings.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <keyproof/workflows.h>
#include <math.h>
#include <sys/stat.h>

enum { MOST_THREADS = 1024 };

static kp_status read_number(const cli_arguments *arguments, cli_flag_id id, size_t least,
                             size_t most, size_t *number, kp_error *error) {
    const char *text = arguments->values[id];
    if (text == NULL) {
        return KP_OK;
    }
    char *end = NULL;
    errno = 0;
    const unsigned long long value = strtoull(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end != '\0' || errno != 0 || value < least ||
        value > most) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s takes a whole number from %zu to %zu, not '%s'",
                       cli_flags[id].name, least, most, text);
    }
    *number = (size_t)value;
    return KP_OK;
}

static kp_status read_size(const char *text, size_t *bytes, kp_error *error) {
    static const char *const spellings[] = {"", "B", "iB"};
    if (text == NULL) {
        return KP_OK;
    }
    char *unit = NULL;
    const double number = strtod(text, &unit);
    unit += *unit == ' ';
    const char *const units = "KMGT";
    const char *found = *unit != '\0' ? strchr(units, toupper((unsigned char)*unit)) : NULL;
    const double size = found != NULL ? ldexp(number, 10 * (int)(found - units + 1)) : 0;
    for (size_t index = 0; size >= 0x1p20 && size < 0x1p60 && index < KP_COUNT(spellings);
         index++) {
        if (strcasecmp(unit + 1, spellings[index]) == 0) {
            *bytes = (size_t)size;
            return KP_OK;
        }
    }
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "--memory-limit takes a size of 1MB or more, such as 512MB or 1.5GB, not '%s'",
                   text);
}

static kp_status read_format(const char *name, kp_format *format, kp_error *error) {
    if (name == NULL || strcmp(name, "text") == 0) {
        *format = KP_FORMAT_TEXT;
    } else if (strcmp(name, "json") == 0) {
        *format = KP_FORMAT_JSON;
    } else if (strcmp(name, "junit") == 0) {
        *format = KP_FORMAT_JUNIT;
    } else if (strcmp(name, "html") == 0) {
        *format = KP_FORMAT_HTML;
    } else {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "--format is the report's, text, json, junit or html, not '%s'; for the "
                       "data's, use --input-format",
                       name);
    }
    return KP_OK;
}

static bool is_same_file(const char *a, const char *b) {
    struct stat a_facts;
    struct stat b_facts;
    return stat(a, &a_facts) == 0 && S_ISREG(a_facts.st_mode) && stat(b, &b_facts) == 0 &&
           a_facts.st_dev == b_facts.st_dev && a_facts.st_ino == b_facts.st_ino;
}

/* One slip on the command line must not replace the data with a report on it. */
static kp_status verify_output(const cli_arguments *arguments, cli_flag_id id, kp_error *error) {
    const char *path = arguments->values[id];
    if (path == NULL) {
        return KP_OK;
    }
    if (path[0] == '\0') {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s is empty; name a file", cli_flags[id].name);
    }
    bool clashes = false;
    if (arguments->values[FLAG_WORKFLOW] != NULL) {
        clashes = is_same_file(path, KP_DEFAULT_STATE);
    }
    for (size_t i = 0; i < arguments->data.count; i++) {
        clashes = clashes || is_same_file(path, arguments->data.items[i]);
    }
    for (size_t i = 0; i < arguments->given.count; i++) {
        const cli_given_flag other = arguments->given.items[i];
        const bool is_file = other.id == FLAG_CHECKS || other.id == FLAG_STATE ||
                             (other.id == FLAG_OUTPUT && id != other.id);
        clashes = clashes ||
                  (is_file && (strcmp(path, other.value) == 0 || is_same_file(path, other.value)));
    }
    if (clashes) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s would overwrite %s, which this run also uses; name another file",
                       cli_flags[id].name, path);
    }
    return KP_OK;
}

static kp_status read_only(cli_settings *settings, const cli_arguments *arguments,
                           kp_error *error) {
    for (size_t i = 0; i < arguments->given.count; i++) {
        if (arguments->given.items[i].id == FLAG_ONLY) {
            KP_TRY_ALLOC(KP_PUSH(settings->only, arguments->given.items[i].value), error);
        }
    }
    if (settings->only.count > 0) {
        KP_TRY_ALLOC(KP_PUSH(settings->only, NULL), error);
        settings->run.only = settings->only.items;
    }
    return KP_OK;
}

static kp_status add_variable(cli_settings *settings, const char *pair, kp_error *error) {
    const size_t name_size = strcspn(pair, "=");
    if (name_size == 0 || pair[name_size] == '\0') {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "--var takes a name and a value, as in --var region=EU, not '%s'", pair);
    }
    for (size_t i = 0; i < settings->variables.count; i++) {
        if (strncasecmp(settings->variables.items[i], pair, name_size + 1) == 0) {
            return KP_FAIL(error, KP_ERROR_USAGE, "--var sets %.*s twice; keep one", (int)name_size,
                           pair);
        }
    }
    KP_TRY_ALLOC(KP_PUSH(settings->variables, pair), error);
    return KP_OK;
}

static kp_status read_variables(cli_settings *settings, const cli_arguments *arguments,
                                kp_error *error) {
    for (size_t i = 0; i < arguments->given.count; i++) {
        if (arguments->given.items[i].id == FLAG_VAR) {
            KP_TRY(add_variable(settings, arguments->given.items[i].value, error));
        }
    }
    settings->run.variables = settings->variables.items;
    settings->run.variable_count = settings->variables.count;
    return KP_OK;
}

kp_status cli_settings_read(cli_settings *settings, const cli_arguments *arguments,
                            kp_error *error) {
    const char *const *values = arguments->values;
    kp_run_options *run = &settings->run;
    *run = (kp_run_options)KP_RUN_OPTIONS_INIT;
    if (arguments->command == CLI_DUPLICATES) {
        run->example_groups = KP_UNLIMITED;
        run->example_rows = KP_UNLIMITED;
    }
    if (cli_is_terminal(stderr)) {
        run->progress = cli_progress_draw;
        run->progress_context = settings->progress;
    }
    run->temp_dir = values[FLAG_TEMP_DIR];
    run->failed_rows = values[FLAG_FAILED_ROWS];
    run->fail_on_empty = values[FLAG_FAIL_ON_EMPTY] != NULL;
    if (values[FLAG_OUTPUT] != NULL && strcmp(values[FLAG_OUTPUT], "-") != 0) {
        settings->output = values[FLAG_OUTPUT];
    }
    KP_TRY(read_number(arguments, FLAG_EXAMPLES, 0, UINT32_MAX, &run->example_groups, error));
    KP_TRY(read_number(arguments, FLAG_THREADS, 1, MOST_THREADS, &run->threads, error));
    KP_TRY(read_size(values[FLAG_MEMORY_LIMIT], &run->memory_limit, error));
    KP_TRY(read_format(values[FLAG_FORMAT], &settings->format, error));
    KP_TRY(verify_output(arguments, FLAG_OUTPUT, error));
    KP_TRY(verify_output(arguments, FLAG_FAILED_ROWS, error));
    KP_TRY(read_variables(settings, arguments, error));
    return read_only(settings, arguments, error);
}

void cli_settings_free(cli_settings *settings) {
    free(settings->only.items);
    free(settings->variables.items);
}
