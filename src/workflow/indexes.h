/* A constraint's properties must be indexed before it is deployed. */
#ifndef KP_WORKFLOW_INDEXES_H
#define KP_WORKFLOW_INDEXES_H

#include "workflow/view.h"

/* A database's table goes by its real indexes, and any other source by the view's `indexes`. */
KP_MUST_CHECK kp_status kp_view_verify_indexes(const kp_reader *reader, const kp_view *view,
                                               const kp_run_options *options);

#endif
