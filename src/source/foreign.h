/* Kinds of file that hold tables, and that keyproof doesn't read. The error names the kind, and a
 * way that works. Each function passes any other file. */
#ifndef KP_SOURCE_FOREIGN_H
#define KP_SOURCE_FOREIGN_H

#include "io/input.h"

/* By its ending. */
KP_MUST_CHECK kp_status kp_refuse_foreign_name(const char *path, kp_error *error);

/* By its bytes, which are unpacked already. */
KP_MUST_CHECK kp_status kp_refuse_foreign_input(const kp_input *input, kp_error *error);

/* By its ending and, for a local file, by its bytes. */
KP_MUST_CHECK kp_status kp_refuse_foreign_file(const char *path, kp_roots roots, kp_error *error);

/* Whether a file that starts so may be of such a kind. */
bool kp_starts_foreign(kp_text start);

#endif
