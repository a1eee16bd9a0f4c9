/* `keyproof serve`. */
#ifndef KP_CLI_SERVE_H
#define KP_CLI_SERVE_H

#include "cli/settings.h"

/* Returns after SIGINT or SIGTERM. */
KP_MUST_CHECK kp_status cli_serve(const cli_arguments *arguments, const cli_settings *settings,
                                  kp_error *error);

#endif
