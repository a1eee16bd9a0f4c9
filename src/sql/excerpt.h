/* Whole rows that a remote engine has sent, kept in a temporary file. */
#ifndef KP_SQL_EXCERPT_H
#define KP_SQL_EXCERPT_H

#include "sql/remote.h"

typedef struct kp_excerpt kp_excerpt;

/* Adds a row to KP_EXCERPT, with a cell for each of the table's `columns`. */
KP_MUST_CHECK kp_status kp_excerpt_add(kp_source *source, const kp_text *cells, kp_row_id *row,
                                       kp_error *error);

/* The stream's `rows` are not NULL. */
KP_MUST_CHECK kp_status kp_excerpt_read(kp_source *source, const kp_row_stream *stream,
                                        kp_error *error);

/* Accepts NULL. */
void kp_excerpt_free(kp_excerpt *excerpt);

#endif
