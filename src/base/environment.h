#ifndef KP_BASE_ENVIRONMENT_H
#define KP_BASE_ENVIRONMENT_H

#include <stdlib.h>

/* NULL when it is not set, or empty. */
static inline const char *kp_variable(const char *name) {
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

#endif
