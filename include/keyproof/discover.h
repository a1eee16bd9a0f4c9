/* Finding the keys of a table. */
#ifndef KEYPROOF_DISCOVER_H
#define KEYPROOF_DISCOVER_H

#include <keyproof/catalog.h>
#include <keyproof/results.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kp_discovery kp_discovery;

/* Later releases only add members at the end of these two. */
typedef struct kp_discovered_key {
    const char *const *fields;
    size_t field_count;
    uint64_t anomalous_records; /* more than 0 for a near-key */
    const char *const *doubts;  /* what makes it an unlikely key, such as "NULLs" */
    size_t doubt_count;
} kp_discovered_key;

typedef struct kp_discovery_summary {
    const char *container;
    uint64_t records;
    uint64_t max_fields;
    bool is_complete; /* no limit cut the search short */
    size_t key_count;
    size_t check_count;     /* suggested */
    const char *check_file; /* NULL unless they were written */
} kp_discovery_summary;

/* Finds every minimal unique combination of a container's fields. `search_json` is an object with
 * any of `max_fields`, `coverage`, `time_limit` in seconds, and `write`, the path for a check file.
 * `options` may be NULL. */
KP_API KP_MUST_CHECK kp_status kp_discovery_run(const char *container_json, const char *search_json,
                                                const kp_run_options *options,
                                                kp_discovery **discovery, kp_error *error);

/* Likewise for the table that kp_suite_set_arrow gave the suite. A check file names no data. */
KP_API KP_MUST_CHECK kp_status kp_discovery_run_arrow(const kp_suite *suite,
                                                      const char *search_json,
                                                      const kp_run_options *options,
                                                      kp_discovery **discovery, kp_error *error);

/* As in results.h. The most plausible keys come first. */
KP_API const kp_discovery_summary *kp_discovery_summarize(const kp_discovery *discovery);
KP_API const kp_discovered_key *kp_discovery_key(const kp_discovery *discovery, size_t index);
KP_API const char *kp_discovery_warning(const kp_discovery *discovery, size_t index);
KP_API KP_MUST_CHECK kp_status kp_discovery_walk(const kp_discovery *discovery, kp_event_fn take,
                                                 void *context, kp_error *error);

/* As the command prints it, in KP_FORMAT_TEXT or KP_FORMAT_JSON. */
KP_API KP_MUST_CHECK kp_status kp_discovery_write(const kp_discovery *discovery, kp_format format,
                                                  FILE *stream, kp_error *error);

/* Accepts NULL. */
KP_API void kp_discovery_free(kp_discovery *discovery);

/* Runs a discovery, and gives one JSON object: what `keyproof discover --format json` prints. */
KP_API KP_MUST_CHECK kp_status kp_discover(const char *container_json, const char *search_json,
                                           const kp_run_options *options, kp_listing_fn take,
                                           void *context, kp_error *error);

#ifdef __cplusplus
}
#endif

#endif
