/* How work that waits learns that it is cancelled. */
#ifndef KP_BASE_POLL_H
#define KP_BASE_POLL_H

#include "base/error.h"

enum { KP_POLL_MS = 50 };

typedef struct kp_poll {
    kp_status (*poll)(void *context, kp_error *error); /* fails once cancelled; or NULL */
    void *context;
} kp_poll;

static inline kp_status kp_poll_once(kp_poll poll, kp_error *error) {
    return poll.poll != NULL ? poll.poll(poll.context, error) : KP_OK;
}

#endif
