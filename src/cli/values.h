/* The values of flags. A result is left as it was when its flag was not given. */
#ifndef KP_CLI_VALUES_H
#define KP_CLI_VALUES_H

#include "cli/arguments.h"

KP_MUST_CHECK kp_status cli_read_number(const cli_arguments *arguments, cli_flag_id id,
                                        size_t least, size_t most, size_t *number, kp_error *error);

/* Such as 512MB. */
KP_MUST_CHECK kp_status cli_read_size(const cli_arguments *arguments, cli_flag_id id, size_t *bytes,
                                      kp_error *error);

/* In epoch milliseconds. */
KP_MUST_CHECK kp_status cli_read_now(const cli_arguments *arguments, int64_t *milliseconds,
                                     kp_error *error);

/* Fails unless `count` words stand beside the flags; with `missing`, when there are fewer. */
KP_MUST_CHECK kp_status cli_expect_words(const cli_arguments *arguments, size_t count,
                                         const char *missing, kp_error *error);

const char *cli_state_path(const cli_arguments *arguments);

#endif
