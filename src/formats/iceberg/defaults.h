/* The value that a column has in the rows from before it was added. */
#ifndef KP_FORMATS_ICEBERG_DEFAULTS_H
#define KP_FORMATS_ICEBERG_DEFAULTS_H

#include "formats/lake/storage.h"

/* Sets the member's `initial_default`, from the JSON of a single value. Accepts NULL. */
KP_MUST_CHECK kp_status kp_iceberg_default_read(const json_t *json, kp_type *member,
                                                kp_arena *arena, kp_error *error);

/* From its usual text. */
KP_MUST_CHECK bool kp_iceberg_uuid_parse(kp_text text, kp_value *value);

#endif
