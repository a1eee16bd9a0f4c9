/* JSON and JSON Lines as a source. The text scanner splits the records, which gives each its row
 * and line, and base/json_in.c parses them on the scanner's threads. */
#ifndef KP_FORMATS_JSON_JSON_H
#define KP_FORMATS_JSON_JSON_H

#include "source/source.h"

/* Sets `methods`, `state` and the columns of a source whose files are listed. */
KP_MUST_CHECK kp_status kp_json_open(kp_source *source, kp_error *error);

#endif
