/* A cell's text as the JSON value that it stands for. */
#ifndef KP_SOURCE_NOTATION_H
#define KP_SOURCE_NOTATION_H

#include "source/source.h"

kp_notation kp_notation_of(kp_type type);

/* The field's own, or that of its declared type. */
kp_notation kp_value_notation(const kp_field *field);

/* `cell` is in KP_FORM_WRITTEN. What JSON has no form for, such as NaN, becomes text. */
void kp_json_put_typed(kp_buffer *out, kp_notation notation, kp_text cell);

#endif
