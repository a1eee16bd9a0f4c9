/* JSON and JSON Lines as a source. We split the records, which gives each its row and line, and
 * DuckDB parses them. */
#ifndef KP_FORMATS_JSON_JSON_H
#define KP_FORMATS_JSON_JSON_H

#include "source/source.h"

/* Sets `methods`, `state` and the columns of a source whose files are listed. */
KP_MUST_CHECK kp_status kp_json_open(kp_source *source, kp_error *error);

#endif
