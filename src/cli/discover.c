#include "cli/discover.h"

#include "base/display.h"
#include "cli/describe.h"

#include <inttypes.h>
#include <jansson.h>
#include <keyproof/discover.h>

enum { KEYS_SHOWN = 20, WIDEST_COLUMN = 60, GAP = 2 };

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* As --unique takes them. Returns the columns used. */
static size_t add_fields(kp_buffer *out, const kp_discovered_key *key) {
    kp_buffer names = {0};
    for (size_t index = 0; index < key->field_count; index++) {
        const char *name = key->fields[index];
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

static void add_key(kp_buffer *out, const kp_discovered_key *key, size_t width) {
    const uint64_t anomalous = key->anomalous_records;
    kp_buffer_add(out, anomalous == 0 ? "KEY   " : "NEAR  ");
    const size_t used = add_fields(out, key);
    if (anomalous > 0 || key->doubt_count > 0) {
        kp_display_add_spaces(out, KP_MAX(width, used) - used + GAP);
    }
    if (anomalous > 0) {
        kp_buffer_printf(out, "%" PRIu64 " records break it%s", anomalous,
                         key->doubt_count > 0 ? "; " : "");
    }
    kp_buffer_add(out, key->doubt_count > 0 ? "has " : "");
    kp_buffer_join(out, key->doubts, key->doubt_count);
    kp_buffer_add(out, "\n");
}

static void add_keys(kp_buffer *out, const kp_discovery *found) {
    const size_t count = kp_discovery_summarize(found)->key_count;
    const size_t shown = KP_MIN(count, KEYS_SHOWN);
    size_t width = 0;
    for (size_t index = 0; index < shown; index++) {
        const size_t used = add_fields(out, kp_discovery_key(found, index));
        width = KP_MIN(KP_MAX(width, used), WIDEST_COLUMN);
    }
    out->size = 0;
    for (size_t index = 0; index < shown; index++) {
        add_key(out, kp_discovery_key(found, index), width);
    }
    if (shown < count) {
        kp_buffer_printf(out, "and %zu more, which --format json lists\n", count - shown);
    }
    kp_buffer_add(out, shown > 0 ? "\n" : "");
}

static void add_summary(kp_buffer *out, const kp_discovery *found, const char *check_file) {
    const kp_discovery_summary *all = kp_discovery_summarize(found);
    for (size_t index = 0; kp_discovery_warning(found, index) != NULL; index++) {
        kp_buffer_add(out, "warning: ");
        kp_display_add_lines(out, kp_discovery_warning(found, index), GAP);
        kp_buffer_add(out, "\n");
    }
    kp_display_add_lines(out, all->container, 0);
    kp_buffer_printf(out, ": %zu key%s of up to %" PRIu64 " field%s in %" PRIu64 " record%s%s\n",
                     all->key_count, plural(all->key_count), all->max_fields,
                     plural(all->max_fields), all->records, plural(all->records),
                     all->is_complete ? "" : ", so far");
    if (all->key_count == 0 && kp_discovery_warning(found, 0) == NULL) {
        kp_buffer_add(out, "Try a higher --max-fields, or --coverage 0.99 for near-keys.\n");
    }
    if (check_file != NULL && all->check_count > 0) {
        kp_buffer_printf(out, "Wrote %zu check%s to ", all->check_count, plural(all->check_count));
        kp_display_add_lines(out, check_file, 0);
        kp_buffer_add(out, "\n");
    }
}

typedef struct showing {
    const cli_settings *settings;
    const char *check_file;
    kp_buffer out;
} showing;

static bool add_json(void *out, const char *json) {
    kp_buffer_printf(out, "%s\n", json);
    return true;
}

static kp_status show(showing *job, const char *container, const char *search, kp_error *error) {
    if (job->settings->format == KP_FORMAT_JSON) {
        return kp_discover(container, search, &job->settings->run, add_json, &job->out, error);
    }
    kp_discovery *found = NULL;
    KP_TRY(kp_discovery_run(container, search, &job->settings->run, &found, error));
    add_keys(&job->out, found);
    add_summary(&job->out, found, job->check_file);
    kp_discovery_free(found);
    return KP_OK;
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
    const kp_status status = show(job, container, search_json, error);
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
