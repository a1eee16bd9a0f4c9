#ifndef KP_FORMATS_ARROW_WRITE_H
#define KP_FORMATS_ARROW_WRITE_H

#include "base/arrow_abi.h"
#include "source/sink.h"

/* Takes KP_FORM_STORED, into memory. The caller releases the stream, which outlives `rows`. */
KP_MUST_CHECK kp_status kp_arrow_write(const kp_sink_rows *rows, kp_arrow_stream *stream,
                                       kp_error *error);

#endif
