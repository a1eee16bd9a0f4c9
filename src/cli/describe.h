/* Turns flags into the JSON that the library takes, so that it validates them like a check file. */
#ifndef KP_CLI_DESCRIBE_H
#define KP_CLI_DESCRIBE_H

#include "base/text.h"
#include "cli/arguments.h"

#include <jansson.h>

/* From DATA and the flags that say how to read it. The caller frees it. */
KP_MUST_CHECK kp_status cli_container_json(const cli_arguments *arguments, char **json,
                                           kp_error *error);

/* Makes that the suite's data, if there is any. */
KP_MUST_CHECK kp_status cli_describe_data(const cli_arguments *arguments, kp_suite *suite,
                                          kp_error *error);

/* Adds the checks of flags and check files, in the order given. */
KP_MUST_CHECK kp_status cli_describe_checks(const cli_arguments *arguments, kp_suite *suite,
                                            kp_error *error);

/* The rest is for those. Each sets members of a check. */

/* From a list such as a,b. */
KP_MUST_CHECK kp_status cli_set_list(json_t *check, const char *key, kp_text list, kp_error *error);

/* From --against and --against-table, if either is given. */
KP_MUST_CHECK kp_status cli_set_history(const cli_arguments *arguments, json_t *check,
                                        kp_error *error);

/* From the value of one --references. */
KP_MUST_CHECK kp_status cli_set_references(const cli_arguments *arguments, json_t *check,
                                           const char *written, kp_error *error);

/* Whether --index is for DATA, and not only for the other tables. */
bool cli_indexes_data(const cli_arguments *arguments);

/* What to add to an error that advises a flag, which those tables don't get; or NULL. */
const char *cli_advice_on_tables(const cli_arguments *arguments, const char *message);

#endif
