/* What the parts of the dbt reader share. */
#ifndef KP_CHECK_IMPORTED_DBT_H
#define KP_CHECK_IMPORTED_DBT_H

#include "base/folder.h"
#include "check/imported/import.h"

/* What tests and constraints are declared on: a table, or a column of it. */
typedef struct kp_dbt_subject {
    kp_draft draft;        /* what each of their checks starts from */
    const kp_node *column; /* or NULL */
    kp_node types;         /* maps the table's columns to the Spark types that read them */
    bool is_disabled;
} kp_dbt_subject;

KP_MUST_CHECK kp_status kp_dbt_add_test(kp_import *import, const kp_dbt_subject *subject,
                                        const kp_node *node);

KP_MUST_CHECK kp_status kp_dbt_add_constraint(kp_import *import, const kp_dbt_subject *subject,
                                              const kp_node *node);

/* Narrows the draft's filter by a condition in the warehouse's SQL, or else obstructs the draft. */
KP_MUST_CHECK kp_status kp_dbt_add_condition(kp_import *import, const kp_dbt_subject *subject,
                                             const kp_node *condition, kp_draft *draft);

/* Sets `types` from the `data_type` of `columns`, and from a seed's `column_types`. */
KP_MUST_CHECK kp_status kp_dbt_read_types(kp_import *import, const kp_node *model,
                                          const kp_node *columns, kp_node *types);

/* Has the column's cells compared as its type, if it has one. */
KP_MUST_CHECK kp_status kp_dbt_declare(kp_import *import, const kp_dbt_subject *subject,
                                       kp_text column);

/* From `config`, or from the map itself as older projects have it; NULL when in neither. */
const kp_node *kp_dbt_config(const kp_node *map, const char *key);

/* Sets `is_disabled` if the map's `enabled` is false. */
KP_MUST_CHECK kp_status kp_dbt_read_enabled(kp_import *import, const kp_node *map,
                                            bool *is_disabled);

bool kp_has_jinja(const char *text);

/* Sets `files` to the properties files of the project that `path`, a dbt_project.yml, defines. */
KP_MUST_CHECK kp_status kp_dbt_list_project(kp_import *import, const char *path, kp_paths *files);

#endif
