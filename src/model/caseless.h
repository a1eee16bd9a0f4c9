/* Tables and their data go by names in which ASCII case doesn't count. */
#ifndef KP_MODEL_CASELESS_H
#define KP_MODEL_CASELESS_H

#include "base/text_index.h"

extern const kp_collation kp_caseless;

#endif
