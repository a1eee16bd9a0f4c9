/* Roaring bitmaps of 64 bits, in the portable format of RoaringBitmap/RoaringFormatSpec. */
#ifndef KP_FORMATS_LAKE_ROARING_H
#define KP_FORMATS_LAKE_ROARING_H

#include "base/error.h"
#include "base/text.h"

/* False unless the bytes are one bitmap of exactly `count` numbers, in ascending order. */
KP_MUST_CHECK bool kp_roaring_decode(kp_text bytes, uint64_t *numbers, size_t count);

#endif
