/* Keeping reads within chosen folders, even while links and folders there are being swapped.
 *
 * A path is resolved and tested, then opened a name at a time with no link followed. So what is
 * opened is at the place that was tested. */
#ifndef KP_IO_ROOTS_H
#define KP_IO_ROOTS_H

#include "base/arena.h"
#include "base/error.h"

#include <limits.h>
#include <stdio.h>

/* Folders, on a disk, in S3 or on the web, ended by NULL. NULL in place of the list allows
 * anything. */
typedef const char *const *kp_roots;

#define KP_DESCRIPTORS "/proc/self/fd/"

/* Holds on to a file or a folder, without opening it for reading. */
typedef struct kp_pin {
    int descriptor;
    char path[32]; /* leads to it, whatever becomes of its name */
} kp_pin;

/* The roots with their links followed, as the functions below need them. One that can't be followed
 * is empty, and holds nothing. NULL when out of memory. */
kp_roots kp_roots_resolve(kp_roots given, kp_arena *arena);

/* Refuses a URL that is not below a root, and a path that, once its links and `..` are followed, is
 * not a plain file or a folder within a root. A zip archive answers for its members. Of a path
 * outside them, the error doesn't tell whether it exists. The answer is only good for a message: a
 * read must go through a pin. */
KP_MUST_CHECK kp_status kp_roots_admit(kp_roots roots, const char *path, kp_error *error);

/* These two need roots. Close the pin's descriptor after a success. */
KP_MUST_CHECK kp_status kp_roots_pin_folder(kp_roots roots, const char *path, kp_pin *pin,
                                            kp_error *error);
/* The folder that the file is really in, and its name there. */
KP_MUST_CHECK kp_status kp_roots_pin_parent(kp_roots roots, const char *path, kp_pin *pin,
                                            char name[NAME_MAX + 1], kp_error *error);

/* Opens a file for reading. Without roots, it may be of any kind. */
KP_MUST_CHECK kp_status kp_roots_open(kp_roots roots, const char *path, int *descriptor,
                                      kp_error *error);

/* Likewise as a stream. */
KP_MUST_CHECK kp_status kp_roots_open_stream(kp_roots roots, const char *path, FILE **stream,
                                             kp_error *error);

/* As open(), but only of a plain file whose last name is no link. It never waits on a pipe. */
int kp_open_plain(const char *path, int flags);

#endif
