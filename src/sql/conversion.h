/* A column of text from a remote engine, in the form that a read asks for. */
#ifndef KP_SQL_CONVERSION_H
#define KP_SQL_CONVERSION_H

#include "source/source.h"

/* `texts` are terminated, and the caller's to change. */
KP_MUST_CHECK kp_status kp_cells_convert(kp_selection selection, kp_text *texts, size_t count,
                                         kp_arena *arena, kp_column *column, kp_error *error);

#endif
