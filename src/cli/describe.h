/* Turns flags into the JSON that the library takes, so that it validates them like a check file. */
#ifndef KP_CLI_DESCRIBE_H
#define KP_CLI_DESCRIBE_H

#include "cli/arguments.h"

/* From DATA and the flags that say how to read it. The caller frees it. */
KP_MUST_CHECK kp_status cli_container_json(const cli_arguments *arguments, char **json,
                                           kp_error *error);

/* Makes that the suite's data, if there is any. */
KP_MUST_CHECK kp_status cli_describe_data(const cli_arguments *arguments, kp_suite *suite,
                                          kp_error *error);

/* Adds the checks of flags and check files, in the order given. */
KP_MUST_CHECK kp_status cli_describe_checks(const cli_arguments *arguments, kp_suite *suite,
                                            kp_error *error);

#endif
