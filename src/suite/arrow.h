/* The batches of an Arrow stream. A stream can be read only once, and a run reads its data several
 * times, so the suite holds them all. */
#ifndef KP_SUITE_ARROW_H
#define KP_SUITE_ARROW_H

#include "base/arrow_abi.h"
#include "base/vector.h"

typedef struct kp_arrow_data {
    kp_arrow_schema schema; /* a struct, whose members are the columns */
    KP_VECTOR(kp_arrow_array) chunks;
    struct kp_arrow_data *replaced; /* the suite's earlier data, which a report may still name */
} kp_arrow_data;

/* Releases the batches, and those that they replaced. Accepts NULL. */
void kp_arrow_data_release(kp_arrow_data *data);

#endif
