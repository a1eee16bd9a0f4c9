/* An object's bytes from first to last, a piece at a time. */
#ifndef KP_SOURCE_OBJECTS_DOWNLOAD_H
#define KP_SOURCE_OBJECTS_DOWNLOAD_H

#include "formats/text/file.h"
#include "source/source.h"

/* Appends a file of the source that is a URL to the spool, as kp_spool_add does. An object that
 * changes meanwhile, or that comes short, is an error. */
KP_MUST_CHECK kp_status kp_download(kp_source *source, size_t file, const char *encoding,
                                    kp_spool *spool, kp_error *error);

#endif
