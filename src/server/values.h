/* What the library gives, as Jansson's values. */
#ifndef KP_SERVER_VALUES_H
#define KP_SERVER_VALUES_H

#include "server/work.h"

#include <keyproof/results.h>

enum { SRV_MOST_DEPTH = 16 };

/* Set the `work` of a zeroed one, which then holds the `root`. */
typedef struct srv_builder {
    srv_work *work;
    json_t *root;
    json_t *open[SRV_MOST_DEPTH];
    size_t depth;
} srv_builder;

/* A kp_event_fn. It ends a walk only when out of memory. */
bool srv_build(void *builder, kp_event event, const kp_cell *value);

/* Like json_string, for a message that may quote a name that is not UTF-8. The work holds it. */
json_t *srv_message(srv_work *work, const char *message);

#endif
