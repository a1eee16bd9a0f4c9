/* The bytes of a source's file that is a URL. An object that changes meanwhile, or that comes
 * short, is an error. */
#ifndef KP_SOURCE_OBJECTS_OBJECT_H
#define KP_SOURCE_OBJECTS_OBJECT_H

#include "io/input.h"
#include "io/spool.h"
#include "source/source.h"

/* Each read of it asks the server for a range. */
KP_MUST_CHECK kp_status kp_object_input(kp_source *source, size_t file, kp_input *input,
                                        kp_error *error);

/* Appends all of it to the spool, as kp_spool_add does. */
KP_MUST_CHECK kp_status kp_download(kp_source *source, size_t file, const char *encoding,
                                    kp_spool *spool, kp_error *error);

#endif
