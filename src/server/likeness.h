/* Whether two failing rows, from two scans, are one row whose other cells may have changed.
 *
 * A key decides where both rows have one. Otherwise each column weighs the logarithm of its number
 * of values, as in record linkage: to agree in a name says much, and to agree in a country little.
 */
#ifndef KP_SERVER_LIKENESS_H
#define KP_SERVER_LIKENESS_H

#include "server/suites.h"

/* Stands for the cell of a column that a row's scan did not have. */
#define SRV_NO_CELL ((kp_text){NULL, SIZE_MAX})

typedef struct srv_likeness {
    const json_t *columns; /* of the latest scan; each row has a cell for each */
    size_t column_count;
    json_t *keys;          /* lists of columns' places, the most trusted first */
    bool *is_checked;      /* by column */
    const double *weights; /* by column; NULL until they are known */
    double table_weight;   /* of a column in which all rows differ */
} srv_likeness;

/* `result` is a Not Null's entry in the JSON report, with rows. The keys are the table's primary
 * key, the fields of the container's Unique checks, and a column called id. */
KP_MUST_CHECK kp_status srv_likeness_begin(srv_work *work, int64_t container, const json_t *result,
                                           srv_likeness *likeness);

/* Reads the data, unless `counts`, which the checks of one container share, has results already. */
KP_MUST_CHECK kp_status srv_likeness_weigh(srv_work *work, const char *data,
                                           const kp_run_options *options, srv_report *counts,
                                           srv_likeness *likeness);

/* The first key in which the row has no NULL; else NULL. */
const json_t *srv_likeness_key(const srv_likeness *likeness, const kp_text *cells);

/* 0 for different rows; else more, the more alike they are. */
double srv_likeness_score(const srv_likeness *likeness, const kp_text *old, const kp_text *now);

/* Cells by column, by which a person would know the row. NULL when out of memory. */
json_t *srv_likeness_example(srv_work *work, const srv_likeness *likeness, const kp_text *cells);

#endif
