/* Where work goes that outgrows memory: a temporary file for each worker, made when it is first
 * written. A worker appends to its own; once that is flushed, any thread may read it.
 *
 * Functions here, and those that use them, return false on failure; kp_spill_fail explains it. */
#ifndef KP_BASE_SPILL_H
#define KP_BASE_SPILL_H

#include "base/error.h"

typedef struct kp_spill kp_spill;

/* What one worker's part of a structure may hold in memory, and where the rest goes. */
typedef struct kp_budget {
    kp_spill *spill;
    size_t worker;
    size_t bytes;
} kp_budget;

/* NULL when out of memory. */
kp_spill *kp_spill_new(const char *folder, size_t workers);

/* Where the worker's next byte goes. */
uint64_t kp_spill_offset(kp_budget budget);

KP_MUST_CHECK bool kp_spill_write(kp_budget budget, const void *bytes, size_t size);
KP_MUST_CHECK bool kp_spill_flush(kp_budget budget);
KP_MUST_CHECK bool kp_spill_read(kp_budget budget, uint64_t offset, void *bytes, size_t size);

/* Fails with the fault of a file, if one has had any, and else for lack of memory. */
KP_MUST_CHECK kp_status kp_spill_fail(const kp_spill *spill, kp_error *error);

#define KP_TRY_SPILL(succeeded, spill, error)   \
    do {                                        \
        if (!(succeeded)) {                     \
            return kp_spill_fail(spill, error); \
        }                                       \
    } while (0)

/* Accepts NULL. */
void kp_spill_free(kp_spill *spill);

#endif
