/* A file that is replaced whole or not at all: it is written under a temporary name beside its
 * place, then renamed. Devices and pipes, such as /dev/stdout, are written directly. */
#ifndef KP_BASE_OUTPUT_FILE_H
#define KP_BASE_OUTPUT_FILE_H

#include "base/error.h"

typedef struct kp_output_file {
    char *draft;  /* the path to write to */
    char *target; /* NULL when `draft` is the place itself */
} kp_output_file;

/* Creates the empty draft. After success, always call kp_output_file_finish. */
KP_MUST_CHECK kp_status kp_output_file_begin(kp_output_file *file, const char *path,
                                             kp_error *error);

/* Puts the draft in place when `written` is KP_OK, else removes it and returns `written`. */
KP_MUST_CHECK kp_status kp_output_file_finish(kp_output_file *file, kp_status written,
                                              kp_error *error);

#endif
