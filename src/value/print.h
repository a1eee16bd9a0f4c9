/* Values as text. A filter's CAST is not here: Spark defines it, on the same digits and calendar.
 *
 * Users' state depends on these spellings. Workflows and the server know a row by the first two
 * styles of its cells, and a baseline holds keys in the third. So a change needs a migration;
 * tests/cli/test_upgrade.py holds them to what the first release stored. */
#ifndef KP_VALUE_PRINT_H
#define KP_VALUE_PRINT_H

#include "value/column.h"

typedef enum kp_style {
    KP_STYLE_DISPLAY,   /* for people, in valid UTF-8: 1.50, [a, 'b c'], {'a': 1}, {key=1} */
    KP_STYLE_JSON,      /* of a collection, without spaces */
    KP_STYLE_CANONICAL, /* of a scalar, the same whatever the width, scale or unit of its type */
} kp_style;

void kp_print(kp_buffer *out, const kp_type *type, kp_value value, kp_style style);

/* As a part of a collection, where text may need quotes; and in those quotes. */
void kp_print_item(kp_buffer *out, const kp_type *type, kp_value value, kp_style style);
void kp_print_quoted(kp_buffer *out, kp_text text);

/* The text lies in the workspace, and has no `data` when out of memory. */
kp_text kp_printed(const kp_type *type, kp_value value, kp_style style, kp_workspace *space);

/* Not NULL and not a collection. Nothing is quoted, and only numbers differ in KP_STYLE_JSON. */
void kp_print_scalar(kp_buffer *out, const kp_type *type, kp_value value, kp_style style);

/* For text that ends in a number with a point, which goes too if nothing follows it. */
kp_text kp_without_last_zeros(kp_text number);

#endif
