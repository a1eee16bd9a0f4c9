/* The values of a PLAIN page, which each have one width or are texts after their sizes, where the
 * page is unpacked only as far as they are wanted or only some of them are. `partial` is the page
 * if it is unpacked so, and else NULL. */
#ifndef KP_FORMATS_PARQUET_PLAIN_H
#define KP_FORMATS_PARQUET_PLAIN_H

#include "formats/parquet/encodings.h"
#include "formats/parquet/snappy_page.h"

/* As kp_decoder_take, for a page whose restarts are noted. It gives those their texts. */
KP_MUST_CHECK kp_status kp_plain_take(kp_decoder *decoder, kp_snappy_page *partial, size_t count,
                                      size_t room, kp_arena *arena, kp_column_builder *values,
                                      kp_error *error);

/* Sets `bytes` to the value with this number, and passes over those before it unseen. Numbers must
 * ascend. */
KP_MUST_CHECK kp_status kp_plain_find(kp_decoder *decoder, kp_snappy_page *partial,
                                      kp_restarts restarts, size_t number, kp_text *bytes,
                                      kp_error *error);

#endif
