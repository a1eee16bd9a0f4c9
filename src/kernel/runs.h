/* The fingerprints that one thread has seen, kept by partition at 10 bytes a row.
 *
 * Rows gather until 65,536 have passed, and are then sorted by partition into a run. Within a run
 * a row is known by its 16-bit position, which a few stretches map back to its id.
 *
 *     fingerprint:  | 9 bits: partition | 55 bits: place in a partition's filters and table |
 */
#ifndef KP_KERNEL_RUNS_H
#define KP_KERNEL_RUNS_H

#include "base/spill.h"
#include "kernel/keys.h"
#include "value/row_set.h"

enum { KP_PARTITION_BITS = 9, KP_PARTITIONS = 1 << KP_PARTITION_BITS, KP_RUN_ROWS = 1 << 16 };

static inline size_t kp_partition_of(uint64_t fingerprint) {
    return fingerprint >> (64 - KP_PARTITION_BITS);
}

/* From this position until the next stretch's, rows follow one another. */
typedef struct kp_stretch {
    size_t position;
    kp_row_id row;
} kp_stretch;

typedef struct kp_run {
    const uint64_t *fingerprints; /* these two mean nothing once the run has spilled */
    const uint16_t *positions;
    const uint32_t *starts; /* of each partition in those two, and one past the last */
    const kp_stretch *stretches;
    size_t stretch_count;
} kp_run;

static inline size_t kp_run_count(const kp_run *run, size_t partition) {
    return run->starts[partition + 1] - run->starts[partition];
}

static inline kp_row_id kp_run_row(const kp_run *run, size_t position) {
    const kp_stretch *stretch = run->stretches;
    for (size_t count = run->stretch_count; count > 1; count -= count / 2) {
        stretch += stretch[count / 2].position <= position ? count / 2 : 0;
    }
    return stretch->row + (position - stretch->position);
}

/* Runs that spilled together. On disk a partition is the fingerprints of each run in turn, then
 * their positions, padded to 8 bytes. */
typedef struct kp_run_segment {
    size_t first_run;
    size_t run_count;
    uint32_t rows[KP_PARTITIONS];
    uint64_t offsets[KP_PARTITIONS + 1];
} kp_run_segment;

/* Set `budget` in a zeroed one. */
typedef struct kp_runs {
    kp_budget budget;
    KP_VECTOR(kp_run) sealed;
    size_t spilled_count; /* the first of those */
    KP_VECTOR(kp_run_segment) segments;
    struct kp_open_run *open;
    size_t held; /* bytes in `bulk` */
    kp_arena bulk;
    kp_arena index; /* what stays in memory of a run that has spilled */
} kp_runs;

/* Adds the kept rows, whose fingerprints are made. False on failure: see kp_spill_fail. */
KP_MUST_CHECK bool kp_runs_add(kp_runs *runs, const kp_keys *keys, const kp_batch *batch);

/* Seals the last rows. If some have spilled, spills the rest, to make room for the search. */
KP_MUST_CHECK bool kp_runs_finish(kp_runs *runs);

/* Adds every row to the set, and gives their number. None may have spilled. */
uint64_t kp_runs_list(const kp_runs *runs, kp_row_set *rows);

void kp_runs_free(kp_runs *runs);

#endif
