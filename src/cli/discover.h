/* `keyproof discover`. */
#ifndef KP_CLI_DISCOVER_H
#define KP_CLI_DISCOVER_H

#include "cli/settings.h"

KP_MUST_CHECK kp_status cli_discover(const cli_arguments *arguments, const cli_settings *settings,
                                     kp_error *error);

#endif
