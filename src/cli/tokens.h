/* `keyproof token create`, `list` and `revoke`. */
#ifndef KP_CLI_TOKENS_H
#define KP_CLI_TOKENS_H

#include "cli/arguments.h"

KP_MUST_CHECK kp_status cli_obey_token(const cli_arguments *arguments, kp_error *error);

#endif
