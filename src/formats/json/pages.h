/* Saved pages of Cognite's instance list, {"items": [...]}, as a table of the instances' own fields
 * and the properties of one view. */
#ifndef KP_FORMATS_JSON_PAGES_H
#define KP_FORMATS_JSON_PAGES_H

#include "source/source.h"

/* Whether an open source holds pages, rather than instances. */
bool kp_source_has_pages(const kp_source *source);

/* Makes a source of the instances on those pages. `view` is "View/version". The pages may be closed
 * afterwards, and `instances` must be, even after a failure. */
KP_MUST_CHECK kp_status kp_pages_open(kp_source *pages, const char *space, const char *view,
                                      kp_source **instances, kp_error *error);

#endif
