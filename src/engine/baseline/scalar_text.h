/* A scalar in KP_FORM_KEY as a JSON string. A value is spelled alike wherever it comes from, and
 * whatever the width, scale or unit of its type. See key_text.h before changing a spelling. */
#ifndef KP_ENGINE_BASELINE_SCALAR_TEXT_H
#define KP_ENGINE_BASELINE_SCALAR_TEXT_H

#include "duckdb/types.h"
#include "source/source.h"

/* As DuckDB holds it, though a float is a double. Without a type, the bytes are binary. */
void kp_scalar_text_add_stored(kp_buffer *out, const kp_sql_type *type, kp_text bytes);

void kp_scalar_text_add_declared(kp_buffer *out, const kp_declared_type *type, kp_text bytes);

/* From a database, which sends all but integers and floats as its own text. */
void kp_scalar_text_add_remote(kp_buffer *out, const kp_field *field, kp_text bytes);

#endif
