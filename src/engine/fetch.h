/* Chosen rows as text, from only the blocks that hold them. */
#ifndef KP_ENGINE_FETCH_H
#define KP_ENGINE_FETCH_H

#include "engine/task.h"

typedef struct kp_fetched_row {
    kp_row_id id;
    uint64_t line;        /* from 1; 0 when the file is not text */
    const kp_text *cells; /* one for each selection; terminated */
} kp_fetched_row;

typedef KP_VECTOR(kp_fetched_row) kp_fetched_rows;

/* Set the first two members of a zeroed one, select, read, and free. The cells live in the report's
 * arena. */
typedef struct kp_fetch {
    kp_engine *engine;
    kp_source *source;
    kp_task_input *parts; /* may be set in place of selecting: the cells are then its parts */
    kp_selections selections;
    kp_fetched_rows rows; /* in order */
    const char **files;   /* copies of the names of those that rows were shown from */
} kp_fetch;

/* Accepts NULL, and a field that is selected already. False when out of memory. */
KP_MUST_CHECK bool kp_fetch_select(kp_fetch *fetch, const kp_field *field, kp_form form);

/* Adds the fields that tell where a row is. False when out of memory. */
KP_MUST_CHECK bool kp_fetch_select_places(kp_fetch *fetch);

KP_MUST_CHECK kp_status kp_fetch_read(kp_fetch *fetch, const kp_row_set *rows, kp_error *error);

const kp_fetched_row *kp_fetch_row(const kp_fetch *fetch, kp_row_id id);

/* A row that was read with its place, as a report has it. False when out of memory. */
KP_MUST_CHECK bool kp_fetch_show(kp_fetch *fetch, kp_row_id id, kp_row *row);

/* The cell of a selected field; NULL text for a NULL field. */
kp_text kp_fetch_cell(const kp_fetch *fetch, const kp_text *cells, const kp_field *field,
                      kp_form form);

void kp_fetch_free(kp_fetch *fetch);

#endif
