/* A filter that uses `a.b` reads all of `a`, so no read shows that a file lacks `b`. */
#ifndef KP_ENGINE_FILTER_MEMBERS_H
#define KP_ENGINE_FILTER_MEMBERS_H

#include "engine/row_filter.h"

/* Has the source look at each member that the filter names, and so note the files that lack it. */
KP_MUST_CHECK kp_status kp_filter_seek_members(const kp_row_filter *filter, kp_error *error);

#endif
