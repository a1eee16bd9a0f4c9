#include "sql/spark/options.h"

#include "base/vector.h"

#include <strings.h>

static const struct {
    kp_spark_pins which;
    const char *name;
    const char *value;
} pins[] = {
    {KP_PINS_ALWAYS, "spark.sql.ansi.enabled", "true"},
    {KP_PINS_ALWAYS, "spark.sql.ansi.enforceReservedKeywords", "false"},
    {KP_PINS_ALWAYS, "spark.sql.session.timeZone", "UTC"},
    {KP_PINS_ALWAYS, "spark.sql.timestampType", "TIMESTAMP_LTZ"},
    {KP_PINS_ALWAYS, "spark.sql.variable.substitute", "false"},
    {KP_PINS_ALWAYS, "spark.sql.parser.escapedStringLiterals", "false"},
    {KP_PINS_ALWAYS, "spark.sql.parser.quotedRegexColumnNames", "false"},
    {KP_PINS_ALWAYS, "spark.sql.files.ignoreCorruptFiles", "false"},
    {KP_PINS_ALWAYS, "spark.sql.files.ignoreMissingFiles", "false"},
    {KP_PINS_ALWAYS, "spark.sql.legacy.timeParserPolicy", "CORRECTED"},
    {KP_PINS_ALWAYS, "spark.sql.mapKeyDedupPolicy", "EXCEPTION"},
    {KP_PINS_ALWAYS, "spark.sql.decimalOperations.allowPrecisionLoss", "true"},
    {KP_PINS_ALWAYS, "spark.sql.icu.caseMappings.enabled", "true"},
    /* Or a part that AND guards could be computed ahead, and fail. */
    {KP_PINS_ALWAYS, "spark.sql.subexpressionElimination.skipForShortcutExpr", "true"},
    {KP_PINS_FILES, "spark.sql.caseSensitive", "true"},
    {KP_PINS_FILES, "spark.sql.parquet.binaryAsString", "false"},
    {KP_PINS_FILES, "spark.sql.parquet.respectSummaryFiles", "false"},
    {KP_PINS_FILES, "spark.sql.parquet.inferTimestampNTZ.enabled", "true"},
    {KP_PINS_LINES, "spark.sql.legacy.javaCharsets", "true"},
    {KP_PINS_LINES, "spark.sql.legacy.codingErrorAction", "false"},
    {KP_PINS_LINES, "spark.sql.variant.allowDuplicateKeys", "false"},
    {KP_PINS_LINES, "spark.sql.json.enableExactStringParsing", "true"},
    /* Each task gets one block of one file, whatever the cluster's size; see lines.h. */
    {KP_PINS_LINES, "spark.sql.files.openCostInBytes", "1099511627776"},
    {KP_PINS_LINES, "spark.sql.files.maxPartitionNum", "2147483647"},
};

json_t *kp_spark_pinned(kp_spark_pins which) {
    json_t *settings = json_object();
    for (size_t index = 0; index < KP_COUNT(pins); index++) {
        if (pins[index].which == which &&
            json_object_set_new(settings, pins[index].name, json_string(pins[index].value)) != 0) {
            json_decref(settings);
            return NULL;
        }
    }
    return settings;
}

static kp_status verify_setting(const char *name, const char *value, kp_error *error) {
    if (value == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE, "the Spark setting %s must be a string", name);
    }
    for (size_t index = 0; index < KP_COUNT(pins); index++) {
        if (strcmp(name, pins[index].name) == 0 && strcasecmp(value, pins[index].value) != 0) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "checks keep their meaning only with %s=%s; leave that setting out",
                           name, pins[index].value);
        }
    }
    return KP_OK;
}

kp_status kp_spark_options_read(const char *json, kp_spark_options *options, kp_error *error) {
    *options = (kp_spark_options){.root = json_loads(json, 0, NULL), .channel = -1};
    if (options->root == NULL ||
        json_unpack(options->root, "{s?s s?s s?o s?i !}", "master", &options->master, "remote",
                    &options->remote, "settings", &options->settings, "channel",
                    &options->channel) != 0 ||
        (options->settings != NULL && !json_is_object(options->settings))) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the options for Spark are a JSON object with `master` or `remote`, and "
                       "any `settings`");
    }
    if (options->master != NULL && options->remote != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE, "Spark has a --master or a --remote; keep one");
    }
    if (options->remote != NULL && strncmp(options->remote, "sc://", strlen("sc://")) != 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "--remote is a Spark Connect server, as in sc://host:15002; give any other "
                       "address as --master");
    }
    if (options->master != NULL &&
        (options->master[0] == '\0' || strncmp(options->master, "sc://", strlen("sc://")) == 0)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "--master is such as spark://host:7077, yarn or local[*]; give a Spark "
                       "Connect server as --remote");
    }
    for (void *next = json_object_iter(options->settings); next != NULL;
         next = json_object_iter_next(options->settings, next)) {
        KP_TRY(verify_setting(json_object_iter_key(next),
                              json_string_value(json_object_iter_value(next)), error));
    }
    return KP_OK;
}

static bool names_secret(const char *name) {
    static const char *const words[] = {"secret", "password", "token", "key", "credential", "auth"};
    for (size_t index = 0; index < KP_COUNT(words); index++) {
        const char *found = strcasestr(name, words[index]);
        if (found != NULL && strncmp(found, "keyproof", 8) != 0) {
            return true;
        }
    }
    return false;
}

/* Switches such as spark.authenticate=true are no secrets, and would mask common words. */
static size_t match(const char *text, const char *secret, size_t size) {
    const bool is_switch = kp_text_equal((kp_text){secret, size}, kp_text_of("true")) ||
                           kp_text_equal((kp_text){secret, size}, kp_text_of("false"));
    return !is_switch && strncmp(text, secret, size) == 0 ? size : 0;
}

/* Any parameter of sc://host/;name=value may be sent as a header, so all count as secrets. */
static size_t match_parameters(const char *text, const char *url) {
    size_t longest = 0;
    for (const char *at = url; at != NULL && (at = strchr(at, ';')) != NULL;) {
        at++;
        const size_t name = strcspn(at, "=;");
        const char *value = at[name] == '=' ? at + name + 1 : at;
        longest = KP_MAX(longest, match(text, value, strcspn(value, ";")));
    }
    return longest;
}

static size_t secret_at(const kp_spark_options *options, const char *inherited, const char *text) {
    size_t longest =
        KP_MAX(match_parameters(text, options->remote), match_parameters(text, inherited));
    for (void *next = json_object_iter(options->settings); next != NULL;
         next = json_object_iter_next(options->settings, next)) {
        const char *name = json_object_iter_key(next);
        const char *value = json_string_value(json_object_iter_value(next));
        const size_t size = match(text, value, strlen(value));
        longest = size > longest && names_secret(name) ? size : longest;
    }
    return longest;
}

void kp_spark_add_redacted(const kp_spark_options *options, const char *text, kp_buffer *out) {
    const char *inherited = getenv("SPARK_REMOTE");
    while (*text != '\0') {
        const size_t secret = secret_at(options, inherited, text);
        kp_buffer_append(out, secret > 0 ? "***" : text, secret > 0 ? 3 : 1);
        text += KP_MAX(secret, 1);
    }
}
