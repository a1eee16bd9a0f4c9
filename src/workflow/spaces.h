/* A view's `instance_spaces`, on a source whose identity has a space. */
#ifndef KP_WORKFLOW_SPACES_H
#define KP_WORKFLOW_SPACES_H

#include "source/source.h"
#include "workflow/view.h"

/* The filter for the instances in those spaces. NULL when out of memory. */
const char *kp_space_filter(const kp_view *view, const kp_source *source, kp_arena *arena);

/* After the checks. Fails if a listed space has no instance, while a near miss of it has. */
KP_MUST_CHECK kp_status kp_verify_spaces(const kp_view *view, kp_source *source, bool has_records,
                                         kp_error *error);

#endif
