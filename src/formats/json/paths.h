/* Finding the values at paths within a JSON record. */
#ifndef KP_FORMATS_JSON_PATHS_H
#define KP_FORMATS_JSON_PATHS_H

#include "formats/json/template.h"

/* The names that lead from a record to a value within it. */
typedef struct kp_json_path {
    const struct kp_json_path *parent; /* NULL for a member of the record */
    kp_text name;
} kp_json_path;

/* For an object that has the name twice: readers disagree on which value counts. */
KP_MUST_CHECK kp_status kp_json_refuse_repeat(kp_text name, kp_error *error);

/* The value in a valid record, or no `data` when it is missing. Fails where it is in doubt: when
 * the name is repeated, or is there only in another case. */
KP_MUST_CHECK kp_status kp_json_follow(kp_text record, const kp_json_path *path, kp_arena *arena,
                                       kp_text *value, kp_error *error);

/* Many paths, as a tree of numbered steps. Step 0 is the record. A zeroed tree has none. */
typedef struct kp_json_step kp_json_step;
typedef KP_VECTOR(kp_json_step) kp_json_paths;

/* Gives the path's last step, or 0 for NULL, or SIZE_MAX when out of memory, after which the tree
 * can only be freed. Doubts are noted only along strict paths. The names must not move. */
size_t kp_json_paths_add(kp_json_paths *paths, const kp_json_path *path, bool is_strict);

void kp_json_paths_free(kp_json_paths *paths);

/* For one tree and one thread. A zeroed one is ready for use. */
typedef struct kp_json_finder {
    kp_json_parser parser; /* lists the record's members if the tree has only step 0 */
    kp_text *values;       /* by step; no `data` when it is missing; the first if it is repeated */
    bool has_doubt;        /* kp_json_follow tells which */
    bool has_escapes;      /* false only if no string among the values has any */

    /* Where its `text` is set, that holds the records, and they are fitted to a template first. */
    kp_json_stops stops;
    kp_json_template model;
    KP_VECTOR(struct kp_json_finding) findings; /* of the template's record */
    bool has_template_doubt;
    uint32_t credit;  /* the misfits that it has left; 0 when there is no template */
    uint32_t pause;   /* the records to pass before making another */
    uint32_t penalty; /* the next pause */
} kp_json_finder;

/* Parses any text, and finds the values of all steps. A name that is a number also finds that
 * element of an array. Fails as kp_json_parse does. */
KP_MUST_CHECK kp_status kp_json_find(const kp_json_paths *paths, kp_text record,
                                     kp_json_finder *finder, kp_arena *arena);

void kp_json_finder_free(kp_json_finder *finder);

#endif
