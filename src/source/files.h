/* From a container's paths, folders and patterns to its files and their format. */
#ifndef KP_SOURCE_FILES_H
#define KP_SOURCE_FILES_H

#include "source/source.h"

/* Fills the source's `files` and `addresses`, and makes room for its `file_rows`. There is at least
 * one. */
KP_MUST_CHECK kp_status kp_files_list(kp_source *source, const kp_input_format **format,
                                      kp_error *error);

/* For a column that a check reads, and that a file with rows lacks. */
KP_MUST_CHECK kp_status kp_doubt_missing_column(const kp_source *source, const char *column,
                                                const char *file, kp_error *error);
KP_MUST_CHECK kp_status kp_doubt_gap(const kp_source *source, const kp_gap *gap, kp_error *error);

/* Puts the file, the row and the field before the message of a KP_ERROR_DATA. */
kp_status kp_place_fault(const kp_source *source, kp_row_id row, const kp_field *field,
                         kp_status status, kp_error *error);

/* A file as messages name it. */
static inline const char *kp_file_name(const kp_source *source, size_t file) {
    return strcmp(source->files[file], "-") == 0 ? "standard input" : source->files[file];
}

/* The data as messages name it: its file, if it has only one. */
static inline const char *kp_source_name(const kp_source *source) {
    return source->title != NULL     ? source->title
           : source->file_count == 1 ? kp_file_name(source, 0)
                                     : source->container->name;
}

#endif
