#include "cli/settings.h"

#include "base/text.h"
#include "base/workers.h"
#include "cli/values.h"
#include "model/paths.h"

#include <jansson.h>
#include <keyproof/workflows.h>

static kp_status read_format(const char *name, kp_format *format, kp_error *error) {
    static const char *const names[] = {[KP_FORMAT_TEXT] = "text",
                                        [KP_FORMAT_JSON] = "json",
                                        [KP_FORMAT_JUNIT] = "junit",
                                        [KP_FORMAT_HTML] = "html"};
    for (*format = KP_FORMAT_TEXT; *format < KP_COUNT(names); ++*format) {
        if (name == NULL || strcmp(name, names[*format]) == 0) {
            return KP_OK;
        }
    }
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "--format is the report's, text, json, junit or html, not '%s'; for the "
                   "data's, use --input-format",
                   name);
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
        clashes = kp_is_same_file(path, KP_DEFAULT_STATE);
    }
    for (size_t i = 0; i < arguments->data.count; i++) {
        clashes = clashes || kp_is_same_file(path, arguments->data.items[i]);
    }
    for (size_t i = 0; i < arguments->given.count; i++) {
        const cli_given_flag other = arguments->given.items[i];
        const bool is_file = other.id == FLAG_CHECKS || other.id == FLAG_STATE ||
                             (other.id == FLAG_OUTPUT && id != other.id);
        clashes =
            clashes ||
            (is_file && (strcmp(path, other.value) == 0 || kp_is_same_file(path, other.value)));
    }
    if (clashes) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s would overwrite %s, which this run also uses; name another file",
                       cli_flags[id].name, path);
    }
    return KP_OK;
}

static kp_status verify_variables(const char *const *pairs, kp_error *error) {
    for (const char *const *pair = pairs; pairs != NULL && *pair != NULL; pair++) {
        const size_t name_size = strcspn(*pair, "=");
        if (name_size == 0 || (*pair)[name_size] == '\0') {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "--var takes a name and a value, as in --var region=EU, not '%s'",
                           *pair);
        }
        for (const char *const *earlier = pairs; earlier < pair; earlier++) {
            if (strncasecmp(*earlier, *pair, name_size + 1) == 0) {
                return KP_FAIL(error, KP_ERROR_USAGE, "--var sets %.*s twice; keep one",
                               (int)name_size, *pair);
            }
        }
    }
    return KP_OK;
}

/* A setting may be a secret, so no message repeats it. */
static kp_status describe_spark(const cli_arguments *arguments, json_t *spark, kp_error *error) {
    json_t *named = json_object();
    bool is_made = json_object_set_new(spark, "settings", named) == 0;
    for (size_t i = 0; is_made && i < arguments->given.count; i++) {
        const cli_given_flag given = arguments->given.items[i];
        const size_t name_size = strcspn(given.value, "=");
        if (given.id == FLAG_MASTER || given.id == FLAG_REMOTE) {
            const char *key = given.id == FLAG_MASTER ? "master" : "remote";
            is_made = json_object_set_new(spark, key, json_string(given.value)) == 0;
        } else if (given.id == FLAG_SPARK_CONF) {
            if (name_size == 0 || given.value[name_size] == '\0') {
                return KP_FAIL(error, KP_ERROR_USAGE,
                               "--conf takes a name and a value, as in --conf "
                               "spark.executor.memory=8g");
            }
            is_made = json_object_setn_new(named, given.value, name_size,
                                           json_string(given.value + name_size + 1)) == 0;
        }
    }
    return is_made ? KP_OK
                   : KP_FAIL(error, KP_ERROR_USAGE,
                             "--master, --remote or --conf is not UTF-8; write it again");
}

/* --master and --remote imply Spark. */
static kp_status read_engine(cli_settings *settings, const cli_arguments *arguments,
                             kp_error *error) {
    const char *const *values = arguments->values;
    const bool has_place = values[FLAG_MASTER] != NULL || values[FLAG_REMOTE] != NULL;
    const char *engine = values[FLAG_ENGINE] != NULL ? values[FLAG_ENGINE]
                         : has_place                 ? "spark"
                                                     : "local";
    if (strcmp(engine, "local") == 0) {
        return has_place || values[FLAG_SPARK_CONF] != NULL
                   ? KP_FAIL(error, KP_ERROR_USAGE,
                             "--master, --remote and --conf are for Spark; give --engine spark, "
                             "or leave them out")
                   : KP_OK;
    }
    if (strcmp(engine, "spark") != 0) {
        return KP_FAIL(error, KP_ERROR_USAGE, "--engine is local or spark, not '%s'", engine);
    }
    json_t *spark = json_object();
    KP_TRY_ALLOC(spark, error);
    const kp_status status = describe_spark(arguments, spark, error);
    settings->run.spark = settings->spark = json_dumps(spark, 0);
    json_decref(spark);
    return status == KP_OK && settings->spark == NULL ? KP_FAIL_MEMORY(error) : status;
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
    run->only = arguments->lists[FLAG_ONLY].items;
    run->variables = arguments->lists[FLAG_VAR].items;
    run->variable_count = arguments->lists[FLAG_VAR].count;
    run->temp_dir = values[FLAG_TEMP_DIR];
    run->failed_rows = values[FLAG_FAILED_ROWS];
    run->baseline = values[FLAG_BASELINE];
    run->write_baseline = values[FLAG_WRITE_BASELINE];
    run->fail_on_empty = values[FLAG_FAIL_ON_EMPTY] != NULL;
    run->skip_missing_tables = values[FLAG_SKIP_MISSING_TABLES] != NULL;
    if (values[FLAG_OUTPUT] != NULL && strcmp(values[FLAG_OUTPUT], "-") != 0) {
        settings->output = values[FLAG_OUTPUT];
    }
    KP_TRY(cli_read_number(arguments, FLAG_EXAMPLES, 0, UINT32_MAX, &run->example_groups, error));
    KP_TRY(cli_read_number(arguments, FLAG_THREADS, 1, KP_MOST_THREADS, &run->threads, error));
    KP_TRY(cli_read_size(arguments, FLAG_MEMORY_LIMIT, &run->memory_limit, error));
    KP_TRY(read_format(
        values[arguments->command == CLI_DISCOVER ? FLAG_DISCOVERY_FORMAT : FLAG_FORMAT],
        &settings->format, error));
    KP_TRY(verify_output(arguments, FLAG_OUTPUT, error));
    KP_TRY(verify_output(arguments, FLAG_FAILED_ROWS, error));
    KP_TRY(verify_variables(run->variables, error));
    return read_engine(settings, arguments, error);
}
