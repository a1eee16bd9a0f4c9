#ifndef KP_FORMATS_JSON_WRITE_H
#define KP_FORMATS_JSON_WRITE_H

#include "source/sink.h"

/* Takes KP_FORM_WRITTEN, and writes JSON Lines. */
KP_MUST_CHECK kp_status kp_json_write(const kp_sink_rows *rows, int descriptor, kp_error *error);

#endif
