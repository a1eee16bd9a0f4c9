/* What JSON has no header to say: its names, and their types. Each function scans the records. */
#ifndef KP_FORMATS_JSON_SCHEMA_H
#define KP_FORMATS_JSON_SCHEMA_H

#include "formats/json/paths.h"
#include "source/names.h"
#include "source/source.h"

typedef enum kp_json_extent {
    KP_JSON_NO_RECORDS,
    KP_JSON_FIRST_RECORDS,
    KP_JSON_ALL_RECORDS,
} kp_json_extent;

/* In order of first appearance. A zeroed one is empty. The source's arena has the texts. */
typedef struct kp_json_names {
    KP_VECTOR(const char *) list;
    kp_name_index index;
} kp_json_names;

/* Adds the names within the objects at `path`, or within the records for NULL. One that holds a
 * zero byte is left out. `rows` is NULL for all. */
KP_MUST_CHECK kp_status kp_json_list_names(kp_source *source, const kp_json_path *path,
                                           kp_json_extent extent, const kp_row_set *rows,
                                           kp_json_names *names, kp_error *error);

void kp_json_names_free(kp_json_names *names);

/* Whether any record has an array at the path. */
KP_MUST_CHECK kp_status kp_json_find_arrays(kp_source *source, const kp_json_path *path,
                                            bool *has_arrays, kp_error *error);

/* Finds the member that a filter's `name` means. `spelling` is NULL when no record has it. */
KP_MUST_CHECK kp_status kp_json_infer_type(kp_source *source, const char *name,
                                           const char **spelling, kp_type *type, kp_error *error);

#endif
