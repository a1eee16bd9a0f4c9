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

/* For history: takes the files that are in the batch off the list. Fails if none is left. */
KP_MUST_CHECK kp_status kp_files_leave_out_batch(kp_source *source, kp_paths *found,
                                                 kp_error *error);

/* Those of its open files that are in the batch still, as a table's may be: one for each file, or
 * NULL when none is. Fails if all are. */
KP_MUST_CHECK kp_status kp_files_in_batch(kp_source *source, const bool **is_in_batch,
                                          kp_error *error);

#endif
