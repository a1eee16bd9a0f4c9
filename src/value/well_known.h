/* Geometry, from well-known binary to well-known text (ISO 19125 and 13249-3). */
#ifndef KP_VALUE_WELL_KNOWN_H
#define KP_VALUE_WELL_KNOWN_H

#include "base/buffer.h"

/* False, with nothing added, unless the bytes are one whole geometry. */
bool kp_well_known_add_text(kp_buffer *out, kp_text bytes);

#endif
