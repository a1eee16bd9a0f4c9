/* The small XML documents in which AWS answers. */
#ifndef KP_IO_S3_XML_H
#define KP_IO_S3_XML_H

#include "base/arena.h"

/* Told of each element as it ends. `path` is such as "/Error/Code"; `content` is the text after the
 * last element within it. */
typedef kp_status (*kp_element_fn)(void *context, const char *path, const char *content,
                                   kp_error *error);

/* Fails with KP_ERROR_DATA unless it is one whole document. */
KP_MUST_CHECK kp_status kp_aws_xml_walk(kp_text xml, kp_element_fn take, void *context,
                                        kp_error *error);

/* The content of the first element whose path ends like this, or NULL. */
const char *kp_aws_xml_find(kp_text xml, const char *path_end, kp_arena *arena);

typedef struct kp_aws_code {
    char text[64];
} kp_aws_code;

/* Such as "AccessDenied", or empty. No more of a refusal is shown, since it may repeat the request
 * with its token. */
kp_aws_code kp_aws_code_in(kp_text xml);

#endif
