/* How a run's memory limit is shared out. */
#ifndef KP_BASE_MEMORY_H
#define KP_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { KP_MB = 1 << 20 };

/* Reads a size such as 512MB or 1.5 GiB. False for other text, and for less than 1 MB. */
bool kp_parse_size(const char *text, size_t *bytes);

/* Three quarters of what the machine, and each cgroup that the process is in, allows. */
size_t kp_default_memory_limit(void);

/* For the keys, or the failed rows, of all checks and threads together. The rest of them spills. */
static inline size_t kp_memory_for_keys(size_t limit) {
    return limit / 5 * 2;
}

/* For DuckDB, or for what else can't spill. A part of the 64 MB by which a process may exceed its
 * limit is here, so that the smallest limits work too. */
static inline size_t kp_memory_for_reading(size_t limit) {
    return limit / 2 + (size_t)32 * KP_MB;
}

/* For the values that a filter computes from one row, on each thread; and again for its constants.
 */
static inline size_t kp_memory_for_values(size_t limit, size_t threads) {
    const size_t share = limit / 4 / threads;
    return share > (size_t)16 * KP_MB ? share : (size_t)16 * KP_MB;
}

/* A few bits for each row can't spill: which rows are suspects, and where they are. */
static inline size_t kp_most_rows(size_t limit) {
    return limit < SIZE_MAX / 4 ? 2 * (limit + (size_t)16 * KP_MB) : SIZE_MAX;
}

#define KP_FAIL_LIMIT(error, what, remedy)                       \
    KP_FAIL(error, KP_ERROR_MEMORY,                              \
            "%s needs more memory than the limit allows; raise " \
            "--memory-limit%s",                                  \
            what, remedy)

#endif
