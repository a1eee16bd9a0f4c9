/* The files that a listing found become a source's, if they can be one table. */
#ifndef KP_SOURCE_FOUND_FILES_H
#define KP_SOURCE_FOUND_FILES_H

#include "io/folder.h"
#include "source/source.h"

/* Fills the source's `files` and `addresses`, and makes room for its `file_rows`. */
KP_MUST_CHECK kp_status kp_files_publish(kp_source *source, const kp_paths *found, kp_error *error);

/* The container's format, or else the one that all those files' names tell. */
KP_MUST_CHECK kp_status kp_files_choose_format(const kp_source *source,
                                               const kp_input_format **format, kp_error *error);

#endif
