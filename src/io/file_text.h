/* A whole file in memory. */
#ifndef KP_IO_FILE_TEXT_H
#define KP_IO_FILE_TEXT_H

#include "base/arena.h"

/* The most that a file of checks, rules or settings may hold. */
enum { KP_LARGEST_DEFINITION_MB = 16 };

/* The text is terminated. `most_mb` is 0 for no limit, and "-" is standard input. */
KP_MUST_CHECK kp_status kp_file_text(const char *path, size_t most_mb, kp_arena *arena,
                                     kp_text *text, kp_error *error);

#endif
