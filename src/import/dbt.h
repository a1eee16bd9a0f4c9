/* What the parts of the dbt reader share. */
#ifndef KP_IMPORT_DBT_H
#define KP_IMPORT_DBT_H

#include "import/import.h"
#include "io/folder.h"

/* What tests and constraints are declared on: a table, or a column of it. */
typedef struct kp_dbt_subject {
    kp_draft draft;        /* what each of their checks starts from */
    const kp_node *column; /* or NULL */
    const char *name;      /* in the names that dbt gives its tests */
    bool is_source;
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

/* Sets the table's `columns` from the `data_type` of these, and from a seed's `column_types`. */
KP_MUST_CHECK kp_status kp_dbt_read_types(kp_import *import, const kp_node *settings,
                                          const kp_node *columns, kp_described_table *table);

bool kp_has_jinja(const char *text);

static inline const char *kp_after_spaces(const char *at) {
    return at + strspn(at, " \t\r\n");
}

/* ---- The warehouse's SQL ---- */

#define KP_DBT_NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* What becomes of a NULL among the values. */
typedef enum kp_dbt_concat {
    KP_CONCAT_AS_SNOWFLAKE, /* it makes concat and concat_ws NULL */
    KP_CONCAT_AS_SPARK,     /* it makes concat NULL, and concat_ws leaves it out */
    KP_CONCAT_AS_POSTGRES,  /* both leave it out */
} kp_dbt_concat;

/* One way to read a test's keys, and what was met in them. */
typedef struct kp_dbt_reading {
    kp_dbt_concat concat;
    bool quotes_names; /* those that could be taken for expressions */
    bool has_expression;
    bool has_concat;
    bool hides_nulls; /* the key may have a value though a concat in it is NULL */
} kp_dbt_reading;

/* One of them is set. */
typedef struct kp_dbt_sql {
    const char *text;   /* in Spark SQL */
    const char *unsafe; /* the first thing that can't be translated */
} kp_dbt_sql;

/* Of a key, or with no `reading` of a condition. Appends to `columns` the words that may be some.
 */
KP_MUST_CHECK kp_status kp_dbt_translate(kp_import *import, const char *written,
                                         kp_dbt_reading *reading, kp_strings *columns,
                                         kp_dbt_sql *made);

/* Where a test or a constraint gives its keys and conditions. Any node may be NULL. */
typedef struct kp_dbt_keys {
    kp_draft draft;        /* so far */
    const kp_node *column; /* the key, unless there is `own` */
    const kp_node *own;
    const kp_node *quotes; /* true when `own` has only names */
    const kp_node *condition;
    const kp_node *where;
    bool is_primary;

    kp_reference target; /* its table; and its fields, unless there is `other` */
    const kp_node *other;
    const kp_node *other_condition;
} kp_dbt_keys;

enum { KP_DBT_MOST_READINGS = KP_CONCAT_AS_POSTGRES + 1 };

/* Completes a draft for each way in which the warehouses may read the keys. Those that come out the
 * same become one check. */
KP_MUST_CHECK kp_status kp_dbt_read_keys(kp_import *import, const kp_dbt_keys *keys,
                                         kp_draft drafts[KP_DBT_MOST_READINGS], size_t *count);

/* ---- Other tables ---- */

/* Sets the reference's table, or else obstructs the draft. */
KP_MUST_CHECK kp_status kp_dbt_read_target(kp_import *import, const kp_node *to,
                                           kp_reference *reference, kp_draft *draft);

/* Likewise, with its fields, from what follows REFERENCES in SQL. */
KP_MUST_CHECK kp_status kp_dbt_read_references_clause(kp_import *import, const kp_node *expression,
                                                      kp_reference *reference, kp_draft *draft);

/* What the project alone tells of a model, a seed or a snapshot. `package` may be NULL, and
 * `version` "". */
KP_MUST_CHECK kp_status kp_dbt_stand_in_for_model(kp_import *import, const kp_node *place,
                                                  const char *package, const char *name,
                                                  const char *version,
                                                  const kp_described_table **table);

KP_MUST_CHECK kp_status kp_dbt_stand_in_for_source(kp_import *import, const char *source,
                                                   const char *name,
                                                   const kp_described_table **table);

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
