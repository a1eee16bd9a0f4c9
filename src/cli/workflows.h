/* The commands on workflows. */
#ifndef KP_CLI_WORKFLOWS_H
#define KP_CLI_WORKFLOWS_H

#include "cli/settings.h"

/* deploy, workflows, run and records. Only `run` sets the outcome. */
KP_MUST_CHECK kp_status cli_obey_workflows(const cli_arguments *arguments,
                                           const cli_settings *settings, kp_outcome *outcome,
                                           kp_error *error);

/* duplicates --workflow. */
KP_MUST_CHECK kp_status cli_check_workflow(const cli_arguments *arguments,
                                           const cli_settings *settings, kp_report **report,
                                           kp_error *error);

#endif
