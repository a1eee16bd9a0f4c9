#include "cli/discover.h"

#include "cli/describe.h"

#include <jansson.h>
#include <keyproof/discover.h>
#include <stdlib.h>

static kp_status run(const cli_arguments *arguments, const char *container,
                     const cli_settings *settings, kp_error *error) {
    const char *const *values = arguments->values;
    json_t *search = json_pack("{ss* ss* ss* ss*}", "max_fields", values[FLAG_MAX_FIELDS],
                               "coverage", values[FLAG_NEAR_COVERAGE], "time_limit",
                               values[FLAG_TIME_LIMIT], "write", values[FLAG_WRITE]);
    char *search_json = json_dumps(search, JSON_COMPACT);
    json_decref(search);
    KP_TRY_ALLOC(search_json, error);
    kp_discovery *found = NULL;
    kp_status status = kp_discovery_run(container, search_json, &settings->run, &found, error);
    free(search_json);
    cli_progress_clear(settings->progress);
    if (status == KP_OK) {
        status = kp_discovery_write(found, settings->format, stdout, error);
    }
    kp_discovery_free(found);
    return status;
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
    const kp_status status = run(arguments, container, settings, error);
    free(container);
    return status;
}
