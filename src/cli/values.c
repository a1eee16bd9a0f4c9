#include "cli/values.h"

#include "base/memory.h"
#include "value/parse.h"

#include <errno.h>
#include <keyproof/workflows.h>

kp_status cli_read_number(const cli_arguments *arguments, cli_flag_id id, size_t least, size_t most,
                          size_t *number, kp_error *error) {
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

kp_status cli_read_size(const cli_arguments *arguments, cli_flag_id id, size_t *bytes,
                        kp_error *error) {
    const char *text = arguments->values[id];
    if (text == NULL || kp_parse_size(text, bytes)) {
        return KP_OK;
    }
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "%s takes a size of 1MB or more, such as 512MB or 1.5GB, not '%s'",
                   cli_flags[id].name, text);
}

kp_status cli_read_now(const cli_arguments *arguments, int64_t *milliseconds, kp_error *error) {
    const char *text = arguments->values[FLAG_NOW];
    kp_int128 nanoseconds = 0;
    if (text == NULL) {
        return KP_OK;
    }
    if (!kp_parse(&KP_TYPE(TIMESTAMP), kp_text_of(text), &nanoseconds) || nanoseconds < 1000000) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "--now takes a time after 1970 such as 2028-02-29T06:00:00Z, not '%s'",
                       text);
    }
    *milliseconds = (int64_t)(nanoseconds / 1000000);
    return KP_OK;
}

kp_status cli_expect_words(const cli_arguments *arguments, size_t count, const char *missing,
                           kp_error *error) {
    if (arguments->data.count > count) {
        return KP_FAIL(error, KP_ERROR_USAGE, "'%s' is one word too many; see 'keyproof %s --help'",
                       arguments->data.items[count], cli_command_names[arguments->command]);
    }
    return arguments->data.count == count ? KP_OK : KP_FAIL(error, KP_ERROR_USAGE, "%s", missing);
}

const char *cli_state_path(const cli_arguments *arguments) {
    return arguments->values[FLAG_STATE] != NULL ? arguments->values[FLAG_STATE] : KP_DEFAULT_STATE;
}
