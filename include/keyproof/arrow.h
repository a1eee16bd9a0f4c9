/* Tables in memory, in and out, through Apache Arrow's C stream interface. */
#ifndef KEYPROOF_ARROW_H
#define KEYPROOF_ARROW_H

#include <keyproof/keyproof.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ArrowArrayStream; /* defined by whichever library gave you the stream */

/* Like kp_suite_set_data, for a stream of record batches, which reports call `name`. With
 * NULL they call it "data", and a baseline takes it as it does a file, whose name does not count.
 * `options_json` is NULL, or an object with a container's `types` and `null_values`.
 *
 * This call reads the stream to its end, on the caller's thread, and releases it even when it
 * fails. No value is copied: the suite holds the batches until kp_suite_free. */
KP_API KP_MUST_CHECK kp_status kp_suite_set_arrow(kp_suite *suite, const char *name,
                                                  struct ArrowArrayStream *stream,
                                                  const char *options_json, kp_error *error);

/* Likewise for a container that a check's `against` or `references` may name. */
KP_API KP_MUST_CHECK kp_status kp_suite_add_arrow(kp_suite *suite, const char *name,
                                                  struct ArrowArrayStream *stream,
                                                  const char *options_json, kp_error *error);

/* Runs the checks of the container with that name, as reports give it, and fills `rows` with what
 * a .parquet file of failed rows would hold. It fails if any of those checks can't be made.
 *
 * The rows are in memory, whatever the limit. Release the stream, before or after the suite. */
KP_API KP_MUST_CHECK kp_status kp_suite_failed_rows(const kp_suite *suite,
                                                    const kp_run_options *options,
                                                    const char *container,
                                                    struct ArrowArrayStream *rows, kp_error *error);

#ifdef __cplusplus
}
#endif

#endif
