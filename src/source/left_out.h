/* Which of the files in a folder are its table, and which of the others may be more of it. */
#ifndef KP_SOURCE_LEFT_OUT_H
#define KP_SOURCE_LEFT_OUT_H

#include "io/folder.h"
#include "source/source.h"

/* False for the names under which writers keep their markers, checksums and unfinished work. */
bool kp_is_visible(const char *name, bool is_folder);

/* A folder that no reading takes for data, such as Spark's `_temporary`. */
bool kp_is_scratch_folder(kp_text name);

/* Whether the file may be more of a table in this format. */
bool kp_looks_like_data(const kp_source *source, const char *path, const kp_input_format *format);

/* Of the files that were left out of a table in this format, keeps those that look like data. They
 * are a doubt, unless the container is that other reading. */
KP_MUST_CHECK kp_status kp_left_out_weigh(kp_source *source, const kp_input_format *format,
                                          kp_paths *left_out, kp_error *error);

#endif
