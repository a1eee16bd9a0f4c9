/* A file that is replaced whole or not at all: it is written beside its place, then renamed. Where
 * the file system allows, it has no name until then, so a process that is killed leaves nothing
 * behind. Devices and pipes, such as /dev/stdout, are written directly. */
#ifndef KP_IO_OUTPUT_FILE_H
#define KP_IO_OUTPUT_FILE_H

#include "base/error.h"

typedef struct kp_output_file {
    char *draft;  /* the path to write to */
    char *target; /* NULL when `draft` is the place itself */
    char *name;   /* the draft's, just before it is renamed */
    int descriptor;
    bool has_name;
    bool is_cache; /* set it if its readers can tell damage: it is then not synced to the disk */
} kp_output_file;

/* Creates the empty draft. After success, always call kp_output_file_finish. */
KP_MUST_CHECK kp_status kp_output_file_begin(kp_output_file *file, const char *path,
                                             kp_error *error);

/* Puts the draft in place when `written` is KP_OK, else removes it and returns `written`. */
KP_MUST_CHECK kp_status kp_output_file_finish(kp_output_file *file, kp_status written,
                                              kp_error *error);

#endif
