/* The first bytes of many objects, to tell what they are. */
#ifndef KP_SOURCE_OBJECTS_SAMPLES_H
#define KP_SOURCE_OBJECTS_SAMPLES_H

#include "io/folder.h"
#include "source/objects/access.h"

/* `start` has no `data` if the object is barred, has changed, or has a Content-Encoding. */
typedef void (*kp_sample_fn)(void *context, const char *address, kp_text start);

/* Tells, in order, how each of these listed objects starts, with `size` bytes at most. */
KP_MUST_CHECK kp_status kp_objects_sample(kp_source *source, const kp_paths *objects, size_t size,
                                          kp_sample_fn take, void *context, kp_error *error);

#endif
