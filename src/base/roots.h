/* Keeping reads within chosen folders. */
#ifndef KP_BASE_ROOTS_H
#define KP_BASE_ROOTS_H

#include "base/error.h"

/* Folders, ended by NULL. NULL in place of the list allows anything. */
typedef const char *const *kp_roots;

/* Refuses a URL, and a path that, once its links and `..` are followed, is not a plain file or a
 * folder within a root. Of a path outside them, the error doesn't tell whether it exists. */
KP_MUST_CHECK kp_status kp_roots_admit(kp_roots roots, const char *path, kp_error *error);

#endif
