/* One cell in each of the forms that a read can ask for. */
#ifndef KP_FORMATS_ARROW_FORMS_H
#define KP_FORMATS_ARROW_FORMS_H

#include "formats/arrow/cells.h"

/* These take a cell that is not NULL. A text lies in the array or in the reader's arena, and has no
 * `data` when out of memory. */

int64_t kp_arrow_fixed_key(kp_arrow_reader *reader, kp_arrow_cell cell);
kp_text kp_arrow_text_key(kp_arrow_reader *reader, kp_arrow_cell cell);
kp_text kp_arrow_display(kp_arrow_reader *reader, kp_arrow_cell cell);
kp_text kp_arrow_json(kp_arrow_reader *reader, kp_arrow_cell cell);

/* Any cell as a value of `type`, which kp_value_type_of gave. False when out of memory. */
KP_MUST_CHECK bool kp_arrow_value(kp_arrow_reader *reader, kp_arrow_cell cell, const kp_type *type,
                                  kp_value *value);

static inline bool kp_arrow_is_nested(const kp_arrow_type *type) {
    return type->layout >= KP_ARROW_LIST;
}

/* Moves what the reader's scratch holds to its arena, and leaves the scratch empty. */
static inline kp_text kp_arrow_keep_scratch(kp_arrow_reader *reader) {
    const kp_text text = kp_buffer_text(&reader->scratch);
    reader->scratch.size = 0;
    return (kp_text){reader->scratch.failed ? NULL : kp_arena_text(&reader->arena, text),
                     text.size};
}

#endif
