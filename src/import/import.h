/* Turns the definitions of dbt, the Open Data Contract Standard and Frictionless into checks.
 *
 * Whatever they assert ends in one of three ways: as a check; as a refusal, if it is about
 * uniqueness, NULLs or references, which is an error of the run that has its data; or as skipped.
 * A malformed file is an error at once. */
#ifndef KP_IMPORT_IMPORT_H
#define KP_IMPORT_IMPORT_H

#include "import/reference.h"
#include "import/suite_state.h"

typedef struct kp_unrun {
    const char *kind;
    size_t count;
} kp_unrun;

/* The reading of one file or folder. Release it with free(unrun.items). */
typedef struct kp_import {
    kp_reader reader; /* of the current file */
    kp_suite *suite;
    KP_VECTOR(kp_unrun) unrun;
    struct kp_dbt_project *project; /* that the current file is part of, or NULL */
} kp_import;

/* A check in the making. Its coverage is 1 and it is named after its fields, unless it says. */
typedef struct kp_draft {
    kp_check check;
    kp_described_table *table;
    const kp_node *node;           /* where it is declared */
    const char *kind;              /* what its tool calls it */
    const char *limit;             /* its threshold as written, for its name; or NULL */
    const char *obstacle;          /* why it can't be run, and the remedy; or NULL */
    const char *needs_type;        /* as in kp_origin */
    bool is_of_members;            /* it is about what an array or a map holds */
    bool is_computed;              /* a field may be an expression */
    const kp_reference *reference; /* of Exists In */
} kp_draft;

bool kp_is_dbt(const kp_node *root);
KP_MUST_CHECK kp_status kp_import_dbt(kp_import *import, const kp_node *root);

bool kp_is_contract(const kp_node *root);
KP_MUST_CHECK kp_status kp_import_contract(kp_import *import, const kp_node *root);

bool kp_is_table_schema(const kp_node *root);
KP_MUST_CHECK kp_status kp_import_table_schema(kp_import *import, const kp_node *root);

bool kp_is_data_package(const kp_node *root);
KP_MUST_CHECK kp_status kp_import_data_package(kp_import *import, const kp_node *root);

/* Gives the warning that counts what is not run, if there is any. */
KP_MUST_CHECK kp_status kp_import_end(kp_import *import, const char *path);

/* The rest is for the readers. */

/* A table of the suite's, with only its tool set. NULL when out of memory. */
kp_described_table *kp_import_new_table(kp_import *import, kp_tool tool);

/* Likewise for a reference's target, of which only this name is known. */
kp_described_table *kp_import_new_stand_in(kp_import *import, kp_tool tool, const char *name);

/* Reads a container that the reader has put together from the definitions at `place`. */
KP_MUST_CHECK kp_status kp_import_container(const kp_reader *reader, const kp_node *place,
                                            const kp_node *map, const kp_container **container);

/* Adds a key of a container to a map that has room for it, unless `text` is NULL. */
void kp_add_option(kp_node *map, const char *key, const char *text);

KP_MUST_CHECK kp_status kp_import_add(kp_import *import, const kp_draft *draft);

/* A Unique check, and a Not Null one. */
KP_MUST_CHECK kp_status kp_import_add_primary_key(kp_import *import, kp_draft draft);

/* For a rule that is no check of ours, or is turned off. `table` may be NULL. */
KP_MUST_CHECK kp_status kp_import_skip(kp_import *import, const kp_described_table *table,
                                       const char *kind);

/* A warning about the current file. */
KP_MUST_CHECK kp_status kp_import_warn(kp_import *import, const char *warning);

/* Gives the draft an obstacle, unless it has one. */
KP_MUST_CHECK KP_PRINTF(3, 4) kp_status
    kp_draft_obstruct(kp_import *import, kp_draft *draft, const char *format, ...);

KP_MUST_CHECK kp_status kp_draft_add_field(kp_import *import, kp_draft *draft, const char *field);

/* Adds a list of tags, or one. */
KP_MUST_CHECK kp_status kp_draft_add_tags(kp_import *import, kp_draft *draft, const kp_node *tags);

/* After the draft has its fields. Gives it a copy of the reference. */
KP_MUST_CHECK kp_status kp_draft_refer(kp_import *import, kp_draft *draft,
                                       const kp_reference *reference);

/* Copies the list, so that those who share it see no change. */
KP_MUST_CHECK kp_status kp_import_append(kp_import *import, kp_strings *list, const char *item);

/* Refuses a key too long for that. */
KP_MUST_CHECK kp_status kp_import_verify_key_size(kp_import *import, const kp_node *place,
                                                  size_t count);

/* The `name` of a map, which must have one. `what` is such as "a model". */
KP_MUST_CHECK kp_status kp_import_name(kp_import *import, const kp_node *map, const char *what,
                                       const char **name);

/* These formats let a map have any keys, so only a near miss of those in `keys`, which ends in
 * NULL, can be refused. */
KP_MUST_CHECK kp_status kp_import_refuse_slips(kp_import *import, const kp_node *map,
                                               const char *const *keys);

/* NULL unless the map has a scalar there. */
const char *kp_text_at(const kp_node *map, const char *key);

/* Whether `text`, which may be NULL, is or holds any of `words`, which end in NULL. Case is
 * ignored. */
bool kp_is_any_of(const char *text, const char *const *words);
bool kp_holds_any_of(const char *text, const char *const *words);
#define KP_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
