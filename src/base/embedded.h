/* A file that the build has compiled in; see cmake/Embed.cmake. */
#ifndef KP_BASE_EMBEDDED_H
#define KP_BASE_EMBEDDED_H

#include "base/text.h"

typedef struct kp_embedded_file {
    const char *path;
    const kp_text *content;
} kp_embedded_file;

#endif
