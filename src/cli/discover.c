#include "cli/discover.h"

#include "base/display.h"
#include "cli/describe.h"

#include <jansson.h>
#include <keyproof/discover.h>

enum { KEYS_SHOWN = 20, WIDEST_COLUMN = 60, GAP = 2 };

static const char *plural(json_int_t count) {
    return count == 1 ? "" : "s";
}

static json_int_t number(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

/* As --unique takes them. Returns the columns used. */
static size_t add_fields(kp_buffer *out, const json_t *fields) {
    kp_buffer names = {0};
    for (size_t index = 0; index < json_array_size(fields); index++) {
        const char *name = json_string_value(json_array_get(fields, index));
        kp_buffer_add(&names, index > 0 ? "," : "");
        if (strpbrk(name, ",`") != NULL) {
            kp_buffer_add_quoted(&names, kp_text_of(name), '`');
        } else {
            kp_buffer_add(&names, name);
        }
    }
    const size_t width = kp_display_add(out, kp_buffer_text(&names), SIZE_MAX);
    out->failed |= names.failed;
    kp_buffer_free(&names);
    return width;
}

static void add_key(kp_buffer *out, const json_t *key, size_t width) {
    const json_int_t anomalous = number(key, "anomalous_records");
    const json_t *doubts = json_object_get(key, "doubts");
    kp_buffer_add(out, anomalous == 0 ? "KEY   " : "NEAR  ");
    const size_t used = add_fields(out, json_object_get(key, "fields"));
    if (anomalous > 0 || json_array_size(doubts) > 0) {
        kp_display_add_spaces(out, KP_MAX(width, used) - used + GAP);
    }
    if (anomalous > 0) {
        kp_buffer_printf(out, "%lld records break it%s", anomalous,
                         json_array_size(doubts) > 0 ? "; " : "");
    }
    for (size_t index = 0; index < json_array_size(doubts); index++) {
        kp_buffer_printf(out, "%s%s", index == 0 ? "has " : ", ",
                         json_string_value(json_array_get(doubts, index)));
    }
    kp_buffer_add(out, "\n");
}

static void add_keys(kp_buffer *out, const json_t *keys) {
    const size_t shown = KP_MIN(json_array_size(keys), KEYS_SHOWN);
    size_t width = 0;
    for (size_t index = 0; index < shown; index++) {
        const size_t used = add_fields(out, json_object_get(json_array_get(keys, index), "fields"));
        width = KP_MIN(KP_MAX(width, used), WIDEST_COLUMN);
    }
    out->size = 0;
    for (size_t index = 0; index < shown; index++) {
        add_key(out, json_array_get(keys, index), width);
    }
    if (shown < json_array_size(keys)) {
        kp_buffer_printf(out, "and %zu more, which --format json lists\n",
                         json_array_size(keys) - shown);
    }
    kp_buffer_add(out, shown > 0 ? "\n" : "");
}

static void add_summary(kp_buffer *out, const json_t *found, const char *check_file) {
    const json_int_t keys = (json_int_t)json_array_size(json_object_get(found, "keys"));
    const json_int_t checks = (json_int_t)json_array_size(json_object_get(found, "checks"));
    const json_t *warnings = json_object_get(found, "warnings");
    for (size_t index = 0; index < json_array_size(warnings); index++) {
        kp_buffer_add(out, "warning: ");
        kp_display_add_lines(out, json_string_value(json_array_get(warnings, index)), GAP);
        kp_buffer_add(out, "\n");
    }
    kp_display_add_lines(out, json_string_value(json_object_get(found, "container")), 0);
    kp_buffer_printf(out, ": %lld key%s of up to %lld field%s in %lld record%s%s\n", keys,
                     plural(keys), number(found, "max_fields"), plural(number(found, "max_fields")),
                     number(found, "records"), plural(number(found, "records")),
                     json_is_true(json_object_get(found, "complete")) ? "" : ", so far");
    if (keys == 0 && json_array_size(warnings) == 0) {
        kp_buffer_add(out, "Try a higher --max-fields, or --coverage 0.99 for near-keys.\n");
    }
    if (check_file != NULL && checks > 0) {
        kp_buffer_printf(out, "Wrote %lld check%s to ", checks, plural(checks));
        kp_display_add_lines(out, check_file, 0);
        kp_buffer_add(out, "\n");
    }
}

typedef struct showing {
    const cli_settings *settings;
    const char *check_file;
    kp_buffer out;
} showing;

static bool show(void *context, const char *json) {
    showing *job = context;
    if (job->settings->format == KP_FORMAT_JSON) {
        kp_buffer_printf(&job->out, "%s\n", json);
        return true;
    }
    json_t *found = json_loads(json, 0, NULL);
    job->out.failed = found == NULL;
    if (found != NULL) {
        add_keys(&job->out, json_object_get(found, "keys"));
        add_summary(&job->out, found, job->check_file);
    }
    json_decref(found);
    return true;
}

static kp_status run(const cli_arguments *arguments, const char *container, showing *job,
                     kp_error *error) {
    const char *const *values = arguments->values;
    json_t *search = json_pack("{ss* ss* ss* ss*}", "max_fields", values[FLAG_MAX_FIELDS],
                               "coverage", values[FLAG_NEAR_COVERAGE], "time_limit",
                               values[FLAG_TIME_LIMIT], "write", job->check_file);
    char *search_json = json_dumps(search, JSON_COMPACT);
    json_decref(search);
    KP_TRY_ALLOC(search_json, error);
    const kp_status status =
        kp_discover(container, search_json, &job->settings->run, show, job, error);
    free(search_json);
    cli_progress_clear(job->settings->progress);
    KP_TRY(status);
    KP_TRY_ALLOC(kp_buffer_string(&job->out), error);
    return fputs(job->out.data, stdout) >= 0 && fflush(stdout) == 0
               ? KP_OK
               : KP_FAIL_ERRNO(error, "can't write to standard output");
}

kp_status cli_discover(const cli_arguments *arguments, const cli_settings *settings,
                       kp_error *error) {
    if (arguments->data.count == 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "there is no data; name a file, as in 'keyproof "
                       "discover orders.csv'");
    }
    if (settings->format > KP_FORMAT_JSON) {
        return KP_FAIL(error, KP_ERROR_USAGE, "discover's --format is text or json, not '%s'",
                       arguments->values[FLAG_DISCOVERY_FORMAT]);
    }
    char *container = NULL;
    KP_TRY(cli_container_json(arguments, &container, error));
    showing job = {settings, .check_file = arguments->values[FLAG_WRITE]};
    const kp_status status = run(arguments, container, &job, error);
    kp_buffer_free(&job.out);
    free(container);
    return status;
}
