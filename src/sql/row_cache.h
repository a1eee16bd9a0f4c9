/* Whole rows that a remote engine has sent, kept in a temporary file. */
#ifndef KP_SQL_ROW_CACHE_H
#define KP_SQL_ROW_CACHE_H

#include "sql/remote.h"

typedef struct kp_row_cache kp_row_cache;

/* Adds a row to KP_CACHED, with a cell for each of the table's `columns`. */
KP_MUST_CHECK kp_status kp_row_cache_add(kp_source *source, const kp_text *cells, kp_row_id *row,
                                         kp_error *error);

/* The stream's `rows` are not NULL. */
KP_MUST_CHECK kp_status kp_row_cache_read(kp_source *source, const kp_row_stream *stream,
                                          kp_error *error);

/* Accepts NULL. */
void kp_row_cache_free(kp_row_cache *cache);

#endif
