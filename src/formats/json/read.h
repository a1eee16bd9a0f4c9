/* JSON records as the batches of a read. */
#ifndef KP_FORMATS_JSON_READ_H
#define KP_FORMATS_JSON_READ_H

#include "formats/json/schema.h"

/* Every kp_field of a JSON source is one of these. */
typedef struct kp_json_field {
    kp_field field;
    kp_json_path path;
    kp_json_names names;    /* within its objects */
    kp_json_extent named;   /* the records that those are from */
    kp_text_index children; /* by name, their places among the source's fields */
    bool is_column;
    bool is_typed;
} kp_json_field;

/* The source's method. */
kp_status kp_json_read(kp_source *source, const kp_read *read, kp_error *error);

#endif
