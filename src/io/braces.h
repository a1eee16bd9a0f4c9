/* A pattern's braces, as a shell expands them. */
#ifndef KP_IO_BRACES_H
#define KP_IO_BRACES_H

#include "io/folder.h"

/* Appends a pattern for each choice of alternatives, so that each can be held to matching
 * something. Fails when there are too many. */
KP_MUST_CHECK kp_status kp_braces_expand(const char *pattern, kp_arena *arena, kp_paths *patterns,
                                         kp_error *error);

/* The pattern that matches just this path. NULL when out of memory. */
const char *kp_literal_pattern(const char *path, kp_arena *arena);

#endif
