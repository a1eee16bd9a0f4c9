/* Running one job on several threads. */
#ifndef KP_BASE_WORKERS_H
#define KP_BASE_WORKERS_H

#include "base/arena.h"

/* State that each worker writes is aligned to this, so that no two share a cache line. */
enum { KP_MOST_THREADS = 1024, KP_CACHE_LINE = 128 };

typedef kp_status (*kp_job_fn)(void *context, size_t worker, kp_error *error);

/* Runs `job` on up to `count` threads, the caller's among them, and returns the failure of the
 * lowest worker that had one. Fewer start when the system has none to give, so a job takes its
 * tasks from a shared counter. */
KP_MUST_CHECK kp_status kp_workers_run(size_t count, kp_job_fn job, void *context, kp_error *error);

/* The cores that this process may use. */
size_t kp_core_count(void);

/* Zeroed and aligned to KP_CACHE_LINE; release with free(). NULL when out of memory. */
void *kp_workers_alloc(size_t count, size_t item_size);

/* Likewise in an arena, for what each check has: glibc seldom reuses what aligned_alloc gave, so
 * thousands of those stay resident. */
void *kp_workers_alloc_in(kp_arena *arena, size_t count, size_t item_size);

#endif
