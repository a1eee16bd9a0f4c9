/* Finds the data of tables by their names, for one plan, and tells of those that have none. */
#ifndef KP_IMPORT_FINDER_H
#define KP_IMPORT_FINDER_H

#include "import/data_index.h"
#include "model/result.h"

typedef struct kp_finder {
    const kp_suite *suite;
    kp_report *report;
    kp_error *error;
    kp_data_index index;
    KP_VECTOR(const kp_container *) sought; /* in DATA; NULL where there was none */
    kp_text_index sought_by_name;
    kp_text_index containers; /* those of the check files; see kp_finder_in_files */
    kp_paths declared;        /* every name that the suite gives a table */
    const char *first_missing;
    bool misses_several;
    bool has_disabled_target;
    size_t missing_errors; /* how many of the report's errors tell of that */
} kp_finder;

/* Free it even after a failure. */
KP_MUST_CHECK kp_status kp_finder_start(kp_finder *finder, const kp_suite *suite, kp_report *report,
                                        kp_error *error);

/* Whether its tables are known to a catalog, and not by the names of files. */
static inline bool kp_has_tables(const kp_container *data) {
    return kp_format_has(data->format, KP_IS_DATABASE | KP_IS_CATALOG);
}

/* The part of DATA that has this name, or NULL. The same pointer for the same name. */
KP_MUST_CHECK kp_status kp_finder_in_data(kp_finder *finder, const char *name,
                                          const kp_container **found);

/* For a table that would have taken all of DATA, had `found` not had its name. */
KP_MUST_CHECK kp_status kp_finder_add_neighbours(kp_finder *finder, const kp_container *found);

/* The container that a check file defines under this name, or NULL. Fails if several do. */
KP_MUST_CHECK kp_status kp_finder_in_files(const kp_finder *finder, const char *name,
                                           const kp_container **found);

/* Skips a check whose table has no data, if it allows that. Else adds an error to the report:
 * `cause`, or for NULL the usual one. */
KP_MUST_CHECK kp_status kp_finder_miss(kp_finder *finder, const char *table, const kp_check *check,
                                       const char *cause);

/* No warning is given of the data that has the name of a declared table. */
KP_MUST_CHECK kp_status kp_finder_excuse_declared(kp_finder *finder);

/* After the last check. Fails when none is left to run, and warns of data that none reads. */
KP_MUST_CHECK kp_status kp_finder_end(kp_finder *finder);

void kp_finder_free(kp_finder *finder);

#endif
