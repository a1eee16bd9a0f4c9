/* Reads a described table once, to learn the types and the spellings of NULL that its own tool
 * would find in it. */
#ifndef KP_SOURCE_INFERENCE_H
#define KP_SOURCE_INFERENCE_H

#include "source/source.h"

/* Sets `inferred` to the source's container with those, in the source's arena, or leaves it NULL
 * when the source reads its data rightly already. */
KP_MUST_CHECK kp_status kp_infer_reading(kp_source *source, const kp_container **inferred,
                                         kp_error *error);

#endif
