/* A discovery as the command prints it. */
#include "base/display.h"
#include "discover/answer.h"

#include <inttypes.h>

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

static void add_summary(kp_buffer *out, const kp_discovery *found) {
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
    if (all->check_file != NULL) {
        kp_buffer_printf(out, "Wrote %zu check%s to ", all->check_count, plural(all->check_count));
        kp_display_add_lines(out, all->check_file, 0);
        kp_buffer_add(out, "\n");
    }
}

kp_status kp_discovery_write(const kp_discovery *discovery, kp_format format, FILE *stream,
                             kp_error *error) {
    kp_buffer out = {0};
    if (format == KP_FORMAT_TEXT) {
        add_keys(&out, discovery);
        add_summary(&out, discovery);
    } else if (format == KP_FORMAT_JSON) {
        char *json = kp_discovery_json(discovery);
        KP_TRY_ALLOC(json, error);
        kp_buffer_printf(&out, "%s\n", json);
        free(json);
    } else {
        return KP_FAIL(error, KP_ERROR_USAGE, "a discovery is written as text or JSON; choose one");
    }
    const kp_status status = kp_buffer_string(&out) == NULL ? KP_FAIL_MEMORY(error)
                             : fputs(out.data, stream) >= 0 && fflush(stream) == 0
                                 ? KP_OK
                                 : KP_FAIL_ERRNO(error, "can't write the keys");
    kp_buffer_free(&out);
    return status;
}
