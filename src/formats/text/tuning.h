/* Settings of the scanner that tests vary. Only `longest_row` can change an answer. */
#ifndef KP_FORMATS_TEXT_TUNING_H
#define KP_FORMATS_TEXT_TUNING_H

#include "formats/text/structure.h"
#include "formats/text/table.h"

typedef struct kp_text_tuning {
    kp_isa isa;
    size_t chunk_size;
    size_t overlap;     /* bytes read past a chunk in the hope of ending its last row; at least 1 */
    size_t longest_row; /* above `chunk_size` + `overlap`, and at most 1 GB */
} kp_text_tuning;

kp_text_tuning kp_text_default_tuning(void);

KP_MUST_CHECK kp_status kp_text_table_open_tuned(kp_source *source, kp_text_syntax syntax,
                                                 kp_text_tuning tuning, kp_text_table **table,
                                                 kp_error *error);

#endif
