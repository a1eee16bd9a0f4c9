#ifndef KP_BASE_TEMP_FILE_H
#define KP_BASE_TEMP_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* `chosen` unless it is NULL; else $TMPDIR, else /tmp. */
const char *kp_temp_folder(const char *chosen);

/* A private file in the folder that has no name, and so is gone after any exit. -1 on failure. */
int kp_temp_file_open(const char *folder);

/* False on failure, with errno set. */
bool kp_write_all(int descriptor, const void *bytes, size_t size);

#endif
