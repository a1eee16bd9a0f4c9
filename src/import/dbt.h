/* What the parts of the dbt reader share. */
#ifndef KP_IMPORT_DBT_H
#define KP_IMPORT_DBT_H

#include "import/import.h"
#include "io/folder.h"

/* What tests and constraints are declared on: a table, or a column of it. */
typedef struct kp_dbt_subject {
    kp_draft draft;        /* what each of their checks starts from */
    const kp_node *column; /* or NULL */
    kp_node types;         /* maps the table's columns to the Spark types that read them */
    const char *name;      /* in the names that dbt gives its tests */
    bool is_source;
    bool is_disabled;
} kp_dbt_subject;

KP_MUST_CHECK kp_status kp_dbt_add_test(kp_import *import, const kp_dbt_subject *subject,
                                        const kp_node *node);

KP_MUST_CHECK kp_status kp_dbt_add_constraint(kp_import *import, const kp_dbt_subject *subject,
                                              const kp_node *node);

/* False for the keys of a test that are its settings, or that name it. */
bool kp_dbt_is_argument(const char *key);

/* Its own name, or the one that dbt makes up, such as unique_orders_id. NULL when out of memory. */
const char *kp_dbt_test_name(const kp_dbt_subject *subject, const char *kind, const kp_node *body,
                             kp_arena *arena);

/* Narrows the draft's filter by a condition in the warehouse's SQL, or else obstructs the draft. */
KP_MUST_CHECK kp_status kp_dbt_add_condition(kp_import *import, const kp_dbt_subject *subject,
                                             const kp_node *condition, kp_draft *draft);

/* Sets `types` from the `data_type` of `columns`, and from a seed's `column_types`. */
KP_MUST_CHECK kp_status kp_dbt_read_types(kp_import *import, const kp_node *settings,
                                          const kp_node *columns, kp_node *types);

/* Has the column's cells compared as its type, if it has one. */
KP_MUST_CHECK kp_status kp_dbt_declare(kp_import *import, const kp_dbt_subject *subject,
                                       kp_text column);

bool kp_has_jinja(const char *text);

/* ---- Settings: maps in which the first entry of a key is the one in force ---- */

/* Appends the map's `config`, and then its own keys, where older projects have settings. */
KP_MUST_CHECK kp_status kp_dbt_add_settings(kp_import *import, const kp_node *map,
                                            kp_node *settings);

/* Appends what the project, if there is one, sets under `section` for the folders of `path` and
 * then `names`, which end in NULL. */
KP_MUST_CHECK kp_status kp_dbt_add_project_settings(kp_import *import, const char *section,
                                                    const char *path, const char *const *names,
                                                    kp_node *settings);

/* Appends the `enabled`, the `alias` and the schema of the calls of config() in a model's code,
 * which may be NULL. */
KP_MUST_CHECK kp_status kp_dbt_add_code_settings(kp_import *import, const char *code,
                                                 kp_node *settings);

/* Refuses a severity or an `enabled` that dbt would refuse, at any level of a project's section. */
KP_MUST_CHECK kp_status kp_dbt_verify_settings(kp_import *import, const kp_node *section);

KP_MUST_CHECK kp_status kp_dbt_read_enabled(kp_import *import, const kp_node *settings,
                                            bool *is_disabled);

KP_MUST_CHECK kp_status kp_dbt_read_severity(kp_import *import, const kp_node *settings,
                                             bool *only_warns);

/* Unlike other settings, the tags of all levels count. */
KP_MUST_CHECK kp_status kp_dbt_add_tags(kp_import *import, const kp_node *settings,
                                        kp_draft *draft);

/* ---- Projects ---- */

typedef struct kp_dbt_file {
    const char *path;
    const char *within; /* the end of that, below the folder that a setting names */
    const char *code;   /* of a model or a snapshot; NULL until it is wanted */
    size_t namesake;    /* an earlier file of the same name, counted from 1; or 0 */
} kp_dbt_file;

typedef struct kp_dbt_project {
    const kp_node *root;
    size_t folder_size; /* the start of its files' paths, up to the project's own folder */
    KP_VECTOR(kp_dbt_file) files;
    kp_text_index by_path; /* its properties files */
    kp_text_index by_name; /* the files of its models, seeds and snapshots, and its own tests */
} kp_dbt_project;

/* Sets the import's `project`, and appends the properties files of the one that `path`, a
 * dbt_project.yml, defines. */
KP_MUST_CHECK kp_status kp_dbt_list_project(kp_import *import, const char *path, kp_paths *files);

/* The file that defines `name` in a section such as "models", or "tests" for a generic test. Its
 * `path` is NULL when there is none. */
KP_MUST_CHECK kp_status kp_dbt_find_file(kp_import *import, const char *section, const char *name,
                                         kp_dbt_file *file);

/* Replaces a file that has a `namesake` with that one. */
KP_MUST_CHECK kp_status kp_dbt_find_namesake(kp_import *import, const char *section,
                                             kp_dbt_file *file);

/* The current properties file's `within`; "" outside a project. */
const char *kp_dbt_current_file(const kp_import *import);

/* Accepts NULL. */
void kp_dbt_project_free(kp_dbt_project *project);

#endif
